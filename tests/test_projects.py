"""Projects on disk, stale results, and background jobs."""

import json
import threading
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError, ProjectError
from core.project import jobs
from core.project.project import Project, find_project, list_projects
from core.workflow.predict import steps
from core.workflow.predict.plan import PredictPlan, add_test, change_settings
from core.workflow.predict.results import ALL_STEPS
from core.workflow.steps import Analysis
from tests.support import predict_project, simulated, source


@pytest.fixture
def project(tmp_path):
    return predict_project(source(tmp_path, "train", *simulated(n_cpgs=30)))


def done(project):
    return {step.name for step in (*ALL_STEPS, steps.NESTED, steps.FOLD_GRIDS) if Analysis.of(project).is_done(step)}


def test_a_change_outdates_just_what_depends_on_it(project, tmp_path):
    settings = project.read_plan().settings
    Analysis.of(project).run(ALL_STEPS)
    everything = done(project)

    change_settings(project, replace(settings, shortlist_accuracy=0.6))
    assert done(project) == {"quality", "ranking", "grid", "fold_grids"}
    assert Analysis.of(project).is_out_of_date(steps.OUTCOMES)
    change_settings(project, replace(settings, design=replace(settings.design, excluded=("S001",))))
    assert done(project) == set()
    change_settings(project, replace(settings, design=replace(settings.design, case="control")))
    assert done(project) == set()
    change_settings(project, settings)
    assert done(project) == everything
    add_test(project, source(tmp_path, "test", *simulated("T", n_cpgs=30, seed=2)))
    assert done(project) == {"ranking", "grid", "fold_grids", "nested", "permutations"}


def test_a_project_needs_its_source_files_no_more(project, tmp_path):
    for path in tmp_path.glob("*.csv"):
        path.unlink()
    (listing,) = list_projects()
    assert len(Analysis.of(find_project(listing.id, PredictPlan)).result(steps.RANKING).table) == 30


def test_empty_and_damaged_projects_are_not_listed(project):
    Project.create(PredictPlan)
    damaged = Project.create(PredictPlan)
    (damaged.folder / "project.json").write_text("{")
    assert [listing.id for listing in list_projects()] == [project.id]
    with pytest.raises(ProjectError, match="damaged"):
        damaged.read_plan()


def test_an_id_from_the_address_bar_cannot_be_a_path(project):
    assert find_project(f"../projects/{project.id}", PredictPlan) is None


def test_a_later_format_is_refused(project):
    manifest = project.folder / "project.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text("utf-8")) | {"format": 99}))
    with pytest.raises(ProjectError, match="later version"):
        project.read_plan()


def test_a_failed_write_leaves_no_half_result(project, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(ProjectError, match="No space left"):
        Analysis.of(project).run([steps.RANKING])
    assert list(project.results.folder.iterdir()) == []


def test_cancelling_stops_the_grid_and_keeps_finished_steps(project):
    in_grid, go_on = threading.Event(), threading.Event()

    def work(announce):
        def pausing(title):
            progress = announce(title)
            if "grid" in title:
                in_grid.set()
                go_on.wait()
            return progress

        Analysis.of(project).run([steps.RANKING, steps.GRID], pausing)

    job = jobs.start_job(project.folder, "analysis", work)
    in_grid.wait()
    assert jobs.start_job(project.folder, "analysis", work) is job
    job.cancel()
    go_on.set()
    job.wait()
    assert (job.cancelled, job.problem, done(project)) == (True, None, {"ranking"})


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
