import pandas as pd
import streamlit as st

from core.errors import InputError
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.figures import genome as figures
from core.figures.detection import MEASURE_NAMES
from core.report.tracks import bed_bytes
from core.workflow.detect import genome, loci, results, steps
from core.workflow.gene_sets import gene_sets_of
from pages.widgets import controls, display, genes, tables, work
from pages.widgets.navigation import DETECT, begin_step
from pages.widgets.settings import expert_settings, settings_form
from pages.widgets.text import caution, finding, problem

begin_step(DETECT, "genes", "See where DMPs gather, and whether a few regions would be enough for a test.")
work.loaded_project(DETECT)
analysis: steps.DetectAnalysis = work.ready_analysis(DETECT)
if analysis.plan.has_matrix:
    st.info("Genes and regions need positions on a genome, which count files give and a matrix does not.")
    st.stop()
work.require(analysis, steps.VERDICT, genome.GENES, loci.REGIONS)
plan, found, regions = analysis.plan, analysis.result(genome.GENES), results.regions_table(analysis)


def show_locus(wanted: str) -> None:
    try:
        locus = loci.find_locus(analysis, wanted)
    except InputError as error:
        problem(str(error))
        return
    figure = figures.locus_figure(locus, plan.roles.groups, MEASURE_NAMES[plan.settings.divergence.measure])
    display.chart(figure, "Bars point up for a gain of methylation and down for a loss (Figure 5 of Sanchez et al.).")


def table_with_locus(table: pd.DataFrame) -> None:
    figure_place, row = st.container(), tables.pick_row(table, len(table))
    with figure_place:
        show_locus(loci.intervals(table.iloc[[row]])[0])


def regions_view() -> None:
    if regions.empty:
        st.info("No three DMPs lie close enough to form a region.")
        return
    table_with_locus(regions)
    with st.container(horizontal=True):
        display.download_table("Download the regions", "regions.csv", lambda: regions)
        controls.download("As BED", "regions.bed", lambda: bed_bytes(regions, "region"))


def genes_view() -> None:
    if found is None:
        st.info("Load the genes of the genome that the reads were aligned to.")
        files_form()
        return
    if found.table.empty:
        st.info("No gene has enough DMPs to be tested.")
        return
    display.clickable_chart(
        figures.genes_figure(found.table, plan.roles.groups),
        "Each dot is a gene with 5 DMPs or more, tested for having more in cases. Click one to draw it.",
        key=f"genes-{analysis.key(genome.GENES)}",
        details=show_locus,
    )
    tables.show(found.table.head(tables.ROWS_SHOWN), height=250)
    display.download_table("Download the genes", "genes.csv", lambda: found.table)


def enrichment_view() -> None:
    if found is None or not plan.gene_sets:
        st.info("Load an annotation and some gene sets.")
        files_form()
        return
    lists = {
        "Genes with more DMPs in cases": found.table["gene"][found.table["q"] < SIGNIFICANT_Q],
        "Genes with DMPs and a shared site": found.table["gene"][found.table["shared_sites"] > 0],
    }
    genes.enrichment_table(
        genome.gene_enrichment(
            found, set(lists[st.selectbox("Genes", list(lists), width=400)]), gene_sets_of(analysis)
        ),
        gene_sets_of(analysis),
    )


def locus_view() -> None:
    sites = steps.reads_of(analysis).counts.sites
    start = next(iter(loci.intervals(regions.head(1))), f"{sites.chromosomes[0]}:1-{sites.positions[0] + 10_000}")
    show_locus(st.text_input("Gene or interval", start, width=400))


def panel_view() -> None:
    work.require(analysis, loci.PANEL)
    panel = analysis.result(loci.PANEL)
    if panel.curve.empty or panel.regions.empty:
        st.info("Too few people could be scored to measure a panel.")
        return
    display.chart(
        figures.panel_figure(panel.curve),
        "Regions were chosen anew without each held-out person, so yours may differ from theirs. The band is the 95% "
        "interval. Picking the best point flatters it: confirm a panel in another cohort.",
    )
    sizes = range(1, len(panel.regions) + 1)
    size = st.selectbox("Regions to export", sizes, min(5, len(sizes)) - 1, width=200)
    tables.show(panel.regions.head(size))
    controls.download("Download the panel as BED", "panel.bed", lambda: bed_bytes(panel.regions.head(size), "panel"))


def files_form() -> None:
    genes.gene_files_form(
        analysis,
        "Genes as GTF, GFF3 or BED",
        "For the same genome build as the reads were aligned to: another build cannot be detected.",
        plan.annotation,
        lambda sources, announce: genome.set_annotation(analysis.project, sources[0], announce),
    )


note = f"DMPs form {len(regions):,} regions, of which {(regions['shared_sites'] > 0).sum():,} hold a shared site."
note += f" {genome.genes_note(found)}" if found else ""
if analysis.result(steps.VERDICT).call == "signal":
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
    settings_form(analysis).number(
        "region_gap",
        "Largest gap in a region (bases)",
        "Neighbouring DMPs this close are chained.",
        (1, 10**9),
        step=50,
    )
