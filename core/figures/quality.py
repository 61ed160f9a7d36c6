"""Figures of the Quality page."""

from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask, evenly_spaced
from core.figures import style
from core.figures.contents import captioned, group_sizes
from core.figures.maps import add_samples
from core.figures.style import ColouredGroups, Figure
from core.quality.samples import Components
from core.sheet.column_types import for_printing
from core.study.samples import Samples

MOST_CURVES = 200


@captioned(
    lambda x, densities, groups, x_title: (
        f"Distribution of {x_title.lower()}, a curve for each sample ({group_sizes(groups)}; up to {MOST_CURVES} of "
        "a group are drawn)."
    )
)
def density_figure(x: Floats, densities: Floats, groups: ColouredGroups, x_title: str) -> Figure:
    """One curve per sample."""
    figure = style.new_figure(x_title, "Density")
    for name, colour, members in groups:
        curves = densities[members][evenly_spaced(int(members.sum()), MOST_CURVES)]
        # One trace per group, broken by gaps, draws far faster than one per sample.
        y = np.column_stack([curves, np.full(len(curves), np.nan)]).ravel()
        style.add_line(figure, np.tile(np.append(x, np.nan), len(curves)), y, name, colour, width=1, opacity=0.8)
    return figure


@captioned(
    lambda values, groups, y_title: (
        f"{y_title} of each sample ({group_sizes(groups)}); the highest is {values.max():.3g}."
    )
)
def per_sample_figure(values: "pd.Series[float]", groups: ColouredGroups, y_title: str) -> Figure:
    """A dot for each sample's value, from highest to lowest."""
    figure = style.new_figure("Samples, highest first", y_title)
    place = values.rank(ascending=False, method="first")
    for name, colour, members in groups:
        style.add_points(figure, place[members], values[members], name, colour, labels=values.index[members])
    figure.update_yaxes(rangemode="tozero")
    return figure


def _coloured_by(colouring: str | ColouredGroups) -> str:
    if isinstance(colouring, str):
        return f", coloured by {colouring}"
    return ", coloured by group" if colouring[1:] else ""


@captioned(
    lambda components, cohort, colouring, *_: (
        f"Principal components of {len(cohort.people)} samples{_coloured_by(colouring)}; the first holds "
        f"{components.variance_shares[0]:.0%} of the variance."
    )
)
def components_figure(
    components: Components,
    cohort: Samples,
    colouring: str | ColouredGroups,
    flagged: Mask,
    axes: tuple[int, int] = (0, 1),
) -> Figure:
    """Samples on two components, coloured by group or by a column of the sheet."""
    x_title, y_title = (f"PC{axis + 1} ({components.variance_shares[axis]:.0%} of variance)" for axis in axes)
    figure = style.new_figure(x_title, y_title)
    x, y = components.scores[:, list(axes)].T
    samples = cohort.sheet.index
    if not isinstance(colouring, str):
        add_samples(figure, x, y, samples, colouring)
    elif colouring in cohort.variables:
        add_samples(figure, x, y, samples, for_printing(cohort.variables[colouring], cohort.people).rename(colouring))
    else:
        add_samples(figure, x, y, samples, cohort.sheet[colouring].replace("", np.nan).astype("category"))
    if flagged.any():
        ring: dict[str, Any] = {"symbol": "circle-open", "line": {"width": 2}, "size": 20, "ids": samples[flagged]}
        style.add_points(
            figure, x[flagged], y[flagged], "possible outlier", style.GREY, labels=samples[flagged], **ring
        )
    return figure


@captioned(
    lambda associations, shares: (
        f"Share of each of {len(shares)} principal components that each covariate explains, shaded by the p-value of "
        "an F test."
    )
)
def associations_figure(associations: pd.DataFrame, variance_shares: Floats) -> Figure:
    """A table of the share of each component that each covariate explains, shaded by p-value."""
    p, explained = (
        associations.pivot(index="covariate", columns="component", values=name) for name in ("p", "explained")
    )
    figure = style.new_figure("Principal component (share of variance)", "", height=160 + 40 * len(p))
    titles = [f"PC{number} ({variance_shares[int(number) - 1]:.0%})" for number in p.columns]
    shades = pd.DataFrame(style.minus_log10(p), p.index, titles)
    style.add_shaded_table(figure, shades, explained.map("{:.0%}".format), (0, 10), "−log₁₀ p")
    return figure
