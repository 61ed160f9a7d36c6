"""The tab of what the reporting guidelines TRIPOD+AI and STARD ask for."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.pipelines.snapshot import Snapshot
from core.prediction.method import RidgePrediction
from core.report import study_charts
from core.report.checklist import checklist_table
from core.report.participants import COUNTS_PEOPLE, participants_table, with_cohort_names
from core.report.score_notes import formula_note
from core.report.study_files import performance_table
from core.saved_models.coefficients import coefficient_table
from core.scoring import Predictor, ScoringMethod
from core.study.study import cohort_id
from pages.widgets import display, tables, work
from pages.widgets.tables import indicator_table


def participants_view(snapshot: Snapshot, number: int = 0) -> None:
    """Show Table 1 for a cohort."""
    table = participants_table(snapshot.study)
    named = with_cohort_names(table, snapshot.study)
    groups = list(named.columns[2:])
    if snapshot.study.tests:
        prefix = f"{cohort_id(number)}: "
        groups = [
            title for title, column in zip(named.columns, table.columns, strict=True) if column.startswith(prefix)
        ]
    shown = named[named[groups].ne("").any(axis=1)]
    st.dataframe(shown[[*named.columns[:2], *groups]], hide_index=True, height="content")
    st.caption(COUNTS_PEOPLE)
    display.download_table("Download the table", "participants.csv", lambda: table)


def indicators_view(method: ScoringMethod | RidgePrediction, number: int) -> None:
    """Show every indicator of a chosen cohort."""
    if (found := method.indicators[number]).empty:
        st.info("Accuracy cannot be measured without labelled people who have a score.")
        return
    indicator_table(found)
    if method.groups.case:
        st.caption(
            "An odds ratio tells how the odds of being a case grow with each standard deviation (SD) of the score."
        )
    display.download_table("Download all cohorts' indicators", "performance.csv", lambda: performance_table(method))


def model_view(method: Predictor) -> None:
    """Show the model's coefficients, and how to work out a score from them."""
    if not method.model:
        st.info("This project has no model: too few sites recur among its cases.")
        return
    table = coefficient_table(method.model)
    st.text(formula_note(method.model))
    tables.show(table)
    display.download_table("Download the whole model", "coefficients.csv", lambda: table)


def checklist_view(method: ScoringMethod | RidgePrediction) -> None:
    """Show the guidelines' items, and who must give each."""
    table = checklist_table(method, method.indicators)
    st.table(table.rename(columns={"topic": "Item", "who": "Who gives it", "where": "Where"}).set_index("Item"))
    st.caption("In our own words, with each guideline's item numbers. A journal will want the official form.")
    display.download_table("Download the checklist", "checklist.csv", lambda: table)


def view(snapshot: Snapshot, method: ScoringMethod | RidgePrediction, number: int) -> None:
    """Draw a choice of these, for one cohort."""
    work.require(method, type(method).indicators)
    views: dict[str, Callable[[], None]] = {"Participants": partial(participants_view, snapshot, number)}
    if isinstance(method, ScoringMethod):
        views["Flow of samples"] = partial(display.chart, study_charts.flow, method, number)
    views |= {
        "Indicators": partial(indicators_view, method, number),
        "The model": partial(model_view, method),
        "Checklist": partial(checklist_view, method),
    }
    display.one_of(views, "reviewer-view")
