"""The Predict page of several groups, a number or survival."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.phrases import counted
from core.prediction.method import RidgePrediction
from core.report import published_charts, ridge_files, ridge_notes
from core.report import ridge_charts as charts
from core.report.formats import model_bytes
from core.report.score_notes import cutoff_note, model_note
from core.saved_models.coefficients import coefficient_table
from pages.tabs import reviewer
from pages.widgets import controls, display, groups, tables, work
from pages.widgets.navigation import PREDICT, PREDICT_OTHERS, begin_step, end_step
from pages.widgets.settings import SEEDS, expert_settings, settings_form
from pages.widgets.verdict import enter_in_report, show_verdict

corner = begin_step(
    PREDICT_OTHERS, "outcomes", "See how well methylation predicts the outcome in people it has not seen."
)
snapshot = work.ready_study()
if snapshot.study.groups.case:
    PREDICT.go_to()
if snapshot.why_not("predict"):
    groups.merging_form(snapshot)
snapshot, method = work.ready_method(RidgePrediction)
enter_in_report(snapshot, method)
work.require(method, *method.first_steps, RidgePrediction.indicators)
names = [f"{method.study.training.name}, cross-validated", *(each.name for each in method.study.tests)]
number = display.choose_cohort(corner, dict(enumerate(names)))
aside = show_verdict(method, number)
aside = aside.plus(notes=[ridge_notes.measured_note(method, number), ridge_notes.adjustment_note(method)])


def calibration_view() -> None:
    """Ask for the time, and draw the calibration of survival by then."""
    longest = float(method.study.training.outcome.values.max())
    help_text = "In the unit of your column. Saved models and scores.csv give survival by this time too."
    settings_form(snapshot).number(
        "horizon", "Survival by the time", help_text, (1e-9, longest), value=method.horizon, format="%g"
    )
    display.chart(charts.survival_calibration, method, number)


def markers_view() -> None:
    """Draw each group's marker CpGs."""
    work.require(method, RidgePrediction.markers)
    display.chart(charts.markers, method)
    if (table := method.markers) is not None:
        display.download_table("Download the markers", "markers.csv", lambda: table)


def methods_view() -> None:
    """Draw the comparators."""
    work.require(method, RidgePrediction.comparators)
    display.chart(charts.methods, method, number)
    display.chart(published_charts.comparators, method, number)


def assay_view() -> None:
    """Draw the small assays, and offer one of them."""
    work.require(method, RidgePrediction.assays)
    display.chart(charts.assay_sizes, method)
    if not (models := method.assays_by_size):
        return
    size = st.select_slider(
        "Size of the assay", list(models), max(models), lambda each: counted(each, "CpG"), width=400
    )
    st.text(model_note(models[size]))
    tables.show(coefficient_table(models[size]))
    controls.download("Download this assay's model", f"panel_{size}.zip", partial(model_bytes, models[size]))


def scores_view() -> None:
    """Show every sample's result."""
    assert method.model
    tables.show(method.scores(number))
    st.text(cutoff_note(method.model))
    with st.container(horizontal=True):
        display.download_table(
            "Download every cohort's scores", "scores.csv", partial(ridge_files.scores_table, method)
        )
        controls.download("Download the model", "model.zip", partial(model_bytes, method.model))


main = [charts.confusion, charts.probabilities, charts.predicted, charts.risk_groups, charts.hazard_ratios]
views: dict[str, Callable[[], None]] = display.views_of(main, method, number)
if charts.survival_calibration.when(method, number):
    views["Calibration"] = calibration_view
if charts.markers.when(method):
    views["Marker CpGs"] = markers_view
views |= {"Scores": scores_view, "Other methods": methods_view, "A small assay": assay_view}
views["For a reviewer"] = lambda: reviewer.view(snapshot, method, number)
display.tabs(views, "outcomes-view", aside)
with expert_settings():
    settings_form(snapshot).number("seed", "Random seed", "For the folds.", SEEDS)
end_step(PREDICT_OTHERS, "outcomes")
