from dataclasses import replace

import streamlit as st

from core.detection.fits import choose_fit
from core.figures.detection import MEASURE_NAMES, fit_figure
from core.workflow.detect import claims, results, steps
from core.workflow.detect.plan import DetectSettings
from pages.widgets import display, tables, work
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.session import setting_key
from pages.widgets.settings import edit_settings, expert_settings, settings_form
from pages.widgets.text import caution, finding

POOLINGS = {"mean": "Mean", "sum": "Sum", "median": "Median", "jackmean": "Jackknife mean"}


def divergence_settings() -> None:
    with expert_settings():
        form = settings_form(analysis, "divergence")
        form.choice("pooling", "Pooling of the reference", "Over the individuals that cover a site.", POOLINGS)
        levels = {"posterior": "Posterior", "raw": "Raw"}
        form.choice("levels", "Levels", "Posterior levels pull shallow sites towards the sample's usual level.", levels)
        form.choice("measure", "Divergence", "Only the Hellinger divergence is weighted by depth.", MEASURE_NAMES)
        form.number("alpha", "Tail probability α", "The share of a fit that lies beyond its critical value.",
                    (0.001, 0.5), step=0.01, format="%.3f")  # fmt: skip
        automatic = analysis.result(steps.POTENTIAL).tv_cut if analysis.is_done(steps.POTENTIAL) else 0.25
        rule = "By default |TV| must pass the largest 95% quantile among the controls."
        settings_form(analysis).share_by_hand("tv_cut", "least change in level", rule, automatic)
        form.tick("further_families", "Fit more families", "Adds the generalised gamma and the lognormal.")


def way_out() -> None:
    st.page_link(DETECT.page("quality"), label="Go to 2. Quality, to exclude samples or lower the least depth")
    divergence_settings()


corner = begin_step(DETECT, "fits", "Decide, for each sample, how large a difference from the reference is unusual.")
analysis: steps.DetectAnalysis = work.ready_analysis(DETECT)
settings = analysis.plan.settings
work.require(analysis, steps.PROFILES, steps.POTENTIAL, if_stuck=way_out)
potential = analysis.result(steps.POTENTIAL)
number = display.choose(corner, "Sample", potential.samples, "fits-sample")
sample, used = potential.samples[number], potential.fits[number]
profile, table = analysis.result(steps.PROFILES)[sample], results.fits_table(analysis)


def override_form() -> None:
    options = [None, *(fit.family for fit in profile.fits if fit.status != "rejected")]
    saved, automatic = settings.families.get(sample), f"Automatic ({choose_fit(profile.fits).family})"
    key = setting_key(f"family-{number}-{analysis.key(steps.PROFILES)}")

    def choose(now: DetectSettings) -> DetectSettings:
        families = now.families | {sample: st.session_state[key]}
        return replace(now, families={name: family for name, family in families.items() if family})

    st.selectbox(
        "Fit to use for this sample",
        options,
        options.index(saved) if saved in options else 0,
        lambda family: family or automatic,
        key=key,
        on_change=lambda: edit_settings(analysis, choose),
        help="Automatic takes the lowest AIC, or the ECDF itself if that fit misses the tail. A Weibull fit with a "
        "negative shift is rejected.",
        width=320,
    )


def fit_view(tail: bool, how_to_read: str) -> None:
    display.chart(fit_figure(profile, used, settings.divergence.measure, tail=tail), how_to_read)


def families_view() -> None:
    tables.show(table[table["sample"] == sample].drop(columns="sample").dropna(axis=1, how="all"))
    override_form()


finding(claims.fits_note(potential, settings.divergence.alpha))
if used.family == "ECDF" and sample not in settings.families:
    caution(
        "The best-fitting family misses this sample's tail, so its observed distribution (the ECDF) is used instead."
    )
views = {
    "Whole distribution": lambda: fit_view(
        False, "A good fit lies on the grey band. Sites to the right of the dashed line are unusual for this sample."
    ),
    "Tail": lambda: fit_view(
        True,
        "The same, magnified. Where the grey band rises above a fit, large changes outnumber what it predicts.",
    ),
    "This sample's fits": families_view,
    "All samples": lambda: tables.show(table[table["best"]].drop(columns="best").dropna(axis=1, how="all")),
}
display.tabs(views, "fits-view")
divergence_settings()
display.download_table("Download all fits", "fits.csv", lambda: table)
end_step(DETECT, "fits")
