"""Showing held-out performance."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from core.evaluation.performance import Performance
from core.figures.performance import confusion_figure, roc_figure
from core.study.samples import Groups
from pages.widgets import display


def indicator_table(indicators: pd.DataFrame) -> None:
    def shown(row: Any) -> tuple[str, str, str]:
        form = ".2f" if row.indicator in ("Kappa", "F1") else ".0%"
        interval = f"{row.low:{form}} to {row.high:{form}}" if row.high - row.low > 1e-9 else ""
        return row.indicator, "–" if pd.isna(row.value) else f"{row.value:{form}}", interval

    table = pd.DataFrame(map(shown, indicators.itertuples()), columns=["Indicator", "Value", "95% interval"])
    st.dataframe(table, hide_index=True, height="content")


def roc_beside(performance: Performance | None, scores_chart: Callable[[], None]) -> None:
    if performance is None:
        scores_chart()
        return
    left, right = st.columns(2)
    with left:
        display.chart(
            roc_figure(performance.roc),
            "The nearer the top left corner, the better; the diagonal is guessing."
            + f" The band is the curve's 95% range. Interval of the AUC: {performance.roc.interval_method}."
            * (performance.roc.low < performance.roc.high),
        )
    with right:
        scores_chart()


def calls_view(performance: Performance | None, groups: Groups) -> None:
    if performance is None:
        st.info("Right and wrong calls can be counted only where labelled cases and controls have scores.")
        return
    left, right = st.columns([2, 3])
    with left:
        display.chart(confusion_figure(performance.confusion, groups), "Samples on the diagonal were called rightly.")
    with right:
        indicator_table(performance.indicators)
        st.caption(
            "The no-information rate is the accuracy of always naming the larger group. Predictive values "
            "hold only at this cohort's share of cases."
        )
