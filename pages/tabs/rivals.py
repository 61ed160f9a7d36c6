"""Signal detection's tab on the rival tests."""

import streamlit as st

from core.detection.method import SignalDetection
from core.report import detect_charts as charts
from core.report import detect_notes
from pages.widgets import display, work
from pages.widgets.text import caution, finding


def view(method: SignalDetection) -> None:
    """Set signal detection beside three classic tests of each sample against the reference. It needs reads."""
    work.require(method, SignalDetection.verdict, SignalDetection.rival_tests)
    found = method.rival_tests

    def classification_view() -> None:
        """Show how well each method's DMPs are classified, by a chosen indicator."""
        indicator = st.selectbox("Indicator", list(dict.fromkeys(found.indicators.get("indicator", ()))), width=320)
        display.chart(charts.rival_classification, method, indicator)

    is_sound = method.verdict.call == "signal" and not method.quality().has_unequal_depth
    (finding if is_sound else caution)(detect_notes.rivals_note(method))
    views = {
        "DMPs per group": lambda: display.chart(charts.rival_counts, method),
        "Classifying sites": classification_view,
    }
    display.one_of(views, "rivals-view")
    with st.container(horizontal=True):
        display.download_table("Download the counts", "rival_counts.csv", lambda: found.counts)
        display.download_table("Download the indicators", "rival_indicators.csv", lambda: found.indicators)
