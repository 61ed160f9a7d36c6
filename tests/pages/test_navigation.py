"""Which pages are offered, and which is suggested next."""

from threading import Event

from core.pipelines.loading import set_training
from core.pipelines.plan import Plan
from core.project.jobs import Job, start_job
from core.project.project import Project
from pages.widgets.work import LOADING
from tests.pages_driver import open_page
from tests.support import counts_source, detect_project, finished, write_counts


def test_signal_detection_is_suggested_for_counts(tmp_path):
    project = detect_project(write_counts(tmp_path / "study").parent)
    finished(project)
    assert "Next: Detect a signal" in {button.label for button in open_page(project, "differences").button}


def test_the_sidebar_offers_the_steps_of_files_that_loaded_while_the_page_was_drawn(tmp_path, monkeypatch):
    project, source = Project.create(Plan), counts_source(write_counts(tmp_path / "study").parent)
    page_waits, wait = Event(), Job.wait

    def load(announce):
        page_waits.wait()
        set_training(project, source, announce)

    def wait_to_the_end(job, seconds=None):
        page_waits.set()
        wait(job)

    monkeypatch.setattr(Job, "wait", wait_to_the_end)
    start_job(project.folder, LOADING, load)
    links = open_page(project, "data").sidebar.get("page_link")
    assert {"Quality", "Explore"} <= {link.proto.label for link in links}
