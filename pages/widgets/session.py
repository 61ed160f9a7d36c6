"""Which project this browser tab has open. The address bar remembers it across a refresh."""

import streamlit as st

from core.workflow.project import Plan, Project, find_project

OPEN_PROJECT = "open_project"
ADDRESS_PARAMETER = "project"


def follow_address_bar() -> None:
    if OPEN_PROJECT not in st.session_state:
        st.session_state[OPEN_PROJECT] = st.query_params.get(ADDRESS_PARAMETER, "")
    open_project(st.session_state[OPEN_PROJECT])  # a page change drops the parameter


def open_project(project_id: str) -> None:
    """An empty id closes the project."""
    st.session_state[OPEN_PROJECT] = project_id
    if project_id:
        st.query_params[ADDRESS_PARAMETER] = project_id
    else:
        st.query_params.pop(ADDRESS_PARAMETER, None)


def current_project(plan_type: type[Plan]) -> Project[Plan] | None:
    return find_project(st.session_state.get(OPEN_PROJECT, ""), plan_type)


def new_project(plan_type: type[Plan]) -> Project[Plan]:
    project = Project.create(plan_type)
    open_project(project.id)
    return project
