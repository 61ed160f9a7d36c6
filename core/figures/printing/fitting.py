"""Making text fit: wrapping, turning, shrinking and thinning until nothing is clipped or overlaps."""

import textwrap
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from numpy.typing import ArrayLike

from core.figures.look import SMALLEST_FONT
from core.figures.printing.space import LINE, LONGEST_NAME, MOST_ROWS_WRAPPED, SHARE_FOR_NAMES, SMALLER
from core.figures.printing.traces import CELL_TEXT

NAMED = "named axis"
LABEL = "label of a point"
GAP_PIXELS = 8
SHORTEST_LINE = 12


def shortened(name: str) -> str:
    """A name in which any word too long for an axis has lost its middle, since ids differ at their ends."""
    half = LONGEST_NAME // 2
    words = (word if len(word) <= LONGEST_NAME else f"{word[: half - 1]}…{word[-half:]}" for word in name.split(" "))
    return " ".join(words)


def wrap_to(text: Text, pixels: float, *, upright: bool = False) -> None:
    """Wrap a text into the fewest lines that fit in so many pixels. No word is broken."""
    words = " ".join(text.get_text().split())
    wrapped = (
        textwrap.fill(words, width, break_long_words=False, break_on_hyphens=False)
        for width in range(len(words), 0, -1)
    )
    longest_word = max(map(len, words.split()), default=0)
    for lines in dict.fromkeys(wrapped):
        text.set_text(lines)
        box = text.get_window_extent()
        if (box.height if upright else box.width) <= pixels or max(map(len, lines.splitlines())) == longest_word:
            return


def fit_row_names(axes: Axes) -> None:
    """Wrap the names on the y axis or, if there are many, shrink them."""
    if axes.yaxis.get_gid() != NAMED:
        return
    if len(axes.get_yticks()) > MOST_ROWS_WRAPPED:
        _shrink(axes.yaxis)
    else:
        _rewrap(axes.yaxis, SHARE_FOR_NAMES * axes.figure.bbox.width)


def wrap_column_names(axes: Axes) -> None:
    """Wrap crowded names on the x axis or, if there are many, shrink them."""
    axis = axes.xaxis
    if axis.get_gid() != NAMED or not _crowded(axis):
        return
    if len(places := axis.get_ticklocs()) > MOST_ROWS_WRAPPED:
        _shrink(axis)
    else:
        _rewrap(axis, _spacing(axes, places) - GAP_PIXELS)


def turn_column_names(axes: Axes) -> None:
    """Turn crowded names on the x axis upright, each in as many lines as its column holds."""
    axis = axes.xaxis
    if axis.get_gid() != NAMED or not _crowded(axis):
        return
    places = axis.get_ticklocs()
    labels = axis.get_ticklabels()
    line = LINE * float(labels[0].get_fontsize()) * axes.figure.dpi / 72
    most_lines = max(int(_spacing(axes, places) / line), 1)
    names = [" ".join(label.get_text().split()) for label in labels]
    axis.set_ticks(places, [_in_lines(name, most_lines) for name in names])
    axis.set_tick_params(labelrotation=90)


def _spacing(axes: Axes, places: ArrayLike) -> float:
    return float(np.diff(places).min() / np.ptp(axes.get_xlim()) * axes.bbox.width)


def _in_lines(name: str, most_lines: int) -> str:
    for width in range(SHORTEST_LINE, len(name)):
        if len(lines := textwrap.wrap(name, width, break_long_words=False, break_on_hyphens=False)) <= most_lines:
            return "\n".join(lines)
    return name


