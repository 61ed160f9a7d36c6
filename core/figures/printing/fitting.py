"""Making text fit: wrapping, turning, shrinking and thinning until nothing is clipped or overlaps."""

import textwrap
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from core.figures.printing.traces import CELL_TEXT

SMALLEST_FONT = 4.5
GAP_PIXELS = 2


def wrap_to(text: Text, pixels: float, *, upright: bool = False) -> None:
    """Into as few lines as fit."""
    words = " ".join(text.get_text().split())
    for width in range(len(words), 3, -2):
        text.set_text(textwrap.fill(words, width, break_long_words=width < 16, break_on_hyphens=False))
        box = text.get_window_extent()
        if (box.height if upright else box.width) <= pixels:
            return


def fit_tick_labels(axes: Axes, whole_width: float) -> None:
    """`whole_width` is that of the panel, in pixels."""
    if _is_named(axes.yaxis):
        _rewrap(axes.yaxis, 0.36 * whole_width)
    if _is_named(axes.xaxis) and _crowded(axes.xaxis):
        labels = shown_labels(axes.xaxis)
        is_wordy = len(labels) <= 5 and all(" " in label.get_text() for label in labels)
        if is_wordy:
            _rewrap(axes.xaxis, 0.9 * axes.bbox.width / len(labels))
        if _crowded(axes.xaxis):
            _rewrap(axes.xaxis, 0.3 * whole_width)
            axes.tick_params(axis="x", labelrotation=90)


def thin_tick_labels(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        while _crowded(axis) and (size := float(shown_labels(axis)[0].get_fontsize())) > SMALLEST_FONT + 1:
            axis.set_tick_params(labelsize=size - 0.5)
        while _crowded(axis):
            kept = shown_labels(axis)[::2]
            axis.set_ticks(
                [label.get_position()[axis is axes.yaxis] for label in kept], [label.get_text() for label in kept]
            )


def fit_titles_and_cells(axes: Axes) -> None:
    wrap_to(axes.xaxis.label, 1.1 * axes.bbox.width)
    wrap_to(axes.yaxis.label, 1.08 * axes.bbox.height, upright=True)
    wrap_to(axes.title, axes.bbox.width)
    if cells := [text for text in axes.texts if text.get_gid() == CELL_TEXT]:
        room = 0.9 * axes.bbox.width / len({text.get_position()[0] for text in cells})
        for text in cells:
            if " " in text.get_text():
                wrap_to(text, room)
        scale = min(1.0, room / max(max(text.get_window_extent().width for text in cells), 1))
        for text in cells:
            text.set_fontsize(float(text.get_fontsize()) * scale)


def shown_labels(axis: Axis) -> list[Text]:
    low, high = sorted(axis.get_view_interval())
    along = int(axis is axis.axes.yaxis)
    labels = axis.get_ticklabels() if axis.get_visible() else []
    return [label for label in labels if label.get_text() and low <= label.get_position()[along] <= high]


def _is_named(axis: Axis) -> bool:
    return isinstance(axis.get_major_locator(), FixedLocator) and any(
        any(map(str.isalpha, each.get_text())) for each in shown_labels(axis)
    )


def _crowded(axis: Axis) -> bool:
    boxes = [
        label.get_window_extent().padded(GAP_PIXELS / 2 * (axis is axis.axes.xaxis)) for label in shown_labels(axis)
    ]
    return any(first.fully_overlaps(second) for first, second in pairwise(boxes))


def _rewrap(axis: Axis, pixels: float) -> None:
    labels = axis.get_ticklabels()
    for label in labels:
        wrap_to(label, pixels)
    axis.set_ticks(axis.get_ticklocs(), [label.get_text() for label in labels])
