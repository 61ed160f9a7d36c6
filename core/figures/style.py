"""One colour-blind-safe look, and the few kinds of trace that every figure is made of."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from core.arrays import Floats, Mask
from core.outcomes.outcome import Outcome
from core.outcomes.two_groups import REFERENCE, Groups
from core.study.sample_names import sample_names
from core.study.samples import Samples

Figure: TypeAlias = go.Figure
ColouredGroups: TypeAlias = list[tuple[str, str, Mask]]

# From the palettes of Okabe and Ito, and of Tol. The groups' two colours are used for nothing else.
CASE = "#D55E00"
CONTROL = "#0072B2"
CURVE = "#008A6A"
SECOND_CURVE = "#E08E00"
"""Of ROC curves, and of nothing else."""
GREEN = "#009E73"
ORANGE = "#E69F00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
INDIGO = "#6655BB"
WINE = "#AA3377"
OLIVE = "#999933"
GREY = "#7F7F7F"
PALE = "#BDBDBD"
PALETTE = (GREEN, ORANGE, PURPLE, SKY, INDIGO, WINE, OLIVE)
MANY = (*PALETTE, "#8C564B", "#F0D030", "#117733", "#332288", "#FF9D9A", "#44AA99", "#882255", "#A6CE39", "#AA99DD")
MAIN_HEIGHT = 400
"""In pixels. So high a figure is whole in a window of 720, under a page's verdict and numbers."""
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x")
MOST_CHROMOSOMES = 30
"""So many are all named. Beyond that they are contigs, and only the long ones are."""
MOST_LEVEL_NAMES = 3
MOST_LARGE_DOTS = 200
SCREEN_ONLY = "screen only"
"""As a trace's meta, it keeps the trace out of print."""
SCALE = "Viridis"
SHADES = [[0, "#F3F7FB"], [1, "#56A0D3"]]
CASE_MARK = "\ue000"
CONTROL_MARK = "\ue001"
END_MARK = "\ue002"
PLOTLY_CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "toImage"],
}

TEMPLATE = go.layout.Template(
    layout={
        "colorway": PALETTE,
        "hovermode": "closest",
        "xaxis": {"automargin": True, "showline": True, "linecolor": GREY, "ticks": "outside"},
        "yaxis": {"automargin": True, "showline": True, "linecolor": GREY, "ticks": "outside"},
    }
)


def plain(text: object) -> str:
    """Users' text, safe from Plotly's reading of tags and of TeX between dollar signs."""
    return html.escape(str(text), quote=False).replace("$", "&#36;")


def marked(groups: Groups) -> Groups:
    """The groups' names between marks, so that `restyled` finds them in any sentence, even if they are “1” and “no”."""
    case, control = (unmarked(name) for name in (groups.case, groups.control))
    return Groups(f"{CASE_MARK}{case}{END_MARK}", f"{CONTROL_MARK}{control}{END_MARK}")


def unmarked(text: str) -> str:
    """The text without the marks that `marked` puts around names."""
    return re.sub(f"[{CASE_MARK}{CONTROL_MARK}{END_MARK}]", "", text)


def literal(text: object) -> str:
    """A figure's text as a reader sees it."""
    return unmarked(html.unescape(str(text or "")))


def new_figure(x_title: str, y_title: str, height: int = MAIN_HEIGHT) -> Figure:
    """An empty figure in our style, with its height in pixels."""
    axis = {"showgrid": False, "zeroline": False, "showline": True, "linecolor": GREY, "ticks": "outside"}
    axis["hoverformat"] = ".4~g"
    return go.Figure(
        layout={
            "template": TEMPLATE,
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 36, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "xaxis": axis | {"title": {"text": plain(x_title)}},
            "yaxis": axis | {"title": {"text": plain(y_title)}},
        }
    )


def with_least_plot(figure: Figure, width: float, height: float) -> Figure:
    """The figure, with the room that the words inside its plot need in print, in font sizes."""
    return figure.update_layout(meta=(figure.layout.meta or {}) | {"least_plot": (width, height)})


def add_points(
    figure: Figure,
    x: ArrayLike,
    y: ArrayLike,
    name: str,
    colour: str | ArrayLike,
    *,
    labels: Iterable[object] | None = None,
    ids: Iterable[object] | None = None,
    series: str = "",
    **marker: Any,
) -> None:
    """Add a series of dots, which is in the legend if it has a name.

    `labels` show on hover; `ids` come back when a point is clicked. `series` names it in the figure's data alone.
    """
    figure.add_scatter(
        x=x,
        y=y,
        mode="markers",
        name=plain(name or series),
        showlegend=bool(name),
        marker={"color": colour, "size": 8, "opacity": 0.55 if colour is PALE else 0.85} | marker,
        unselected={"marker": {"opacity": 0.6}},
        hovertext=None if labels is None else np.array([plain(label) for label in labels], object),
        hoverinfo="x+y" if labels is None else "text+x+y",
        customdata=None if ids is None else np.array(list(ids), object)[:, None],
    )


