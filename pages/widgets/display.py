"""Charts, tabs and downloads, the same on every page."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.digests import digest
from core.figures.contents import caption_of, note_of
from core.figures.look import restyled
from core.figures.style import PLOTLY_CONFIG, Figure
from core.report.catalogue import Chart
from core.report.formats import csv_bytes
from pages.widgets import controls, session
from pages.widgets.tab import queued_with_value, this_tab
from pages.widgets.text import note

EXPORT = "Export this figure"
MAIN_AND_SIDE = (11, 4)
_in_dialog = ContextVar("in_dialog", default=False)


def chart(wired: Chart, *arguments: Any, details: Callable[[Any], None] | None = None, **options: Any) -> None:
    """A figure of the catalogue or, if these data cannot give it, the reason."""
    if wired.when(*arguments):
        figure(wired.draw(*arguments, **options), wired.title, wired.how_to_read, details)
    elif wired.otherwise:
        st.info(wired.otherwise)


def side_by_side(charts: Sequence[Chart], *arguments: Any) -> None:
    for column, each in zip(st.columns(len(charts)), charts, strict=True):
        with column:
            chart(each, *arguments)


def views_of(charts: Sequence[Chart], *arguments: Any) -> dict[str, Callable[[], None]]:
    """For `tabs`."""
    return {each.title: partial(chart, each, *arguments) for each in charts if each.otherwise or each.when(*arguments)}


def figure(drawn: Figure, title: str, how_to_read: str, details: Callable[[Any], None] | None = None) -> None:
    """With `details`, a click on a point opens them over the page, given the point's id. `title` names its files."""
    key = digest(caption_of(drawn), how_to_read, _in_dialog.get())
    styled = restyled(drawn, session.figure_style()[0])
    if details is None:
        st.plotly_chart(styled, config=PLOTLY_CONFIG, key=f"chart-{key}")
        _below_chart(drawn, title, how_to_read, key)
        return
    event = st.plotly_chart(
        styled, config=PLOTLY_CONFIG, key=f"chart-{key}", on_select="rerun", selection_mode="points"
    )
    _below_chart(drawn, title, f"{how_to_read} Click a dot for its details.", key)
    clicked = next((point["customdata"][0] for point in event.selection.points if point.get("customdata")), None)
    if clicked not in (None, st.session_state.get(f"{key}-shown")):
        _details(details, clicked)
    st.session_state[f"{key}-shown"] = clicked


def selectable(wired: Chart, *arguments: Any) -> list[Any]:
    """Draw a chart on which points can be clicked and lassoed, and return the ids of those that are."""
    drawn = wired.draw(*arguments)
    key = digest(caption_of(drawn), session.setting_key(""))
    styled = restyled(drawn, session.figure_style()[0]).update_layout(dragmode="lasso")
    styled.update_traces(unselected_marker_opacity=0.25)
    config = PLOTLY_CONFIG | {"modeBarButtonsToRemove": ["toImage"]}
    event = st.plotly_chart(styled, config=config, key=f"chart-{key}", on_select="rerun")
    _below_chart(drawn, wired.title, wired.how_to_read, key)
    return [point["customdata"][0] for point in event.selection.points if point.get("customdata")]


@st.dialog("Details", width="large")
def _details(draw: Callable[[Any], None], clicked: Any) -> None:
    marker = _in_dialog.set(True)  # the page behind may show the same chart
    try:
        draw(clicked)
    finally:
        _in_dialog.reset(marker)


def is_in_dialog() -> bool:
    """Whether the details of a clicked point are being drawn, over a page that may have the same widgets."""
    return _in_dialog.get()


