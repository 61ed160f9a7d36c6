"""Regions, loci and gene sets, for both analyses that have them."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from core.differences.locus import intervals
from core.differences.site_testing import SiteTesting
from core.errors import InputError
from core.pipelines.snapshot import Snapshot
from core.report import differences_notes
from core.report.tracks import bed_bytes
from pages.widgets import annotation, controls, display, gene_sets, tables
from pages.widgets.text import problem


def locus_or_problem(draw: Callable[[str], None], wanted: str) -> None:
    """Draw a locus, or show why it cannot be found."""
    try:
        draw(wanted)
    except InputError as error:
        problem(str(error))


def regions_view(method: SiteTesting, show_locus: Callable[[str], None]) -> None:
    """Show the table of regions with the locus of the ticked one, or say why there are none."""
    table = method.region_table
    if not method.placement:
        st.info("Regions need positions. Get the array's annotation on the Data page.")
    elif table.empty:
        st.info(differences_notes.regions_note(method) or "No region could be tested.")
    else:
        row = tables.pick_row(table)
        with st.container(horizontal=True):
            display.download_table("Download the regions", "regions.csv", lambda: table)
            controls.download("As BED", "regions.bed", lambda: bed_bytes(table, "region"))
        show_locus(intervals(table.iloc[[row]])[0])


def regions_tab(method: SiteTesting, show_locus: Callable[[str], None]) -> None:
    """Draw the tab of regions and, where sites have positions, of any gene or interval."""
    views = {"DMRs": partial(regions_view, method, show_locus)}
    if method.placement:
        display.one_of(views | {"Any gene or interval": partial(locus_view, method, show_locus)}, "regions-view")
    else:
        regions_view(method, show_locus)


def genes_tab(
    snapshot: Snapshot, method: SiteTesting, genes_view: Callable[[], None], further: Mapping[str, set[str]]
) -> None:
    """Draw the tab of genes and gene sets. Until genes are known, it only asks for them."""
    if not method.site_genes:
        st.info("To give each site and region its gene, get or load the genes.")
        files_form(snapshot)
        return
    views: dict[str, Callable[[], None]] = {
        "Genes": genes_view,
        "Gene sets": partial(enrichment_view, snapshot, method, further),
        "Change the genes or sets": partial(files_form, snapshot),
    }
    display.one_of(views, "gene-views")


def locus_view(method: SiteTesting, show_locus: Callable[[str], None]) -> None:
    """Ask for a gene or an interval, and draw it."""
    assert method.placement
    sites = method.placement.sites
    start = next(
        iter(intervals(method.regions.table.head(1))), f"{sites.chromosomes[0]}:1-{sites.positions[0] + 10_000}"
    )
    locus_or_problem(show_locus, st.text_input("Gene or interval", start, width=400))


def enrichment_view(snapshot: Snapshot, method: SiteTesting, further: Mapping[str, set[str]]) -> None:
    """Show the gene sets' enrichment in a chosen list of genes. `further` adds lists, by title."""
    if not method.genes.sets:
        st.info("Load some gene sets, to see whether they are hit more than others.")
        files_form(snapshot)
        return
    lists = {f"Genes of the significant {name}": found for name, found in method.gene_lists.items()} | dict(further)
    gene_sets.enrichment_table(
        method.enrichment(lists[st.selectbox("Genes", list(lists), width=400)]), method.genes.sets
    )


def files_form(snapshot: Snapshot) -> None:
    """Draw the forms that get or load genes, and load gene sets."""
    if snapshot.study.has_reads:
        annotation.genome_form(snapshot)
        label = "Genes as GTF, GFF3 or BED"
        help_text = "For the same genome build as the reads were aligned to: another build cannot be detected."
    else:
        label = "Illumina manifest or probe table"
        help_text = (
            "Probe ids with their genes or positions. Once positions are known, a GTF, GFF3 or BED file works too."
        )
    gene_sets.gene_files_form(snapshot, "differences", label, help_text)
