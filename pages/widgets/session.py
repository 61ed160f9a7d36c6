"""Which projects this browser tab has open, one for each question. The address bar keeps one across a refresh."""

from typing import Any

import streamlit as st

from core.data.samples import Groups
from core.figures.look import Look
from core.workflow.methods import METHODS, method_of
from core.workflow.project import Plan, Project, find_project
from core.workflow.steps import Analysis
from core.workflow.store import digest
from pages.widgets.text import caution

OPEN_PROJECTS = "open_projects"
KNOWN_PLANS = "known_plans"
LAST_KIND = "last_kind"
REVISION = "revision"
FIGURE_STYLE = "figure_style"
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


def analysis_of(project: Project[Plan]) -> Analysis[Plan]:
    """If anything but this tab's own widgets changed the plan, they start afresh, and so cannot undo it."""
    analysis = Analysis.of(project)
    if st.session_state.setdefault(KNOWN_PLANS, {}).get(project.id) != digest(analysis.plan):
        st.session_state[REVISION] = st.session_state.get(REVISION, 0) + 1
        acknowledge(analysis)
    with st.sidebar:
        _follow_other_tabs(project)
    return analysis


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
    st.session_state[KNOWN_PLANS][analysis.project.id] = digest(analysis.plan)


def setting_key(name: str) -> str:
    return f"{name}-{st.session_state[REVISION]}"


@st.fragment(run_every=SECONDS_BETWEEN_LOOKS)
def _follow_other_tabs(project: Project[Any]) -> None:
    """Redraw the page when another tab changes the project."""
    if not project.exists or st.session_state[KNOWN_PLANS][project.id] != digest(project.read_plan()):
        st.rerun()
