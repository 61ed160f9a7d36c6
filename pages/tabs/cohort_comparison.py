"""MS-SPCA's tab on training on each cohort and testing on the others."""

import streamlit as st

from core.msspca.cpg_tests import DIRECTIONS
from core.msspca.method import MsSpca
from core.phrases import counted
from core.pipelines.snapshot import Snapshot
from core.report import predict_charts as charts
from pages.widgets import display, work
from pages.widgets.settings import settings_form
from pages.widgets.text import finding


def view(snapshot: Snapshot, method: MsSpca) -> None:
    """Draw each pairing's AUC, as Wilhelm 2014 does."""
    names = [name for each in method.study.cohorts for name in each.variables.columns if name != each.phenotype]
    settings_form(snapshot).choice(
        "split_by",
        "Also divide cohorts by",
        "As the paper does by HPV status. Numbers are split at the median.",
        {name: name or "(do not divide)" for name in ["", *names, method.settings.split_by]},
    )
    work.require(method, MsSpca.cohort_comparison)
    table = method.cohort_comparison.auc_table(method.study)

    def panels_view() -> None:
        """Show a chosen figure of selection for each cohort that one trainer was tested on."""
        with st.container(horizontal=True):
            trainer = st.selectbox("Trained on", table["training"].unique())
            kind = st.selectbox("Figure", list(charts.PANEL_KINDS))
        display.chart(charts.cohort_panels, method, trainer, kind)

    if table.empty:
        st.info(
            "There is nothing to compare yet. Add a labelled test cohort on the Data page, or divide the cohort by a "
            "column."
        )
        return
    finding(
        f"Over {counted(len(table), 'pairing')}, the mean AUC is {table['auc'].mean():.2f} for the selected score "
        f"and {table['evora_auc'].mean():.2f} for EVORA. Nobody is ever tested on a model that was trained on them. "
        "The AUC to report is that of the final score, on Performance."
    )
    views = {
        "AUC table": lambda: display.chart(charts.cohort_aucs, method),
        "Panels": panels_view,
        "Overlap of top CpGs": lambda: display.chart(
            charts.cohort_overlap, method, st.radio("Direction", DIRECTIONS, horizontal=True)
        ),
    }
    display.one_of(views, "cohorts-view")
    with st.container(horizontal=True):
        display.download_table("Download the AUCs", "cohort_aucs.csv", lambda: table)
        display.download_table(
            "Download the overlaps", "cohort_overlaps.csv", lambda: method.cohort_comparison.overlap_table(method.study)
        )
