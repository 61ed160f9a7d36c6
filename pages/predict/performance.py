"""MS-SPCA's page on the final score's held-out performance."""

import streamlit as st

from core.msspca.method import MsSpca
from core.report import predict_charts as charts
from core.report import predict_files, predict_notes, published_charts, verdict_notes
from pages.widgets import display, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.performance import choose_cohort, show_outcome
from pages.widgets.settings import settings_form
from pages.widgets.text import caution, finding

corner = begin_step(
    PREDICT, "performance", "See how well the score works on people it was not trained on, and what you may claim."
)
snapshot, method = work.ready_method(MsSpca)
number = choose_cohort(snapshot, method, corner)
performance = method.predictions[number].performance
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


is_doubtful = performance and not (method.verdict_of(number).is_signal and method.verdict.is_signal)
said = predict_notes.claim(method, number) if number else predict_notes.measured(method, 0)
if is_beaten:
    said += f" {predict_notes.comparators_note(method.comparisons[number])}"
(caution if is_doubtful or is_beaten else finding)(said)
show_outcome(snapshot, method, number, {"Other methods": comparators_view})
st.text(verdict_notes.score_adjustment_note(method))
display.download_table("Download every sample's score", "scores.csv", lambda: predict_files.scores_table(method))
end_step(PREDICT, "performance")
