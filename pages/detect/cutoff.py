from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from core.detection.dmps import Densities, dmp_counts, sensitivity_and_specificity, tail_densities
from core.figures.detection import cutoff_figure
from core.workflow.detect import claims, steps
from core.workflow.detect.plan import CutoffMethod
from pages.detect.classifier_settings import classifier_settings
from pages.widgets import display, work
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.session import setting_key
from pages.widgets.settings import edit_settings
from pages.widgets.text import caution, finding

SLIDER_STOPS = 150
METHODS: dict[CutoffMethod, tuple[str, str]] = {
    "youden": ("Youden index", "The best sum of sensitivity and specificity."),
    "posterior": ("Classifier posterior", "The lowest divergence that a classifier gives to the cases."),
    "mixture": ("Gamma mixture", "Where two fitted populations cross. It uses no labels."),
}

begin_step(
    DETECT, "cutoff", "Decide how large a divergence must be to count as a DMP, a differentially methylated position."
)
analysis: steps.DetectAnalysis = work.ready_analysis(DETECT)
work.require(analysis, steps.POTENTIAL, steps.CUTOFFS, steps.VERDICT)
settings, potential, cutoff = analysis.plan.settings, analysis.result(steps.POTENTIAL), steps.cutoff_of(analysis)
found, verdict = analysis.result(steps.CUTOFFS), analysis.result(steps.VERDICT)


def slider(densities: Densities) -> None:
    stops = np.geomspace(densities.edges[0], densities.edges[-1], SLIDER_STOPS)
    # The slider tells its stops apart by label, so exact cutoffs replace the stops that read the same.
    exact = [*filter(None, found.values()), cutoff]
    options = sorted({f"{stop:.3g}": stop for stop in [*(float(f"{stop:.3g}") for stop in stops), *exact]}.values())
    key = setting_key(analysis.key(steps.CUTOFFS))

    def moved() -> None:
        edit_settings(analysis, partial(replace, cutoff=st.session_state[key]))

    st.select_slider("Move the cutoff by hand", options, cutoff, "{:.3g}".format, key=key, on_change=moved)


def effects_of(value: float) -> dict[str, str]:
    counts = dmp_counts(potential, value)
    means, (sensitivity, specificity) = counts.groupby("is_case")["dmps"].mean(), sensitivity_and_specificity(counts)
    return {
        "DMPs per case": f"{means[True]:,.0f}",
        "DMPs per control": f"{means[False]:,.0f}",
        "Sensitivity (sites)": f"{sensitivity:.0%}",
        "Specificity (sites)": f"{specificity:.0%}",
    }


def method_card(method: CutoffMethod) -> None:
    (title, meaning), value = METHODS[method], found[method]
    st.markdown(f"**{title}: {'none found' if value is None else f'{value:.3g}'}**")
    st.caption(meaning)
    if value is not None:
        st.text("\n".join(f"{name}: {figure}" for name, figure in effects_of(value).items()))
        in_use = settings.cutoff is None and value == cutoff and method in (settings.cutoff_method, "youden")
        use = partial(edit_settings, analysis, partial(replace, cutoff_method=method, cutoff=None), by_button=True)
        st.button("In use" if in_use else "Use this cutoff", key=f"use-{method}", on_click=use, disabled=in_use)


if (densities := tail_densities(potential)) is None or not np.isfinite(cutoff):
    caution("No case has a potential DMP, so there is no cutoff to place. The shared sites are tested all the same.")
else:
    note = claims.dmps_note(dmp_counts(potential, cutoff), verdict, settings.cutoff)
    (finding if verdict.call == "signal" else caution)(note)
    plot, numbers = st.columns([3, 1], gap="large")
    with plot:
        display.chart(
            cutoff_figure(densities, cutoff, analysis.plan.roles.groups, settings.divergence.measure),
            "Figure 1 of Sanchez et al. Shaded sites are DMPs; those of controls are false alarms. Sensitivity is the "
            "shaded share of the cases' potential DMPs, specificity the unshaded share of the controls'.",
        )
    with numbers:
        slider(densities)
        for name, figure in effects_of(cutoff).items():
            st.metric(name, figure)
    st.caption("The cutoff decides the DMP lists. It moves neither the verdict nor anyone's held-out score.")
    with st.expander("Three ways to place the cutoff automatically"):
        for column, method in zip(st.columns(3), METHODS, strict=True):
            with column.container(border=True, height="stretch"):
                method_card(method)
classifier_settings(analysis)
end_step(DETECT, "cutoff")
