"""Setting a figure's look, seeing its print version, and downloading it."""

import html
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import Any, get_args

import pandas as pd
import streamlit as st

from core.figures.contents import caption_of, figure_data
from core.figures.look import MM_PER_INCH, ONE_COLUMN_MM, TWO_COLUMNS_MM, Format, Look, restyled, retitled
from core.figures.printing.page import file_of, laid_out, print_figures
from core.figures.style import Figure
from core.outcomes.two_groups import Groups
from core.phrases import file_name_of
from core.report.formats import csv_bytes
from pages.widgets import controls, session
from pages.widgets.settings import Form

PRESETS = {"One column (85 mm)": ONE_COLUMN_MM, "Two columns (175 mm)": TWO_COLUMNS_MM, "Another width": None}
PREVIEW_DPI = 200
PREVIEW_PIXELS_PER_MM = 5
FIELD = 150


def look_form(form: Form[Look], groups: Groups | None) -> None:
    """Draw the fields for size, font and resolution; with `groups`, for their names and colours too."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _width_choice(form)
        height_field(form)
        form.number("font_size", "Font size (pt)", "", (5, 16), step=0.5, format="%g", width=FIELD)
        form.number("dpi", "Resolution (dpi)", "", (72, 1200), step=100, width=FIELD)
    if groups is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form.text("case_name", "Name of the cases", max_chars=40, placeholder=groups.case, width=FIELD)
        form.colour("case_colour", "Colour")
        form.text("control_name", "Name of the controls", max_chars=40, placeholder=groups.control, width=FIELD)
        form.colour("control_colour", "Colour")
        form.colour("curve_colour", "ROC curve")
        form.colour("second_curve_colour", "Its comparator")


def _width_choice(form: Form[Look]) -> None:
    key = f"preset-{form.key}"
    chosen = form.saving("width_mm", key, PRESETS.get, PRESETS.get)
    start = next(place for place, width in enumerate(PRESETS.values()) if width in (form.value.width_mm, None))
    if width := PRESETS[st.selectbox("Width", list(PRESETS), start, key=key, on_change=chosen, width=220)]:
        form.value = replace(form.value, width_mm=width)
    else:
        width_field(form, "Width (mm)")


def width_field(form: Form[Any], label: str) -> None:
    """Draw the field for a width in millimetres."""
    form.number("width_mm", label, "", (60, 400), step=5.0, format="%g", width=FIELD)


def height_field(form: Form[Any]) -> None:
    """Draw the field for a height in millimetres, which is automatic when it is empty."""
    # Only a field that starts from None can be emptied again.
    st.session_state.setdefault(f"height_mm-{form.key}", form.value.height_mm)
    form.number(
        "height_mm",
        "Height (mm)",
        "",
        (40, 500),
        value=None,
        step=5.0,
        format="%g",
        placeholder="Automatic",
        width=FIELD,
    )


def export_one(figure: Figure, title: str, key: str) -> None:
    """Draw one figure's print settings, preview and downloads.

    Starts from the project's look, and changes only this export.
    """
    look, groups = session.figure_style()
    settings, result = st.columns([4, 5], gap="large")
    with settings:
        look_form(form := Form(look, key), groups)
        figure = restyled(figure, form.value)
        defaults = {"Title": "", "Horizontal axis": figure.layout.xaxis.title.text}
        defaults["Vertical axis"] = figure.layout.yaxis.title.text
        titles = [
            st.text_input(label, html.unescape(text or ""), key=f"{label}-{key}-{text}")
            for label, text in defaults.items()
        ]
    if form.is_valid:
        with result:
            print_version([retitled(figure, *titles)], form.value, 1, file_name_of(title.lower()), key)


def preview(figures: Sequence[Figure], look: Look, columns: int = 1) -> None:
    """Show the figures as they will print, with a note on anything that had to give way."""
    with laid_out(figures, look, columns) as sheet:
        image = file_of(sheet, "png", PREVIEW_DPI)
    if note := sheet.get_label():
        st.info(note)
    st.image(image, width=int(sheet.get_figwidth() * MM_PER_INCH * PREVIEW_PIXELS_PER_MM))


def print_version(figures: Sequence[Figure], look: Look, columns: int, file_name: str, key: str) -> None:
    """Show the preview and the caption, and offer each format and the data for download."""
    preview(figures, look, columns)
    letters = [f"({letter}) " if figures[1:] else "" for letter in ascii_uppercase]
    st.code(
        " ".join(letter + caption_of(each) for letter, each in zip(letters, figures, strict=False)),
        None,
        wrap_lines=True,
    )

    def data() -> bytes:
        tables = {letter: figure_data(each) for letter, each in zip(ascii_uppercase, figures, strict=False)}
        return csv_bytes(pd.concat(tables, names=["panel"]).reset_index("panel") if figures[1:] else tables["A"])

    with st.container(horizontal=True):
        for each in get_args(Format):
            make = partial(print_figures, figures, look, each, columns)
            controls.download(each.upper(), f"{file_name}.{each}", make, key, icon=None)
        controls.download("Data (CSV)", f"{file_name}.csv", data, key, icon=None)
