"""What a predictor needs of each kind of outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy import stats

from core.adjustment.individuals import Individuals
from core.arrays import Floats, Integers, Mask
from core.metrics.measures import Measure
from core.metrics.people import CROSS_VALIDATED_VARIANCE, count_people
from core.outcomes.outcome import Outcome
from core.saved_models.calibrations import OutcomeCalibration

Kind = TypeVar("Kind", bound=Outcome)
Rows: TypeAlias = dict[str, tuple[float, float, float]]
"""By indicator, its value and 95% limits."""
LEAST_SHARE = 1e-3


@dataclass(frozen=True)
class Task(ABC, Generic[Kind]):
    """How one kind of outcome is fitted, calibrated and measured.

    `training` gives only what all folds share, such as the groups' names. Every method gets the rows that it may use.
    """

    training: Kind

    metric: ClassVar[str]
    """As summary.json names it."""
    metric_title: ClassVar[str]
    response_title: ClassVar[str]
    method_note: ClassVar[str]
    """These two are for a paper's methods."""

    def check(self, people: Integers) -> None:
        """Raise InputError unless the training cohort is large enough to hold people out."""

    def aligned(self, outcome: Kind) -> Kind:
        """A test cohort's outcome, in the terms of the training cohort's."""
        return outcome

    def response(self, outcome: Kind) -> Floats:
        """What the ridge fits: rows × centred columns."""
        return np.asarray(outcome.response - outcome.response.mean(axis=0))

    def scales(self, fitted: Floats) -> Floats:
        """What each candidate's sums are divided by, from its fitted ones: candidates × rows × columns."""
        return np.ones((len(fitted), 1, 1))

    @abstractmethod
    def shares(self, sums: Floats, outcome: Kind, people: Integers) -> Floats:
        """Each candidate's share in the model, from its held-out sums: candidates × rows × columns."""

    def unflattered(self, sums: Floats, shares: Floats, outcome: Kind, people: Integers, sets: Mask) -> Floats:
        """The model's held-out sums, to calibrate on. `sets` marks the rows that each inner fold learned from."""
        return np.tensordot(shares, sums, 1)

    @abstractmethod
    def calibrate(self, sums: Floats, outcome: Kind, people: Integers) -> OutcomeCalibration:
        """Fit the calibration to held-out sums: rows × columns."""

    def scores(self, outputs: Floats) -> Floats:
        """What the verdict is on: a value for each row or, for groups, groups × rows."""
        return outputs[:, 0]

    def measure(self, outputs: Floats, outcome: Kind, people: Integers, *, cross_validated: bool) -> Measure | None:
        """The metric of a calibration's outputs, over individuals. None where too few have a label and a score."""
        own, outcome_of_own, people_of_own = self.by_individual(outputs, outcome, people)
        if not len(own):
            return None
        found = self._measure(own, outcome_of_own, people_of_own, CROSS_VALIDATED_VARIANCE if cross_validated else 1)
        return found and replace(found, n_unscored=count_people(people, outcome.is_known) - found.n_people)

    def by_individual(self, outputs: Floats, outcome: Kind, people: Integers) -> tuple[Floats, Kind, Integers]:
        """The mean outputs, the outcome and the person of each individual who has a label and a score."""
        individuals = Individuals.of(people, outcome.among(~np.isnan(outputs[:, 0])))
        first_rows = individuals.membership.argmax(axis=1)
        return individuals.mean(outputs.T).T, outcome.subset(first_rows), individuals.people

    @abstractmethod
    def _measure(self, outputs: Floats, outcome: Kind, people: Integers, inflation: float) -> Measure | None: ...

    @abstractmethod
    def indicators(self, table: pd.DataFrame, outcome: Kind) -> Rows:
        """The further indicators, from a calibration's table with a row for each individual."""

    @abstractmethod
    def truth(self, outcome: Kind) -> pd.DataFrame:
        """The outcome, as columns for scores.csv."""


def near_best(metrics: Floats, se: float) -> Floats:
    """Shares that fall by e for each half of a standard error below the best. Tiny ones become 0."""
    shares = np.exp(2 * (metrics - metrics.max()) / max(se, 1e-9))
    shares[shares < LEAST_SHARE] = 0
    return np.asarray(shares / shares.sum())


def rising_slope(slope: float, se: float) -> float:
    """The mean of a slope that cannot be negative, given its estimate. Noise must not turn a score around."""
    return float(stats.truncnorm.mean(-slope / se, np.inf, slope, se)) if se > 0 and slope < 8 * se else slope
