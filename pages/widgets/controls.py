"""Buttons, number fields and downloads that act on what is on the screen, even if Enter was never pressed."""

import secrets
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from core.errors import MethylsiftError
from core.phrases import file_name_of
from pages.widgets.text import problem

Number = TypeVar("Number", int, float)

PROJECT_NAME = "project_name"
PRESSED = "pressed_button"
START_DOWNLOAD = """<script>(function look(tries) {
    const button = document.querySelector(".st-key-%s button");
    if (button && !button.dataset.started) { button.dataset.started = "yes"; button.click(); }
    else if (!button && tries) setTimeout(look, 50, tries - 1);
})(400)</script>"""


def button(label: str, key: str, **options: Any) -> bool:
    """A press that is remembered until it is acted on: the value typed just before it may redraw the page first."""
    st.button(label, key=key, on_click=lambda: st.session_state.update({PRESSED: key}), **options)
    if st.session_state.get(PRESSED) != key:
        return False
    forget_press()
    return True


def forget_press() -> None:
    st.session_state.pop(PRESSED, None)


def number(label: str, value: Number | None, limits: tuple[float, float], **options: Any) -> Any:
    """As typed, even outside the limits; `is_within` then says so.

    Given the limits, Streamlit would show the typed number and go on using the old one.
    """
    answer = st.number_input(label, value=value, **options)
    if not is_within(answer, limits):
        forget_press()
        problem(f"{label}: {answer:g} cannot be used. Give a number from {limits[0]:,} to {limits[1]:,}.")
    return answer


def is_within(answer: float | None, limits: tuple[float, float]) -> bool:
    return answer is None or limits[0] <= answer <= limits[1]


def download(
    label: str, file_name: str, make_bytes: Callable[[], bytes], key: str = "", of: str | None = None, **options: Any
) -> None:
    """The file is made after the click: Streamlit's own button offers the one from before the last typed value.

    Its name begins with what it is `of`, by default the open project.
    """
    with st.container(width="content", gap=None):
        if not button(label, f"download-{label}-{key}", **({"icon": ":material/download:"} | options)):
            return
        try:
            with st.spinner("Making the file"):
                content = make_bytes()
        except MethylsiftError as error:
            problem(str(error))
            return
        prefix = file_name_of(st.session_state[PROJECT_NAME] if of is None else of)
        file_name = f"{prefix}-{file_name}" if prefix else file_name
        unseen = f"unseen-{secrets.token_hex(6)}"
        with st.container(key=unseen):
            st.download_button("Save", content, file_name, on_click="ignore")
            st.html(START_DOWNLOAD % unseen, unsafe_allow_javascript=True)
