import streamlit as st

from core.figures import rivals as figures
from core.figures.detection import CLASSIFIER_NAMES
from core.workflow.detect import claims, rivals, steps
from pages.widgets import display, work
from pages.widgets.navigation import DETECT, begin_step
from pages.widgets.text import caution, finding

begin_step(DETECT, "rivals", "Set signal detection beside three classic tests of each sample against the reference.")
analysis: steps.DetectAnalysis = work.ready_analysis(DETECT)
if analysis.plan.has_matrix:
    st.info("These tests need read counts, which a matrix of betas does not have.")
    st.stop()
work.require(analysis, steps.QUALITY, steps.VERDICT, rivals.RIVALRY)
rivalry = analysis.result(rivals.RIVALRY)
verdict, quality = analysis.result(steps.VERDICT), analysis.result(steps.QUALITY)


def performance_view() -> None:
    if rivalry.indicators.empty:
        st.info("No method leaves 10 DMPs in each group, which classifying them takes.")
        return
    indicator = st.selectbox("Indicator", rivalry.indicators["indicator"].unique(), width=320)
    display.chart(
        figures.rival_performance_figure(rivalry.indicators, indicator),
        f"{CLASSIFIER_NAMES[analysis.plan.settings.sites.classifier]} over 999 splits (Figure 4 of Sanchez et al.). It "
        "classifies sites, not people. A method that leaves under 10 DMPs in a group is not shown.",
    )


is_sound = verdict.call == "signal" and not claims.has_unequal_depth(quality)
(finding if is_sound else caution)(claims.rivals_note(rivalry.counts, verdict, quality))
views = {
    "DMPs per group": lambda: display.chart(
        figures.rival_counts_figure(rivalry.counts, analysis.plan.roles.groups),
        "Figure 3 of Sanchez et al. All methods need the same least change in level. “+ cutoff” is the test "
        "followed by signal detection's Youden cutoff.",
    ),
    "Classifying sites": performance_view,
}
display.tabs(views, "rivals-view")
with st.container(horizontal=True):
    display.download_table("Download the counts", "rival_counts.csv", lambda: rivalry.counts)
    display.download_table("Download the indicators", "rival_indicators.csv", lambda: rivalry.indicators)
