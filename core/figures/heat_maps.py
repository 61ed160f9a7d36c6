"""A clustered heat map of sites and samples, with dendrograms, and strips that each have a key."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers
from core.figures import style
from core.figures.contents import with_note
from core.figures.maps import NO_LABEL, Colouring, groups_of
from core.figures.style import Figure
from core.phrases import rounded
from core.sheet.column_types import is_number

MOST_NAMED = 40
MOST_LEVELS_IN_KEY = 12
UNNAMED_ROWS_HEIGHT = 20
"""The height of a map whose rows are too many to name, in heights of a strip."""
TREE_HEIGHT = 3
TREE_WIDTH = 0.08
SHADES = (("#F0F0F0", "#202020"), ("#FDF0DD", "#8C4A00"), ("#EFE9F7", "#4A2A8C"), ("#E3F4EE", "#005C43"))
"""The ends of each number's strip."""
MISSING = "#C9C9C9"


def ward_tree(values: Floats) -> Floats:
    """SciPy's linkage of the rows, by Ward's method. Empty for a single row."""
    from scipy.cluster import hierarchy  # slow to import

    return np.asarray(hierarchy.linkage(values, "ward")) if len(values) > 1 else np.zeros((0, 4))


def heat_map_figure(
    levels: pd.DataFrame,
    trees: tuple[Floats, Floats],
    strips: Mapping[str, Colouring],
    title: str,
    ids: Sequence[object] = (),
) -> Figure:
    """Sites × samples in the order of their trees, under the strips. `title` is the colour bar's.

    With `ids`, each row gets a dot that can be clicked.
    """
    (rows, row_branches), (columns, column_branches) = map(_dendrogram, trees)
    n_rows, n_columns = levels.shape
    step = 1 if n_rows <= MOST_NAMED else UNNAMED_ROWS_HEIGHT / n_rows
    x, y = np.arange(n_columns), (np.arange(n_rows) + 0.5) * step - 0.5
    names, samples = (list(map(style.plain, each)) for each in (levels.index[rows], levels.columns[columns]))
    figure = style.new_figure("", "", height=style.MAIN_HEIGHT + 70 + 14 * max(round(n_rows * step) - 20, 0))
    z = levels.to_numpy(np.float32)[np.ix_(rows, columns)]
    bar = {"title": {"text": title, "side": "right"}, "thickness": 14}
    hover = {"text": [samples] * n_rows, "hovertemplate": "%{text}: %{z:.3g}<extra></extra>"}
    hover = hover if n_rows <= MOST_NAMED else {"hoverinfo": "skip"}
    figure.add_heatmap(z=z, x=x, y=y, name=title, colorscale=style.SCALE, colorbar=bar, **hover)
    places = -1.3 - np.arange(len(strips))
    taken = {colour for strip in strips.values() if isinstance(strip, list) for _, colour, _ in strip}
    colours, shades = cycle(sorted(style.MANY, key=taken.__contains__)), cycle(SHADES)
    for place, (name, strip) in zip(places, strips.items(), strict=True):
        if isinstance(strip, list):
            _add_levels(figure, place, name, strip, columns)
        elif is_number(strip):
            _add_numbers(figure, place, name, strip.to_numpy(float)[columns], next(shades))
        else:
            own = [(label, c if label == NO_LABEL else next(colours), among) for label, c, among in groups_of(strip)]
            _add_levels(figure, place, name, own, columns)
    if np.isnan(z).any():
        _add_flat(figure, np.where(np.isnan(z), 1, np.nan), y, "missing", [[0, MISSING], [1, MISSING]])
        _add_key(figure, "missing", MISSING)
    top = -0.8 - len(strips)
    right = n_columns - 0.5
    trees_at = (
        ("tree of the samples", column_branches[0], top - 0.2 - TREE_HEIGHT * column_branches[1]),
        ("tree of the sites", right + TREE_WIDTH * n_columns * row_branches[1], (row_branches[0] + 0.5) * step - 0.5),
    )
    for name, across, down in trees_at:
        style.add_line(figure, across, down, "", style.GREY, width=1, series=name)
    left = -0.5 - (n_columns / 60 if len(ids) else 0)
    if len(ids):  # a heat map's cells cannot be clicked
        dots: dict[str, Any] = {"labels": levels.index[rows], "ids": np.asarray(ids)[rows], "size": 6}
        style.add_points(figure, np.full(n_rows, left), y, "", style.GREY, **dots)
        figure.data[-1].meta = style.SCREEN_ONLY
    n_named = n_rows if n_rows <= MOST_NAMED else 0
    figure.update_yaxes(
        tickvals=[*places[::-1], *y[:n_named]],
        ticktext=[*map(style.plain, reversed(list(strips))), *names[:n_named]],
        range=[n_rows * step - 0.5, top - TREE_HEIGHT - 0.4],
        ticks="",
        showline=False,
        tickfont_size=10,
        title_text="" if n_named else f"{n_rows:,} sites",
    )
    n_named = n_columns if n_columns <= MOST_NAMED else 0
    figure.update_layout(legend_font_size=11)
    return figure.update_xaxes(
        tickvals=x[:n_named],
        ticktext=samples[:n_named],
        tickfont_size=10,
        ticks="",
        showline=False,
        range=[2 * left + 0.5, right + 1.05 * TREE_WIDTH * n_columns],
        title_text="" if n_named else f"{n_columns:,} samples",
    )


