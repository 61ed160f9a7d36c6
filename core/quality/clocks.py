"""Samples whose clocks are far from their recorded age, as after a swap."""

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Floats, Mask, evenly_spaced
from core.study.study import Cohort

FEWEST_AGES = 10
LEAST_CORRELATION = 0.7
"""A score that follows age less closely, as any clock in tumours, says nothing about one person."""
FAR_OUT = 5
"""In robust SDs."""
LEAST_ERROR = 0.5
"""In SDs of the ages, so that a very exact clock does not flag a slip of a year."""
MOST_FOR_LINE = 500


def follows_age(values: Floats, ages: Floats) -> bool:
    """Whether a score rises with age closely enough to be read as a clock in these samples."""
    pairs = pd.DataFrame({"value": values, "age": ages}).dropna()
    return len(pairs) >= FEWEST_AGES and bool(pairs.rank().corr().iloc[0].iloc[1] >= LEAST_CORRELATION)


def of_other_age(cohort: Cohort) -> Mask:
    """Marks the samples that most clocks put far from the line of all samples, on one side."""
    ages = cohort.ages
    sides = []
    for _, column in cohort.score_values.items():
        if follows_age(values := column.to_numpy(), ages):
            known = np.flatnonzero(np.isfinite(values + ages))
            some = known[evenly_spaced(len(known), MOST_FOR_LINE)]
            line = stats.theilslopes(values[some], ages[some])
            errors = values - line.slope * ages
            errors -= np.nanmedian(errors)
            spread = stats.median_abs_deviation(errors[known], scale="normal")
            limit = max(FAR_OUT * spread, LEAST_ERROR * line.slope * ages[known].std())
            sides.append(1 * (errors > limit) - (errors < -limit))
    return np.asarray(np.abs(np.mean(sides or [np.zeros(len(ages))], axis=0)) >= 0.5)
