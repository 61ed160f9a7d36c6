"""The Differences page's tabs beside the main test: contrasts, features and replication."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from core.differences.locus import intervals
from core.differences.method import DifferentialMethylation
from core.phrases import quoted
from core.pipelines.gene_files import add_features, remove_features
from core.pipelines.plan import Settings
from core.pipelines.snapshot import Snapshot
from core.progress import Announce
from core.report import differences_files, differences_notes
from core.report import further_charts as charts
from pages.widgets import display, files, regions, tables, work
from pages.widgets.settings import edit_settings, on_change, save
from pages.widgets.tab import queued
from pages.widgets.text import note

TITLES = {"promoters": "Promoters", "tiles": "Tiles of 1,000 bases"}


def contrasts_tab(method: DifferentialMethylation, show_site: Callable[[int], None]) -> None:
    """Show one contrast's volcano and sites, or all contrasts' counts."""
    work.require(method, DifferentialMethylation.contrasts)
    if not (found := method.contrasts):
        st.info("No contrast could be tested: there are too few people, or the covariates give the groups.")
        return
    names = list(found.tested["contrast"])
    titles = [f"{name}: {count:,} significant" for name, count in found.tested[["contrast", "significant"]].to_numpy()]
    name = names[display.choose(st.container(width=480), "Contrast", titles, "contrast")]
    display.chart(charts.contrast_volcano, method, name, details=show_site)
    note(differences_notes.contrast_caveats(method))
    own = found.sites[found.sites["contrast"] == name]
    best = method.contrast_table(own.sort_values("significant", ascending=False, kind="stable").head(tables.ROWS_SHOWN))
    tables.show(
        best.filter(["site", "gene", "difference", "low", "high", "p", "q", "significant"]), len(own), titles={}
    )
    display.download_table("Download every contrast", "contrasts.csv", partial(method.contrast_table, found.sites))
    display.chart(charts.contrast_counts, method)


def features_tab(snapshot: Snapshot, method: DifferentialMethylation, show_locus: Callable[[str], None]) -> None:
    """Show the gains and losses by class, and the tests of whole features."""
    if not (method.placement or method.site_genes):
        st.info("Features need positions or genes. Get the array's annotation on the Data page.")
        return
    views: dict[str, Callable[[], None]] = {
        "Gains and losses": partial(_classes_view, method),
        "Test promoters, tiles or your own": partial(_features_view, snapshot, method, show_locus),
    }
    display.one_of(views, "features-view")


def _classes_view(method: DifferentialMethylation) -> None:
    work.require(method, DifferentialMethylation.site_classes)
    display.chart(charts.gains_and_losses, method)


def _features_view(snapshot: Snapshot, method: DifferentialMethylation, show_locus: Callable[[str], None]) -> None:
    _features_form(snapshot, method)
    work.require(method, DifferentialMethylation.features)
    if (table := method.feature_table).empty:
        return
    st.text(differences_notes.features_note(method))
    best = table.sort_values(["significant", "p"], ascending=[False, True]).head(tables.ROWS_SHOWN)
    row = tables.pick_row(best, len(table))
    display.download_table("Download the features", "features.csv", lambda: table)
    if method.placement and best[["start", "end"]].iloc[row].notna().all():
        regions.locus_or_problem(show_locus, intervals(best.iloc[[row]])[0])


def _features_form(snapshot: Snapshot, method: DifferentialMethylation) -> None:
    project = snapshot.project

    def tick(kind: str, is_on: bool) -> None:
        def edit(now: Settings) -> Settings:
            others = [each for each in now.features if each != kind]
            return replace(now, features=tuple(sorted([*others, kind] if is_on else others)))  # type: ignore[list-item]

        edit_settings(snapshot, edit)

    with st.container(horizontal=True, vertical_alignment="center"):
        for kind in method.possible_features:
            st.checkbox(TITLES[kind], kind in method.settings.features, **on_change(kind, partial(tick, kind)))
        for file in snapshot.plan.feature_files:
            st.text(quoted(file.name))
            remove = partial(save, snapshot, remove_features, file, by_button=True)
            st.button("Remove", key=f"remove-{file.key}", type="tertiary", on_click=queued(remove))
    if not method.placement:
        return
    with st.expander("Your own features", type="compact"):
        key = f"features-{project.id}-{st.session_state.get(files.ATTEMPTS, 0)}"
        uploads = st.file_uploader("BED files, of the data's genome build", accept_multiple_files=True, key=key)
        chosen = files.Chosen(list(uploads), None)
        if files.load_pressed("Test these features", chosen):

            def read(announce: Announce) -> None:
                with chosen.on_disk(project.folder, announce) as (sources, _):
                    add_features(project, sources)

            work.start_loading(project, read)
            st.rerun()


def replication_tab(method: DifferentialMethylation) -> None:
    """Show how the significant sites fare in a test cohort, with the forest plot of any site."""
    work.require(method, DifferentialMethylation.replication)
    titles = {number: each.name for number, each in enumerate(method.study.tests, 1)}
    number = display.choose_cohort(st.container(width=320), titles, start=1)
    st.text(differences_notes.replication_note(method, number))
    if method.cohort_tests[number].why_not:
        return
    forest = partial(display.chart, charts.forest, method)
    display.chart(charts.replication, method, number, details=forest if method.has_direction else None)
    if (found := tables.found_sites(method, "replication")).empty:
        return
    rows = found.index.to_numpy()
    there = method.cohort_tests[number].at(rows)[["difference", "p"]].add_prefix("test_")
    shown = found.filter(["site", "gene", "difference", "p"]).join([there, method.pooled(rows)["p"].rename("pooled_p")])
    row = tables.pick_row(shown.join(method.replicated(number)["replicates"]))
    display.download_table(
        "Download every site", "differences.csv", partial(differences_files.whole_site_table, method)
    )
    forest(int(rows[row]))
