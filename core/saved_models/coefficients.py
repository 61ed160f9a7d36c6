"""A model as a table, from which a score can be worked out by hand."""

import numpy as np
import pandas as pd

from core.saved_models.model import Model


def coefficient_table(model: Model) -> pd.DataFrame:
    """A row for each site that counts, the heaviest first. `direction` is what moves a score towards the cases."""
    table = _of_risk_score(model) if model.card.method == "msspca" else _of_signature(model)
    direction = np.select([table["weight"] > 0, table["weight"] < 0], ["gain", "loss"], "")
    table.insert(1, "direction", direction)
    return table.sort_values("weight", key=abs, ascending=False, kind="stable", ignore_index=True)


def _of_risk_score(model: Model) -> pd.DataFrame:
    arrays = model.arrays
    columns = {"site": model.ids, "weight": arrays["weights"], "median": arrays["median"], "mad": arrays["mad"]}
    table = pd.DataFrame(columns).assign(mean=arrays["means"], intercept=model.card.intercept)
    for number, (projection, effect) in enumerate(
        zip(arrays["sva_projection"].T, arrays["sva_effects"].T, strict=True), 1
    ):
        table[f"sva_projection{number}"] = projection
        table[f"sva_effect{number}"] = effect
    return table.iloc[np.flatnonzero((arrays["weights"] != 0) | arrays["sva_projection"].any(axis=1))]


def _of_signature(model: Model) -> pd.DataFrame:
    used = ~np.isnan(model.arrays["case_levels"])
    controls, cases = (model.arrays[name][used] for name in ("control_levels", "case_levels"))
    weights = (cases - controls) / np.sum((cases - controls) ** 2)
    columns = {"site": model.ids[used], "weight": weights, "control_level": controls, "case_level": cases}
    return pd.DataFrame(columns).assign(intercept=-weights @ controls)
