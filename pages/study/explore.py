"""The Explore page: the map of the samples, their clusters, any locus, and published scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from core.digests import digest
from core.errors import InputError
from core.explore.lookup import look_up, matching_genes
from core.explore.method import Exploration
from core.phrases import quoted
from core.report import explore_charts as charts
from pages.widgets import display, made_columns, sample_map, scores, tables, work
from pages.widgets.navigation import STUDY, begin_step, end_step
from pages.widgets.settings import edit_settings, on_change, settings_form
from pages.widgets.tab import this_tab
from pages.widgets.text import caution
from pages.widgets.verdict import enter_in_report, show_verdict

corner = begin_step(STUDY, "explore", "See how the samples group, look up any gene, and read their clocks.")
snapshot, method = work.ready_method(Exploration)
enter_in_report(snapshot, method)
work.require(method, *method.main_steps)


def colour_by(text: str | None) -> None:
    """Save the colouring, or have the page say why nothing has that name."""
    try:
        method.colouring_by(text or "")
    except InputError as error:
        this_tab().refusal = str(error)
        text = snapshot.settings.colour_by
    edit_settings(snapshot, partial(replace, colour_by=text or ""), by_button=True)


chosen = snapshot.settings.colour_by or method.usual_colouring
options = list(dict.fromkeys(filter(None, [*method.colourings, chosen])))
corner.selectbox(
    "Colour by",
    options,
    options.index(chosen) if chosen else None,
    placeholder="Type a gene or a probe",
    accept_new_options=True,
    **on_change(f"colour-by-{digest(options)}", colour_by),
)
aside = show_verdict(method)


def heat_map_view() -> None:
    """Draw the heat map, and the choice of its strips."""
    display.chart(charts.heat_map, method)
    if method.colourings:
        settings_form(snapshot).several("strips", "Strips", list(method.colourings), method.strips, max_selections=8)


def clusters_view() -> None:
    """Show how distinct the clusters are, and what they go with."""
    left, right = st.columns(2)
    with left:
        display.chart(charts.silhouettes, method)
    with right:
        if len(method.cluster_columns):
            tables.show(method.cluster_columns.drop(columns="role"))
    display.chart(charts.survival, method)
    with st.container(horizontal=True):
        display.download_table("Download each sample's cluster", "clusters.csv", method.sample_table)
        if method.clusters.number > 1:
            made_columns.button(snapshot, "cluster", [method.cluster_names], "clusters of these samples")


def lookup_view() -> None:
    """Ask for a gene, a probe or a position, and draw every sample there."""
    start = str(method.measured.sites.ids(method.variable_sites.rows[:1])[0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Part of a gene's name, a probe, or a position"
        text = st.text_input(label, placeholder=start, width=360, key="look-up", persist_state="session").strip()
        if text and len(genes := matching_genes(method, text)) > 1:
            text = st.selectbox("Genes that match", genes, width=240)
    try:
        found = look_up(method, text or start)
    except InputError as error:
        st.info("Nothing was found.")
        st.text(str(error))
        return
    if not len(found.rows):
        caution(f"No site was measured in {quoted(found.name)}.")
    shown = [each for each in (charts.locus, charts.level) if each.when(method, found)]
    for place, each in zip(st.columns([3, 2][: len(shown)] or 1), shown, strict=False):
        with place:
            display.chart(each, method, found)
    if len(found.rows):
        made_columns.button(snapshot, found.name, [method.mean_level(found)], f"methylation at {found.name}")


views: dict[str, Callable[[], None]] = {
    "Map": partial(sample_map.view, snapshot, method, aside),
    "Heat map": heat_map_view,
    "Clusters": clusters_view,
    "Look up": lookup_view,
    "Clocks and scores": partial(scores.view, snapshot, method),
}
display.tabs(views, "explore-view", display.Aside(notes=aside.notes))
end_step(STUDY, "explore")
