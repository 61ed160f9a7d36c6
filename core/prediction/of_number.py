"""Predicting a number, such as an age."""

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Floats, Integers
from core.errors import InputError
from core.metrics.measures import Measure, Z, correlation, correlations, mean_with_limits, share_with_limits
from core.outcomes.trait import Trait
from core.prediction.task import Rows, Task, near_best, rising_slope
from core.saved_models.calibrations import NumberCalibration

FEWEST_PEOPLE = 15
FEWEST_TO_MEASURE = 5


class OfNumber(Task[Trait]):
    """One sum, a straight line with a prediction interval, and Pearson's r."""

    metric = "r"
    metric_title = "correlation"
    response_title = "the outcome"
    method_note = (
        "Those near the best were averaged. A straight line through the held-out scores gave the predictions, and its "
        "residuals their 95% intervals."
    )

    def check(self, people: Integers) -> None:
        if (n_people := len(set(people))) < FEWEST_PEOPLE:
            raise InputError(
                f"Predicting a number needs {FEWEST_PEOPLE} people, and there are {n_people}.",
                "Add more, or exclude fewer.",
            )

    def shares(self, sums: Floats, outcome: Trait, people: Integers) -> Floats:
        r = correlations(sums[:, :, 0], outcome.values)
        return near_best(r, (1 - r.max() ** 2) / np.sqrt(len(set(people))))

    def calibrate(self, sums: Floats, outcome: Trait, people: Integers) -> NumberCalibration:
        x, y = sums[:, 0] - sums.mean(), outcome.values - outcome.values.mean()
        df = max(len(set(people)) - 2, 1)
        spread = np.mean(x**2) or np.inf
        slope = np.mean(x * y) / spread
        slope = rising_slope(slope, np.sqrt(np.mean((y - slope * x) ** 2) / spread / df))
        # The line's own error adds two parts in the degrees of freedom, on average.
        margin = stats.t.isf(0.025, df) * np.sqrt(np.mean((y - slope * x) ** 2)) * (1 + 2 / df)
        return NumberCalibration(float(slope), float(outcome.values.mean() - slope * sums.mean()), float(margin))

    def _measure(self, outputs: Floats, outcome: Trait, people: Integers, inflation: float) -> Measure | None:
        if len(set(people)) < FEWEST_TO_MEASURE or not outcome.varies:
            return None
        return correlation(outputs[:, 0], outcome.values, len(set(people)), inflation)

    def indicators(self, table: pd.DataFrame, outcome: Trait) -> Rows:
        true = outcome.values
        errors = table["score"].to_numpy() - true
        rows = {
            "Mean absolute error": mean_with_limits(np.abs(errors)),
            "Mean absolute error of always guessing the median": mean_with_limits(np.abs(true - np.median(true))),
            "Mean error, predicted less true": mean_with_limits(errors),
            "Share inside their 95% prediction interval": share_with_limits(
                ((table["low"] <= true) & (true <= table["high"])).to_numpy()
            ),
        }
        if table["score"].nunique() > 1:
            line = stats.linregress(table["score"], true)
            rows["Calibration slope"] = line.slope, line.slope - Z * line.stderr, line.slope + Z * line.stderr
        return rows

    def truth(self, outcome: Trait) -> pd.DataFrame:
        return pd.DataFrame({"true": outcome.values})
