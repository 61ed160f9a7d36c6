"""A figure's caption and its numbers."""

import html
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
import pandas as pd

from core.figures.style import SCREEN_ONLY, Figure, literal, marked, plain
from core.outcomes.two_groups import Groups

Arguments = ParamSpec("Arguments")


def captioned(draft: Callable[..., str]) -> Callable[[Callable[Arguments, Figure]], Callable[Arguments, Figure]]:
    """A decorator that gives a figure the caption that `draft` writes.

    `draft` gets the figure's own arguments, so that the caption's numbers are those drawn.
    """

    def decorate(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
        @wraps(draw)
        def draw_with_caption(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
            given: Any = [marked(each) if isinstance(each, Groups) else each for each in arguments]
            return with_caption(draw(*given, **options), draft(*given, **options))

        return draw_with_caption

    return decorate


def with_caption(figure: Figure, caption: str) -> Figure:
    """The figure, with this caption stored in it."""
    return figure.update_layout(meta=(figure.layout.meta or {}) | {"caption": plain(caption)})


def with_subject(figure: Figure, subject: str) -> Figure:
    """The figure, with its subject put before its caption."""
    return with_caption(figure, f"{subject}. {html.unescape(figure.layout.meta['caption'])}")


def with_note(figure: Figure, note: str) -> Figure:
    """The figure with a note added, which ends the caption and stands under the figure on its page."""
    meta = figure.layout.meta or {}
    return figure.update_layout(meta=meta | {"note": f"{meta.get('note', '')} {plain(note)}".strip()})


def with_omission(figure: Figure, n_shown: int, n_all: int, things: str, reason: str = "") -> Figure:
    """The figure, with a note if it shows only some of its `things`."""
    if n_shown == n_all:
        return figure
    return with_note(figure, f"It shows {n_shown:,} of the {n_all:,} {things}. {reason}".strip())


def note_of(figure: Figure) -> str:
    """A figure's notes as plain text; empty if it has none."""
    return literal(figure.layout.meta.get("note"))


def caption_of(figure: Figure) -> str:
    """A figure's caption and notes, as plain text."""
    return f"{literal(figure.layout.meta['caption'])} {note_of(figure)}".strip()


def figure_data(figure: Figure) -> pd.DataFrame:
    """Everything drawn, one row for each point or cell."""
    tables = []
    for trace in (each for each in figure.data if each.meta != SCREEN_ONLY):
        if trace.type == "heatmap":
            z = np.asarray(trace.z, float)
            y, x = (
                range(size) if trace[axis] is None else trace[axis] for axis, size in zip("yx", z.shape, strict=True)
            )
            columns = {"x": np.tile(x, len(z)), "y": np.repeat(y, z.shape[1]), "value": z.ravel()}
            labels = None if trace.text is None else np.ravel(trace.text)
        else:
            columns = {"x": trace.x, "y": trace.y}
            labels = trace.hovertext
            if trace.marker.colorscale:
                columns["value"] = trace.marker.color
        table = pd.DataFrame(columns if labels is None else columns | {"label": labels}).dropna(subset=["x", "y"])
        tables.append(
            table.assign(series=_series_of(figure, trace)).map(
                lambda cell: literal(cell) if isinstance(cell, str) else cell
            )
        )
    table = pd.concat(tables, ignore_index=True)
    for axis in "xy":  # where an axis has names, as of sites or groups, for its places
        ticks = figure.layout[f"{axis}axis"]
        names = dict(zip(np.ravel(ticks.tickvals), map(literal, np.ravel(ticks.ticktext)), strict=False))
        if any(map(str.isalpha, "".join(names.values()))) and (named := table[axis].map(names)).count():
            table[f"{axis}_name"] = named
    return table[["series", *table.columns.drop("series")]]


def _series_of(figure: Figure, trace: Any) -> str:
    """A trace's name or else, for the only kind of thing that a figure draws, what its scale or axes measure."""
    layout = figure.layout
    scale = (trace if trace.type == "heatmap" else trace.marker).colorbar.title.text
    titles = (trace.name, scale, layout.yaxis.title.text, layout.xaxis.title.text, caption_of(figure).partition(".")[0])
    return str(next(filter(None, titles)))


def group_sizes(groups: list[tuple[str, str, np.ndarray]]) -> str:
    """The groups' sizes for a caption, as in “normal, n = 12; tumour, n = 14”."""
    return "; ".join(f"{name}, n = {members.sum()}" for name, _, members in groups)
