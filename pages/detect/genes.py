import streamlit as st

from core.detection.method import SignalDetection
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.report import detect_charts as charts
from core.report import detect_notes, differences_charts, differences_notes
from core.report.tracks import bed_bytes
from pages.widgets import controls, display, regions, tables, work
from pages.widgets.navigation import DETECT, begin_step
from pages.widgets.settings import expert_settings, settings_form
from pages.widgets.text import caution, finding
from pages.widgets.verdict import show_verdict

begin_step(DETECT, "genes", "See where DMPs gather, and whether a few regions would be enough for a test.")
snapshot, method = work.ready_method(SignalDetection, needs_reads=True)
work.require(method, SignalDetection.verdict, SignalDetection.gene_tests, SignalDetection.regions)
show_verdict(method)
found = method.gene_tests


def show_locus(wanted: str) -> None:
    display.chart(differences_charts.locus, method, wanted)
    display.chart(charts.locus, method, wanted)


def genes_view() -> None:
    if found is None:
        st.info("Load the genes of the genome that the reads were aligned to.")
        regions.files_form(snapshot)
        return
    display.chart(charts.genes, method, details=show_locus)
    tables.show(found.table.head(tables.ROWS_SHOWN), height=250)
    display.download_table("Download the genes", "genes.csv", lambda: found.table)


def panel_view() -> None:
    work.require(method, SignalDetection.panel)
    display.chart(charts.panel, method)
    if charts.panel.when(method):
        sizes = range(1, len(method.panel["regions"]) + 1)
        chosen = method.panel["regions"].head(
            st.selectbox("Regions to export", sizes, min(5, len(sizes)) - 1, width=200)
        )
        tables.show(chosen)
        controls.download("Download the panel as BED", "panel.bed", lambda: bed_bytes(chosen, "panel"))


note = differences_notes.regions_note(method) or "No region could be tested."
if found:
    note += f" {detect_notes.genes_note(found)}"
if method.verdict.call == "signal":
    finding(note)
else:
    caution(f"{note} The verdict is not “signal”, so treat them as background.")
hits = set(found.table["gene"][found.table["q"] < SIGNIFICANT_Q]) if found else set()
views = {
    "Regions": lambda: regions.regions_view(method, show_locus),
    "Genes": genes_view,
    "Gene sets": lambda: regions.enrichment_view(snapshot, method, {"Genes with more DMPs in cases": hits}),
    "Any locus": lambda: regions.locus_view(method, show_locus),
    "A small panel": panel_view,
    "Load genes": lambda: regions.files_form(snapshot),
}
display.tabs(views, "genes-view")
with expert_settings():
    help_text = "Neighbouring DMPs this close are chained."
    settings_form(snapshot).number(
        "region_gap", "Largest gap in the panel's regions (bases)", help_text, (1, 10**9), step=50
    )
