"""Leaving out, or merging, the groups that are too small."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.digests import digest
from core.outcomes.several_groups import SeveralGroups, sizes_of_groups
from core.phrases import counted, quoted
from core.pipelines.snapshot import Snapshot
from core.prediction.of_groups import FEWEST_PEOPLE, OfGroups
from core.sheet import columns
from core.study.design import Design
from pages.widgets.settings import change_design, on_change
from pages.widgets.text import as_code


def merging_form(snapshot: Snapshot) -> None:
    """Draw a choice for each group that is too small to be held out, or has been merged. Others get nothing."""
    design = snapshot.settings.design
    if design.kind is not SeveralGroups:
        return
    sheet = snapshot.loaded[0].sheet
    sizes = sizes_of_groups(sheet.get(columns.find_column(sheet, design.phenotype), ()))
    merged = dict(design.merged)
    small = {name for name, size in sizes.items() if size < FEWEST_PEOPLE}
    if not snapshot.why_not() and isinstance(outcome := snapshot.study.training.outcome, SeveralGroups):
        small = set(OfGroups(outcome).too_small(snapshot.study.training.people))
    with st.container(horizontal=True):
        for name in (name for name in sizes if name in small or name in merged):
            options = [name, "", *(each for each in sizes if each != name and each not in merged)]
            st.selectbox(
                f"{as_code(name)} has only {counted(sizes[name], 'sample')}",
                options,
                options.index(merged[name]) if merged.get(name) in options else 0,
                partial(_title, name),
                help=f"Predict needs {FEWEST_PEOPLE} people in each group. The choice holds for every analysis.",
                width=300,
                **on_change(f"merge-{digest(name, options)}", partial(change_design, snapshot, _with_merge, name)),
            )


def _title(name: str, choice: str) -> str:
    return "Keep it" if choice == name else f"Merge it into {quoted(choice)}" if choice else "Leave it out"


def _with_merge(design: Design, name: str, choice: str) -> Design:
    others = [pair for pair in design.merged if pair[0] != name]
    return replace(design, merged=tuple(others if choice == name else [*others, (name, choice)]))
