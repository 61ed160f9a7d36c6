"""The Data page's choices for studies over time: visits, and times to an event."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.digests import digest
from core.outcomes.follow_up import event_labels, usual_event_label
from core.outcomes.survival import Survival
from core.outcomes.visits import usual_baseline, visits_in
from core.pipelines.snapshot import Snapshot
from core.sheet import columns
from core.study.design import NO_COLUMN, Design
from pages.widgets.design import NONE
from pages.widgets.settings import change_design, on_change


def over_time_form(snapshot: Snapshot) -> None:
    """Draw the event's and the visits' choices, for a study that has either."""
    design = snapshot.settings.design
    if design.kind is Survival:
        _event_form(snapshot, design)
    if design.visit_column:
        _visit_form(snapshot, design)


def _event_form(snapshot: Snapshot, design: Design) -> None:
    sheet = snapshot.loaded[0].sheet
    places = st.columns(4, vertical_alignment="bottom")
    event = columns.find_column(sheet, design.event_column)
    _ask(snapshot, places[0], "Event column", list(sheet.columns), event, Design.with_event)
    if not event or event == columns.find_column(sheet, design.phenotype):
        return
    label = design.event_label or usual_event_label(sheet[event])
    title = "Which value is the event?"
    _ask(snapshot, places[1], title, event_labels(sheet[event]), label, lambda now, new: replace(now, event_label=new))
    found = () if snapshot.why_not() else snapshot.study.training.outcome.columns[2:]
    _ask(
        snapshot,
        places[2],
        "Second column of times",
        [NO_COLUMN, *sheet.columns],
        columns.find_column(sheet, design.other_time) or next(iter(found), NO_COLUMN),
        lambda now, new: replace(now, other_time=new),
        "Where the dead have their time in one column and the living in another, as in TCGA.",
    )


def _visit_form(snapshot: Snapshot, design: Design) -> None:
    sheet = snapshot.loaded[0].sheet
    places = st.columns(4, vertical_alignment="bottom")
    visit = columns.find_column(sheet, design.visit_column)
    _ask(snapshot, places[0], "Visit column", ["", *sheet.columns], visit, Design.with_visits)
    if visit:
        baseline = design.baseline or usual_baseline(sheet[visit])
        title = "Which visit is the baseline?"
        _ask(snapshot, places[1], title, visits_in(sheet[visit]), baseline, lambda now, new: replace(now, baseline=new))


def _ask(
    snapshot: Snapshot,
    place: DeltaGenerator,
    label: str,
    options: Sequence[str],
    chosen: str | None,
    change: Callable[[Design, str], Design],
    help_text: str = "",
) -> None:
    place.selectbox(
        label,
        options,
        options.index(chosen) if chosen in options else None,
        lambda each: NONE if each in ("", NO_COLUMN) else each,
        help=help_text,
        **on_change(f"{label}-{digest(options, chosen)}", lambda new: change_design(snapshot, change, new or "")),
    )
