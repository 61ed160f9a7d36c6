"""The one-click demo."""

from functools import partial

import streamlit as st

from core.workflow.methods import METHODS
from pages.widgets import session, work
from pages.widgets.navigation import Route


def demo_button(route: Route) -> None:
    kind = route.plan_type.kind
    help_text = "Opens a new project with simulated data, and runs every step."
    if st.button("Open the demo", key=f"demo-{kind}", icon=":material/play_circle:", help=help_text):
        project = session.new_project(route.plan_type)
        work.start_loading(project, partial(METHODS[kind].build_demo, project))
        route.go_to("data")
