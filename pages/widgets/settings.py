"""Saving what the user changes in a page's widgets."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Generic, TypeVar

import streamlit as st

from core.errors import InputError
from core.workflow.detect import plan as detect
from core.workflow.jobs import forget_job
from core.workflow.predict import plan as predict
from core.workflow.steps import Analysis
from core.workflow.store import digest
from pages.widgets.text import problem
from pages.widgets.work import stop_analysis

Settings = TypeVar("Settings")

FIELD_WIDTH = 290
SAVERS: dict[str, Callable[[Any, Any], None]] = {"predict": predict.change_settings, "detect": detect.change_settings}


def setting_key(analysis: Analysis[Any], name: str, saved: object) -> str:
    """A widget key that changes with the saved value, so that a stale tab cannot write an old one back."""
    return f"{name}-{digest(analysis.project.id, saved)}"


class Form(Generic[Settings]):
    """Widgets for the fields of a frozen settings dataclass. `value` is that dataclass as they have it."""

    def __init__(self, analysis: Analysis[Any], saved: Settings) -> None:
        self._analysis, self._saved = analysis, saved
        self.value = saved

    def number(self, name: str, label: str, help_text: str, **limits: Any) -> None:
        self._ask(st.number_input, name, label, help_text, value=getattr(self._saved, name), **limits)

    def tick(self, name: str, label: str, help_text: str, **options: Any) -> None:
        self._ask(st.checkbox, name, label, help_text, value=getattr(self._saved, name), **options)

    def choice(self, name: str, label: str, help_text: str, titles: Mapping[Any, str]) -> None:
        index = list(titles).index(getattr(self._saved, name))
        self._ask(st.selectbox, name, label, help_text, options=list(titles), index=index, format_func=titles.get)

    def _ask(self, widget: Callable[..., object], name: str, label: str, help_text: str, **options: Any) -> None:
        key = setting_key(self._analysis, name, self._saved)
        answer = widget(label, key=key, help=help_text, width=FIELD_WIDTH, **options)
        self.value = replace(self.value, **{name: answer})  # type: ignore[type-var]


@contextmanager
def expert_settings() -> Iterator[None]:
    with st.expander("Expert settings"), st.container(horizontal=True, vertical_alignment="bottom"):
        yield


def save_settings(analysis: Analysis[Any], settings: object) -> None:
    if settings != analysis.plan.settings:
        change = SAVERS[analysis.plan.kind]
        save(analysis, lambda: change(analysis.project, settings))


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
