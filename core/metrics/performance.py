"""How well held-out scores tell cases from controls."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.metrics.held_out_roc import CHANCE_AUC, chance_p, held_out_roc
from core.metrics.indicators import Confusion, confusion, indicators
from core.metrics.people import count_people
from core.metrics.roc import Roc

FEWEST_PER_GROUP = 2
CHANCE_LEVEL = 0.025
"""One-sided, to agree with a 95% interval."""


@dataclass(frozen=True)
class Performance:
    """How well scores separate two groups: the ROC curve, the confusion matrix and the indicators."""

    roc: Roc
    confusion: Confusion
    indicators: pd.DataFrame
    n_people: int
    chance_p: float
    """One-sided p-value against an AUC of 0.5."""
    n_unscored: int = 0
    """The labelled people who have no score, and so are not among `n_people`."""

    @property
    def n_labelled(self) -> int:
        """The number of labelled people, with a score or without."""
        return self.n_people + self.n_unscored

    @property
    def is_of_minority(self) -> bool:
        """Whether fewer than half of the labelled people have a score.

        Those who could be scored may well be unlike the rest, so their AUC supports no claim.
        """
        return self.n_people < self.n_unscored

    @property
    def value(self) -> float:
        """The AUC. With `high` and `chance`, it lets the verdict take this as it takes any outcome's metric."""
        return self.roc.auc

    @property
    def high(self) -> float:
        """The AUC's upper limit."""
        return self.roc.high

    @property
    def chance(self) -> float:
        """The AUC of guessing."""
        return CHANCE_AUC

    @property
    def beats_chance(self) -> bool:
        """Whether the AUC is above one half by both its p-value and its interval."""
        return self.chance_p < CHANCE_LEVEL and is_above_chance(self.roc.low)

    def including_chance(self) -> "Performance":
        """A copy whose AUC's interval includes one half, as it is reported beside the verdict “no signal”."""
        low, high = including_chance(self.roc.low, self.roc.high)
        return replace(self, roc=replace(self.roc, low=low, high=high))


def is_above_chance(low: float) -> bool:
    """Whether an AUC's lower limit clears one half, also as it is printed."""
    return round(low, 2) > CHANCE_AUC


def including_chance(low: float, high: float) -> tuple[float, float]:
    """An AUC's interval, widened as far as it takes to hold one half.

    The verdict is tested first. If it finds no signal, any of a dozen later intervals could still miss one half by
    chance, so none may exclude it (fixed-sequence testing).
    """
    return min(low, CHANCE_AUC), max(high, CHANCE_AUC)


def assess(
    scores: Floats, calls: Mask, is_case: Mask, people: Integers, *, cross_validated: bool, seed: int
) -> Performance | None:
    """Measure the performance of scores and calls. None when either group has too few people to say anything."""
    if min(count_people(people, is_case), count_people(people, ~is_case)) < FEWEST_PER_GROUP:
        return None
    return Performance(
        roc=held_out_roc(scores, is_case, people, seed, cross_validated=cross_validated),
        confusion=confusion(calls, is_case),
        indicators=indicators(calls, is_case, people),
        n_people=len(np.unique(people)),
        chance_p=chance_p(scores, is_case, people, cross_validated=cross_validated),
    )
