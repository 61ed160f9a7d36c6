"""Showing how a file was understood, and overriding our guesses."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from core.io.counts.layouts import LAYOUTS
from core.io.matrices.reader import Matrix, MatrixOptions
from core.preprocessing.scale import Scale
from core.project.project import Project
from core.project.store import digest
from core.workflow.inspection import describe_matrix, matrix_table
from core.workflow.steps import Announce
from pages.widgets import work

PREVIEW_ROWS, PREVIEW_COLUMNS = slice(5), 40
AUTOMATIC = "Find out"


def understood(notes: list[str], preview: pd.DataFrame) -> None:
    st.text("\n".join(notes))
    st.dataframe(preview.iloc[:, :PREVIEW_COLUMNS], hide_index=True, placeholder="missing")


def matrix_options(saved: MatrixOptions, key: str) -> MatrixOptions:
    def choice(label: str, options: list[Any], current: object) -> Any:
        options = [None, *options]
        return st.selectbox(
            label, options, options.index(current), lambda each: each or AUTOMATIC, key=f"{label}-{key}", width=170
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        return MatrixOptions(
            samples_in=choice("Samples are in", ["columns", "rows"], saved.samples_in),
            scale=choice("Values are", list(get_args(Scale)), saved.scale),
            worksheet=st.text_input(
                "Excel worksheet", saved.worksheet or "", key=f"worksheet-{key}", placeholder=AUTOMATIC, width=170
            )
            or None,
            mask_undetected=st.checkbox("Mask detection p > 0.01", saved.mask_undetected, key=f"mask-{key}"),
            merge_replicates=st.checkbox("Merge EPICv2 replicates", saved.merge_replicates, key=f"merge-{key}"),
        )


def layout_choice(current: str, key: str) -> str:
    options = list(LAYOUTS) if current else ["", *LAYOUTS]
    return st.selectbox(
        "Layout of count files",
        options,
        options.index(current),
        lambda each: LAYOUTS[each].title if each else AUTOMATIC,
        key=f"layout-{key}",
        help="Five tools write the same six columns but count positions from 0 or from 1. A wrong guess moves every "
        "site by one base.",
        width=400,
    )


def matrix_reading(
    project: Project[Any],
    matrix: Matrix,
    saved: MatrixOptions,
    read_again: Callable[[MatrixOptions, Announce], None],
    key: str,
) -> None:
    understood(describe_matrix(matrix), matrix_table(matrix, PREVIEW_ROWS))
    options = matrix_options(saved, digest(key, saved))
    if st.button("Read again", key=f"again-{key}", disabled=options == saved):
        work.start_loading(project, partial(read_again, options))
        st.rerun()
