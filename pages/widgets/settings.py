"""Saving what the user changes in a page's widgets."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Generic, TypeVar

import streamlit as st

from core.errors import InputError
from core.workflow.jobs import forget_job
from core.workflow.methods import method_of
from core.workflow.steps import Analysis
from pages.widgets.session import acknowledge, setting_key
from pages.widgets.text import problem
from pages.widgets.work import stop_analysis

Settings = TypeVar("Settings")

FIELD_WIDTH = 290


class Form(Generic[Settings]):
    """Widgets for the fields of a frozen settings dataclass. `value` is that dataclass as they have it."""

    def __init__(self, saved: Settings) -> None:
        self._saved = self.value = saved

    def number(self, name: str, label: str, help_text: str, **limits: Any) -> None:
        self._ask(st.number_input, name, label, help_text, value=getattr(self._saved, name), **limits)

    def number_by_hand(self, name: str, label: str, help_text: str, automatic: float, **limits: Any) -> None:
        """For a number that is worked out unless the user ticks a box."""
        saved = getattr(self._saved, name)
        with st.container(width=FIELD_WIDTH):
            if st.checkbox(f"Set the {label} by hand", saved is not None, setting_key(f"{name}-by-hand"), help_text):
                start = round(automatic, 3) if saved is None else saved
                self._ask(
                    st.number_input, name, label, "", value=start, format="%.3f", label_visibility="collapsed", **limits
                )
            else:
                self.value = replace(self.value, **{name: None})  # type: ignore[type-var]

    def tick(self, name: str, label: str, help_text: str, **options: Any) -> None:
        self._ask(st.checkbox, name, label, help_text, value=getattr(self._saved, name), **options)

    def choice(self, name: str, label: str, help_text: str, titles: Mapping[Any, str]) -> None:
        index = list(titles).index(getattr(self._saved, name))
        self._ask(st.selectbox, name, label, help_text, options=list(titles), index=index, format_func=titles.get)

    def _ask(self, widget: Callable[..., object], name: str, label: str, help_text: str, **options: Any) -> None:
        answer = widget(label, key=setting_key(name), help=help_text, width=FIELD_WIDTH, **options)
        self.value = replace(self.value, **{name: answer})  # type: ignore[type-var]


@contextmanager
def expert_settings() -> Iterator[None]:
    with st.expander("Expert settings"), st.container(horizontal=True, vertical_alignment="bottom"):
        yield


def save_settings(analysis: Analysis[Any], settings: object, *, by_button: bool = False) -> None:
    if settings != analysis.plan.settings:
        change = method_of(analysis).change_settings
        save(analysis, lambda: change(analysis.project, settings), by_button=by_button)


def save(analysis: Analysis[Any], change: Callable[[], None], *, by_button: bool = False) -> None:
    """Apply the change and redraw the page; if it is refused, say why and return.

    Widgets keep their state, and so lose no quick second click, unless a button made the change for them.
    """
    try:
        change()
    except InputError as error:
        problem(f"{error} The change was not saved.")
        return
    if not by_button:
        acknowledge(Analysis.of(analysis.project))
    stop_analysis(analysis.project)
    forget_job(analysis.project.folder)
    st.rerun()
