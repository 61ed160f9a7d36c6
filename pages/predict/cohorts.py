from collections.abc import Callable
from functools import partial

import streamlit as st

from core.figures import cohorts as figures
from core.figures import models as model_figures
from core.figures.ranking import TEST_NAMES
from core.figures.style import Figure
from core.msspca.cpg_tests import DIRECTIONS
from core.workflow.predict import cohorts, steps
from pages.widgets import display, work
from pages.widgets.navigation import PREDICT, begin_step
from pages.widgets.settings import settings_form
from pages.widgets.text import finding

PANELS: dict[str, Callable[[steps.Selection], Figure]] = {
    "Fit to the cohort (Figure 1)": lambda each: model_figures.selection_figure(each.models, each.frozen),
    "AUC by rank (Figure 2)": lambda each: model_figures.auc_by_rank_figure(each.models, each.frozen),
    "Make-up by rank (Figure 3)": lambda each: model_figures.make_up_figure(each.models),
}

corner = begin_step(
    PREDICT, "cohorts", "Train on each labelled cohort in turn and test on the others, as Wilhelm 2014 does."
)
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
columns = [name for each in steps.study_of(analysis).cohorts for name in each.sheet.columns if name != each.phenotype]
with corner:
    form = settings_form(analysis)
    titles = {name: name or "(do not divide)" for name in ["", *columns, analysis.plan.settings.split_by]}
    form.choice(
        "split_by",
        "Also divide cohorts by",
        "As the paper does by HPV status. Numbers are split at the median.",
        titles,
    )
work.require(analysis, cohorts.COHORTS)
comparison = analysis.result(cohorts.COHORTS)
table = cohorts.auc_table(comparison)


def panels_view() -> None:
    with st.container(horizontal=True):
        trainer, kind = st.selectbox("Trained on", table["training"].unique()), st.selectbox("Figure", list(PANELS))
    row = {
        each.selection.name: partial(PANELS[kind], each.selection)
        for each in comparison.pairings
        if each.training == trainer
    }
    display.chart(figures.panels(row), "One panel for each test cohort; Model selection explains how to read them.")


def overlap_view() -> None:
    if comparison.overlaps.empty:
        st.info("This needs two cohorts that share nobody, with 5 people in each group.")
        return
    rows = comparison.overlaps[comparison.overlaps["direction"] == st.radio("Direction", DIRECTIONS, horizontal=True)]
    display.chart(
        figures.overlap_figure(rows, {str(test): name for test, name in TEST_NAMES.items()}),
        f"CpGs shared among the top {rows['top'].max()} of two cohorts (Table 3); chance gives about "
        f"{rows['expected'].max():.0f}. A star marks hypergeometric p < 0.01, which treats CpGs as independent and so "
        "runs small: use it to compare cells.",
    )


if table.empty:
    st.info(
        "There is nothing to compare yet. Add a labelled test cohort on the Data page, or divide the cohort by a "
        "column."
    )
    st.stop()
finding(
    f"Over {len(table)} pairings, the mean AUC is {table['auc'].mean():.2f} for MS-SPCA and "
    f"{table['evora_auc'].mean():.2f} for EVORA. Nobody is ever tested on a model that was trained on them."
)
views = {
    "AUC table": lambda: display.chart(
        figures.cohort_table_figure(table, comparison.names),
        "MS-SPCA / EVORA (Table 6). A cell is empty where the two share their people. Training needs 5 people in "
        "each group.",
    ),
    "Panels": panels_view,
    "Overlap of top CpGs": overlap_view,
}
display.tabs(views, "cohorts-view")
with st.container(horizontal=True):
    display.download_table("Download the AUCs", "cohort_aucs.csv", lambda: table)
    display.download_table("Download the overlaps", "cohort_overlaps.csv", lambda: comparison.overlaps)
