"""Signal detection's page on each sample's DMPs, and the sites that cases share."""

from functools import partial

import streamlit as st

from core.detection.method import SignalDetection
from core.report import detect_charts as charts
from core.report import detect_files, detect_notes, differences_notes
from pages.tabs import dmp_regions, rivals
from pages.widgets import controls, display, tables, work
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.verdict import show_step

begin_step(DETECT, "dmps", "See where each sample changed, and which changes the cases share.")
snapshot, method = work.ready_method(SignalDetection)
of_reads = [SignalDetection.genome_view, SignalDetection.gene_tests] if method.study.has_reads else []
work.require(method, SignalDetection.verdict, SignalDetection.site_summary, SignalDetection.site_table, *of_reads)
aside = show_step(method, detect_notes.dmps_note(method)).plus(
    {"Shared sites": f"{method.site_summary.n_significant:,}"}, notes=[detect_notes.WHAT_A_DMP_IS]
)
show_site = partial(display.chart, charts.site, method)


def chosen_chromosome() -> int | None:
    """Offer the chromosomes, and return the chosen one's number. None for the whole genome."""
    if not method.study.has_reads:
        return None
    names = method.measured.sites.chromosomes
    number = display.choose(
        st.container(width=320), "Chromosome", ["Whole genome", *names] if names[1:] else names, "dmps-chromosome"
    )
    return number - 1 if number else None


def shared_view() -> None:
    """Show the shared sites' figure, with the levels of any site that is clicked."""
    st.text(differences_notes.sites_note(method))
    display.chart(charts.shared_sites, method, chosen_chromosome(), details=show_site)


def table_view() -> None:
    """Show the best sites as a table, with the levels of the ticked one."""
    if (table := method.site_table).empty:
        st.info("No tested site is significant or anybody's DMP.")
        return
    shown = detect_files.with_genes(method, table.nsmallest(tables.ROWS_SHOWN, "p"))
    show_site(int(shown.index[tables.pick_row(shown, len(table))]))


views = display.views_of([charts.per_sample], method)
if method.study.has_reads:
    views["Along the genome"] = lambda: display.chart(charts.along_genome, method, chosen_chromosome())
views |= {"Shared sites": shared_view, "Site table": table_view}
if method.study.has_reads:
    views |= {
        "Genes and regions": lambda: dmp_regions.view(snapshot, method),
        "Rival tests": lambda: rivals.view(method),
    }
display.tabs(views, "dmps-view", aside)
with st.container(horizontal=True):
    display.download_table(
        "Download the shared sites", "shared_sites.csv", lambda: detect_files.shared_sites_table(method)
    )
    display.download_table("Download the site table", "sites.csv", lambda: detect_files.sites_table(method))
    display.download_table("Download every sample's DMPs", "dmps.csv", lambda: detect_files.dmps_table(method))
    if method.study.has_reads:
        controls.download("As bedGraph tracks", "dmps.bedGraph", lambda: detect_files.signal_tracks(method))
end_step(DETECT, "dmps")
