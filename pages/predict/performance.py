import streamlit as st

from core.msspca.method import MsSpca
from core.report import predict_charts as charts
from core.report import predict_files, predict_notes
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
performance = method.outcomes[number].performance


def comparators_view() -> None:
    display.side_by_side([charts.methods_roc, charts.methods_differences], method, number)
    options = [column for column in method.training.sheet.columns if column != method.training.phenotype]
    settings_form(snapshot).several("covariates", "Covariates to compare with", options, list(method.covariates))


is_confounded = any(imbalance.is_batch for imbalance in method.quality(number).imbalances)
is_doubtful = is_confounded or (performance and not performance.beats_chance)
(caution if is_doubtful else finding)(predict_notes.claim(method, number))
if note := predict_notes.comparators_note(method.comparisons[number]):
    (caution if predict_notes.clear_winners(method.comparisons[number]) else st.text)(note)
show_outcome(method, number, {"Other methods": comparators_view})
st.caption(predict_notes.score_kind(method, number))
display.download_table("Download every sample's score", "scores.csv", lambda: predict_files.scores_table(method))
end_step(PREDICT, "performance")
