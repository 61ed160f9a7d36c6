"""Figures of all the site tests together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from core.arrays import Floats
from core.differences.tables import SiteSummary
from core.figures import style
from core.figures.contents import captioned
from core.figures.levels import site_name
from core.figures.style import Figure
from core.outcomes.outcome import Wording
from core.phrases import how_many

MOST_LABELS = 8
LETTER_WIDTH = 0.022
LINE_HEIGHT = 0.06
"""As shares of the axes, in a figure one column wide."""


def _add_sites(figure: Figure, sites: pd.DataFrame, x: ArrayLike, wording: Wording) -> None:
    hit = sites["significant"]
    is_up = sites["difference"] > 0
    names = (sites["site"] + " " + sites["gene"].astype(str)).str.strip()
    for name, colour, members in (
        ("not significant", style.PALE, ~hit),
        (wording.up, style.PURPLE, hit & is_up),
        (wording.down, style.GREEN, hit & ~is_up),
    ):
        if members.any():
            y = style.minus_log10(sites["p"][members])
            style.add_points(
                figure, np.asarray(x)[members], y, name, colour, labels=names[members], ids=sites.index[members], size=6
            )


def _counts(summary: SiteSummary, wording: Wording) -> str:
    reach = how_many(summary.n_significant, "site", "has", "have")
    significance = summary.thresholds.in_words(wording.size)
    return f"{reach} {significance}, of {summary.n_tested:,} tested. Crowded points are thinned."


@captioned(lambda sites, summary, wording: f"Volcano plot. {_counts(summary, wording)}")
def volcano_figure(sites: pd.DataFrame, summary: SiteSummary, wording: Wording) -> Figure:
    """Each site's p-value against its difference, with the best significant sites named."""
    figure = style.new_figure(wording.axis, "−log₁₀ p")
    _add_sites(figure, sites, sites["difference"], wording)
    low, high = min(sites["difference"].min(), 0), max(sites["difference"].max(), 0)
    width = 1.4 * (high - low) or 1
    height = 1.12 * style.minus_log10(sites["p"]).max() or 1
    left = (low + high - width) / 2
    for edge in {-summary.thresholds.min_difference, summary.thresholds.min_difference} - {0}:
        style.add_guide(figure, [edge, edge], [0, height])
    _name_best(figure, sites, sites["difference"], left, width, height)
    return figure.update_xaxes(range=[left, left + width]).update_yaxes(range=[-0.02 * height, height])


def _name_best(
    figure: Figure, sites: pd.DataFrame, x: "pd.Series[float]", left: float, width: float, height: float
) -> None:
    """Put the genes, or else the ids, of the best significant sites beside them, where there is room."""
    points = np.column_stack([(x - left) / width, style.minus_log10(sites["p"]) / height])
    best = sites[sites["significant"]].head(5 * MOST_LABELS)
    names = [site_name(site).split()[-1][:16] for _, site in best.iterrows()]
    for name, ((across, up), anchor) in place_labels(names, points).items():
        place = {"x": left + across * width, "y": up * height, "xanchor": anchor}
        figure.add_annotation(**place, text=style.plain(name), showarrow=False, font_size=11)


def place_labels(names: Sequence[str], points: Floats) -> dict[str, tuple[Floats, str]]:
    """Anchors for the names of the first points, as shares of the axes. A name with no free place is left out."""
    placed: dict[str, tuple[Floats, str]] = {}
    taken = points
    for name, point in zip(names, points, strict=False):
        half = np.array([LETTER_WIDTH * len(name), LINE_HEIGHT]) / 2
        for anchor, side in {"center": (0, 1), "left": (1, 0), "right": (-1, 0)}.items():
            centre = point + (half + LETTER_WIDTH / 2) * side
            is_inside = (centre > half).all() and (centre < 1 - half).all()
            if is_inside and name not in placed and not (np.abs(taken - centre) < half).all(axis=1).any():
                placed[name] = centre - half * (side[0], 0), anchor
                outline = np.linspace(-1, 1, 7)[:, None, None] * [1, 0] + np.array([[0, -1], [0, 0], [0, 1]])
                taken = np.vstack([taken, centre + half * outline.reshape(-1, 2)])
    return dict(list(placed.items())[:MOST_LABELS])


@captioned(lambda sites, summary, wording, *_: f"Manhattan plot. {_counts(summary, wording)}")
def manhattan_figure(
    sites: pd.DataFrame, summary: SiteSummary, wording: Wording, chromosomes: Sequence[str], ends: Floats
) -> Figure:
    """Each placed site's p-value, with the chromosomes laid end to end."""
    figure = style.along_genome(chromosomes, ends, "−log₁₀ p")
    placed = sites.dropna(subset="x")
    _add_sites(figure, placed, placed["x"], wording)
    # The p-value at which Benjamini and Hochberg's method stops; with no site passing, that which the best would need.
    threshold = float(style.minus_log10(summary.thresholds.q * max(summary.n_by_q, 1) / summary.n_tested))
    left = 0 if len(chromosomes) > 1 else placed["x"].min()
    style.add_guide(figure, [left, ends[-1]], [threshold] * 2, f"q = {summary.thresholds.q:g}")
    height = 1.12 * max(style.minus_log10(placed["p"]).max(initial=0), threshold)
    _name_best(figure, placed, placed["x"], left, ends[-1] - left or 1, height)
    return figure.update_yaxes(range=[-0.02 * height, height])


@captioned(
    lambda qq, summary, is_adjusted: (
        f"Observed against expected p-values; the inflation factor λ = {summary.inflation:.2f}"
        + (f" adjusted, and {summary.crude_inflation:.2f} crude." if is_adjusted else ".")
    )
)
def qq_figure(qq: pd.DataFrame, summary: SiteSummary, is_adjusted: bool) -> Figure:
    """The observed against the expected p-values, with the crude ones too if `is_adjusted`."""
    figure = style.new_figure("Expected −log₁₀ p", "Observed −log₁₀ p")
    x = style.minus_log10(qq["expected"])
    style.add_guide(figure, [0, x.max()], [0, x.max()], "noise")
    if is_adjusted:
        style.add_points(
            figure, x, style.minus_log10(qq["crude_p"]), f"crude, λ = {summary.crude_inflation:.2f}", style.PALE, size=6
        )
    name = f"{'adjusted' if is_adjusted else 'sites'}, λ = {summary.inflation:.2f}"
    style.add_points(figure, x, style.minus_log10(qq["p"]), name, style.PURPLE, ids=qq["row"], size=6)
    return figure


@captioned(
    lambda sites, summary, wording: (
        f"Each site's p-value before and after adjustment. {how_many(summary.n_crude, 'site', 'has', 'have')} q < "
        f"{summary.thresholds.q:g} before, and {summary.n_by_q or 'none'} after. Crowded points are thinned."
    )
)
def adjustment_figure(sites: pd.DataFrame, summary: SiteSummary, wording: Wording) -> Figure:
    """Each site's adjusted p-value against its crude one."""
    figure = style.new_figure("Crude −log₁₀ p", "Adjusted −log₁₀ p")
    crude = style.minus_log10(sites["crude_p"])
    ends = np.array([0, np.nanmax(crude)])
    style.add_guide(figure, ends, ends, "unchanged")
    _add_sites(figure, sites, crude, wording)
    return figure
