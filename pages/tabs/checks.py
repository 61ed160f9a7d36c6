"""MS-SPCA's tab of further checks: calibration, prevalence, subgroups and the permutation test."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.metrics import calibration
from core.msspca.method import MsSpca
from core.pipelines.snapshot import Snapshot
from core.report import predict_charts as charts
from core.report import predict_notes
from core.report.study_charts import performance_of
from pages.widgets import controls, display, work
from pages.widgets.performance import cohort_titles
from pages.widgets.session import setting_key
from pages.widgets.settings import edit_settings
from pages.widgets.tab import queued
from pages.widgets.tables import indicator_table
from pages.widgets.text import finding

PERCENTS = (0.001, 99)
SHUFFLES = (19, 9999)


def view(snapshot: Snapshot, method: MsSpca, number: int) -> None:
    """Draw the checks of a cohort. The permutation test is always of the training cohort."""

    def calibration_view() -> None:
        """Show the calibration curve, with its numbers in words."""
        if charts.has_probabilities(method, number):
            finding(predict_notes.calibration_note(method, number))
        display.chart(charts.reliability, method, number)

    def prevalence_view() -> None:
        """Show the predictive values at a prevalence that the user types."""
        if not method.predictions[number].makes_calls:
            st.info("Every call is “cannot tell”, so there are no predictive values.")
            return
        label = "Share of cases among the people to be tested (%)"
        percent = controls.number(
            label, 5.0, PERCENTS, step=1.0, format="%g", width=380, key="prevalence", persist_state="session"
        )
        if not controls.is_within(percent, PERCENTS):
            return
        indicator_table(calibration.predictive_values(performance_of(method, number).indicators, percent / 100))
        st.caption(
            "With rare cases, most positive calls are false even for a good score. The range takes sensitivity and "
            "specificity both at their lower, or upper, 95% limits."
        )

    def subgroups_view() -> None:
        """Show the AUC within the levels of a chosen column."""
        cohort = method.cohorts[number]
        column = st.selectbox(
            "Divide by", [name for name in cohort.variables.columns if name != cohort.phenotype], width=320
        )
        display.chart(charts.subgroups, method, number, column or "")

    def permutation_view() -> None:
        """Offer the permutation test, and show its result once it has been asked for."""
        st.markdown("Permute the training labels and redo everything, to see what AUC the procedure gives by chance.")
        if number:
            st.text(f"This tests the training cohort. {cohort_titles(method)[0]}")
        asked = method.settings.permutations
        with st.container(horizontal=True, vertical_alignment="bottom"):
            start = asked if asked >= SHUFFLES[0] else 99
            count = controls.number("Permutations", start, SHUFFLES, width=160, key=setting_key("shuffles"))
            if controls.button("Run the test", "run-shuffles", type="primary") and controls.is_within(count, SHUFFLES):
                edit_settings(snapshot, partial(replace, permutations=count), by_button=True)
                st.rerun()
            if asked:
                turn_off = partial(edit_settings, snapshot, partial(replace, permutations=0), by_button=True)
                st.button("Turn it off", on_click=queued(turn_off))
        st.caption("Each permutation repeats the nested cross-validation. It stops once 10 match the true labels' AUC.")
        if asked:
            work.require(method, MsSpca.permuted_aucs)
            finding(predict_notes.permutation_note(method))
            display.chart(charts.permutations, method)

    views = {
        "Calibration": calibration_view,
        "At your prevalence": prevalence_view,
        "Precision and decision curves": lambda: display.side_by_side(
            [charts.precision_recall, charts.decision], method, number
        ),
        "Subgroups": subgroups_view,
        "Permutation test": permutation_view,
    }
    display.one_of(
        views if method.predictions[number].performance else {"Permutation test": permutation_view}, "checks-view"
    )
