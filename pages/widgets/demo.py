"""The one-click demo."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.workflow.detect import batch as detect
from core.workflow.predict import batch as predict
from pages.widgets import session, work
from pages.widgets.navigation import Route

BUILDERS: dict[str, Callable[..., None]] = {"predict": predict.build_demo, "detect": detect.build_demo}


def demo_button(route: Route) -> None:
    kind = route.plan_type.kind
    help_text = "Opens a new project with simulated data, and runs every step."
    if st.button("Open the demo", key=f"demo-{kind}", icon=":material/play_circle:", help=help_text):
        project = session.new_project(route.plan_type)
        work.start_loading(project, partial(BUILDERS[kind], project))
        route.go_to("data")
