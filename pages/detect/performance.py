import streamlit as st

from core.detection.monte_carlo import FEWEST_ROWS_PER_GROUP, SPLITS
from core.detection.signature import CASE_LIKE_ABOVE
from core.figures.detection import CLASSIFIER_NAMES, classification_figure
from core.figures.performance import scores_figure
from core.workflow.detect import claims, results, steps
from core.workflow.detect.people import roles_of
from pages.detect.classifier_settings import classifier_settings
from pages.widgets import display, tables, work
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.performance import calls_view, indicator_table, roc_beside
from pages.widgets.text import caution, finding

corner = begin_step(
    DETECT, "performance", "See whether the groups truly differ, and whether a new person could be placed."
)
analysis: steps.DetectAnalysis = work.ready_analysis(DETECT)
work.require(analysis, *results.ALL_STEPS)
roles, verdict, people = roles_of(analysis), analysis.result(steps.VERDICT), analysis.result(steps.PEOPLE)


def scores_chart() -> None:
    display.clickable_chart(
        scores_figure(people.scores, roles.groups, CASE_LIKE_ABOVE, "Score (0 control mean, 1 case mean)"),
        "Each dot is a sample, scored after redoing every step without that person. Click one for its details.",
        key=f"scores-{analysis.key(steps.PEOPLE)}",
        details=lambda sample: display.sample_details(roles.sheet, sample),
    )


def indicators_view() -> None:
    if people.performance and not people.validated:
        st.info("These are the calls that the line at 0.5 would give. They are not validated, and so are not reported.")
    calls_view(people.performance, roles.groups)


def sites_view() -> None:
    found, settings = analysis.result(steps.CLASSIFICATION), analysis.plan.settings.sites
    if found.indicators.empty:
        st.info(f"Classifying sites takes at least {FEWEST_ROWS_PER_GROUP} DMPs in each group.")
        return
    caution(
        f"This classifies sites, not people: {found.n_case_rows:,} DMPs of cases and {found.n_control_rows:,} of "
        f"controls, split 60/40 at random {SPLITS} times. Everyone's sites fall on both sides of a split, so it is "
        "no diagnostic accuracy."
        + " With log P among the predictors it can be high even on noise."
        * settings.use_log_p
    )
    left, right = st.columns(2)
    with left:
        indicator = st.selectbox("Indicator", found.indicators["indicator"].unique())
        display.chart(
            classification_figure(found.indicators, indicator),
            "The mean and the middle 95% of the splits. With all components kept, PCA changes no classifier.",
        )
    with right:
        start = list(CLASSIFIER_NAMES).index(settings.classifier)
        classifier = st.selectbox("Classifier", list(CLASSIFIER_NAMES), start, CLASSIFIER_NAMES.__getitem__)
        indicator_table(found.indicators[found.indicators["classifier"] == classifier])


corner.subheader(f"Verdict: {verdict.call}", anchor=False, text_alignment="right")
note = f"{claims.verdict_note(verdict, roles, analysis.result(steps.QUALITY))} {claims.people_note(people)}"
(finding if verdict.call == "signal" else caution)(note)
views = {
    "People": lambda: roc_beside(people.performance, scores_chart),
    "Calls and indicators": indicators_view,
    "Each sample": lambda: tables.show_scores(people.scores, roles.groups),
    "Classifying sites": sites_view,
}
display.tabs(views, "performance-view")
st.caption(claims.evidence_note(verdict))
classifier_settings(analysis)
display.download_table("Download every sample's score", "scores.csv", lambda: results.scores_table(analysis))
end_step(DETECT, "performance")
