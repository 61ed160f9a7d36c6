"""Charts, tabs and downloads, the same on every page."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures.contents import caption_of
from core.figures.look import restyled
from core.figures.style import PLOTLY_CONFIG, Figure
from core.project.store import digest
from core.report.spreadsheets import csv_bytes
from pages.widgets import controls, session

EXPORT = "Export this figure"
_in_dialog = ContextVar("in_dialog", default=False)


def chart(figure: Figure, how_to_read: str) -> None:
    st.plotly_chart(_styled(figure), config=PLOTLY_CONFIG, key=f"chart-{_chart_key(figure, how_to_read)}")
    _below_chart(figure, how_to_read)


def clickable_chart(figure: Figure, how_to_read: str, key: str, details: Callable[[Any], None]) -> None:
    """A click on a point opens its details, given its id, over the page."""
    event = st.plotly_chart(_styled(figure), config=PLOTLY_CONFIG, key=key, on_select="rerun", selection_mode="points")
    _below_chart(figure, how_to_read)
    clicked = next((point["customdata"][0] for point in event.selection.points if point.get("customdata")), None)
    previous, st.session_state[f"{key}-shown"] = st.session_state.get(f"{key}-shown"), clicked
    if clicked is not None and clicked != previous:
        _details(details, clicked)


@st.dialog("Details", width="large")
def _details(draw: Callable[[Any], None], clicked: Any) -> None:
    marker = _in_dialog.set(True)  # the page behind may show the same chart
    try:
        draw(clicked)
    finally:
        _in_dialog.reset(marker)


def _styled(figure: Figure) -> Figure:
    return restyled(figure, session.figure_style()[0])


def _chart_key(figure: Figure, how_to_read: str) -> str:
    return digest(caption_of(figure), how_to_read, _in_dialog.get())


def _below_chart(figure: Figure, how_to_read: str) -> None:
    st.caption(how_to_read)
    key = _chart_key(figure, how_to_read)
    if _in_dialog.get():  # dialogs cannot nest
        with (export := st.expander(EXPORT, key=f"export-{key}", on_change="rerun", type="compact")):
            if export.open:
                _export(figure, key)
    elif st.button(EXPORT, key=f"export-{key}", type="tertiary", icon=":material/print:"):
        st.dialog(EXPORT, width="large")(_export)(figure, key)


def _export(figure: Figure, key: str) -> None:
    from pages.widgets.printing import export_one  # Matplotlib is slow to import

    export_one(figure, key)


def tabs(views: Mapping[str, Callable[[], None]], key: str) -> None:
    """Only the open tab is drawn."""
    for tab, draw in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def download_table(label: str, file_name: str, make_table: Callable[[], pd.DataFrame]) -> None:
    controls.download(label, file_name, lambda: csv_bytes(make_table()))


def sample_details(sheet: pd.DataFrame, sample: str) -> None:
    st.dataframe(sheet.loc[[sample]].rename_axis("sample"))


def choose(place: DeltaGenerator, label: str, names: Sequence[str], key: str, start: int = 0) -> int:
    """The place of the chosen name. With only one there is nothing to ask."""
    if len(names) == 1:
        return 0
    places, key = range(len(names)), f"{key}-{digest(names)}"
    return place.selectbox(label, places, start, names.__getitem__, key=key, persist_state="session")
