"""Setting a figure's look, seeing its print version, and downloading it."""

import html
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import get_args

import pandas as pd
import streamlit as st

from core.data.samples import Groups
from core.figures.contents import caption_of, figure_data
from core.figures.look import ONE_COLUMN_MM, TWO_COLUMNS_MM, Format, Look, restyled, retitled
from core.figures.printing.page import print_figures
from core.figures.style import Figure
from core.workflow.tables import csv_bytes
from pages.widgets import session

PRESETS = {ONE_COLUMN_MM: "One column (85 mm)", TWO_COLUMNS_MM: "Two columns (175 mm)", None: "Another width"}
PREVIEW_DPI, PREVIEW_PIXELS_PER_MM = 200, 5
FIELD = 150


def look_form(look: Look, groups: Groups | None, key: str) -> Look:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = list(PRESETS).index(look.width_mm if look.width_mm in PRESETS else None)
        titles = list(PRESETS.values())
        preset = list(PRESETS)[titles.index(st.selectbox("Width", titles, start, key=f"preset-{key}", width=220))]
        width = preset or width_field("Width (mm)", look.width_mm, key)
        look = replace(
            look,
            width_mm=width,
            height_mm=height_field(look.height_mm, key),
            font_size=st.number_input(
                "Font size (pt)", 5.0, 16.0, look.font_size, 0.5, "%g", key=f"font-{key}", width=FIELD
            ),
            dpi=st.number_input("Resolution (dpi)", 72, 1200, look.dpi, 100, key=f"dpi-{key}", width=FIELD),
        )
    if groups is None:
        return look
    with st.container(horizontal=True, vertical_alignment="bottom"):
        return replace(
            look,
            case_name=st.text_input(
                "Name of the cases", look.case_name, 40, f"case-{key}", placeholder=groups.case, width=FIELD
            ),
            case_colour=st.color_picker("Colour", look.case_colour, f"case-colour-{key}"),
            control_name=st.text_input(
                "Name of the controls", look.control_name, 40, f"control-{key}", placeholder=groups.control, width=FIELD
            ),
            control_colour=st.color_picker("Colour", look.control_colour, f"control-colour-{key}"),
        )


def width_field(label: str, saved: float, key: str) -> float:
    return st.number_input(label, 60.0, 400.0, saved, 5.0, "%g", key=f"width-{key}", width=FIELD)


def height_field(saved: float | None, key: str) -> float | None:
    # Only a field that starts from None can be emptied again.
    st.session_state.setdefault(f"height-{key}", saved)
    return st.number_input(
        "Height (mm)", 40.0, 500.0, None, 5.0, "%g", key=f"height-{key}", placeholder="Automatic", width=FIELD
    )


def export_one(figure: Figure, key: str) -> None:
    """Starts from the project's look, and changes only this export."""
    look, groups = session.figure_style()
    settings, result = st.columns([4, 5], gap="large")
    with settings:
        look = look_form(look, groups, key)
        figure = restyled(figure, look)
        defaults = {"Title": "", "Horizontal axis": figure.layout.xaxis.title.text}
        defaults["Vertical axis"] = figure.layout.yaxis.title.text
        titles = [
            st.text_input(label, html.unescape(text or ""), key=f"{label}-{key}-{text}")
            for label, text in defaults.items()
        ]
    with result:
        print_version([retitled(figure, *titles)], look, 1, "figure", key)


def preview(figures: Sequence[Figure], look: Look, columns: int = 1) -> None:
    image = print_figures(figures, replace(look, dpi=PREVIEW_DPI), "png", columns)
    st.image(image, width=int(look.width_mm * PREVIEW_PIXELS_PER_MM))


def print_version(figures: Sequence[Figure], look: Look, columns: int, file_name: str, key: str) -> None:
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
            st.download_button(
                each.upper(),
                partial(print_figures, figures, look, each, columns),
                f"{file_name}.{each}",
                key=f"{each}-{key}",
                on_click="ignore",
            )
        st.download_button("Data (CSV)", data, f"{file_name}.csv", key=f"data-{key}", on_click="ignore")
