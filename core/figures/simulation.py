"""The figure of the simulation study."""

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