def thin_tick_labels(axes: Axes) -> None:
    """Shrink crowded tick labels, and then drop every other one until they fit. An axis that loses names says so."""
    for axis in (axes.xaxis, axes.yaxis):
        while _crowded(axis) and (size := float(shown_labels(axis)[0].get_fontsize())) > SMALLEST_FONT:
            axis.set_tick_params(labelsize=max(size - 0.5, SMALLEST_FONT))
        n_names = len(labels := shown_labels(axis))
        if axis is axes.xaxis and len(axis.get_minorticklocs()) and _crowded(axis):  # chromosomes take two rows
            texts = ["\n" * (place % 2) + label.get_text() for place, label in enumerate(labels)]
            axis.set_ticks([label.get_position()[0] for label in labels], texts)
            continue
        while _crowded(axis):
            kept = shown_labels(axis)[::2]
            axis.set_ticks(
                [label.get_position()[axis is axes.yaxis] for label in kept], [label.get_text() for label in kept]
            )
        if axis.get_gid() == NAMED and (n_shown := len(shown_labels(axis))) < n_names:
            axis.set_label_text(f"{axis.label.get_text()} ({n_shown} of {n_names} are named)".strip())


def fit_titles(axes: Axes) -> None:
    """Wrap the titles of a plot and of its axes.

    A title is centred on its plot, and may reach beyond that, but not beyond the panel.
    """
    plot, panel = axes.bbox, axes.figure.bbox
    allotted = axes.get_position(original=True).transformed(axes.figure.transSubfigure)  # a square plot is narrower
    overhang = 1.0 if axes.figure.texts else 1.15  # a heading may stand above
    wrap_to(axes.xaxis.label, min(1.15 * allotted.width, _room_around(plot.intervalx, panel.intervalx)))
    height = min(overhang * plot.height, _room_around(plot.intervaly, panel.intervaly))
    wrap_to(axes.yaxis.label, height, upright=True)
    wrap_to(axes.title, plot.width)


def fit_inner_text(axes: Axes) -> None:
    """Cells' numbers shrink to their cells. A point's label that lies on a better one's is left out."""
    if cells := [text for text in axes.texts if text.get_gid() == CELL_TEXT]:
        room = 0.9 * axes.bbox.width / len({text.get_position()[0] for text in cells})
        row = axes.bbox.height / len({text.get_position()[1] for text in cells})
        for text in cells:
            if " " in text.get_text():
                wrap_to(text, room / SMALLER)
        boxes = [text.get_window_extent() for text in cells]
        scale = min(1.0, *(min(room / max(box.width, 1), row / max(box.height, 1)) for box in boxes))
        for text in cells:
            text.set_fontsize(float(text.get_fontsize()) * scale)
    kept: list[Text] = []
    for text in [text for text in axes.texts if text.get_gid() == LABEL]:
        box = text.get_window_extent()
        is_inside = axes.bbox.x0 <= box.x0 and box.x1 <= axes.figure.bbox.x1
        if is_inside and not box.count_overlaps([each.get_window_extent() for each in kept]):
            kept.append(text)
        else:
            text.remove()


def shown_labels(axis: Axis) -> list[Text]:
    """The tick labels that have text and lie within the axis's limits."""
    low, high = sorted(axis.get_view_interval())
    along = int(axis is axis.axes.yaxis)
    labels = axis.get_ticklabels() if axis.get_visible() else []
    return [label for label in labels if label.get_text() and low <= label.get_position()[along] <= high]


def _room_around(inner: ArrayLike, outer: ArrayLike) -> float:
    """The longest text that can be centred on the inner interval."""
    return float(2 * 0.97 * np.abs(np.subtract(outer, np.mean(np.asarray(inner)))).min())


def _crowded(axis: Axis) -> bool:
    labels = shown_labels(axis)
    is_level = axis is axis.axes.xaxis and not any(label.get_rotation() for label in labels)
    boxes = [label.get_window_extent().padded(GAP_PIXELS / 2 if is_level else 0) for label in labels]
    return any(first.fully_overlaps(second) for first, second in pairwise(boxes))


def _shrink(axis: Axis) -> None:
    axis.set_tick_params(labelsize=max(SMALLER * float(axis.label.get_fontsize()), SMALLEST_FONT))


def _rewrap(axis: Axis, pixels: float) -> None:
    labels = axis.get_ticklabels()
    for label in labels:
        wrap_to(label, pixels)
    axis.set_ticks(axis.get_ticklocs(), [label.get_text() for label in labels])
