import numpy as np
import streamlit as st

from core.figures import ranking as figures
from core.figures.ranking import TEST_NAMES
from core.msspca.cpg_tests import DIRECTIONS, Test
from core.msspca.orders import MEAN_TESTS, VARIANCE_TESTS, Order
from core.workflow.predict import claims, steps
from core.workflow.predict.biology import cpg_table
from pages.widgets import display, tables, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.text import finding

DIRECTION_NAMES = {"all": "All CpGs", "hyper": "Hyper (higher in cases)", "hypo": "Hypo (lower in cases)"}

begin_step(PREDICT, "ranking", "See which CpGs differ between the groups in level or in spread, or change with age.")
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
work.require(analysis, steps.RANKING)
study, ranking = steps.study_of(analysis), analysis.result(steps.RANKING)
has_age = "age" in ranking.evidence


def choose_test() -> Test:
    return st.radio("Test", list(ranking.evidence), format_func=TEST_NAMES.__getitem__, horizontal=True,
                    key=f"ranking-test-{has_age}", persist_state="session", label_visibility="collapsed")  # fmt: skip


def show_cpg(cpg: str) -> None:
    row = int(np.searchsorted(study.training.cpgs, cpg))
    left, right = st.columns(2)
    with left:
        display.chart(
            figures.cpg_by_group_figure(study.training, study.groups, row),
            "Training samples; the bar is the median.",
        )
    if has_age:
        with right:
            display.chart(figures.cpg_by_age_figure(study.training, study.groups, row), "Those whose age is known.")


def volcano_view() -> None:
    test = choose_test()
    display.clickable_chart(
        figures.volcano_figure(ranking.table, test, study.groups),
        "Each dot is a CpG: the higher, the stronger the evidence. Coloured dots have q < 0.05. The crowded "
        "bottom is thinned. Click a dot to see its values.",
        key=f"volcano-{test}-{analysis.key(steps.RANKING)}",
        details=show_cpg,
    )


def counts_view() -> None:
    st.dataframe(ranking.significant_counts().rename(index=DIRECTION_NAMES, columns=TEST_NAMES))
    st.caption(
        "CpGs with a Storey q-value below 0.05 (Table 2 of Wilhelm 2014). Hyper means a higher mean, a higher "
        "variance or a rise with age. Each row has its own q-values, so hyper and hypo need not add up to all."
    )


def p_values_view() -> None:
    test = choose_test()
    display.chart(
        figures.p_value_figure(ranking.table[f"{test}_p"].to_numpy(), TEST_NAMES[test]),
        "Noise gives a flat histogram. A peak on the left means that some CpGs really differ.",
    )


def order_form() -> Order | None:
    def weight(label: str, start: float, disabled: bool = False) -> float:
        return st.slider(label, 0.0, 1.0, start, 0.25, key=label, disabled=disabled, persist_state="session")

    mean, variance, age = st.columns(3)
    with mean:
        w_mean = weight("Weight of the mean", 1.0)
        mean_test = st.selectbox("Test of the mean", MEAN_TESTS, format_func=TEST_NAMES.__getitem__)
    with variance:
        w_variance = weight("Weight of the variance", 0.0)
        variance_test = st.selectbox("Test of the variance", VARIANCE_TESTS, format_func=TEST_NAMES.__getitem__)
    with age:
        w_age = weight("Weight of age", 0.0, disabled=not has_age) * has_age
        direction = st.selectbox("Direction", DIRECTIONS, format_func=DIRECTION_NAMES.__getitem__)
    st.caption("These controls only sort this table. The next step tries every mix of weights by itself.")
    return (
        Order(mean_test, variance_test, direction, w_mean, w_variance, w_age) if w_mean + w_variance + w_age else None
    )


def table_view() -> None:
    if (order := order_form()) is None:
        st.info("Give at least one weight above 0.")
        return
    table = cpg_table(analysis).assign(rank=ranking.places_in(order))
    search = st.text_input("Find a CpG or gene", placeholder="Any part of its name", width=320).strip()
    names = table["cpg"] + " " + table.get("gene", "")
    found = table[names.str.contains(search, case=False, regex=False)] if search else table
    if found.empty:
        st.info("No CpG that is used has such an id.")
        return
    columns = ["rank", "cpg", "gene", "difference", *(f"{test}_q" for test in ranking.evidence), "bartlett_one_sample"]
    shown = found.nsmallest(tables.ROWS_SHOWN, "rank").filter(columns)
    show_cpg(shown["cpg"].iloc[tables.pick_row(shown, len(found))])


finding(f"{claims.ranking_note(ranking)} {claims.cpg_note(study, ranking)}")
if analysis.plan.settings.sva:
    st.caption(
        "These tests use the values before surrogate variables are removed; afterwards, p-values would run too small."
    )
views = {
    "Volcano": volcano_view,
    "Significant CpGs": counts_view,
    "P-values": p_values_view,
    "Table and weights": table_view,
}
display.tabs(views, "ranking-view")
display.download_table("Download every CpG's results", "cpgs.csv", lambda: cpg_table(analysis))
end_step(PREDICT, "ranking")
