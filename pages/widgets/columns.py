"""The Data page's table of the sheet's columns, and the cells that were not taken as they stand."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from core.digests import digest
from core.pipelines import edits, roles
from core.pipelines.snapshot import Snapshot
from core.report import sheet_notes
from core.sheet import columns
from core.sheet.column_types import Column, ColumnType, as_table
from core.study.assembly import typed_columns
from core.study.covariates import chosen_covariates, usual_covariates
from core.study.design import Design
from pages.widgets.settings import change_design, on_change, save
from pages.widgets.text import as_code

MOST_ROWS_IN_VIEW = 10


def columns_table(snapshot: Snapshot) -> None:
    """Draw the editable table of the training sheet's types and roles, and any cells to check."""
    design = snapshot.settings.design
    loaded = snapshot.loaded[0]
    phenotype = columns.find_column(loaded.sheet, design.phenotype)
    typed = typed_columns(loaded, design, loaded, phenotype)
    if not typed:
        return
    variables = as_table([each for each in typed.values() if each.is_variable], loaded.sheet.index)
    named: dict[str | None, str] = {phenotype: "outcome"}
    for role, name in (("event", design.event_column), ("visit", design.visit_column)):
        named[columns.find_column(loaded.sheet, name)] = role
    if not snapshot.why_not():  # a second column of times may have been found
        named = dict.fromkeys(snapshot.study.training.outcome.columns, "outcome") | named
    of_outcome = list(filter(None, named))
    covariates = chosen_covariates(
        loaded.sheet, usual_covariates(variables, typed, design, of_outcome), design, of_outcome
    )
    role_of = (
        dict.fromkeys(covariates, "covariate") | {columns.find_column(loaded.sheet, design.subject): "subject"} | named
    )
    made = dict(design.made_columns)
    table = pd.DataFrame(
        [
            (
                name,
                each.type,
                role_of.get(name, "unused"),
                sheet_notes.values_in_brief(each) + (f" (from the data: {made[name]})" if name in made else ""),
                sheet_notes.odd_cells(each),
            )
            for name, each in typed.items()
        ],
        columns=["column", "type", "role", "values", "cells"],
    )

    def edited(state: Mapping[str, Any]) -> None:
        for row, cells in state["edited_rows"].items():
            for what, choice in cells.items():
                change = roles.with_type if what == "type" else roles.with_role
                change_design(snapshot, change, table["column"][int(row)], choice, by_button=True)

    st.markdown("**The sheet's columns**, as we read them. Double-click a type or a role to change it.")
    st.data_editor(
        table if table["cells"].any() else table.drop(columns="cells"),
        column_config={
            "column": "Column",
            "type": st.column_config.SelectboxColumn("Type", options=get_args(ColumnType), required=True),
            "role": st.column_config.SelectboxColumn("Role", options=get_args(roles.Role), required=True),
            "values": "Range or levels",
            "cells": "Cells to check",
        },
        disabled=["column", "values", "cells"],
        hide_index=True,
        height="content" if len(table) <= MOST_ROWS_IN_VIEW else "auto",
        **on_change(f"columns-{digest(table)}", edited),
    )
    _odd_cells_form(snapshot, design, [each for each in typed.values() if each.name in role_of])


def _odd_cells_form(snapshot: Snapshot, design: Design, in_use: Sequence[Column]) -> None:
    rows = [(each.name, *cell) for each in in_use for cell in sheet_notes.cell_readings(each)]
    if not rows:
        return
    table = pd.DataFrame(rows, columns=["column", "sample", "cell", "reading"])

    def edited(state: Mapping[str, Any]) -> None:
        for row, cells in state["edited_rows"].items():
            column, sample = table.loc[int(row), ["column", "sample"]]
            save(snapshot, edits.edit_cells, 0, {sample: {column: (cells["cell"] or "").strip()}}, by_button=True)

    st.markdown("**Cells to check.** Double-click a cell to correct it.")
    st.data_editor(
        table,
        column_config={"column": "Column", "sample": "Sample", "cell": "In the sheet", "reading": "Taken as"},
        disabled=["column", "sample", "reading"],
        hide_index=True,
        height="content" if len(table) <= MOST_ROWS_IN_VIEW else "auto",
        **on_change(f"cells-{digest(table)}", edited),
    )
    for name in (each.name for each in in_use if each.extreme):
        confirm = partial(change_design, snapshot, roles.with_extremes, name)
        is_kept = name.casefold() in map(str.casefold, design.keep_extremes)
        st.checkbox(f"The extreme values of {as_code(name)} are true", is_kept, **on_change(f"keep-{name}", confirm))
