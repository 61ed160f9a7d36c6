"""Waiting for background work: progress, time left and Cancel."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import streamlit as st

from core.errors import InputError
from core.method import Method
from core.msspca.method import MsSpca
from core.pipelines import edits
from core.pipelines.estimates import check_memory
from core.pipelines.plan import Plan, StudyProject
from core.pipelines.snapshot import METHODS, AnyMethod, Snapshot
from core.prediction.method import RidgePrediction
from core.progress import Announce
from core.project.jobs import Job, forget_job, latest_job, start_job, stop_job
from core.project.project import Project
from core.steps import Analysis, Step
from core.study.questions import open_questions
from pages.widgets import session
from pages.widgets.navigation import PLAN_IN_SIDEBAR, STUDY
from pages.widgets.text import lead, problem, question_box, refusal

LOADING = "loading"
SECONDS_WITHOUT_BAR = 0.4


def ready_study(*, needs_outcome: bool = True) -> Snapshot:
    """The open project, once its samples can be analysed; until then, a link to the Data page."""
    reason = "This step needs data. Load your files, or open a demo."
    if project := loaded_project():
        snapshot = session.snapshot_of(project)
        if not snapshot.why_not(None if needs_outcome else "explore"):
            session.use_figure_style(snapshot)
            return snapshot
        if snapshot.plan.cohorts and snapshot.why_not("explore"):
            reason = "These samples cannot be analysed as they are. The Data page says why."
        elif snapshot.plan.cohorts:
            reason = "The files are loaded. To go on, say what to compare, such as which group is the case."
    st.info(reason)
    return _back_to_data()


def ready_method(kind: type[AnyMethod]) -> tuple[Snapshot, AnyMethod]:
    """The open project and a method on it. The page stops, with the reason, if the method cannot take the study."""
    snapshot = ready_study(needs_outcome=kind.needs_outcome)
    if kind.needs_outcome:
        require_answers(snapshot)
    try:
        return snapshot, snapshot.method(kind)
    except InputError as error:
        lead(str(error), "Not for this study", "gray")
        return _back_to_data()


def require_answers(snapshot: Snapshot) -> None:
    """Stop the page, with the first open question, if the study has any."""
    if questions := open_questions(snapshot.study):
        question_box(f"{questions[0].cause} Answer this on the Data page.")
        _back_to_data()


def _back_to_data() -> NoReturn:
    STUDY.link("data", "Go to Data", icon=":material/arrow_back:")
    st.stop()


def require(analysis: Analysis, *steps: Step[Any], if_stuck: Callable[[], None] = lambda: None) -> None:
    """Return once the steps are done. Until then, run them and show only their progress.

    `if_stuck` draws the settings that could mend a step that failed or was cancelled.
    """
    if not (unfinished := [step for step in steps if not analysis.is_done(step)]):
        return
    assert analysis.results
    folder = analysis.results.folder.parent
    purpose = " ".join(map(analysis.key, steps))
    job = latest_job(folder)
    if job and job.purpose == purpose and not job.running and (job.cancelled or job.problem):
        if job.cancelled and unfinished == [MsSpca.permuted_aucs]:
            edits.back_to_finished_permutations(Project(folder, Plan))
            session.expect_change()
            forget_job(folder)
            st.rerun()
        problem(job.problem) if job.problem else st.info("Cancelled. Steps that had finished are kept.")
        if not st.button("Run again", type="primary", icon=":material/play_arrow:"):
            if_stuck()
            st.stop()

    def run(announce: Announce) -> None:
        check_memory(analysis)
        analysis.run(steps, announce)

    job = start_job(folder, purpose, run)
    job.wait(SECONDS_WITHOUT_BAR)
    if all(map(analysis.is_done, steps)):
        return
    if job.purpose != purpose and job.running:
        st.info("This view is waiting for the work below, which was started earlier. Cancel that to go ahead now.")
    elif isinstance(analysis, Method) and _has_stale_result(analysis, steps):
        st.info("The data or settings have changed, so the earlier result is out of date. Working it out again.")
    _watch(job)


def _has_stale_result(method: Method, steps: Sequence[Step[Any]]) -> bool:
    """Of this very method: the others have steps of the same names, such as the verdict."""
    assert method.results
    kinds: list[type[Method]] = [*METHODS.values(), RidgePrediction]
    of_others = {each.name for kind in kinds if kind is not type(method) for each in kind.all_steps()}
    own = (each for analysis, each in method.pending(steps) if analysis is method and each.name not in of_others)
    return any(method.results.keys(each.name) for each in own)


def start_loading(project: StudyProject, work: Callable[[Announce], None]) -> None:
    """Change the project's data in the background."""
    stop_analysis(project)
    session.expect_change()
    start_job(project.folder, LOADING, work)


def start_opening(project: StudyProject) -> None:
    """Assemble a saved project's study in the background. Each page then reads the results that it shows."""

    def load(announce: Announce) -> None:
        announce("Opening the project")
        Snapshot.of(project).why_not("explore")

    start_job(project.folder, LOADING, load)


def stop_analysis(project: StudyProject) -> None:
    """Stop the project's running analysis, as when a change makes it pointless. Loading goes on."""
    if (job := latest_job(project.folder)) and job.purpose != LOADING:
        stop_job(project.folder)


def loaded_project() -> StudyProject | None:
    """The open project once loading is over, with the reason if that was refused."""
    project = session.current_project()
    if project and (job := latest_job(project.folder)) and job.purpose == LOADING:
        job.wait(SECONDS_WITHOUT_BAR)
        if job.running:
            _watch(job)
        if project.read_plan() != st.session_state[PLAN_IN_SIDEBAR]:  # it was drawn before loading ended
            st.rerun()
        if job.problem:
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
