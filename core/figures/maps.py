"""Samples as dots, coloured by anything that is known of them."""

from itertools import cycle, product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.figures import style
from core.figures.contents import captioned, with_note
from core.figures.style import ColouredGroups, Figure
from core.sheet.column_types import is_number

MOST_LEVELS_IN_LEGEND = 20
NO_LABEL = "(blank)"
Colouring: TypeAlias = "ColouredGroups | pd.Series[Any]"


def groups_of(values: "pd.Series[Any]") -> ColouredGroups:
    """A category's levels that have any sample, each with its colour. Blanks come last."""
    levels = values.cat.remove_unused_categories().cat.categories
    found = [(str(level), colour, (values == level).to_numpy()) for level, colour in zip(levels, cycle(style.MANY))]
    return found + ([(NO_LABEL, style.PALE, values.isna().to_numpy())] if values.hasnans else [])


def add_samples(figure: Figure, x: Floats, y: Floats, samples: "pd.Index[str]", colouring: Colouring) -> None:
    """Add a dot for each sample, coloured by groups, a category or a number."""
    labels = samples
    if isinstance(colouring, pd.Series):
        shown = colouring.map("{:.4g}".format, "ignore") if is_number(colouring) else colouring.astype(object)
        labels = samples + ": " + shown.fillna("").astype(str).to_numpy()
    size = 10 if len(samples) <= style.MOST_LARGE_DOTS else 7

    def add(members: Mask, name: str, colour: str | Floats, **marker: Any) -> None:
        own: dict[str, Any] = {"labels": labels[members], "ids": samples[members], "size": size}
        style.add_points(figure, x[members], y[members], name, colour, **(own | marker))

    if isinstance(colouring, pd.Series) and is_number(colouring):
        known = colouring.notna().to_numpy()
        bar = {"title": {"text": style.plain(colouring.name), "side": "right"}}
        add(known, "", colouring.to_numpy(float)[known], colorscale=style.SCALE, colorbar=bar, series="samples")
        if not known.all():
            add(~known, NO_LABEL, style.PALE)
        return
    groups = groups_of(colouring) if isinstance(colouring, pd.Series) else colouring
    is_crowded = len(groups) > MOST_LEVELS_IN_LEGEND
    symbols = (symbol for symbol, _ in cycle(product(style.SYMBOLS, style.PALETTE)))
    for (name, colour, members), symbol in zip(groups, symbols, strict=False):
        add(members, "" if is_crowded else name, colour, symbol=symbol, series=name)
    if is_crowded:
        with_note(figure, f"The {len(groups)} values of {getattr(colouring, 'name', '')} are too many for a legend.")


@captioned(lambda coordinates, titles, samples, colouring, subject: f"{len(samples):,} samples by {subject}.")
def map_figure(
    coordinates: Floats, titles: tuple[str, str], samples: "pd.Index[str]", colouring: Colouring, subject: str
) -> Figure:
    """The samples on two axes. `subject` says what those are, and what colours them."""
    figure = style.new_figure(*titles)
    add_samples(figure, coordinates[:, 0], coordinates[:, 1], samples, colouring)
    return figure.update_layout(legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"})


@captioned(
    lambda table, chosen: (
        "Mean silhouette of Ward's clusters, beside that of Gaussian data with the same variances (95% band). "
        + (f"{chosen} clusters stand out." if chosen > 1 else "None stand out.")
    )
)
def silhouettes_figure(table: pd.DataFrame, chosen: int) -> Figure:
    """The silhouette of each number of clusters, against the null's."""
    figure = style.new_figure("Number of clusters", "Mean silhouette", height=320)
    k = table["k"].to_numpy()
    wide = table.iloc[[0, 0]].assign(k=[1.8, 2.2]) if len(table) == 1 else table
    style.add_band(
        figure, wide["k"].to_numpy(), wide["low"].to_numpy(), wide["high"].to_numpy(), "no clusters", style.PALE
    )
    style.add_line(figure, k, table["silhouette"], "these samples", style.INDIGO)
    style.add_points(figure, k, table["silhouette"], "", style.INDIGO, series="these samples")
    return figure.update_xaxes(tickvals=k, ticktext=list(map(str, k)), range=[1.5, k[-1] + 0.5])


@captioned(
    lambda values, ages, colouring, title, is_exact: (
        f"{title} against the recorded age, in {np.isfinite(values.to_numpy() + ages).sum():,} samples "
        f"(r = {values.corr(pd.Series(ages, values.index)):.2f})."
    )
)
def against_age_figure(
    values: "pd.Series[float]", ages: Floats, colouring: Colouring, title: str, is_exact: bool
) -> Figure:
    """A score against age. `is_exact` adds the line on which an exact clock would lie."""
    figure = style.new_figure("Recorded age", title, height=340)
    if is_exact:
        ends = np.nanquantile(ages, [0, 1])
        style.add_guide(figure, ends, ends, "exact")
    add_samples(figure, ages, values.to_numpy(), values.index, colouring)
    return figure


@captioned(lambda values, groups, title: f"{title} of each sample, as measured. Bars are medians.")
def by_group_figure(values: "pd.Series[float]", groups: ColouredGroups, title: str) -> Figure:
    """A score in a strip for each group."""
    figure = style.new_figure("", title, height=340)
    style.add_strips(figure, values.to_numpy(), list(values.index), groups)
    return figure
