import pandas as pd
import streamlit as st

from core.figures import checks as check_figures
from core.figures import performance as figures
from core.msspca.comparison import COMPARATORS
from core.workflow.predict import checks, claims, comparison, results, steps
from core.workflow.predict.results import ALL_STEPS
from pages.widgets import display, tables, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.performance import calls_view, roc_beside
from pages.widgets.settings import settings_form
from pages.widgets.text import caution, finding

corner = begin_step(
    PREDICT,
    "performance",
    "See how well the score works on people it was not trained on, and what you may claim.",
)
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
work.require(analysis, *(step for step in ALL_STEPS if step is not checks.PERMUTATIONS))
study, outcomes = steps.study_of(analysis), analysis.result(steps.OUTCOMES)
names = [f"Nested cross-validation: {outcomes[0].name}", *(f"Test: {each.name}" for each in outcomes[1:])]
number = display.choose(corner, "Cohort", names, "performance-cohort", start=min(len(names) - 1, 1))
outcome, performance = outcomes[number], outcomes[number].performance


def scores_chart() -> None:
    display.clickable_chart(
        figures.scores_figure(outcome.scores, study.groups, 0, "Risk score"),
        "Each dot is a sample, scored by models that never saw it; bars are medians. Click a dot for its details.",
        key=f"scores-{outcome.id}-{analysis.key(steps.OUTCOMES)}",
        details=lambda sample: display.sample_details(study.cohorts[number].sheet, sample),
    )


def rivals_view() -> None:
    if performance is None:
        st.info("Methods can be compared only where cases and controls are labelled.")
        return
    left, right = st.columns(2)
    with left:
        curves = {"MS-SPCA": performance.roc} | {COMPARATORS[name]: rival.roc for name, rival in rivals.items()}
        display.chart(check_figures.overlaid_roc_figure(curves), "All on the same folds and samples, with their AUCs.")
    with right:
        display.chart(
            check_figures.differences_figure(comparison.differences_table(rivals)),
            "With paired 95% intervals. To the right of the line, the other method did better.",
        )
    options = [column for column in study.training.sheet.columns if column != study.training.phenotype]
    current = list(comparison.covariates_of(analysis))
    settings_form(analysis).several("covariates", "Covariates to compare with", options, current)


def overview() -> None:
    rows = [
        {"Cohort": name, "Samples": len(each.scores)}
        | (
            {
                "AUC": f"{measured.roc.auc:.2f}",
                "95% interval": f"{measured.roc.low:.2f} to {measured.roc.high:.2f}"
                if measured.roc.low < measured.roc.high
                else "none: no overlap",
                "Better than chance": "yes" if measured.beats_chance else "not shown",
            }
            if (measured := each.performance)
            else {}
        )
        for name, each in zip(names, outcomes, strict=True)
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True, placeholder="no labels")


quality = analysis.result(steps.QUALITY)[number]
is_confounded = any(imbalance.is_batch for imbalance in quality.imbalances)
(caution if is_confounded or (performance and not performance.beats_chance) else finding)(
    claims.claim(outcome, quality, study.groups)
)
rivals = analysis.result(comparison.RIVALS)[number]
if note := comparison.rivals_note(rivals):
    (caution if comparison.clear_winners(rivals) else st.text)(note)
views = {
    "ROC and scores": lambda: roc_beside(performance, scores_chart),
    "Calls and indicators": lambda: calls_view(performance, study.groups),
    "Other methods": rivals_view,
    "Each sample": lambda: tables.show_scores(outcome.scores, study.groups),
}
display.tabs(views | ({"All cohorts": overview} if study.tests else {}), "performance-view")
st.caption(claims.score_kind(outcome.selection, analysis.plan.settings.frozen))
display.download_table("Download every sample's score", "scores.csv", lambda: results.scores_table(analysis))
end_step(PREDICT, "performance")