def with_names_on_hover(figure: Figure, sheet: pd.DataFrame) -> Figure:
    """The figure, where a dot that is labelled with a sample's id also shows its name in the sheet."""
    if names := {plain(sample): plain(name) for sample, name in sample_names(sheet).items()}:
        for trace in figure.select_traces(lambda each: each.hovertext is not None):
            # A label may go on after the id, as in “id: batch 2”.
            trace.text = [names.get(label, names.get(label.partition(": ")[0], "")) for label in trace.hovertext]
            place = "%{y}" if trace.hoverinfo == "text+y" else "(%{x}, %{y})"
            trace.hovertemplate = f"<b>%{{text}}</b><br>%{{hovertext}}<br>{place}<extra></extra>"
    return figure


def add_line(
    figure: Figure,
    x: ArrayLike,
    y: ArrayLike,
    name: str,
    colour: str,
    *,
    opacity: float = 1,
    series: str = "",
    **line: Any,
) -> None:
    """Add a line, which is in the legend if it has a name. A NaN breaks it."""
    figure.add_scatter(
        x=x,
        y=y,
        mode="lines",
        name=plain(name or series),
        showlegend=bool(name),
        line={"color": colour, "width": 2} | line,
        opacity=opacity,
        hoverinfo="x+y+name" if name else "skip",
    )


def add_guide(figure: Figure, x: ArrayLike, y: ArrayLike, name: str = "") -> None:
    """A thin dashed line that marks chance, a cutoff or the like."""
    add_line(figure, x, y, name, GREY, width=1, dash="dash", series="guide")


def translucent(colour: str) -> str:
    """A colour given as #RRGGBB, in rgba at 28% opacity."""
    return f"rgba{(*bytes.fromhex(colour[1:]), 0.28)}"


def add_band(figure: Figure, x: Floats, low: Floats, high: Floats, name: str, colour: str) -> None:
    """Add a translucent band between `low` and `high`."""
    figure.add_scatter(
        x=np.append(x, x[::-1]),
        y=np.append(high, low[::-1]),
        mode="none",
        fill="toself",
        fillcolor=translucent(colour),
        name=plain(name or "95% band"),
        showlegend=bool(name),
        hoverinfo="skip",
    )


def add_bars(figure: Figure, names: Sequence[str], heights: ArrayLike, name: str, colour: str, **marker: Any) -> None:
    """Add a series of bars, one at each of `names` on the x axis."""
    figure.add_bar(
        x=list(map(plain, names)), y=heights, name=plain(name), showlegend=bool(name), marker={"color": colour} | marker
    )
    figure.update_xaxes(type="category")


def add_intervals(figure: Figure, names: Sequence[str], rows: pd.DataFrame, colour: str) -> None:
    """One row each, from the top: a dot at `value` on a line from `low` to `high`."""
    places = np.arange(len(rows))
    ends = np.column_stack([rows["low"], rows["high"], np.full(len(rows), np.nan)]).ravel()
    add_line(figure, ends, np.repeat(places, 3), "", colour, series="95% interval")
    add_points(figure, rows["value"], places, "", colour, labels=names, size=10, opacity=1, series="estimate")
    figure.data[-1].hoverinfo = "text+x"
    figure.update_yaxes(tickvals=places, ticktext=list(map(plain, names)), range=[len(rows) - 0.5, -0.5])


def log_x(figure: Figure, low: float, high: float) -> Figure:
    """A logarithmic x axis with plain numbers for ticks."""
    steps = (1, 2, 5) if high < 2000 * low else (1,)
    ticks = [step * 10.0**power for power in range(-12, 9) for step in steps if low <= step * 10.0**power <= high]
    ticks = ticks or [low]
    return figure.update_xaxes(type="log", tickvals=ticks, ticktext=list(map(decimal, ticks)))


def decimal(number: float) -> str:
    """A number to three significant digits, and never as in 1e-05."""
    return np.format_float_positional(number, 3, fractional=False, trim="-")


def add_heat_map(
    figure: Figure, values: ArrayLike, columns: Sequence[str], rows: Sequence[str], **options: Any
) -> None:
    """Add a heat map with named rows and columns, the first row on top."""
    figure.add_heatmap(z=values, x=list(map(plain, columns)), y=list(map(plain, rows)), **options)
    figure.update_xaxes(type="category", showline=False, ticks="")
    figure.update_yaxes(type="category", showline=False, ticks="", autorange="reversed")


