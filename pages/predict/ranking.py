"""MS-SPCA's page on the five tests that rank the CpGs."""

from collections.abc import Callable

import streamlit as st

from core.figures.ranking import TEST_NAMES
from core.msspca.cpg_tests import DIRECTIONS, Test
from core.msspca.method import MsSpca
from core.msspca.orders import MEAN_TESTS, VARIANCE_TESTS, Order
from core.report import predict_charts as charts
from core.report import predict_notes
from pages.widgets import display, tables, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.verdict import show_step

DIRECTION_NAMES = {"all": "All CpGs", "hyper": "Hyper (higher in cases)", "hypo": "Hypo (lower in cases)"}

begin_step(PREDICT, "ranking", "Rank the CpGs by how they differ in level or in spread, or change with age.")
snapshot, method = work.ready_method(MsSpca)
work.require(method, MsSpca.ranking)
ranking = method.ranking
if method.has_p_values:
    aside = show_step(method, "These tests only rank the CpGs for the models. In a paper, report those of Differences.")
else:
    aside = show_step(method, "The groups were made from these data, so the CpGs get ranks and no p-values.")
has_age = "age" in ranking.evidence


def choose_test() -> Test:
    """Offer the tests, and return the chosen one."""
    return st.radio("Test", list(ranking.evidence), format_func=TEST_NAMES.__getitem__, horizontal=True,
                    key=f"ranking-test-{has_age}", persist_state="session", label_visibility="collapsed")  # fmt: skip


def show_cpg(cpg: str) -> None:
    """Draw one CpG's levels by group and by age."""
    display.side_by_side([charts.cpg_by_group, charts.cpg_by_age], method, cpg)


def counts_view() -> None:
    """Show each test's number of significant CpGs, beside those under permutation."""
    direction = st.radio("Direction", DIRECTIONS, format_func=DIRECTION_NAMES.__getitem__, horizontal=True,
                         key="ranking-direction", label_visibility="collapsed")  # fmt: skip
    counts = predict_notes.counts_table(ranking)
    shown = counts[counts["direction"] == direction].drop(columns="direction")
    tables.show(shown.assign(test=shown["test"].map(TEST_NAMES)).rename(columns={"significant": "Significant CpGs"}))
    st.caption(
        "CpGs with a Storey q-value below 0.05 (Table 2 of Wilhelm 2014). Hyper means a higher mean, a higher "
        "variance or a rise with age. Each direction has its own q-values, so hyper and hypo need not add up to all. "
        + predict_notes.shuffles_note(ranking)
    )


def order_form() -> Order | None:
    """Offer the tests and their weights, and return that order. None while every weight is 0."""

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
    """Show the CpGs in the user's order, with a search and the levels of the ticked one."""
    if (order := order_form()) is None:
        st.info("Give at least one weight above 0.")
        return
    table = method.cpg_table.assign(rank=ranking.places_in(order))
    search = st.text_input("Find a CpG or gene", placeholder="Any part of its name", width=320).strip()
    names = table["cpg"] + " " + table.get("gene", "")
    found = table[names.str.contains(search, case=False, regex=False)] if search else table
    if found.empty:
        st.info("No CpG that is used has such an id.")
        return
    wanted = ["rank", "cpg", "gene", "difference"]
    if method.has_p_values:
        wanted += [*(f"{test}_q" for test in ranking.evidence), "bartlett_one_sample"]
    shown = found.nsmallest(tables.ROWS_SHOWN, "rank").filter(wanted)
    show_cpg(shown["cpg"].iloc[tables.pick_row(shown, len(found))])


views: dict[str, Callable[[], None]] = {}
if method.has_p_values:
    counts = ranking.significant_counts().loc["all"]
    by_chance = ranking.shuffled.highest.loc["all"]
    numbers = {
        f"{TEST_NAMES[test]}: CpGs (if permuted)": f"{counts[test]:,} ({by_chance[test]:,})"
        for test in list(ranking.evidence)[:4]
    }
    aside = aside.plus(numbers, notes=[predict_notes.ranking_note(ranking)])
    views = {
        "Volcano": lambda: display.chart(charts.volcano, method, choose_test(), details=show_cpg),
        "Significant CpGs": counts_view,
        "P-values": lambda: display.chart(charts.p_values, method, choose_test()),
    }
views["Table and weights"] = table_view
aside = aside.plus(notes=[predict_notes.cpg_note(method)])
if method.settings.sva:
    aside = aside.plus(notes=["These tests use the values before surrogate variables are removed."])
display.tabs(views, "ranking-view", aside)
display.download_table("Download every CpG's results", "cpgs.csv", lambda: method.cpg_table)
end_step(PREDICT, "ranking")
