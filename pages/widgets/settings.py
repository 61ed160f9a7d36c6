"""Saving what the user changes in a page's widgets."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.errors import InputError
from core.workflow.jobs import forget_job
from core.workflow.steps import Analysis
from core.workflow.store import digest
from pages.widgets.text import problem
from pages.widgets.work import stop_analysis


def setting_key(analysis: Analysis[Any], name: str, saved: object) -> str:
    """A widget key that changes with the saved value, so that a stale tab cannot write an old one back."""
    return f"{name}-{digest(analysis.project.id, saved)}"


def save(analysis: Analysis[Any], change: Callable[[], None]) -> None:
    """Apply the change and redraw the page; if it is refused, say why and return."""
    try:
        change()
    except InputError as error:
        problem(f"{error} The change was not saved.")
        return
    stop_analysis(analysis.project)
    forget_job(analysis.project.folder)
    st.rerun()
