"""A model as a table, from which a score can be worked out by hand."""

import numpy as np
import pandas as pd

from core.saved_models.calibrations import GroupCalibration
from core.saved_models.model import Model


def coefficient_table(model: Model) -> pd.DataFrame:
    """A row for each site that counts, the heaviest first. `direction` is what raises the score."""
    table = model.formula.coefficients(model.ids)
    if isinstance(calibration := model.card.outcome_calibration, GroupCalibration):
        table = table.rename(columns={f"weight{n}": f"weight_{name}" for n, name in enumerate(calibration.groups, 1)})
    direction = np.select([table["weight"] > 0, table["weight"] < 0], ["gain", "loss"], "")
    table.insert(1, "direction", direction)
    return table.sort_values("weight", key=abs, ascending=False, kind="stable", ignore_index=True)
