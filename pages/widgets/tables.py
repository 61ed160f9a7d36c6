"""Result tables on the page."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from core.differences.method import DifferentialMethylation
from core.outcomes.two_groups import Groups
from core.report.headings import NUMBERS, for_reading, indicator_notes, indicators_in_words, title_of
from core.report.score_notes import with_group_names
from pages.widgets import session

ROWS_SHOWN = 1000
WORDY_COLUMNS = {"gene": 130, "genes": 220, "reason": 260, "concern": 240, "not_tested": 200, "file": 160}
"""Their widths in pixels, if their text is long. A double click shows a whole cell."""
LONGEST_UNCUT = 16


def show(
    table: pd.DataFrame,
    n_rows: int = 0,
    groups: Groups | None = None,
    titles: Mapping[str, str] | None = None,
    **options: Any,
) -> Any:
    """Show a table's first rows, and how many there are. `n_rows` is that number, where `table` is only the top."""
    if table.empty:
        st.info("This table has no rows.")
        return None
    shown = for_reading(table.head(ROWS_SHOWN))
    groups = groups or session.figure_style()[1]
    titles = session.own_titles() if titles is None else titles
    columns = {name: _column(name, shown[name], titles.get(name) or title_of(name, groups)) for name in shown.columns}
    event = st.dataframe(shown, column_config=columns, hide_index=True, placeholder="", **options)
    if (n_rows := max(n_rows, len(table))) > len(shown):
        st.caption(f"The first {len(shown):,} of {n_rows:,} rows. The download has them all.")
    return event


def _column(name: str, cells: "pd.Series[Any]", title: str) -> Any:
    if name in NUMBERS:
        return st.column_config.NumberColumn(title, format=NUMBERS[name][1])
    is_long = name in WORDY_COLUMNS and cells.astype(str).str.len().max() > LONGEST_UNCUT
    return st.column_config.Column(title, width=WORDY_COLUMNS[name] if is_long else None)


def indicator_table(indicators: pd.DataFrame) -> None:
    """Show indicators with their intervals, and any notes below."""
    st.dataframe(indicators_in_words(indicators), hide_index=True, height="content")
    for note in indicator_notes(indicators):
        st.caption(note)


def show_scores(scores: pd.DataFrame, groups: Groups) -> None:
    """Show a table of scores, in the user's names for the groups."""
    show(with_group_names(scores, groups).drop(columns="cohort", errors="ignore"), groups=groups)


def pick_row(best_first: pd.DataFrame, n_rows: int = 0) -> int:
    """Show a table, and return the place of the ticked row, or of the first."""
    st.caption("Tick a row to draw it below.")
    event = show(best_first, n_rows, height=250, on_select="rerun", selection_mode="single-row")
    return int(next(iter(event.selection.rows), 0))


def found_sites(method: DifferentialMethylation, key: str) -> pd.DataFrame:
    """Ask for a site or gene, and return its rows of the table of sites: until one is typed, the best."""
    search = st.text_input(
        "Find a site or gene", placeholder="Type its name in full", width=320, key=f"find-{key}"
    ).strip()
    found = method.site_table(method.find(search)) if search else method.overview.sites
    if found.empty:
        st.info("No site has that name or gene.")
    return found.head(ROWS_SHOWN)
