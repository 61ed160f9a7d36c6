from collections.abc import Callable
from functools import partial

import streamlit as st

from core.differences.method import Differences
from core.report import differences_charts as charts
from core.report import differences_notes, study_notes, verdict_notes
from pages.widgets import display, regions, tables, work
from pages.widgets.navigation import METHOD_SECTIONS, SHARE, STUDY, begin_step, end_step
from pages.widgets.text import caution, finding
from pages.widgets.verdict import enter_in_report, show_verdict

COLUMNS_SHOWN = r"site|gene|feature|distance|case_mean|control_mean|mean.*|difference|low|high|p|q|crude_p"

begin_step(
    STUDY, "differences", "See which sites and regions differ, once age, sex, batches and cell mix are allowed for."
)
snapshot, method = work.ready_method(Differences)
enter_in_report(snapshot, method)
work.require(method, *method.main_steps)
show_verdict(method)


def show_site(row: int) -> None:
    display.chart(charts.site, method, int(row))
    if interval := charts.around(method, int(row)):
        display.chart(charts.locus, method, interval)


def show_locus(wanted: str) -> None:
    display.chart(charts.locus, method, wanted, details=partial(display.chart, charts.site, method))


def table_view() -> None:
    search = st.text_input("Find a site or gene", placeholder="Its whole name", width=320).strip()
    found = method.site_table(method.find(search)) if search else method.overview.sites
    if found.empty:
        st.info("No site has that name or gene.")
        return
    shown = (
        found.head(tables.ROWS_SHOWN).filter(regex=f"^({COLUMNS_SHOWN})$").replace("", None).dropna(axis=1, how="all")
    )
    if not charts.is_adjusted(method) and "p" in shown:
        shown = shown.drop(columns="crude_p")
    n_rows = len(found) if search else max(method.site_summary.n_tested, len(found))
    display.chart(charts.site, method, int(shown.index[tables.pick_row(shown, n_rows)]))


def genes_view() -> None:
    if not method.site_genes:
        st.info("Load genes, to give each site and region its gene.")
        regions.files_form(snapshot)
    elif (table := method.gene_table).empty:
        st.info("No gene holds a significant site or region.")
    else:
        row = tables.pick_row(table, len(table))
        if method.placement:
            regions.locus_or_problem(show_locus, table["gene"][row])
        display.download_table("Download the genes", "genes.csv", lambda: table)


def more_figures() -> None:
    offered = {
        each.title: each
        for each in (charts.qq, charts.manhattan, charts.adjustment, charts.heat_map)
        if each.when(method)
    }
    if offered:
        title = st.radio(
            "Figure", list(offered), horizontal=True, label_visibility="collapsed", key="differences-figure"
        )
        display.chart(offered[title], method, details=show_site)
    else:
        st.info(charts.NOT_TESTED)


notes = (note(method) for note in (differences_notes.sites_note, differences_notes.regions_note))
(finding if method.verdict.is_signal else caution)(" ".join(notes).strip())
views: dict[str, Callable[[], None]] = {
    "Volcano": lambda: display.chart(charts.volcano, method, details=show_site),
    "More figures": more_figures,
    "Sites": table_view,
    "Regions": lambda: regions.regions_view(method, show_locus),
    "Genes": genes_view,
    "Gene sets": lambda: regions.enrichment_view(snapshot, method, {}),
}
if method.placement:
    views["Any locus"] = lambda: regions.locus_view(method, show_locus)
display.tabs(views | {"Load genes": lambda: regions.files_form(snapshot)}, "differences-view")
st.text(f"{verdict_notes.adjustment_note(method)} {verdict_notes.shuffles_note(method.site_verdict)}")
display.download_table("Download every site", "differences.csv", method.site_table)
st.text(f"What comes next: {study_notes.suggestion(snapshot)}")
usable = [each for kind, each in METHOD_SECTIONS.items() if not snapshot.obstacle(kind)]
following = METHOD_SECTIONS.get(snapshot.suggested, SHARE)
end_step(STUDY, "differences", following, next((each for each in usable if each is not following), None))
