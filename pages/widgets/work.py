"""Waiting for background work: progress, time left and Cancel."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import streamlit as st

from core.project.archive import discard_outdated_results
from core.project.jobs import Job, forget_job, latest_job, start_job
from core.project.project import Plan, Project
from core.workflow.methods import METHODS
from core.workflow.steps import Analysis, Announce, Step
from pages.widgets import session
from pages.widgets.navigation import Route
from pages.widgets.text import problem, refusal

LOADING = "loading"
SECONDS_WITHOUT_BAR = 0.4


def ready_analysis(route: Route) -> Analysis[Any]:
    """The open project, once its data are complete; until then, a link to the Data page."""
    reason = "This step needs data. Load your files and name the case, or open the demo."
    if project := session.current_project(route.plan_type):
        wait_for_loading(project)
        if (analysis := session.analysis_of(project)).plan.is_ready:
            session.use_figure_style(analysis)
            return analysis
        if analysis.plan.settings.design.case:
            reason = "These samples cannot be analysed as they are. The Data page says why."
        elif analysis.plan.stored_keys():
            reason = "The files are loaded. To go on, say which group is the case."
    st.info(reason)
    st.page_link(route.page("data"), label=f"Go to {route.heading('data')}", icon=":material/arrow_back:")
    return st.stop()


def require(analysis: Analysis[Plan], *steps: Step[Plan, Any], if_stuck: Callable[[], None] | None = None) -> None:
    """Return once the steps are done. Until then, run them and show only their progress.

    `if_stuck` draws the settings that could mend a step that failed or was cancelled.
    """
    if all(map(analysis.is_done, steps)):
        return
    purpose = " ".join(map(analysis.key, steps))
    job = latest_job(analysis.project.folder)
    if job and job.purpose == purpose and not job.running and (job.cancelled or job.problem):
        if job.cancelled and _turn_off(analysis, steps):
            st.rerun()
        problem(job.problem) if job.problem else st.info("Cancelled. Steps that had finished are kept.")
        if not st.button("Run again", type="primary", icon=":material/play_arrow:"):
            if if_stuck:
                if_stuck()
            st.stop()

    def run(announce: Announce) -> None:
        if method := METHODS.get(analysis.plan.kind):
            method.estimate(analysis).check()
        analysis.run(steps, announce)

    job = start_job(analysis.project.folder, purpose, run)
    job.wait(SECONDS_WITHOUT_BAR)
    if all(map(analysis.is_done, steps)):
        return
    if any(map(analysis.is_out_of_date, steps)):
        st.info("The data or settings have changed, so the earlier result is out of date. Working it out again.")
    _watch(job)


def _turn_off(analysis: Analysis[Plan], steps: Sequence[Step[Plan, Any]]) -> bool:
    """A cancelled optional step would otherwise start again on every page that reports it."""
    unfinished = [step for step in steps if not analysis.is_done(step)]
    if not (edits := [step.turn_off for step in unfinished if step.turn_off]) or len(edits) < len(unfinished):
        return False
    for edit in edits:
        analysis.project.change(lambda plan, edit=edit: edit(replace(analysis, plan=plan)))  # type: ignore[misc]
    session.expect_change()
    forget_job(analysis.project.folder)
    return True


def start_loading(project: Project[Any], work: Callable[[Announce], None]) -> None:
    """Change the project's data in the background."""

    def load(announce: Announce) -> None:
        before = project.read_plan().stored_keys()
        work(announce)
        if before - project.read_plan().stored_keys():
            discard_outdated_results(project)

    stop_analysis(project)
    session.expect_change()
    start_job(project.folder, LOADING, load)


def start_opening(project: Project[Any]) -> None:
    """Bring a saved project's results into memory, with a progress bar, so that its pages then answer at once."""

    def load(announce: Announce) -> None:
        if (analysis := Analysis.of(project)).plan.is_ready:
            analysis.load_finished(METHODS[analysis.plan.kind].steps, announce("Opening the project"))

    start_job(project.folder, LOADING, load)


def stop_analysis(project: Project[Any]) -> None:
    """For when a change makes the running step pointless."""
    if (job := latest_job(project.folder)) and job.running and job.purpose != LOADING:
        job.cancel()
        job.wait()
        forget_job(project.folder)


def wait_for_loading(project: Project[Any]) -> None:
    if (job := latest_job(project.folder)) and job.purpose == LOADING:
        job.wait(SECONDS_WITHOUT_BAR)
        if job.running:
            _watch(job)


def loaded_project(route: Route) -> Project[Any] | None:
    """For a Data page: the open project once loading is over, with the reason if that was refused."""
    if project := session.current_project(route.plan_type):
        wait_for_loading(project)
        if (job := latest_job(project.folder)) and job.purpose == LOADING and job.problem:
            refusal(f"{job.problem} The project is as it was.", partial(forget_job, project.folder))
    return project


def _watch(job: Job) -> NoReturn:
    _progress(job)
    st.stop()


@st.fragment(run_every=0.5)
def _progress(job: Job) -> None:
    if not job.running:
        st.rerun()
    with st.container(border=True):
        st.text("Cancelling…" if job.cancelled else job.title)
        st.progress(job.done, _time_left(job.seconds_left))
        st.button("Cancel", on_click=job.cancel, disabled=job.cancelled, icon=":material/close:")
        st.caption("You may leave this page or close the tab: the work goes on, and is saved.")


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return "Estimating the time left…"
    return f"About {seconds / 60:.0f} min left" if seconds > 90 else f"About {max(seconds, 1):.0f} s left"
