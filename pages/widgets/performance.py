"""Showing held-out performance."""

import pandas as pd
import streamlit as st

from core.data.cohort import Groups
from core.evaluation.performance import Performance
from core.figures.performance import confusion_figure
from pages.widgets import display


def indicator_table(indicators: pd.DataFrame) -> None:
    shown = {
        "Indicator": indicators["indicator"],
        "Value": ["–" if pd.isna(value) else f"{value:.0%}" for value in indicators["value"]],
        "95% interval": [
            "" if pd.isna(low) else f"{low:.0%} to {high:.0%}"
            for low, high in zip(indicators["low"], indicators["high"], strict=True)
        ],
    }
    st.dataframe(pd.DataFrame(shown), hide_index=True, height="content")


def calls_view(performance: Performance, groups: Groups) -> None:
    left, right = st.columns([2, 3])
    with left:
        display.chart(confusion_figure(performance.confusion, groups), "Samples on the diagonal were called rightly.")
    with right:
        indicator_table(performance.indicators)
        st.caption(
            "The no-information rate is the accuracy of always naming the larger group. Predictive values "
            "hold only at this cohort's share of cases."
        )
