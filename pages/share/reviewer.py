"""The page of what the reporting guidelines TRIPOD+AI and STARD ask for."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.msspca.method import MsSpca
from core.prediction.method import RidgePrediction
from core.report import study_charts
from core.report.checklist import checklist_table
from core.report.participants import participants_table, with_cohort_names
from core.report.score_notes import formula_note
from core.report.study_files import performance_table
from core.saved_models.coefficients import coefficient_table
from core.scoring import Predictor, ScoringMethod
from core.study.study import cohort_id
from pages.widgets import controls, display, tables, work
from pages.widgets.navigation import SHARE, begin_step
from pages.widgets.performance import cohort_titles, indicator_table
from pages.widgets.verdict import show_verdict

corner = begin_step(SHARE, "reviewer", "Get what the reporting guidelines TRIPOD+AI and STARD ask for.")
snapshot = work.ready_study()


def participants_view() -> None:
    """Show Table 1 for a chosen cohort."""
    table = participants_table(snapshot.study)
    named = with_cohort_names(table, snapshot.study)
    groups = list(named.columns[2:])
    if snapshot.study.tests:
        prefix = f"{cohort_id(cohort_of([each.name for each in snapshot.study.cohorts]))}: "
        groups = [
            title for title, column in zip(named.columns, table.columns, strict=True) if column.startswith(prefix)
        ]
    shown = named[named[groups].ne("").any(axis=1)]
    st.dataframe(shown[[*named.columns[:2], *groups]], hide_index=True, height="content")
    st.caption("It counts people, not samples.")
    display.download_table("Download the table", "participants.csv", lambda: table)


def cohort_of(titles: list[str]) -> int:
    """Offer the cohorts, and return the chosen one's number."""
    return display.choose_cohort(st.container(width=480), dict(enumerate(titles)))


def indicators_view(method: ScoringMethod | RidgePrediction) -> None:
    """Show every indicator of a chosen cohort."""
    if (found := method.indicators[cohort_of(cohort_titles(method))]).empty:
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


if not (methods := snapshot.scoring):
    participants_view()
    st.info("The rest is about a score. It appears once you have run one of the two methods to its Performance page.")
    st.stop()
chosen = methods[display.choose(corner, "Method", [each.title for each in methods], "reviewer-method")]
assert isinstance(chosen, ScoringMethod | RidgePrediction)
st.session_state[controls.METHOD_OF_PAGE] = chosen.kind
work.require(chosen, *(step for step in chosen.main_steps if step is not MsSpca.permuted_aucs))
show_verdict(chosen)
views: dict[str, Callable[[], None]] = {
    "Participants": participants_view,
    "Flow of samples": lambda: display.chart(study_charts.flow, chosen, cohort_of(cohort_titles(chosen))),
    "Indicators": partial(indicators_view, chosen),
    "The model": lambda: model_view(chosen),
    "Checklist": partial(checklist_view, chosen),
}
if not isinstance(chosen, ScoringMethod):
    del views["Flow of samples"]
display.tabs(views, "reviewer-view")
