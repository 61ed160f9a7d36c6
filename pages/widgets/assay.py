"""The tab on small assays: how well each size does, and its model."""

from functools import partial

import streamlit as st

from core.detection.method import SignalDetection
from core.differences.method import DifferentialMethylation
from core.metrics.performance import is_above_chance
from core.phrases import counted
from core.pipelines.snapshot import Snapshot
from core.project.score_book import keep_model
from core.report import detect_files, differences_files, study_charts
from core.report.formats import model_bytes
from core.report.score_notes import assay_note, formula_note
from core.scoring import ScoringMethod
from pages.widgets import controls, display, session, tables, work
from pages.widgets.navigation import SHARE
from pages.widgets.settings import expert_settings, settings_form
from pages.widgets.text import caution, finding

USUAL_SIZE = 5
COLUMNS_SHOWN = ("site", "chrom", "pos", "gene", "feature", "distance", "case_mean", "control_mean", "weight")


def assay_view(snapshot: Snapshot, method: ScoringMethod, number: int) -> None:
    """Show the assays' AUCs, and a chosen size's sites and downloads."""
    work.require(method, type(method).assays)
    display.chart(study_charts.assays, method)
    if not (by_size := {each.size: each for each in method.assays}):
        return
    sizes = list(by_size)
    size = st.selectbox(
        "Size of the assay",
        sizes,
        sizes.index(min(USUAL_SIZE, sizes[-1])),
        lambda each: counted(each, method.assay_unit),
        key=f"assay-size-{method.kind}-{len(sizes)}",
        persist_state="session",
        width=240,
    )
    model = by_size[size].model
    area = by_size[size].areas[number]
    is_sure = model.card.validation.beats_chance and area and is_above_chance(area.low)
    (finding if is_sure else caution)(assay_note(method, by_size[size], number))
    work.require(differences := snapshot.method(DifferentialMethylation), DifferentialMethylation.site_tests)
    sites = differences_files.assay_sites(differences, model)
    tables.show(sites.filter(COLUMNS_SHOWN))
    st.caption("A row for each site. The means are the training cohort's, in which these sites were chosen.")
    with st.expander("Working out its score by hand", type="compact"):
        st.text(f"From the download of its sites. {formula_note(model)}")
    has_regions = isinstance(method, SignalDetection) and method.study.has_reads
    with st.container(horizontal=True):
        controls.download("Download its model", f"panel_{size}.zip", partial(model_bytes, model))
        display.download_table("Download its sites", f"panel_{size}.csv", lambda: sites)
        if has_regions and isinstance(method, SignalDetection):
            controls.download(
                "Download its regions as BED", f"panel_{size}.bed", partial(detect_files.panel_bed, method, size)
            )
        if controls.button("Score new samples with it", "use-assay"):
            key = keep_model(model, f"{snapshot.project.name}, {counted(size, method.assay_unit)}")
            st.switch_page(SHARE.page("score"), query_params=session.address() | {"model": key})
    if has_regions:
        with expert_settings():
            label = "Largest gap within a region (bases)"
            settings_form(snapshot).number("region_gap", label, "DMPs this close are chained.", (1, 10**9), step=50)