def _dendrogram(tree: Floats) -> tuple[Integers, Floats]:
    """The order of the leaves, and the branches as a broken line of places and of heights from 0 to 1."""
    from scipy.cluster import hierarchy

    order = hierarchy.leaves_list(tree) if len(tree) else np.zeros(1, int)
    places, heights = list(np.argsort(order).astype(float)), [0.0] * len(order)
    corners = []
    for first, second, height in tree[:, :3]:
        ends = [(places[int(each)], heights[int(each)]) for each in (first, second)]
        corners += [ends[0], (ends[0][0], height), (ends[1][0], height), ends[1], (np.nan, np.nan)]
        places.append((ends[0][0] + ends[1][0]) / 2)
        heights.append(height)
    return order, np.reshape(corners, (-1, 2)).T / [[1], [max(heights) or 1]]


def _add_levels(figure: Figure, place: float, name: str, groups: style.ColouredGroups, columns: Integers) -> None:
    if len(groups) > MOST_LEVELS_IN_KEY:
        with_note(figure, f"The {len(groups)} values of {name} are too many for a key.")
    for label, colour, _ in groups if len(groups) <= MOST_LEVELS_IN_KEY else ():
        _add_key(figure, label if name[:5].casefold() in label.casefold() else f"{name}: {label}", colour)
    scale = [[(number + edge) / len(groups), each[1]] for number, each in enumerate(groups) for edge in (0, 1)]
    codes = np.argmax([members for _, _, members in groups], axis=0)[columns]
    _add_flat(figure, (codes[None] + 0.5) / len(groups), [place], name, scale, [groups[code][0] for code in codes])


def _add_numbers(figure: Figure, place: float, name: str, values: Floats, shades: tuple[str, str]) -> None:
    ends = np.nanquantile(values, [0, 1])
    for end, colour in zip(ends, shades, strict=True):
        _add_key(figure, f"{name}: {rounded(end)}", colour)
    scaled = (values[None] - ends[0]) / (ends[1] - ends[0] or 1)
    _add_flat(figure, scaled, [place], name, list(enumerate(shades)), [f"{each:.4g}" for each in values])


def _add_flat(figure: Figure, z: Floats, y: Any, name: str, scale: Any, labels: Sequence[str] = ()) -> None:
    """A heat map of shares from 0 to 1, with no colour bar."""
    hover: dict[str, Any] = {"text": [list(map(style.plain, labels))], "hoverinfo": "text"}
    hover = hover if labels else {"hoverinfo": "skip"}
    x = np.arange(z.shape[1])
    figure.add_heatmap(
        z=z, x=x, y=y, name=style.plain(name), colorscale=scale, zmin=0, zmax=1, showscale=False, **hover
    )


def _add_key(figure: Figure, name: str, colour: str) -> None:
    style.add_points(figure, [np.nan], [np.nan], name, colour, symbol="square", opacity=1, size=10)
