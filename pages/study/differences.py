"""The Differences page: the sites, regions and genes that differ."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.differences.method import DifferentialMethylation
from core.report import differences_charts as charts
from core.report import differences_files, differences_notes, verdict_notes
from core.report.headings import OPPOSES_MEANS_NOTE
from pages.widgets import display, further_tests, regions, tables, work
from pages.widgets.navigation import SHARE, STUDY, begin_step, end_step, sections_for
from pages.widgets.settings import settings_form
from pages.widgets.verdict import enter_in_report, show_verdict

COLUMNS_SHOWN = r"site|gene|feature|distance|.*mean.*|difference|low|high|hazard.*|p|q|crude_p|significant"

begin_step(
    STUDY, "differences", "See which sites and regions differ, once age, sex, batches and cell mix are adjusted for."
)
snapshot, method = work.ready_method(DifferentialMethylation)
enter_in_report(snapshot, method)


def settings_view() -> None:
    """Draw the thresholds, and the choice of hidden factors."""
    size = method.study.training.outcome.wording.size
    with (
        st.expander("Thresholds and hidden factors", type="compact"),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        form = settings_form(snapshot)
        form.number(
            "q",
            "Significant below this q",
            "The share of the listed sites that may be false.",
            (1e-12, 0.5),
            step=0.01,
            format="%g",
            width=200,
        )
        form.number(
            "min_difference",
            f"Least {size}",
            "It changes no p or q. In levels, 0.05 is five percentage points.",
            (0, 1 if method.is_in_shares else 1e6),
            step=0.01,
            format="%g",
            width=200,
        )
        form.tick(
            "hidden_factors",
            "Also adjust for hidden factors",
            "Surrogate variables, for batches or a cell mix that the sheet does not record. They can make p-values too "
            "small in a small study, and can remove a true effect that touches many sites.",
        )


work.require(method, *method.first_steps, if_stuck=settings_view)
aside = show_verdict(method)


def draw_site(row: int) -> None:
    """Draw one site's levels or, for survival, its curves."""
    if not method.hazard_test:
        display.chart(charts.site, method, int(row))
        return
    cuts = {2: "Cut at the median", 3: "Cut into thirds"}
    n_groups = st.radio(
        "Groups",
        list(cuts),
        format_func=cuts.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=f"cut-{display.is_in_dialog()}",
    )
    display.chart(charts.survival, method, int(row), n_groups=n_groups)


def show_site(row: int) -> None:
    """Draw one site's levels and, if it has a position, those around it."""
    draw_site(row)
    if interval := charts.around(method, int(row)):
        display.chart(charts.locus, method, interval)


def show_locus(wanted: str) -> None:
    """Draw the levels at a gene or an interval, with those of any site that is clicked."""
    display.chart(charts.locus, method, wanted, details=draw_site)


def table_view() -> None:
    """Show the best sites as a table, with a search and the levels of the ticked one."""
    if (found := tables.found_sites(method, "sites")).empty:
        return
    shown = found.filter(regex=f"^({COLUMNS_SHOWN})$")
    if not charts.is_adjusted(method) and shown["p"].notna().any():
        shown = shown.drop(columns="crude_p")
    row = tables.pick_row(shown, 0 if st.session_state["find-sites"].strip() else method.site_summary.n_tested)
    st.caption(method.study.training.outcome.wording.about_sites)
    if shown["opposes_means"].any():
        st.caption(OPPOSES_MEANS_NOTE)
    display.download_table(
        "Download every site", "differences.csv", partial(differences_files.whole_site_table, method)
    )
    draw_site(shown.index[row])


def genes_view() -> None:
    """Show the table of genes, with the locus of the ticked one."""
    if (table := method.gene_table).empty:
        st.info("No gene holds a significant site or region.")
        return
    row = tables.pick_row(table)
    st.caption(
        "Sites counts all that were measured in the gene. The size of the change is the mean over its significant "
        "sites and regions, and p and q are those of the best one."
    )
    display.download_table("Download the genes", "genes.csv", lambda: table)
    if method.placement:
        regions.locus_or_problem(show_locus, table["gene"][row])


def more_figures() -> None:
    """Offer those of the QQ, Manhattan and crude-against-adjusted plots that the data allow."""
    if offered := [each for each in (charts.qq, charts.manhattan, charts.adjustment) if each.when(method)]:
        views = {each.title: partial(display.chart, each, method, details=show_site) for each in offered}
        display.one_of(views, "differences-figure")
    else:
        st.info(charts.NOT_TESTED)


notes = differences_notes.sites_note, differences_notes.regions_note, differences_notes.hidden_factors_note
aside = aside.plus(notes=[" ".join(filter(None, (note(method) for note in notes)))])
aside = aside.plus(
    notes=[f"{verdict_notes.adjustment_note(method)} {verdict_notes.shuffles_note(method.site_verdict)}"]
)
views: dict[str, Callable[[], None]] = {"Volcano": lambda: display.chart(charts.volcano, method, details=show_site)}
if method.hazard_test and method.site_summary.n_tested:
    views["Survival curves"] = partial(draw_site, method.overview.sites.index[0])
views |= {
    "Heat map": lambda: display.chart(charts.heat_map, method, details=show_site),
    "Sites": table_view,
    "DMRs": lambda: regions.regions_tab(method, show_locus),
    "Genes": lambda: regions.genes_tab(snapshot, method, genes_view, {}),
    "Features": lambda: further_tests.features_tab(snapshot, method, show_locus),
}
if method.has_contrasts:
    views["Contrasts"] = partial(further_tests.contrasts_tab, method, show_site)
if method.study.tests:
    views["Replication"] = partial(further_tests.replication_tab, method)
views["More figures"] = more_figures
display.tabs(views, "differences-view", aside)
settings_view()
sections = sections_for(snapshot.settings.design)
usable = [each for kind, each in sections.items() if not snapshot.why_not(kind)]
following = sections.get(snapshot.suggested, SHARE)
end_step(STUDY, "differences", following, next((each for each in usable if each is not following), None))