def add_shaded_table(
    figure: Figure, shades: pd.DataFrame, texts: pd.DataFrame, limits: tuple[float, float], title: str
) -> None:
    """Add a table of `texts`, with its cells shaded by `shades` between the limits."""
    add_heat_map(
        figure,
        shades.to_numpy(float),
        list(shades.columns),
        list(shades.index),
        text=texts.to_numpy(),
        texttemplate="%{text}",
        textfont={"color": "black"},
        hovertemplate="%{y}, %{x}: %{text}<extra></extra>",
        colorscale=SHADES,
        zmin=limits[0],
        zmax=limits[1],
        xgap=2,
        ygap=2,
        colorbar={"title": {"text": title, "side": "right"}},
    )


def strip_places(values: Floats, groups: ColouredGroups) -> Floats:
    """Each sample's x: its group's place, with a fixed jitter. NaN where it has no value."""
    x = np.full(len(values), np.nan)
    for place, (_, _, members) in enumerate(groups):
        shown = members & ~np.isnan(values)
        x[shown] = place + (np.arange(shown.sum()) * 0.618034 % 1 - 0.5) * 0.5
    return x


def add_strips(figure: Figure, values: Floats, samples: Sequence[str], groups: ColouredGroups) -> None:
    """Each group's samples side by side, with a bar at the median."""
    x = strip_places(values, groups)
    dots = {"size": 6.5, "opacity": 0.5} if len(values) > MOST_LARGE_DOTS else {}
    for place, (name, colour, members) in enumerate(groups):
        shown = members & ~np.isnan(values)
        names = list(compress(samples, shown))
        add_points(figure, x[shown], values[shown], "", colour, labels=names, ids=names, series=name, **dots)
        figure.data[-1].hoverinfo = "text+y"
        if names:
            add_line(
                figure,
                [place - 0.3, place + 0.3],
                [np.median(values[shown])] * 2,
                "",
                colour,
                width=3,
                series=f"median of {name}",
            )
    ticks = [f"{plain(name)} (n = {np.sum(members & ~np.isnan(values))})" for name, _, members in groups]
    figure.update_xaxes(tickvals=list(range(len(groups))), ticktext=ticks, range=[-0.6, len(groups) - 0.4])
    if len(groups) > MOST_LEVEL_NAMES:  # slanted the other way, the last would be cut off
        figure.update_xaxes(tickangle=-35)


def coloured_groups(groups: Groups, roles: ArrayLike) -> ColouredGroups:
    """The name, colour and members of each group that has any. A group keeps its colour everywhere."""
    roles = np.asarray(roles)
    groups = marked(groups)
    is_other = ~np.isin(roles, ["case", "control"])
    others = REFERENCE if (roles[is_other] == REFERENCE).all() else "no label"
    found = [
        (groups.control, CONTROL, roles == "control"),
        (groups.case, CASE, roles == "case"),
        (others, GREY, is_other),
    ]
    return [group for group in found if group[2].any()]


def role_colours(samples: Samples) -> ColouredGroups:
    """The samples' coloured groups. All are one grey group where the outcome has no case."""
    if not samples.groups.case:
        return [("all samples", GREY, np.ones(len(samples.people), bool))]
    return coloured_groups(samples.groups, samples.roles)


def with_marked_names(samples: Samples) -> Outcome:
    """The samples' outcome, with any case and control named as `marked` names them."""
    groups = marked(samples.groups)
    return replace(samples.outcome, names=(groups.control, groups.case)) if samples.groups.case else samples.outcome


def minus_log10(p: ArrayLike) -> Floats:
    """−log₁₀ p, which is at most 300."""
    return np.asarray(-np.log10(np.maximum(np.asarray(p, float), 1e-300)))


def along_genome(chromosomes: Sequence[str], ends: Floats, y_title: str) -> Figure:
    """An empty figure whose x axis has the chromosomes end to end, or the positions of just one."""
    if len(chromosomes) == 1:
        return new_figure(f"Position on {chromosomes[0]}", y_title).update_xaxes(tickformat=",")
    figure = new_figure("Chromosome", y_title)
    starts = np.append(0, ends[:-1])
    wide = np.flatnonzero((ends - starts > 0.012 * ends[-1]) | (len(ends) <= MOST_CHROMOSOMES)).tolist()
    return figure.update_xaxes(
        tickvals=((starts + ends) / 2)[wide],
        ticktext=[plain(chromosomes[index].removeprefix("chr")) for index in wide],
        ticks="",
        tickangle=0,
        tickfont_size=11,
        range=[0, ends[-1]],
        minor={"tickvals": ends[wide], "showgrid": True, "gridcolor": PALE},
    )
