import streamlit as st

from core.detection.locus import intervals
from core.detection.method import SignalDetection
from core.errors import InputError
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.report import detect_charts as charts
from core.report import detect_files, detect_notes
from core.report.tracks import bed_bytes
from pages.widgets import controls, display, genes, tables, work
from pages.widgets.navigation import DETECT, begin_step
from pages.widgets.settings import expert_settings, settings_form
from pages.widgets.text import caution, finding, problem

begin_step(DETECT, "genes", "See where DMPs gather, and whether a few regions would be enough for a test.")
snapshot, method = work.ready_method(SignalDetection, needs_reads=True)
work.require(method, SignalDetection.verdict, SignalDetection.gene_tests, SignalDetection.regions)
found = method.gene_tests
regions = detect_files.regions_table(method)


def show_locus(wanted: str) -> None:
    try:
        display.chart(charts.locus, method, wanted)
    except InputError as error:
        problem(str(error))


def regions_view() -> None:
    if regions.empty:
        st.info("No three DMPs lie close enough to form a region.")
        return
    above = st.container()
    row = tables.pick_row(regions, len(regions))
    with above:
        show_locus(intervals(regions.iloc[[row]])[0])
    with st.container(horizontal=True):
        display.download_table("Download the regions", "regions.csv", lambda: regions)
        controls.download("As BED", "regions.bed", lambda: bed_bytes(regions, "region"))


def genes_view() -> None:
    if found is None:
        st.info("Load the genes of the genome that the reads were aligned to.")
        files_form()
        return
    display.chart(charts.genes, method, details=show_locus)
    tables.show(found.table.head(tables.ROWS_SHOWN), height=250)
    display.download_table("Download the genes", "genes.csv", lambda: found.table)


def enrichment_view() -> None:
    if found is None or not method.genes.sets:
        st.info("Load an annotation and some gene sets.")
        files_form()
        return
    lists = {
        "Genes with more DMPs in cases": found.table["gene"][found.table["q"] < SIGNIFICANT_Q],
        "Genes with DMPs and a shared site": found.table["gene"][found.table["shared_sites"] > 0],
    }
    chosen = set(lists[st.selectbox("Genes", list(lists), width=400)])
    genes.enrichment_table(found.enrichment(chosen, method.genes.sets), method.genes.sets)


def locus_view() -> None:
    sites = method.measured.sites
    start = next(iter(intervals(regions.head(1))), f"{sites.chromosomes[0]}:1-{sites.positions[0] + 10_000}")
    show_locus(st.text_input("Gene or interval", start, width=400))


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


def files_form() -> None:
    help_text = "For the same genome build as the reads were aligned to: another build cannot be detected."
    genes.gene_files_form(snapshot, "detect", "Genes as GTF, GFF3 or BED", help_text)


note = f"DMPs form {len(regions):,} regions, of which {(regions['shared_sites'] > 0).sum():,} hold a shared site."
if found:
    note += f" {detect_notes.genes_note(found)}"
if method.verdict.call == "signal":
    finding(note)
else:
    caution(f"{note} The verdict is not “signal”, so treat them as background.")
views = {
    "Regions": regions_view,
    "Genes": genes_view,
    "Gene sets": enrichment_view,
    "Any locus": locus_view,
    "A small panel": panel_view,
    "Load genes": files_form,
}
display.tabs(views, "genes-view")
with expert_settings():
    help_text = "Neighbouring DMPs this close are chained."
    settings_form(snapshot).number("region_gap", "Largest gap in a region (bases)", help_text, (1, 10**9), step=50)
