"""Kaplan-Meier curves, with the numbers at risk."""

from collections.abc import Mapping

import numpy as np

from core.figures import style
from core.figures.style import Figure
from core.metrics.survival_curves import SurvivalCurve

COLOURS = {2: (style.GREEN, style.PURPLE), 3: (style.GREEN, style.ORANGE, style.PURPLE)}
ROW_HEIGHT = 9
"""Of a row of numbers at risk, in points of the axis."""


def kaplan_meier_figure(curves: Mapping[str, SurvivalCurve], time_title: str) -> Figure:
    """Each group's curve with its 95% band and a mark at each censored time, over a row of its numbers at risk."""
    figure = style.new_figure(time_title, "Free of the event (%)", height=340 + 22 * len(curves))
    end = max(curve.steps[-1] for curve in curves.values())
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(end / 6))
    ticks = np.arange(0, end, steps[steps >= end / 6][0])
    rows = -ROW_HEIGHT * (np.arange(len(curves)) + 2.0)
    for (name, curve), colour, row in zip(curves.items(), COLOURS.get(len(curves), style.MANY), rows, strict=False):
        corners = np.repeat(curve.steps, 2)[1:]
        low, high = (100 * np.repeat(each, 2)[:-1] for each in (curve.low, curve.high))
        style.add_band(figure, corners, low, high, "", colour)
        figure.data[-1].opacity = 0.5
        style.add_line(figure, curve.steps, 100 * curve.survival, name, colour, shape="hv")
        censored = np.unique(curve.times[~curve.events])
        style.add_points(figure, censored, 100 * curve.at(censored), "", colour, symbol="cross", size=5)
        for tick in ticks:
            figure.add_annotation(x=tick, y=row, text=f"{curve.at_risk(tick):,}", showarrow=False, font_size=11)
    shares = np.arange(0, 101, 25)
    figure.update_yaxes(
        tickvals=[*rows[::-1], -ROW_HEIGHT, *shares],
        ticktext=[
            *(style.plain(name.partition(" (")[0]) for name in reversed(list(curves))),
            "At risk:",
            *map(str, shares),
        ],
        range=[rows[-1] - ROW_HEIGHT * 0.7, 103],
        ticks="",
    )
    return style.with_least_plot(
        figure.update_xaxes(tickvals=ticks, ticktext=list(map(style.decimal, ticks)), range=[-0.05 * end, 1.03 * end]),
        16,
        16,
    )
