"""Making clusters, a score or a site's levels a column of the sheet."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.phrases import numbered, quoted
from core.pipelines import edits
from core.pipelines.snapshot import Snapshot
from core.sheet.column_types import is_number
from pages.widgets.settings import save
from pages.widgets.tab import queued


def button(snapshot: Snapshot, name: str, by_cohort: Sequence["pd.Series[Any]"], origin: str) -> None:
    """Draw the button that adds these values to each cohort's sheet, or updates the column that has them."""
    made = {source: column for column, source in snapshot.settings.design.made_columns}
    column = made.get(origin) or numbered(name, set(snapshot.loaded[0].sheet.columns))

    def add() -> None:
        texts = (each.map("{:.6g}".format, "ignore") if is_number(each) else each for each in by_cohort)
        cells = [dict(each.astype(object).fillna("")) for each in texts]
        save(snapshot, partial(edits.add_column, name=column, cells=cells, origin=origin), by_button=True)

    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        label = "Update it in the sheet" if origin in made else "Add it to the sheet"
        help_text = "The column remembers that it came from these data, so that nothing is tested against it."
        st.button(label, f"add-column-{origin}", help_text, queued(add), icon=":material/add_column_right:")
        if origin in made:
            st.text(f"It is the column {quoted(column)}.")
