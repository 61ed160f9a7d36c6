"""MS-SPCA's tab on the CpGs that the chosen models use, and their genes."""

import streamlit as st

from core.figures.ranking import TEST_NAMES
from core.msspca.method import MsSpca
from core.phrases import counted
from core.pipelines.snapshot import Snapshot
from core.report import predict_charts as charts
from pages.widgets import display, gene_sets, tables, work
from pages.widgets.navigation import STUDY
from pages.widgets.text import finding

SHARED = "CpGs that at least half of the chosen models use"


def view(snapshot: Snapshot, method: MsSpca) -> None:
    """Draw the CpGs that the models share, and any gene sets' enrichment."""
    work.require(method, MsSpca.ranking)
    shared = method.shared_cpgs

    def shared_view() -> None:
        """Show the CpGs that the models share, as a heat map and a table."""
        display.chart(charts.shared_cpgs, method)
        with st.expander("The CpGs as a table"):
            tables.show(shared, height=250)
        display.download_table("Download these CpGs", "shared_cpgs.csv", lambda: shared.drop(columns="row"))

    def enrichment_view() -> None:
        """Show the gene sets' enrichment in a chosen list of CpGs, or ask for the files that it needs."""
        if not charts.gene_set.when(method):
            st.info("Load a probe table and some gene sets.")
            files_form()
            return
        tops = method.ranking.top_cpgs()
        lists = {
            f"Top {len(cpgs):,} by {TEST_NAMES[test]}, {direction}": cpgs for (test, direction), cpgs in tops.items()
        }
        lists[SHARED] = list(shared["cpg"][shared["share_of_models"] >= 0.5])
        table = method.enrichment(lists[st.selectbox("CpGs", list(lists), width=480)], method.genes.sets)
        gene_sets.enrichment_table(table, method.genes.sets)
        if matched := list(table["set"][table["measured"] > 0].head(tables.ROWS_SHOWN)):
            display.chart(charts.gene_set, method, st.selectbox("One set, for every test", matched, width=480))

    def files_form() -> None:
        """Draw the form that loads a probe table and gene sets."""
        help_text = "Any table with a column of probe ids and one of gene names."
        gene_sets.gene_files_form(snapshot, "predict", "Illumina manifest or probe table", help_text)

    in_all = int((shared["share_of_models"] == 1).sum())
    note = f"The chosen models use {counted(len(shared), 'CpG')} between them, with {in_all or 'none'} common to all."
    if "gene" in shared:
        note += f" {method.cpg_table['gene'].ne('').mean():.0%} of all CpGs have a gene name."
    finding(note)
    views = {"Shared CpGs": shared_view}
    if method.study.has_reads:
        STUDY.link(
            "differences", "For read counts, genes and gene sets are on Differences", icon=":material/arrow_back:"
        )
    else:
        views |= {"Gene sets": enrichment_view, "Load genes": files_form}
    display.one_of(views, "genes-view")
