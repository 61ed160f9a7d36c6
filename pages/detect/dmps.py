import numpy as np
import pandas as pd
import streamlit as st

from core.detection.dmps import GenomeView
from core.detection.signature import levels_at
from core.figures import detection as figures
from core.figures.counts import by_group_figure, role_colours
from core.workflow.detect import claims, genome, results, steps
from core.workflow.detect.people import roles_of
from pages.widgets import controls, display, tables, work
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.text import caution, finding

begin_step(DETECT, "dmps", "See where each sample changed, and which changes the cases share.")
analysis: steps.DetectAnalysis = work.ready_analysis(DETECT)
work.require(analysis, steps.POTENTIAL, steps.VERDICT, steps.SITE_SUMMARY, steps.GENOME_VIEW, genome.GENES)
roles, reads, verdict = roles_of(analysis), steps.reads_of(analysis), analysis.result(steps.VERDICT)
sites, counts, table = reads.counts.sites, results.counts_table(analysis), analysis.result(steps.SITE_TABLE)


def show_site(row: int) -> None:
    levels = levels_at(reads, np.arange(len(roles.samples)), np.array([row]))[:, 0]
    title = f"Level at {figures.site_names(table.loc[[row]]).iloc[0]}"
    figure = by_group_figure(pd.Series(levels, roles.samples), role_colours(roles), title)
    display.chart(figure.update_layout(height=320), "Each dot is a sample with enough reads there; bars are medians.")


def chosen_view() -> GenomeView:
    names = ["Whole genome", *sites.chromosomes] if sites.chromosomes[1:] else sites.chromosomes
    number = display.choose(st.container(width=320), "Chromosome", names, "dmps-chromosome")
    return steps.view_of(analysis, number - 1) if number else analysis.result(steps.GENOME_VIEW)


def shared_view() -> None:
    display.clickable_chart(
        figures.shared_sites_figure(chosen_view(), roles.groups),
        "Each dot is a site, tested in the cases against everyone else. Only sites that are significant or are "
        "somebody's DMP are drawn. Click a dot for each sample's level.",
        key=f"shared-{analysis.key(steps.SITE_TABLE)}",
        details=show_site,
    )


def table_view() -> None:
    if table.empty:
        st.info("No tested site is significant or anybody's DMP.")
        return
    shown = table.nsmallest(tables.ROWS_SHOWN, "p")
    if reads.counts.are_levels:
        shown = shown[["cpg", *shown.columns.drop(["chrom", "pos", "cpg"])]]
    elif analysis.plan.annotation:
        shown = genome.with_genes(analysis, shown)
    show_site(int(shown.index[tables.pick_row(shown, len(table))]))


note = claims.dmps_note(counts, verdict, analysis.plan.settings.cutoff)
shared_note = claims.shared_sites_note(analysis.result(steps.SITE_SUMMARY), verdict)
(finding if verdict.call == "signal" else caution)(f"{note} {shared_note}")
views = {
    "DMPs per sample": lambda: display.chart(
        figures.counts_figure(counts, roles.groups),
        "A gain is more methylation than the reference has, a loss less. The controls' bars show the background.",
    ),
    "Along the genome": lambda: display.chart(
        figures.genome_figure(chosen_view(), roles.groups), "Peaks in the cases alone are regions worth a closer look."
    ),
    "Shared sites": shared_view,
    "Site table": table_view,
}
if reads.counts.are_levels:
    del views["Along the genome"]
if verdict.call == "too few samples":
    del views["Shared sites"]
display.tabs(views, "dmps-view")
with st.container(horizontal=True):
    display.download_table(
        "Download the shared sites", "shared_sites.csv", lambda: results.shared_sites_table(analysis)
    )
    display.download_table("Download the site table", "sites.csv", lambda: results.sites_table(analysis))
    display.download_table("Download every sample's DMPs", "dmps.csv", lambda: results.dmps_table(analysis))
    if not reads.counts.are_levels:
        controls.download("As bedGraph tracks", "dmps.bedGraph", lambda: results.signal_tracks(analysis))
end_step(DETECT, "dmps")
