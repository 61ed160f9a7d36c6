"""Long work on a background thread, one job per project, so that it outlives clicks and refreshes."""

import threading

import pytest

from core.errors import InputError
from core.msspca.method import MsSpca
from core.project import jobs
from tests.project.support import CHECKS, done
from tests.support import predicting

pytestmark = pytest.mark.threads


def test_cancelling_stops_the_grid_and_keeps_finished_steps(project):
    in_grid, go_on = threading.Event(), threading.Event()

    def work(announce):
        def pausing(title):
            progress = announce(title)
            if "grid" in title:
                in_grid.set()
                go_on.wait()
            return progress

        predicting(project).run([MsSpca.ranking, MsSpca.grid], pausing)

    job = jobs.start_job(project.folder, "analysis", work)
    in_grid.wait()
    assert jobs.start_job(project.folder, "analysis", work) is job
    job.cancel()
    go_on.set()
    job.wait()
    assert (job.cancelled, job.problem, done(project)) == (True, None, CHECKS | {"ranking"})


@pytest.mark.parametrize(
    ("error", "shown"), [(InputError("Bad.", "Mend it."), "Bad. Mend it."), (KeyError("secret"), "fault of its own")]
)
def test_a_failed_job_has_a_plain_message(tmp_path, error, shown):
    def work(announce):
        raise error

    job = jobs.start_job(tmp_path, "failing", work)
    job.wait()
    assert shown in job.problem
    assert "secret" not in job.problem
