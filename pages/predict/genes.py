import pandas as pd
import streamlit as st

from core.figures.cohorts import counts_with_p_figure
from core.figures.ranking import TEST_NAMES, cpg_heat_map
from core.workflow.gene_sets import gene_sets_of
from core.workflow.predict import biology, steps
from pages.widgets import display, genes, tables, work
from pages.widgets.navigation import PREDICT, begin_step
from pages.widgets.text import finding

SHARED = "CpGs that at least half of the chosen models use"

begin_step(PREDICT, "genes", "See which CpGs the chosen models rely on, and which genes those belong to.")
work.loaded_project(PREDICT)
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
work.require(analysis, steps.RANKING, steps.selection_step(analysis.plan))
study, plan = steps.study_of(analysis), analysis.plan
shared = biology.shared_cpgs(analysis, analysis.result(steps.selection_step(plan)).selections)


def shared_view() -> None:
    display.chart(
        cpg_heat_map(study.training, study.groups, shared.head(biology.CPGS_IN_HEAT_MAP)),
        "The most shared CpGs in the training samples. They were picked for differing there, so this is no validation.",
    )
    with st.expander("The CpGs as a table"):
        tables.show(shared.head(tables.ROWS_SHOWN), height=250)
    display.download_table("Download these CpGs", "shared_cpgs.csv", lambda: shared.drop(columns="row"))


def enrichment_view() -> None:
    if not (plan.probe_genes and plan.gene_sets):
        st.info("Load a probe table and some gene sets.")
        files_form()
        return
    sets, tops = gene_sets_of(analysis), biology.top_cpgs(analysis)
    lists = {f"Top {len(cpgs):,} by {TEST_NAMES[test]}, {direction}": cpgs for (test, direction), cpgs in tops.items()}
    lists[SHARED] = list(shared["cpg"][shared["share_of_models"] >= 0.5])
    table = biology.gene_enrichment(analysis, lists[st.selectbox("CpGs", list(lists), width=480)], sets)
    genes.enrichment_table(table, sets)
    if not (matched := list(table["set"][table["measured"] > 0].head(tables.ROWS_SHOWN))):
        return
    name: str = st.selectbox("One set, for every test", matched, width=480)
    by_list = pd.concat(
        biology.gene_enrichment(analysis, cpgs, {name: sets[name]}).assign(test=TEST_NAMES[test], direction=direction)
        for (test, direction), cpgs in tops.items()
    )
    display.chart(
        counts_with_p_figure(by_list, "direction", "test", "hits"),
        "Genes of the set among those of the top CpGs (Tables 4 and 5 of Wilhelm 2014). A star marks p < 0.01.",
    )


def files_form() -> None:
    genes.gene_files_form(
        analysis,
        "Illumina manifest or probe table",
        "Any table with a column of probe ids and one of gene names.",
        plan.probe_genes,
        lambda sources, announce: biology.set_probe_genes(analysis.project, sources[0], announce),
    )


in_all = int((shared["share_of_models"] == 1).sum())
note = f"The chosen models use {len(shared):,} CpGs between them, with {in_all or 'none'} common to all."
if plan.probe_genes:
    note += f" {biology.cpg_table(analysis)['gene'].ne('').mean():.0%} of all CpGs have a gene name."
finding(note)
display.tabs({"Shared CpGs": shared_view, "Gene sets": enrichment_view, "Load genes": files_form}, "genes-view")
