from typing import Any

import pandas as pd
import streamlit as st

from core.figures import review as figures
from core.figures.ranking import TEST_NAMES
from core.workflow.gene_sets import gene_sets_of
from core.workflow.predict import biology, steps
from pages.widgets import display, genes, work
from pages.widgets.navigation import PREDICT, begin_step
from pages.widgets.text import finding

HEAT_MAP_CPGS = 40
SHARED = "CpGs that at least half of the chosen models use"

begin_step(PREDICT, "genes", "See which CpGs the chosen models rely on, and which genes those belong to.")
work.loaded_project(PREDICT)
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
work.require(analysis, steps.RANKING, steps.selection_step(analysis.plan))
study, plan = steps.study_of(analysis), analysis.plan
shared = biology.shared_cpgs(analysis, analysis.result(steps.selection_step(plan)).selections)


def shared_view() -> None:
    display.chart(
        figures.cpg_heat_map(study.training, study.groups, shared.head(HEAT_MAP_CPGS)),
        "The most shared CpGs in the training samples. They were picked for differing there, so this is no validation.",
    )
    columns: dict[str, Any] = {
        "cpg": "CpG",
        "row": None,
        "share_of_models": st.column_config.NumberColumn("Share of chosen models", format="percent"),
        "gene": "Gene",
        "difference": st.column_config.NumberColumn("Case − control", format="%.3f"),
        "t_p": st.column_config.NumberColumn("t-test p", format="%.1e"),
    }
    st.dataframe(shared, column_config=columns, hide_index=True, height=250)
    display.download_table("Download these CpGs", "shared_cpgs.csv", lambda: shared.drop(columns="row"))


def enrichment_view() -> None:
    if not (plan.probe_genes and plan.gene_sets):
        st.info("Load a probe table and some gene sets above.")
        return
    sets, tops = gene_sets_of(analysis), biology.top_cpgs(analysis)
    lists = {f"Top {len(cpgs):,} by {TEST_NAMES[test]}, {direction}": cpgs for (test, direction), cpgs in tops.items()}
    lists[SHARED] = list(shared["cpg"][shared["share_of_models"] >= 0.5])
    table = biology.gene_enrichment(analysis, lists[st.selectbox("CpGs", list(lists), width=480)], sets)
    genes.enrichment_table(table)
    name: str = st.selectbox("One set, for every test", list(table["set"].head(genes.ROWS_SHOWN)), width=480)
    by_list = pd.concat(
        biology.gene_enrichment(analysis, cpgs, {name: sets[name]}).assign(test=TEST_NAMES[test], direction=direction)
        for (test, direction), cpgs in tops.items()
    )
    display.chart(
        figures.counts_with_p_figure(by_list, "direction", "test", "hits"),
        "Genes of the set among those of the top CpGs (Tables 4 and 5 of Wilhelm 2014). A star marks p < 0.01.",
    )


with st.expander("Gene names and gene sets", expanded=not (plan.probe_genes and plan.gene_sets)):
    left, right = st.columns(2)
    with left:
        genes.file_form(
            analysis,
            "Illumina manifest or probe table",
            "Any table with a column of probe ids and one of gene names.",
            [plan.probe_genes] if plan.probe_genes else [],
            lambda sources, announce: biology.set_probe_genes(analysis.project, sources[0], announce),
        )
    with right:
        genes.gene_sets_form(analysis)
note = (
    f"The chosen models use {len(shared):,} CpGs, of which {(shared['share_of_models'] == 1).sum():,} are in every one."
)
if plan.probe_genes:
    note += f" {biology.cpg_table(analysis)['gene'].ne('').mean():.0%} of all CpGs have a gene name."
finding(note)
display.tabs({"Shared CpGs": shared_view, "Enrichment": enrichment_view}, "genes-view")
