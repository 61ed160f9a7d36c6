"""The figures of the simulation study."""

import numpy as np
import pandas as pd

from core.figures import style
from core.figures.contents import captioned
from core.figures.style import Figure


@captioned(lambda table, shares: f"Results of {len(table)} simulated studies; bars are medians.")
def studies_figure(table: pd.DataFrame, shares: dict[str, str]) -> Figure:
    """One dot for each simulated study, in each of these columns."""
    figure = style.new_figure("", "Percent", height=340)
    size = len(table)
    values = 100 * np.concatenate([table[column].to_numpy(float) for column in shares])
    kinds = np.repeat(np.arange(len(shares)), size)
    groups = [
        (title, colour, kinds == place)
        for place, (title, colour) in enumerate(zip(shares.values(), style.PALETTE, strict=False))
    ]
    style.add_strips(figure, values, [f"study {number}" for number in table["study"]] * len(shares), groups)
    return figure.update_yaxes(range=[-3, 103])


@captioned(lambda curves: f"Simulated power to find a changed site at q < 0.05, in {len(curves)} designs.")
def power_figure(curves: dict[str, pd.DataFrame]) -> Figure:
    """Each design's power against the number of people."""
    figure = style.new_figure("People in each group", "Changed sites that are found (%)")
    for (name, curve), colour in zip(curves.items(), style.PALETTE, strict=False):
        style.add_line(figure, curve["per_group"], 100 * curve["power"], name, colour)
        style.add_points(figure, curve["per_group"], 100 * curve["power"], "", colour, series=name)
    return figure.update_yaxes(range=[-3, 103]).update_layout(showlegend=True)
