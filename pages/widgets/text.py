"""Showing sentences that may hold users' text.

Most Streamlit elements read their text as Markdown, and would fetch an image named in a sample id.
These use `st.text`, which does not.
"""

from typing import Literal

import streamlit as st


def finding(sentence: str) -> None:
    _boxed(sentence, "Finding", ":material/lightbulb:", "blue")


def caution(sentence: str) -> None:
    _boxed(sentence, "Caution", ":material/warning:", "orange")


def problem(sentence: str) -> None:
    _boxed(sentence, "Problem", ":material/error:", "red")


def _boxed(sentence: str, label: str, icon: str, colour: Literal["blue", "orange", "red"]) -> None:
    with st.container(border=True, horizontal=True, wrap=False):
        st.badge(label, icon=icon, color=colour)
        st.text(sentence, width="stretch")
