"""What both Quality pages show."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from typing import Any

import streamlit as st

from core.arrays import Mask
from core.figures.quality import components_figure
from core.figures.style import ColouredGroups
from core.phrases import counted
from core.project.store import digest
from core.quality.samples import Components
from core.study.samples import Samples
from core.workflow.steps import Analysis
from pages.widgets import display
from pages.widgets.session import setting_key
from pages.widgets.settings import edit_settings


def components_view(components: Components, samples: Samples, groups: ColouredGroups, flagged: Mask) -> None:
    count = len(components.variance_shares)
    if count < 2:
        st.info("Principal components need at least three samples.")
        return
    plot, choices = st.columns([4, 1])
    with choices:
        options = sorted(samples.sheet.columns, key=lambda column: column != samples.phenotype)
        column = st.selectbox("Colour by", options)
        first = st.selectbox("Components", range(count - 1), format_func=lambda n: f"PC{n + 1} and PC{n + 2}")
    colouring = groups if column in (None, samples.phenotype) else column
    with plot:
        display.clickable_chart(
            components_figure(components, samples.sheet, colouring, flagged, (first, first + 1)),
            "Each dot is a sample, and near dots have similar methylation. Clusters that follow a batch are a "
            "warning. Click a dot for its details.",
            key=f"components-{digest(samples.samples)}",
            details=lambda sample: display.sample_details(samples.sheet, sample),
        )


def exclusion_form(analysis: Analysis[Any], samples: Samples, flagged: Mask, flagged_as: str) -> None:
    excluded = analysis.plan.settings.design.excluded
    here = sorted({*samples.samples, *(set(excluded) & set(samples.left_out))})
    shown = [sample for sample in excluded if sample in here]
    key = setting_key(f"excluded-{digest(here)}")

    def change(added: Iterable[str], removed: Iterable[str], by_button: bool = False) -> None:
        def edit(settings: Any) -> Any:
            wanted = {*settings.design.excluded, *added} - set(removed)
            return replace(settings, design=replace(settings.design, excluded=tuple(sorted(wanted))))

        edit_settings(analysis, edit, by_button=by_button)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Samples to exclude",
            here,
            shown,
            key=key,
            on_change=lambda: change(st.session_state[key], set(shown) - set(st.session_state[key])),
            placeholder="None",
            help="Exclude only for technical faults. Dropping samples because they look unlike their group would "
            "inflate the accuracy. Remove a name to bring the sample back.",
        )
        if flagged.any():
            label = f"Exclude {counted(int(flagged.sum()), flagged_as)}"
            st.button(label, on_click=change, args=(list(compress(samples.samples, flagged)), (), True))
