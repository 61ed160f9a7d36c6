"""MS-SPCA's page on the final score's held-out performance."""

import streamlit as st

from core.msspca.method import MsSpca
from core.report import predict_charts as charts
from core.report import predict_files, predict_notes, published_charts, verdict_notes
from pages.tabs import checks, cohort_comparison
from pages.widgets import display, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.performance import choose_cohort, show_outcome
from pages.widgets.settings import settings_form
from pages.widgets.verdict import show_verdict

corner = begin_step(
    PREDICT, "performance", "See how well the score works on people it was not trained on, and what you may claim."
)
snapshot, method = work.ready_method(MsSpca)
number = choose_cohort(snapshot, method, corner)
is_beaten = predict_notes.clear_winners(method.comparisons[number])


def comparators_view() -> None:
    """Show the other methods beside the final score, with a choice of covariates to compare with."""
    if not is_beaten and (note := predict_notes.comparators_note(method.comparisons[number])):
        st.text(note)
    display.side_by_side([charts.methods_roc, charts.methods_differences], method, number)
    display.chart(published_charts.comparators, method, number)
    st.caption(f"{predict_notes.make_up_note(method)} {predict_notes.score_kind(method, number)}")
    options = [column for column in method.training.variables.columns if column != method.training.phenotype]
    settings_form(snapshot).several("covariates", "Covariates to compare with", options, list(method.covariates))


aside = show_verdict(method, number).plus(
    cautions=[str(predict_notes.comparators_note(method.comparisons[number]))] if is_beaten else [],
    notes=[predict_notes.measured(method, number), "" if number else verdict_notes.score_adjustment_note(method)],
)
if poor := predict_notes.poor_cutoff_note(method, number):
    aside = aside.plus(cautions=[poor])
further = {
    "Further checks": lambda: checks.view(snapshot, method, number),
    "Compare cohorts": lambda: cohort_comparison.view(snapshot, method),
}
show_outcome(snapshot, method, number, {"Other methods": comparators_view}, aside, further)
display.download_table("Download every sample's score", "scores.csv", lambda: predict_files.scores_table(method))
end_step(PREDICT, "performance")
