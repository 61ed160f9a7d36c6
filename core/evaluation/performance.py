"""How well held-out scores tell cases from controls."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Floats, Integers, Mask
from core.evaluation.folds import CROSS_VALIDATED_VARIANCE, count_people, effective_people
from core.evaluation.indicators import Confusion, confusion, indicators
from core.evaluation.roc import Roc, roc_with_interval
from core.study.samples import Samples

FEWEST_PER_GROUP = 2
CHANCE_LEVEL = 0.025
"""One-sided, to agree with a 95% interval."""


@dataclass(frozen=True)
class Performance:
    roc: Roc
    confusion: Confusion
    indicators: pd.DataFrame
    n_people: int
    chance_p: float
    """One-sided p-value against an AUC of 0.5."""

    @property
    def beats_chance(self) -> bool:
        return self.chance_p < CHANCE_LEVEL and self.roc.low > 0.5


def assess(
    scores: Floats, calls: Mask, is_case: Mask, people: Integers, *, cross_validated: bool, seed: int
) -> Performance | None:
    """None when either group has too few people to say anything."""
    if min(count_people(people, is_case), count_people(people, ~is_case)) < FEWEST_PER_GROUP:
        return None
    n_cases = effective_people(people, is_case)
    n_controls = effective_people(people, ~is_case)
    roc = roc_with_interval(scores, is_case, people, seed)
    continuity = 0.5 / (n_cases * n_controls)
    null_variance = (n_cases + n_controls + 1) / (12 * n_cases * n_controls)
    if cross_validated:
        null_variance *= CROSS_VALIDATED_VARIANCE
    return Performance(
        roc=roc,
        confusion=confusion(calls, is_case),
        indicators=indicators(calls, is_case, people),
        n_people=len(np.unique(people)),
        chance_p=float(stats.norm.sf((roc.auc - 0.5 - continuity) / np.sqrt(null_variance))),
    )


def assess_scored(
    scores: Floats, calls: Mask, cohort: Samples, *, cross_validated: bool, seed: int
) -> Performance | None:
    """Over the cases and controls that have a score."""
    known = ~np.isnan(scores) & cohort.is_labelled
    labels = cohort.is_case[known], cohort.people[known]
    return assess(scores[known], calls[known], *labels, cross_validated=cross_validated, seed=seed)
