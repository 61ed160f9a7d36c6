"""Signal detection's tab on the regions and genes in which DMPs gather."""

import streamlit as st

from core.detection.method import SignalDetection
from core.metrics.qvalues import SIGNIFICANT_Q
from core.pipelines.snapshot import Snapshot
from core.report import detect_charts as charts
from core.report import detect_notes, differences_charts, differences_notes
from pages.widgets import display, regions, tables, work
from pages.widgets.text import caution, finding


def view(snapshot: Snapshot, method: SignalDetection) -> None:
    """Draw the DMRs, and the genes in which DMPs gather. It needs reads."""
    work.require(method, SignalDetection.verdict, SignalDetection.gene_tests, SignalDetection.regions)
    found = method.gene_tests

    def show_locus(wanted: str) -> None:
        """Draw the levels and the DMPs at a gene or an interval."""
        display.chart(differences_charts.locus, method, wanted)
        display.chart(charts.locus, method, wanted)

    def genes_view() -> None:
        """Show the genes' tests for more DMPs in cases, or ask for the genes' places."""
        if found is None:  # a table of probes names genes, but does not place them
            st.info("Testing genes for DMPs needs their places on the genome.")
            regions.files_form(snapshot)
            return
        display.chart(charts.genes, method, details=show_locus)
        tables.show(found.table.drop(columns=["start", "end"]), height=250)
        display.download_table("Download the genes", "genes.csv", lambda: found.table)

    note = differences_notes.regions_note(method) or "No region could be tested."
    if found:
        note += f" {detect_notes.genes_note(found, method.groups)}"
        if not method.verdict.is_signal:
            note += " Treat these genes as background."
    (finding if method.verdict.is_signal else caution)(note)
    hits = set(found.table["gene"][found.table["q"] < SIGNIFICANT_Q]) if found else set()
    views = {
        "DMRs and loci": lambda: regions.regions_tab(method, show_locus),
        "Genes with DMPs": lambda: regions.genes_tab(
            snapshot, method, genes_view, {"Genes with more DMPs in cases": hits}
        ),
    }
    display.one_of(views, "genes-view")
