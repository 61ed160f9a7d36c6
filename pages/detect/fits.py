"""Signal detection's page on the distributions that are fitted to each sample's divergences."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.detection.fits import Family, choose_fit
from core.detection.method import SignalDetection
from core.figures.detection import MEASURE_NAMES
from core.pipelines.plan import Settings
from core.report import detect_charts as charts
from core.report import detect_files, detect_notes
from pages.widgets import display, tables, work
from pages.widgets.navigation import DETECT, STUDY, begin_step, end_step
from pages.widgets.settings import edit_settings, expert_settings, on_change, settings_form
from pages.widgets.verdict import show_step

POOLINGS = {"mean": "Mean", "sum": "Sum", "median": "Median", "jackmean": "Jackknife mean"}


def divergence_settings() -> None:
    """Draw the expert settings for the reference, the divergence and the fits."""
    with expert_settings():
        form = settings_form(snapshot, "divergence")
        form.choice("pooling", "Pooling of the reference", "Over the individuals that cover a site.", POOLINGS)
        levels = {"posterior": "Posterior", "raw": "Raw"}
        form.choice("levels", "Levels", "Posterior levels pull shallow sites towards the sample's usual level.", levels)
        form.choice("measure", "Divergence", "Only the Hellinger divergence is weighted by depth.", MEASURE_NAMES)
        form.number("alpha", "Tail probability α", "The share of a fit that lies beyond its critical value.",
                    (0.001, 0.5), step=0.01, format="%.3f")  # fmt: skip
        automatic = method.potential.tv_cut if method.is_done(SignalDetection.potential) else 0.25
        rule = "By default it must pass the largest 95% quantile among the controls."
        settings_form(snapshot).share_by_hand("tv_cut", "least change in level", rule, automatic)
        form.tick("further_families", "Fit more families", "Adds the generalised gamma and the lognormal.")


def way_out() -> None:
    """Offer what could mend a failed fit: a link to Quality, and the settings."""
    STUDY.link("quality", "Go to Quality, to exclude samples or change the filters")
    divergence_settings()


corner = begin_step(DETECT, "fits", "Decide, for each sample, how large a difference from the reference is unusual.")
snapshot, method = work.ready_method(SignalDetection)
work.require(method, SignalDetection.profiles, SignalDetection.potential, if_stuck=way_out)
place = display.choose(corner, "Sample", method.potential.samples, "fits-sample")
sample = method.potential.samples[place]
table = detect_files.fits_table(method)


def families_view() -> None:
    """Show the sample's fits, and let the user choose one by hand."""
    tables.show(table[table["sample"] == sample].drop(columns="sample"))
    fits = method.profiles[sample].fits
    options = [None, *(fit.family for fit in fits if fit.status != "rejected")]
    saved = method.settings.families.get(sample)

    def choose(family: Family | None, now: Settings) -> Settings:
        return replace(now, families={name: each for name, each in (now.families | {sample: family}).items() if each})

    st.selectbox(
        "Fit to use for this sample",
        options,
        options.index(saved) if saved in options else 0,
        lambda family: family or f"Automatic ({choose_fit(fits).family})",
        help="Automatic takes the lowest AIC, or the ECDF itself if that fit misses the tail. A Weibull fit with a "
        "negative shift is rejected.",
        width=320,
        **on_change(
            f"family-{place}-{method.key(SignalDetection.profiles)}",
            lambda family: edit_settings(snapshot, partial(choose, family)),
        ),
    )


aside = show_step(method, "A DMP here is one person's outlier, and not a site that differs between groups.").plus(
    {"Its fit": method.potential.fits[place].family, "Potential DMPs": f"{len(method.potential.tails[place]):,}"},
    notes=[
        f"{detect_notes.reference_note(method.study.training)} "
        f"{detect_notes.fits_note(method.potential, method.settings.divergence.alpha)}",
        detect_notes.WHAT_A_DMP_IS,
    ],
)
if method.potential.fits[place].family == "ECDF" and sample not in method.settings.families:
    aside = aside.plus(cautions=["The best-fitting family misses this sample's tail, so its ECDF is used instead."])
views = display.views_of([charts.whole_fit, charts.tail_fit], method, place) | {
    "This sample's fits": families_view,
    "All samples": lambda: tables.show(table[table["best"]].drop(columns="best")),
}
display.tabs(views, "fits-view", aside)
divergence_settings()
display.download_table("Download all fits", "fits.csv", lambda: table)
end_step(DETECT, "fits")
