"""The vocabulary of traces: points, lines, bands, bars and heat maps. Anything else raises."""

import re
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.ticker import MaxNLocator

from core.arrays import Floats
from core.figures.look import SMALLEST_FONT
from core.figures.style import SCREEN_ONLY, literal

POINTS_PER_PIXEL = 0.5
USUAL_FONT = 7
MOST_VECTOR_POINTS = 1500
MARKERS = {"circle": "o", "circle-open": "o", "square": "s", "diamond": "D", "triangle-up": "^", "cross": "P", "x": "X"}
DASHES = {"solid": "-", "dash": "--", "dot": ":"}
STEPS = {"linear": "default", "hv": "steps-post", "vh": "steps-pre"}
UNSUPPORTED = {"error_x", "error_y", "orientation", "base", "width", "offset", "stackgroup", "transpose", "zmid"}
CELL_TEXT = "cell text"


class UnknownTraceError(ValueError):
    """A figure uses something that cannot be printed. This is our fault, never the user's."""


def categories(traces: list[Any], axis: str) -> list[str]:
    """The names along an axis, in order of appearance; none if it is numeric."""
    return list(
        dict.fromkeys(
            value for trace in traces if trace[axis] is not None for value in trace[axis] if isinstance(value, str)
        )
    )


def draw_traces(axes: Axes, traces: list[Any], bar_mode: str | None) -> None:
    """Redraw one subplot's Plotly traces on Matplotlib axes. Raises UnknownTraceError for any that cannot be."""
    bars = [trace for trace in traces if trace.type == "bar"]
    names = {axis: categories(traces, axis) for axis in "xy"}
    for order, trace in enumerate(each for each in traces if each.meta != SCREEN_ONLY):
        label = literal(trace.name) if trace.name and trace.showlegend is not False else None
        if options := UNSUPPORTED & set(trace.to_plotly_json()):
            raise UnknownTraceError(f"A trace with {options}")
        if trace.type == "scatter":
            _scatter(axes, trace, {"label": label, "zorder": 2 + order / 1000})
        elif trace.type == "bar":
            x = _places(trace.x, names["x"])
            width = 0.8 if names["x"] or len(x) < 2 else 0.92 * float(np.diff(x).min())
            if bar_mode != "relative" and len(bars) > 1 and set(bars[0].x) & set(bars[1].x):
                width /= len(bars)
                x = x + width * ([bar is trace for bar in bars].index(True) - (len(bars) - 1) / 2)
            axes.bar(
                x,
                np.asarray(trace.y, float),
                width,
                color=trace.marker.color,
                alpha=trace.marker.opacity,
                label=label,
                linewidth=0,
            )
        elif trace.type == "heatmap":
            _heat_map(axes, trace, names)
        else:
            raise UnknownTraceError(f"A {trace.type} trace")


def _scatter(axes: Axes, trace: Any, common: dict[str, Any]) -> None:
    x = np.asarray(trace.x, float)
    y = np.asarray(trace.y, float)
    marker = trace.marker
    if trace.mode == "none" and trace.fill == "toself":
        axes.fill(x, y, color=_colour(trace.fillcolor), linewidth=0, **common)
    elif (
        trace.mode == "lines"
        and not trace.fill
        and (trace.line.dash or "solid") in DASHES
        and (trace.line.shape or "linear") in STEPS
    ):
        style: dict[str, Any] = {
            "linestyle": DASHES[trace.line.dash or "solid"],
            "drawstyle": STEPS[trace.line.shape or "linear"],
        }
        axes.plot(
            x,
            y,
            color=trace.line.color,
            linewidth=trace.line.width * POINTS_PER_PIXEL,
            alpha=trace.opacity,
            solid_capstyle="butt",
            **style,
            **common,
        )
    elif trace.mode in ("markers", "markers+text") and (marker.symbol or "circle") in MARKERS:
        paint: dict[str, Any] = {"color": marker.color, "linewidths": 0}
        if marker.colorscale:
            paint = {"c": np.asarray(marker.color, float), "cmap": _colour_map(marker.colorscale), "linewidths": 0}
        elif marker.symbol == "circle-open":
            paint = {"facecolors": "none", "edgecolors": marker.color, "linewidths": 0.7}
        size = (marker.size * POINTS_PER_PIXEL * (0.55 if len(x) > 300 else 0.85)) ** 2
        if trace.mode == "markers+text":  # the marker holds the text
            size *= (matplotlib.rcParams["font.size"] / USUAL_FONT) ** 2
        points = axes.scatter(
            x,
            y,
            size,
            marker=MARKERS[marker.symbol or "circle"],
            alpha=marker.opacity,
            rasterized=len(x) > MOST_VECTOR_POINTS,
            **paint,
            **common,
        )
        if marker.colorscale:
            _colour_bar(axes, points, marker.colorbar)
        for place, text in enumerate(trace.text if trace.mode == "markers+text" else ()):
            axes.text(
                x[place],
                y[place],
                literal(text),
                ha="center",
                va="center",
                color=trace.textfont.color[place],
                size=max(0.85 * matplotlib.rcParams["font.size"], SMALLEST_FONT),
            )
    else:
        raise UnknownTraceError(f"A scatter trace of mode {trace.mode} in this style")


def _heat_map(axes: Axes, trace: Any, names: dict[str, list[str]]) -> None:
    z = np.asarray(trace.z, float)
    y, x = (
        np.arange(size) if trace[axis] is None else _places(trace[axis], names[axis])
        for axis, size in zip("yx", z.shape, strict=True)
    )
    steps = (each[1] - each[0] if len(each) > 1 else 1 for each in (x, y))
    edges = (np.append(own, own[-1] + step) - step / 2 for own, step in zip((x, y), steps, strict=True))
    gaps: dict[str, Any] = {"edgecolors": "white", "linewidth": 0.8} if trace.xgap else {"rasterized": True}
    mesh = axes.pcolormesh(*edges, z, cmap=_colour_map(trace.colorscale), vmin=trace.zmin, vmax=trace.zmax, **gaps)
    if trace.showscale is not False:
        _colour_bar(axes, mesh, trace.colorbar)
    if trace.texttemplate:
        texts = np.asarray(trace.text if trace.texttemplate == "%{text}" else trace.z)
        for (row, column), text in np.ndenumerate(texts):
            axes.text(x.item(column), y.item(row), literal(str(text)), ha="center", va="center", gid=CELL_TEXT)


def _colour_bar(axes: Axes, painted: Any, options: Any) -> None:
    bar = axes.figure.colorbar(
        painted, ax=axes, aspect=max(30, 30 * axes.bbox.height / axes.bbox.width), pad=0.02, ticks=MaxNLocator(4)
    )
    bar.set_label(literal(options.title.text))
    bar.ax.spines[:].set_visible(False)


def _places(values: Any, names: list[str]) -> Floats:
    return np.array([names.index(value) for value in values] if names else values, float)


def _colour(text: str) -> tuple[float, float, float, float]:
    if not text.startswith("rgb"):
        return to_rgba(text)
    red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", text))
    return red / 255, green / 255, blue / 255, alpha[0] if alpha else 1.0


def _colour_map(scale: Any) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("", [(place, _colour(colour)) for place, colour in scale])
