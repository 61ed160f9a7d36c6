"""Signal detection's page on held-out scores, and on classifying sites."""

import streamlit as st

from core.detection.method import SignalDetection
from core.detection.monte_carlo import FEWEST_ROWS_PER_GROUP, SPLITS
from core.figures.detection import CLASSIFIER_NAMES
from core.phrases import quoted
from core.report import detect_charts as charts
from core.report import detect_files, detect_notes, verdict_notes
from pages.widgets import display, work
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.performance import choose_cohort, show_outcome
from pages.widgets.settings import classifier_settings
from pages.widgets.tables import indicator_table
from pages.widgets.text import caution
from pages.widgets.verdict import show_verdict

corner = begin_step(
    DETECT, "performance", "See whether the groups truly differ, and whether a new person could be placed."
)
snapshot, method = work.ready_method(SignalDetection)
number = choose_cohort(snapshot, method, corner)


def sites_view() -> None:
    """Show how well the training cohort's DMPs are classified, with a caution that they are not people."""
    work.require(method, SignalDetection.classification)
    if (found := method.classification).indicators.empty:
        st.info(f"Classifying sites takes at least {FEWEST_ROWS_PER_GROUP} DMPs in each group.")
        classifier_settings(snapshot)
        return
    note = (
        f"This classifies sites, not people: {found.n_case_rows:,} DMPs of {quoted(method.groups.case)} and "
        f"{found.n_control_rows:,} of {quoted(method.groups.control)}, split 60/40 at random {SPLITS} times. "
        "Everyone's sites fall on both sides of a split, so it is no diagnostic accuracy."
    )
    if method.settings.sites.use_log_p:
        note += " With log P among the predictors it can be high even on noise."
    caution(note)
    left, right = st.columns(2)
    with left:
        display.chart(charts.classification, method, st.selectbox("Indicator", found.indicators["indicator"].unique()))
    with right:
        start = list(CLASSIFIER_NAMES).index(method.settings.sites.classifier)
        classifier = st.selectbox("Classifier", list(CLASSIFIER_NAMES), start, CLASSIFIER_NAMES.__getitem__)
        indicator_table(found.indicators[found.indicators["classifier"] == classifier])
    classifier_settings(snapshot)


def test_sites_view() -> None:
    """Show a test cohort's DMPs, and how well the training classifier does on them."""
    work.require(method, SignalDetection.test_sites)
    display.chart(charts.other_per_sample, method, number)
    if (found := method.test_sites[number - 1]) and len(found.indicators):
        indicator_table(found.indicators)
        st.caption(
            "Of sites, not people (Table 2 of Sanchez et al.). The intervals treat sites as "
            "independent, and run narrow."
        )


aside = show_verdict(method, number).plus(notes=[detect_notes.people_note(method, number)])
if number == 0:
    adjustment = f"{verdict_notes.score_adjustment_note(method)} {verdict_notes.covariates_note(method.covariates_auc)}"
    aside = aside.plus(notes=[adjustment, detect_notes.evidence_note(method)])
    if method.verdict.is_signal and not method.predictions[0].makes_calls:
        aside = aside.plus(cautions=[f"No person is called, since {method.predictions[0].refusal}."])
show_outcome(snapshot, method, number, {"Classifying sites": test_sites_view if number else sites_view}, aside, {})
display.download_table("Download every sample's score", "scores.csv", lambda: detect_files.scores_table(method))
end_step(DETECT, "performance")
