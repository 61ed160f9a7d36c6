"""The map of the samples, on which they can be clicked and lassoed."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from core.explore.method import Exploration
from core.phrases import counted, numbered
from core.pipelines import edits
from core.pipelines.snapshot import Snapshot
from core.quality.examination import Examination
from core.quality.sample_checks import sample_checks
from core.report import explore_charts
from pages.widgets import controls, display
from pages.widgets.settings import edit_settings, on_change, save
from pages.widgets.tab import queued

MAPS = {"components": "Principal components", "tsne": "t-SNE"}
PICKED = "picked on the map"


def view(snapshot: Snapshot, method: Exploration, aside: display.Aside) -> None:
    """Draw the map and, beside it, what can be done with the chosen samples."""
    plot, side = st.columns(display.MAIN_AND_SIDE)
    with plot:
        chosen = display.selectable(explore_charts.sample_map, method)
    chosen = sorted(set(chosen) & set(method.study.training.samples))
    with side:
        if len(chosen) == 1:
            st.dataframe(_all_about(method, chosen[0]), hide_index=True, height=250)
        if chosen:
            _actions(snapshot, chosen)
            return
        aside.draw_beside()
        st.caption(
            "Click a sample for all that is known of it, or draw around some to name or exclude them. "
            "*Colour by* also takes a gene or a probe."
        )
        if method.can_use_tsne:
            saving = on_change("map", lambda axes: edit_settings(snapshot, partial(replace, map=axes)))
            st.radio("Axes", list(MAPS), int(method.uses_tsne), MAPS.__getitem__, **saving)
        if excluded := [each for each in snapshot.settings.design.excluded if each in snapshot.loaded[0].sheet.index]:
            back = partial(save, snapshot, edits.exclude, 0, dict.fromkeys(excluded, False), by_button=True)
            st.button(f"Bring back {counted(len(excluded), 'excluded sample')}", on_click=queued(back))


def _all_about(method: Exploration, sample: str) -> pd.DataFrame:
    cohort, examined = method.study.training, method.examinations[0]
    known = method.sample_table().set_index("sample").loc[sample, ["cluster", "stability"]]
    facts = {"sample": sample, **cohort.sheet.loc[sample], **(known if method.clusters.number > 1 else {})}
    facts |= cohort.score_values.loc[sample].to_dict() | cohort.sexes.loc[sample, ["predicted_sex"]].to_dict()
    if examined.is_done(Examination.quality):
        facts |= sample_checks(cohort, examined.quality).set_index("sample").loc[sample].to_dict()
    cells = {name: f"{each:.4g}" if isinstance(each, float) else str(each) for name, each in facts.items()}
    return pd.DataFrame([pair for pair in cells.items() if pair[1] not in ("", "nan")], columns=["Fact", "Value"])


def _actions(snapshot: Snapshot, chosen: list[str]) -> None:
    made = {origin: column for column, origin in snapshot.settings.design.made_columns}
    column = made.get(PICKED) or numbered("picked", set(snapshot.loaded[0].sheet.columns))
    these = counted(len(chosen), "sample")
    with st.popover(f"Name {these} as a group", width="stretch"), st.form("name-group", border=False):
        name = st.text_input("Name of the group", max_chars=60)
        if st.form_submit_button("Name them", type="primary"):
            save(snapshot, edits.name_group, column, name, chosen, PICKED, by_button=True)
            st.rerun()
    help_text = (
        "Exclude only for technical faults. Dropping samples that look unlike their group inflates every result."
    )
    if controls.button(f"Exclude {these}", "exclude-chosen", help=help_text, width="stretch"):
        save(snapshot, edits.exclude, 0, dict.fromkeys(chosen, True), by_button=True)
        st.rerun()
