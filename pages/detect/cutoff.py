"""Signal detection's page on the cutoff: where it lies, and what it does to the DMPs."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from core.detection.dmps import dmp_counts, sensitivity_and_specificity, tail_densities
from core.detection.method import SignalDetection
from core.detection.settings import CutoffMethod
from core.report import detect_charts as charts
from core.report import detect_notes
from pages.widgets import display, work
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.settings import classifier_settings, edit_settings, on_change
from pages.widgets.tab import queued
from pages.widgets.text import caution
from pages.widgets.verdict import show_step

SLIDER_STOPS = 150
WAYS: dict[CutoffMethod, tuple[str, str]] = {
    "youden": ("Youden index", "The best sum of sensitivity and specificity."),
    "posterior": ("Classifier posterior", "The lowest divergence that a classifier gives to the cases."),
    "mixture": ("Gamma mixture", "Where two fitted populations cross. It uses no labels."),
}

begin_step(DETECT, "cutoff", "Decide how large a divergence must be for a potential DMP to count as a DMP.")
snapshot, method = work.ready_method(SignalDetection)
work.require(method, SignalDetection.potential, SignalDetection.cutoffs, SignalDetection.verdict)
aside = show_step(method, "The cutoff decides which of a person's outliers are DMPs. It moves no verdict and no score.")


def slider() -> None:
    """Draw the slider that sets the cutoff by hand."""
    edges = tail_densities(method.potential).edges
    stops = [float(f"{stop:.3g}") for stop in np.geomspace(edges[0], edges[-1], SLIDER_STOPS)]
    # The slider tells its stops apart by label, so exact cutoffs replace the stops that read the same.
    exact = [*filter(None, method.cutoffs.values()), method.cutoff]
    options = sorted({f"{stop:.3g}": stop for stop in [*stops, *exact]}.values())
    saving = on_change(
        method.key(SignalDetection.cutoffs), lambda cutoff: edit_settings(snapshot, partial(replace, cutoff=cutoff))
    )
    st.select_slider("Move the cutoff by hand", options, method.cutoff, "{:.3g}".format, **saving)


def effects_of(value: float) -> dict[str, str]:
    """The mean DMP counts, sensitivity and specificity at a cutoff, as text by label."""
    counts = dmp_counts(method.potential, value)
    means = counts.groupby("group")["dmps"].mean()
    sensitivity, specificity = sensitivity_and_specificity(counts)
    return {
        "DMPs in a case": f"{means['case']:,.0f}",
        "DMPs in a control": f"{means['control']:,.0f}",
        "Sensitivity (sites)": f"{sensitivity:.0%}",
        "Specificity (sites)": f"{specificity:.0%}",
    }


def way_card(way: CutoffMethod) -> None:
    """Show one method's cutoff with its effects, and a button to use it."""
    title, meaning = WAYS[way]
    value = method.cutoffs[way]
    st.markdown(f"**{title}: {'none found' if value is None else f'{value:.3g}'}**")
    st.caption(meaning)
    if value is not None:
        st.text("\n".join(f"{name}: {figure}" for name, figure in effects_of(value).items()))
        in_use = (
            method.settings.cutoff is None
            and value == method.cutoff
            and way in (method.settings.cutoff_method, "youden")
        )
        use = partial(edit_settings, snapshot, partial(replace, cutoff_method=way, cutoff=None), by_button=True)
        st.button("In use" if in_use else "Use this cutoff", key=f"use-{way}", on_click=queued(use), disabled=in_use)


def cutoff_view() -> None:
    """Draw the cutoff with its slider, and the ways to place it."""
    if not charts.cutoff.when(method):
        caution(
            "No case has a potential DMP, so there is no cutoff to place. The shared sites are tested all the same."
        )
        return
    display.chart(charts.cutoff, method)
    slider()


def ways_view() -> None:
    """Show the three automatic cutoffs side by side."""
    for column, way in zip(st.columns(3), WAYS, strict=True):
        with column.container(border=True, height="stretch"):
            way_card(way)


views = {"The cutoff": cutoff_view}
if charts.cutoff.when(method):
    aside = aside.plus(effects_of(method.cutoff), notes=[detect_notes.dmps_note(method)])
    views["Three ways to place it"] = ways_view
display.tabs(views, "cutoff-view", aside)
classifier_settings(snapshot)
end_step(DETECT, "cutoff")