def _below_chart(drawn: Figure, title: str, how_to_read: str, key: str) -> None:
    note(note_of(drawn))
    st.caption(how_to_read)
    if _in_dialog.get():  # dialogs cannot nest
        with (export := st.expander(EXPORT, key=f"export-{key}", on_change="rerun", type="compact")):
            if export.open:
                _export(drawn, title, key)
    elif st.button(EXPORT, key=f"export-{key}", type="tertiary", icon=":material/print:"):
        st.dialog(EXPORT, width="large")(_export)(drawn, title, key)


def _export(drawn: Figure, title: str, key: str) -> None:
    from pages.widgets.printing import export_one  # Matplotlib is slow to import

    export_one(drawn, title, key)


@dataclass(frozen=True)
class Aside:
    """What goes with a page's main figure: numbers and cautions beside it, and notes below."""

    numbers: Mapping[str, str] = field(default_factory=dict)
    cautions: Sequence[str] = ()
    notes: Sequence[str] = ()

    def plus(
        self, numbers: Mapping[str, str] | None = None, cautions: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> "Aside":
        """A copy with more of each."""
        return Aside({**self.numbers, **(numbers or {})}, [*self.cautions, *cautions], [*self.notes, *notes])

    def draw_beside(self) -> None:
        """Draw the numbers, and under them the cautions."""
        with st.container(key="key-numbers", horizontal=True):
            for title, value in self.numbers.items():
                st.metric(title, value, width="content")
        self.draw_cautions()

    def draw_cautions(self) -> None:
        """Draw the cautions, if there are any."""
        if self.cautions:
            with st.container(key="cautions", border=True, gap="xsmall"):
                st.badge("Caution", icon=":material/warning:", color="orange")
                for each in self.cautions:
                    note(each)


def tabs(views: Mapping[str, Callable[[], None]], key: str, aside: Aside | None = None) -> None:
    """Draw the open tab alone. The first has the numbers and cautions beside it; the others, the cautions below."""
    aside = aside or Aside()
    drawn = st.tabs(list(views), key=key, on_change="rerun")
    for tab, draw in zip(drawn, views.values(), strict=True):
        if not tab.open:
            continue
        with tab:
            if tab is drawn[0] and (aside.numbers or aside.cautions):
                main, side = st.columns(MAIN_AND_SIDE)
                with side:
                    aside.draw_beside()
                with main:
                    draw()
            else:
                draw()
                aside.draw_cautions()
    for each in aside.notes:
        note(each)


def one_of(views: Mapping[str, Callable[[], None]], key: str) -> None:
    """A further choice, inside a tab."""
    views[st.radio("Show", list(views), horizontal=True, label_visibility="collapsed", key=key)]()


def download_table(label: str, file_name: str, make_table: Callable[[], pd.DataFrame], of: str | None = None) -> None:
    controls.download(label, file_name, lambda: csv_bytes(make_table()), of=of)


def sample_details(sheet: pd.DataFrame, sample: str) -> None:
    st.dataframe(sheet.loc[[sample]].rename_axis("sample"))


def choose_cohort(place: DeltaGenerator, titles: Mapping[int, str], label: str = "Cohort", start: int = 0) -> int:
    """The number of the chosen cohort. A choice carries to every step that offers that cohort."""
    chosen = this_tab().cohorts
    project = st.session_state.get(session.OPEN_PROJECT, "")
    wanted = next(number for number in (chosen.get(project, start), start, *titles) if number in titles)
    if len(titles) == 1:
        return wanted
    key = f"cohort-{digest(project, titles)}"
    st.session_state[key] = wanted
    keep = queued_with_value(key, partial(chosen.__setitem__, project))
    return place.selectbox(label, list(titles), format_func=titles.__getitem__, key=key, on_change=keep)


def choose(place: DeltaGenerator, label: str, names: Sequence[str], key: str, start: int = 0) -> int:
    """The place of the chosen name. With only one there is nothing to ask."""
    if len(names) == 1:
        return 0
    key = f"{key}-{digest(names)}"
    return place.selectbox(label, range(len(names)), start, names.__getitem__, key=key, persist_state="session")
