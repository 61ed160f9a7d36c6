from dataclasses import replace
from functools import partial

import streamlit as st

from core.evaluation import calibration
from core.figures import checks as figures
from core.workflow.predict import checks, steps
from pages.widgets import controls, display, work
from pages.widgets.navigation import PREDICT, begin_step
from pages.widgets.performance import indicator_table
from pages.widgets.session import setting_key
from pages.widgets.settings import edit_settings
from pages.widgets.text import finding

PERCENTS = (0.001, 99)
SHUFFLES = (19, 9999)

corner = begin_step(PREDICT, "checks", "Answer what a reviewer will ask about the score.")
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
work.require(analysis, steps.OUTCOMES, steps.FOLD_GRIDS)
outcomes, settings = analysis.result(steps.OUTCOMES), analysis.plan.settings
numbers = [number for number, outcome in enumerate(outcomes) if outcome.performance]
names = [f"{'Test' if number else 'Nested cross-validation'}: {outcomes[number].name}" for number in numbers]
if st.session_state.get("checks-view") == "Permutation test":
    number = 0  # it is always of the training cohort
    corner.text(names[0], width="stretch", text_alignment="right")
else:
    number = numbers[display.choose(corner, "Cohort", names, "checks-cohort")]
cohort, outcome = steps.study_of(analysis).cohorts[number], outcomes[number]
is_case, probabilities = cohort.is_case[cohort.is_labelled], checks.probabilities(analysis, number)[cohort.is_labelled]


def calibration_view() -> None:
    brier, naive = calibration.brier_score(probabilities, is_case), is_case.mean() * (1 - is_case.mean())
    finding(
        f"The Brier score is {brier:.3f}; 0 is perfect, and always answering with this cohort's share of cases gives "
        f"{naive:.3f}. The probabilities assume the training cohort's share of cases."
    )
    display.chart(
        figures.calibration_figure(
            calibration.calibration_curve(probabilities, is_case, cohort.people[cohort.is_labelled])
        ),
        "On the diagonal, a probability of 80% means that 80% of such people are cases. Probabilities come from "
        "held-out training scores.",
    )


def prevalence_view() -> None:
    assert outcome.performance
    label = "Share of cases among the people to be tested (%)"
    percent = controls.number(
        label, 5.0, PERCENTS, step=1.0, format="%g", width=380, key="prevalence", persist_state="session"
    )
    if not controls.is_within(percent, PERCENTS):
        return
    indicator_table(calibration.predictive_values(outcome.performance.indicators, percent / 100))
    st.caption(
        "When cases are rare, most positive calls are false even for a good score. The range takes sensitivity and "
        "specificity both at their lower, or upper, 95% limits."
    )


def curves_view() -> None:
    curve = calibration.precision_recall(outcome.scores["score"].to_numpy()[cohort.is_labelled], is_case)
    left, right = st.columns(2)
    with left:
        figure = figures.precision_recall_figure(curve, is_case.mean(), calibration.average_precision(curve))
        display.chart(figure, "The nearer the top right corner, the better. At this cohort's share of cases.")
    with right:
        figure = figures.decision_figure(calibration.net_benefit(probabilities, is_case))
        display.chart(figure, "The model is worth using where its line lies above both others.")


def subgroups_view() -> None:
    column = st.selectbox("Divide by", [name for name in cohort.sheet.columns if name != cohort.phenotype], width=320)
    if column is None or (table := checks.subgroup_table(analysis, number, column)).empty:
        st.info("No subgroup has at least 2 cases and 2 controls.")
    else:
        display.chart(
            figures.subgroups_figure(table), "With 95% intervals. Small subgroups differ a good deal by chance."
        )


def permutation_view() -> None:
    st.markdown(
        "Shuffle the training people's labels and redo everything, to see what AUC the procedure gives by chance."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = settings.permutations if settings.permutations >= SHUFFLES[0] else 99
        count = controls.number("Shuffles", start, SHUFFLES, width=160, key=setting_key("shuffles"))
        if controls.button("Run the test", "run-shuffles", type="primary") and controls.is_within(count, SHUFFLES):
            edit_settings(analysis, partial(replace, permutations=count), by_button=True)
            st.rerun()
        if settings.permutations:
            turn_off = partial(edit_settings, analysis, partial(replace, permutations=0), by_button=True)
            st.button("Turn it off", on_click=turn_off)
    st.caption("Each shuffle takes as long as the nested cross-validation did.")
    if settings.permutations and (performance := outcomes[0].performance):
        work.require(analysis, checks.PERMUTATIONS)
        finding(checks.permutation_note(analysis))
        figure = figures.permutation_figure(analysis.result(checks.PERMUTATIONS), performance.roc.auc)
        display.chart(figure, "The true AUC should lie well to the right of the shuffled ones.")


views = {
    "Calibration": calibration_view,
    "At your prevalence": prevalence_view,
    "Precision and decision curves": curves_view,
    "Subgroups": subgroups_view,
    "Permutation test": permutation_view,
}
display.tabs(views, "checks-view")
