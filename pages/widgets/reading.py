"""Showing how a file was understood, and overriding our guesses."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from core.digests import digest
from core.errors import InputError
from core.io.counts.headings import ROLES, headed_columns, spelt, title_of
from core.io.counts.layouts import LAYOUTS
from core.io.counts.reader import counts_table, describe_counts
from core.io.counts.recognise import top_of
from core.io.kinds import describe_matrix, matrix_table
from core.phrases import counted
from core.pipelines import loading
from core.pipelines.snapshot import Snapshot
from core.study.matrix import Matrix, MatrixOptions, Scale
from pages.widgets import work
from pages.widgets.text import problem

PREVIEW_ROWS = slice(5)
PREVIEW_COLUMNS = 40
AUTOMATIC = "Find out"
OWN_COLUMNS = "I will say which column is which"
ROLE_TITLES = {
    "chrom": "Chromosome",
    "pos": "Position, counted from 1",
    "start": "Position, counted from 0",
    "methylated": "Methylated reads",
    "unmethylated": "Unmethylated reads",
    "total": "All reads",
    "percent": "Level, 0 to 100",
    "fraction": "Level, 0 to 1",
    "strand": "Strand",
    "context": "Context",
}


def understood(notes: list[str], preview: pd.DataFrame) -> None:
    st.text("\n".join(notes))
    st.dataframe(preview.iloc[:, :PREVIEW_COLUMNS], hide_index=True, placeholder="missing")


def matrix_options(saved: MatrixOptions, key: str) -> MatrixOptions:
    def choice(label: str, options: list[Any], current: object) -> Any:
        options = [None, *options]
        return st.selectbox(
            label,
            options,
            options.index(current),
            lambda each: each or AUTOMATIC,
            key=f"{label}-{key}",
            placeholder=AUTOMATIC,
            width=170,
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        return MatrixOptions(
            samples_in=choice("Samples are in", ["columns", "rows"], saved.samples_in),
            scale=choice("Values are", list(get_args(Scale)), saved.scale),
            worksheet=st.text_input(
                "Excel worksheet", saved.worksheet or "", key=f"worksheet-{key}", placeholder=AUTOMATIC, width=170
            )
            or None,
            mask_undetected=st.checkbox("Mask values that fail detection", saved.mask_undetected, key=f"mask-{key}"),
            merge_replicates=st.checkbox("Merge EPICv2 replicates", saved.merge_replicates, key=f"merge-{key}"),
        )


def layout_choice(current: str, key: str, header: Callable[[], list[str]]) -> str:
    """`header` gives the headings of a file's columns. It is called only if the user is to choose among them."""
    titles = ({} if current else {"": AUTOMATIC}) | {OWN_COLUMNS: OWN_COLUMNS}
    titles |= {each: title_of(each) for each in (*LAYOUTS, current) if each}
    chosen = st.selectbox(
        "Layout of count files",
        list(titles),
        list(titles).index(current),
        titles.__getitem__,
        key=f"layout-{key}",
        help="Five tools write the same six columns but count positions from 0 or from 1. A wrong guess moves every "
        "site by one base.",
        width=400,
    )
    if chosen != OWN_COLUMNS:
        return chosen
    try:
        names = header()
    except InputError as error:
        problem(str(error))
        return current
    return _own_columns(names, key) or current


def _own_columns(names: list[str], key: str) -> str:
    st.caption("Give the chromosome, one of the positions, and two of the counts or else all reads and a level.")
    headed = {field: places[0] for field, places in headed_columns(names).items()}
    chosen = {}
    with st.container(horizontal=True):
        for role, title in ROLE_TITLES.items():
            place = st.selectbox(
                title,
                range(len(names)),
                None if role in ("start", "fraction") else headed.get(ROLES[role]),
                lambda each: names[each] or f"Column {each + 1}",
                key=f"{role}-{digest(key, names)}",
                placeholder="None",
                width=190,
            )
            if place is not None:
                chosen[role] = place
    return spelt(chosen, names)


def reading_view(snapshot: Snapshot, number: int) -> None:
    """How a cohort's files were read, and a way to read them otherwise."""
    loaded = snapshot.loaded[number]
    options = loaded.reading
    layouts: dict[str, str] = {}
    if isinstance(loaded.data, Matrix):
        understood(describe_matrix(loaded.data), matrix_table(loaded.data, PREVIEW_ROWS))
        options = matrix_options(options, digest(number, options))
        label = "Read again"
    else:
        shown = st.selectbox("Sample", list(loaded.data), key=f"read-sample-{number}", width=400)
        counts = loaded.data[shown]
        original = next(each.file.originals[0] for each in snapshot.plan.cohorts[number].counts if each.sample == shown)
        understood(describe_counts(counts), counts_table(counts, PREVIEW_ROWS))
        alike = [sample for sample, other in loaded.data.items() if other.layout == counts.layout]
        layout = layout_choice(
            counts.layout, f"{number}-{counts.layout}", lambda: top_of(original.source(snapshot.project.data)).names
        )
        if layout != counts.layout:
            layouts = dict.fromkeys(alike, layout)
        label = f"Read the {counted(len(alike), 'file')} of this kind again"
    if st.button(label, key=f"again-{number}", disabled=options == loaded.reading and not layouts):
        work.start_loading(snapshot.project, partial(loading.read_again, snapshot.project, number, options, layouts))
        st.rerun()
    if len(loaded.sheet.columns):
        st.dataframe(loaded.sheet.rename_axis("sample"), height=220)
