"""Showing sentences that may hold users' text.

Most Streamlit elements read their text as Markdown, and would fetch an image named in a sample id.
These use `st.text`, which does not.
"""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from core.phrases import without_options


def as_code(name: str) -> str:
    """For a label, which is always Markdown. Nothing is interpreted inside a code span."""
    return "`" + " ".join(name.replace("`", "'").split()) + "`"


def finding(sentence: str) -> None:
    _boxed(sentence, "Finding", ":material/lightbulb:", "blue")


def caution(sentence: str) -> None:
    _boxed(sentence, "Caution", ":material/warning:", "orange")


def question_box(sentence: str) -> None:
    _boxed(sentence, "Question", ":material/help:", "orange")


def lead(sentence: str, label: str, colour: Literal["blue", "green", "orange", "gray"]) -> None:
    """Draw the line that heads a page."""
    with st.container(key="lead", horizontal=True, wrap=False):
        st.badge(label, color=colour)
        note(sentence, width="stretch")


def note(sentence: str, **options: Any) -> None:
    """Draw a sentence as it is, but for any aside on the command line."""
    if sentence:
        st.text(without_options(sentence), **options)


def problem(sentence: str) -> None:
    _boxed(sentence, "Problem", ":material/error:", "red")


def refusal(sentence: str, on_close: Callable[[], None] = lambda: None, title: str = "The files were not used") -> None:
    """Over the page, because the form that was refused may be far down it."""

    @st.dialog(title, width="medium", on_dismiss=on_close)
    def show() -> None:
        problem(sentence)
        if st.button("OK", type="primary"):
            on_close()
            st.rerun()

    show()


def _boxed(sentence: str, label: str, icon: str, colour: Literal["blue", "green", "orange", "red"]) -> None:
    with st.container(border=True, horizontal=True, wrap=False):
        st.badge(label, icon=icon, color=colour)
        note(sentence, width="stretch")
