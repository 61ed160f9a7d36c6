"""Which projects this browser tab has open, one for each question. The address bar keeps one across a refresh."""

from typing import Any

import streamlit as st

from core.figures.look import Look
from core.project.project import Plan, Project, find_project
from core.study.samples import Groups
from core.workflow.choices import dropped_choices
from core.workflow.methods import METHODS, method_of
from core.workflow.steps import Analysis
from pages.widgets.controls import forget_press
from pages.widgets.text import caution, refusal

OPEN_PROJECTS = "open_projects"
KNOWN_PLANS = "known_plans"
LAST_KIND = "last_kind"
REVISION = "revision"
FIGURE_STYLE = "figure_style"
PAGE = "page"
NOTICES = "notices"
REFUSED = "refused_change"
EXPECTED = "expected_change"
CHANGED_ELSEWHERE = (
    "This project was changed in another tab, and this page now shows that. If you had just changed something here "
    "too, check that it is as you want it."
)
ADDRESS_PARAMETER = "project"
SECONDS_BETWEEN_LOOKS = 2


def follow_address_bar() -> None:
    """Open the project that it names, as after a refresh or Back."""
    if not (project_id := st.query_params.get(ADDRESS_PARAMETER)):
        return
    for kind, method in METHODS.items():
        if find_project(project_id, method.plan_type):
            open_project(kind, project_id)
            st.session_state[LAST_KIND] = kind
            return
    caution("The project at this address has been deleted, or is on another computer. Start lists those that are here.")


def current_project(plan_type: type[Plan]) -> Project[Plan] | None:
    return find_project(st.session_state.get(OPEN_PROJECTS, {}).get(plan_type.kind, ""), plan_type)


def ready_projects() -> list[Project[Any]]:
    """The open projects whose data are complete; first, the one whose steps were last seen."""
    projects = (current_project(method.plan_type) for method in METHODS.values())
    ready = [project for project in projects if project and project.read_plan().is_ready]
    return sorted(ready, key=lambda project: project.plan_type.kind != st.session_state.get(LAST_KIND))


def open_project(kind: str, project_id: str) -> None:
    """An empty id closes the project."""
    st.session_state.setdefault(OPEN_PROJECTS, {})[kind] = project_id


def new_project(plan_type: type[Plan]) -> Project[Plan]:
    project = Project.create(plan_type)
    open_project(plan_type.kind, project.id)
    return project


def address_of(plan_type: type[Any]) -> dict[str, str]:
    project = current_project(plan_type)
    return {ADDRESS_PARAMETER: project.id} if project else {}


def show_in_address_bar(plan_type: type[Any]) -> None:
    # Each write adds an entry to the browser's history.
    if (address := address_of(plan_type)) != st.query_params.to_dict():
        st.query_params.from_dict(address)


def begin_run(page: str) -> None:
    use_figure_style(None)
    if st.session_state.get(PAGE) != page:
        st.session_state.update({PAGE: page, NOTICES: []})
        forget_press()
    if reason := st.session_state.pop(REFUSED, None):
        forget_press()
        refusal(reason, title="The change was not saved")


def analysis_of(project: Project[Plan]) -> Analysis[Plan]:
    """If anything but this tab's own widgets changed the plan, they start afresh, and so cannot undo it."""
    analysis = Analysis.of(project)
    known = st.session_state.setdefault(KNOWN_PLANS, {}).get(project.id)
    was_expected = st.session_state.pop(EXPECTED, False)
    if known != analysis.plan:
        reset_widgets()
        acknowledge(analysis)
        if known is not None and not was_expected:
            st.session_state[NOTICES].insert(0, CHANGED_ELSEWHERE)
    with st.container():  # always there, so that what follows keeps its place
        for notice in st.session_state[NOTICES]:
            caution(notice)
    with st.sidebar:
        _follow_other_tabs(project)
    return analysis


def reset_widgets() -> None:
    st.session_state[REVISION] = st.session_state.get(REVISION, 0) + 1


def expect_change() -> None:
    """The next change to the plan is this tab's own doing, though its widgets do not show it yet."""
    st.session_state[EXPECTED] = True


def is_up_to_date(project: Project[Any]) -> bool:
    return bool(project.exists and st.session_state[KNOWN_PLANS][project.id] == project.read_plan())


def use_figure_style(analysis: Analysis[Any] | None) -> None:
    """Whose look and groups this page's figures are exported with."""
    st.session_state[FIGURE_STYLE] = (
        (analysis.plan.settings.look, method_of(analysis).groups(analysis)) if analysis else (Look(), None)
    )


def figure_style() -> tuple[Look, Groups | None]:
    look, groups = st.session_state[FIGURE_STYLE]
    return look, groups


def acknowledge(analysis: Analysis[Any]) -> None:
    """This tab's widgets show this plan."""
    known = st.session_state[KNOWN_PLANS].get(analysis.project.id)
    st.session_state[NOTICES] = dropped_choices(known, analysis.plan) if known else []
    st.session_state[KNOWN_PLANS][analysis.project.id] = analysis.plan


def setting_key(name: str) -> str:
    return f"{name}-{st.session_state[REVISION]}"


@st.fragment(run_every=SECONDS_BETWEEN_LOOKS)
def _follow_other_tabs(project: Project[Any]) -> None:
    """Redraw the page when another tab changes the project."""
    if not is_up_to_date(project):
        st.rerun()
