"""Showing held-out performance."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.detection.method import SignalDetection
from core.method import Method
from core.msspca.method import MsSpca
from core.pipelines.snapshot import Snapshot
from core.report import study_charts
from core.report.score_notes import cutoff_note
from core.scoring import ScoringMethod
from core.study.sample_names import with_sample_names
from pages.tabs import reviewer
from pages.widgets import display, tables, work
from pages.widgets.assay import assay_view
from pages.widgets.settings import settings_form
from pages.widgets.tables import indicator_table
from pages.widgets.verdict import enter_in_report

Views = Mapping[str, Callable[[], None]]
AIMS = {"probability": "A probability of one half", "sensitivity": "A sensitivity", "specificity": "A specificity"}


def choose_cohort(snapshot: Snapshot, method: MsSpca | SignalDetection, place: DeltaGenerator) -> int:
    """Offer the cohorts, starting on the first test cohort, and return the chosen one's number.

    It first enters the method in the report, and finishes the steps of the first tab.
    """
    enter_in_report(snapshot, method)
    work.require(method, *method.first_steps)
    return display.choose_cohort(place, dict(enumerate(cohort_titles(method))), start=1)


def cohort_titles(method: Method) -> list[str]:
    """Each cohort's name, after how it was scored, as in “Test: Cancer”."""
    held_out = "Nested cross-validation" if method.kind == "predict" else "Held-out people"
    return [f"{'Test' if number else held_out}: {each.name}" for number, each in enumerate(method.study.cohorts)]


def show_outcome(
    snapshot: Snapshot, method: ScoringMethod, number: int, own_views: Views, aside: display.Aside, further: Views
) -> None:
    """Draw the tabs on a cohort's performance, with the method's `own_views` among them, and then the `further`."""
    views = {
        "ROC and scores": lambda: _roc_and_scores(method, number),
        "Calls": lambda: _calls(snapshot, method, number),
        **own_views,
        "A small assay": lambda: assay_view(snapshot, method, number),
        "Each sample": lambda: tables.show_scores(
            with_sample_names(method.predictions[number].scores, method.study.cohorts[number].sheet), method.groups
        ),
    }
    if method.study.tests:
        views["All cohorts"] = lambda: _overview(method)
    display.tabs(
        {**views, **further, "For a reviewer": lambda: reviewer.view(snapshot, method, number)},
        "performance-view",
        aside,
    )


def _roc_and_scores(method: ScoringMethod, number: int) -> None:
    places = st.columns(2 if method.predictions[number].performance else 1)
    with places[0]:
        display.chart(study_charts.roc, method, number)
    with places[-1]:
        details = partial(display.sample_details, method.study.cohorts[number].sheet)
        display.chart(study_charts.scores, method, number, details=details)


def _calls(snapshot: Snapshot, method: ScoringMethod, number: int) -> None:
    if isinstance(method, MsSpca) and method.verdict.is_signal:
        _cutoff_form(snapshot, method)
    if not (performance := method.predictions[number].performance):
        st.info(study_charts.confusion.otherwise)
        return
    if not method.predictions[number].makes_calls:
        st.info("Every call is “cannot tell”, and none is counted.")
        return
    left, right = st.columns([2, 3])
    with left:
        display.chart(study_charts.confusion, method, number)
    with right:
        indicator_table(performance.indicators)
        st.caption(
            "The no-information rate is the accuracy of always naming the larger group. Predictive values "
            "hold only at this cohort's share of cases."
        )


def _cutoff_form(snapshot: Snapshot, method: MsSpca) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form = settings_form(snapshot)
        form.choice(
            "calls_by", "Set the cutoff for", "It is set on held-out training scores, and saved in the model.", AIMS
        )
        if form.value.calls_by != "probability":
            label = f"{form.value.calls_by.capitalize()} to reach"
            form.number("calls_share", label, "0.9 means 90%.", (0.01, 1), step=0.05, format="%.2f")
    st.text(cutoff_note(method.model))


def _overview(method: ScoringMethod) -> None:
    rows = []
    for number, (title, outcome) in enumerate(zip(cohort_titles(method), method.predictions, strict=True)):
        rows.append({"Cohort": title, "Samples": len(outcome.scores)})
        if measured := outcome.performance:
            roc = measured.roc
            rows[-1] |= {
                "People scored": f"{measured.n_people:,} of {measured.n_labelled:,}",
                "AUC": f"{roc.auc:.2f}",
                "95% interval": f"{roc.low:.2f} to {roc.high:.2f}",
                "Verdict": method.verdict_of(number).call,
            }
    st.dataframe(pd.DataFrame(rows), hide_index=True, placeholder="not measured")
