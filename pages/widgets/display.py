"""Charts, tabs and downloads, the same on every page."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures.style import Figure
from core.workflow.exports import csv_bytes, zip_bytes
from core.workflow.store import digest

PLOTLY_CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d"],
    "toImageButtonOptions": {"format": "svg", "filename": "methylsift"},
}


def chart(figure: Figure, how_to_read: str) -> None:
    st.plotly_chart(figure, config=PLOTLY_CONFIG)
    st.caption(how_to_read)


def clickable_chart(figure: Figure, how_to_read: str, key: str, details: Callable[[Any], None]) -> None:
    """A click on a point opens its details, given its id, over the page."""
    event = st.plotly_chart(figure, config=PLOTLY_CONFIG, key=key, on_select="rerun", selection_mode="points")
    st.caption(how_to_read)
    clicked = next((point["customdata"][0] for point in event.selection.points if point.get("customdata")), None)
    previous, st.session_state[f"{key}-shown"] = st.session_state.get(f"{key}-shown"), clicked
    if clicked is not None and clicked != previous:
        _details(details, clicked)


@st.dialog("Details", width="large")
def _details(draw: Callable[[Any], None], clicked: Any) -> None:
    draw(clicked)


def tabs(views: Mapping[str, Callable[[], None]], key: str) -> None:
    """Only the open tab is drawn."""
    for tab, draw in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def download_table(label: str, file_name: str, make_table: Callable[[], pd.DataFrame]) -> None:
    """The table is made on the click, off the page's thread: it must not read the page's state."""
    st.download_button(
        label, lambda: csv_bytes(make_table()), file_name, "text/csv", on_click="ignore", icon=":material/download:"
    )


def download_text(label: str, file_name: str, make_bytes: Callable[[], bytes]) -> None:
    st.download_button(label, make_bytes, file_name, "text/plain", on_click="ignore", icon=":material/download:")


def download_zip(label: str, file_name: str, make_bytes: Callable[[], bytes]) -> None:
    st.download_button(label, make_bytes, file_name, "application/zip", on_click="ignore", icon=":material/folder_zip:")


def download_files(label: str, make_files: Callable[[], Mapping[str, bytes]]) -> None:
    download_zip(label, "methylsift-results.zip", lambda: zip_bytes(make_files()))


def sample_details(sheet: pd.DataFrame, sample: str) -> None:
    st.dataframe(sheet.loc[[sample]].rename_axis("sample"))


def choose(place: DeltaGenerator, label: str, names: Sequence[str], key: str, start: int = 0) -> int:
    """The place of the chosen name. With only one there is nothing to ask."""
    if len(names) == 1:
        return 0
    places, key = range(len(names)), f"{key}-{digest(names)}"
    return place.selectbox(label, places, start, names.__getitem__, key=key, persist_state="session")
