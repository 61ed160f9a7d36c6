"""Cox's proportional hazards model (Cox 1972), with Efron's (1977) ties and with strata, fitted by Newton steps."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numba import njit

from core.arrays import Floats, Integers, Mask

MOST_STEPS = 40
CONVERGED = 1e-9
"""Twice what a further step would add to the log likelihood."""
RANK_TOLERANCE = 1e-10
LARGEST_SCORE = 150.0
"""A term that orders the events perfectly has no finite coefficient. Its fit stops here, before any overflow."""


@dataclass(frozen=True)
class AddedTerm:
    """What each of many variables adds to a Cox model. NaN where the model's other terms already give it."""

    coefficient: Floats
    se: Floats
    likelihood_ratio: Floats


@dataclass(frozen=True, eq=False)
class CoxModel:
    """The hazard of an event, given some columns and within strata. Every array has a row for each person."""

    times: Floats
    events: Mask
    columns: Floats
    strata: Integers

    @cached_property
    def coefficients(self) -> Floats:
        """The log hazard ratio for a unit of each column."""
        return self._fit[0]

    @cached_property
    def risks(self) -> Floats:
        """Each person's hazard, relative to the baseline of their stratum."""
        return np.asarray(np.exp((self.columns - self.columns.mean(axis=0)) @ self.coefficients))

    @property
    def martingale_residuals(self) -> Floats:
        """Each person's events, less those that the model expects by the end of their follow-up.

        As in Efron's likelihood, tied events leave the people at risk by equal shares.
        """
        order, ties = self._order, self._ties
        risks, events = self.risks[order], self.events[order]
        at_risk = pd.Series(risks).groupby(self.strata[order]).cumsum().groupby(ties).transform("last").to_numpy()
        n_tied, tied_risk = (np.bincount(ties, each)[ties] for each in (events, risks * events))
        gone = (pd.Series(events).groupby(ties).cumsum().to_numpy() - 1) / np.maximum(n_tied, 1)
        steps = np.divide(1, at_risk - gone * tied_risk, where=events, out=np.zeros(len(order)))
        hazard = pd.Series(steps[::-1]).groupby(self.strata[order][::-1]).cumsum().groupby(ties[::-1]).transform("last")
        expected = risks * (hazard.to_numpy()[::-1] - events * np.bincount(ties, steps * gone)[ties])
        return np.asarray((events - expected)[np.argsort(order)])

    def with_each(self, values: Floats, is_known: Mask) -> AddedTerm:
        """Fit the model with each row of `values` as one more term. People without a value are left out of that fit."""
        n_columns = self.columns.shape[1]
        design = np.vstack([self._design, np.zeros(len(self.times))]).T.copy()
        found = np.full((3, len(values)), np.nan)
        values = np.take(values, self._order, axis=1).astype(float, copy=False)
        is_known = np.take(is_known, self._order, axis=1)
        start, likelihood = self._fit
        _with_each(values, is_known, design, *self._follow_up, start, likelihood, *_space(n_columns + 1), found)
        return AddedTerm(*found)

    @cached_property
    def _order(self) -> Integers:
        """By stratum, the latest time first, so that the people at risk are a running total."""
        return np.lexsort((-self.times, self.strata))

    @cached_property
    def _ties(self) -> Integers:
        """In that order, a number that people of one stratum and time share."""
        is_new = (np.diff(self.times[self._order]) != 0) | (np.diff(self.strata[self._order]) != 0)
        return np.append(0, np.cumsum(is_new))

    @cached_property
    def _design(self) -> Floats:
        return np.asarray((self.columns - self.columns.mean(axis=0))[self._order].T)

    @cached_property
    def _follow_up(self) -> tuple[Mask, Integers, Integers]:
        return self.events[self._order], self._ties.astype(np.int64), self.strata[self._order].astype(np.int64)

    @cached_property
    def _fit(self) -> tuple[Floats, float]:
        n_columns = self.columns.shape[1]
        vectors, matrices = _space(n_columns)
        everyone = np.ones(len(self.times), bool)
        likelihood = _maximise(self._design.T.copy(), everyone, n_columns, *self._follow_up, vectors, matrices)
        return vectors[COEFFICIENTS].copy(), likelihood


COEFFICIENTS, STEP, SCORE, AT_RISK, TIED, MEAN = range(6)
INFORMATION = 0
"""The kernels' rows of `vectors` and `matrices`."""


def _space(n_columns: int) -> tuple[Floats, Floats]:
    """Made here because allocating inside the kernels would double the time that they take to compile."""
    return np.zeros((6, n_columns)), np.zeros((5, n_columns, n_columns))


@njit(nogil=True, cache=True, error_model="numpy")
def _with_each(
    values: Floats,
    is_known: Mask,
    design: Floats,
    events: Mask,
    ties: Integers,
    strata: Integers,
    start: Floats,
    of_everyone: float,
    vectors: Floats,
    matrices: Floats,
    found: Floats,
) -> None:
    n, last = len(design), len(start)
    for row in range(len(values)):
        total, n_known = 0.0, 0
        for i in range(n):
            total += values[row, i] if is_known[row, i] else 0.0
            n_known += is_known[row, i]
        for i in range(n):
            design[i, last] = values[row, i] - total / max(n_known, 1)
        for column in range(last + 1):
            vectors[COEFFICIENTS, column] = start[column] if column < last else 0.0
        without = of_everyone
        if n_known < n:
            without = _maximise(design, is_known[row], last, events, ties, strata, vectors, matrices)
        likelihood = _maximise(design, is_known[row], last + 1, events, ties, strata, vectors, matrices)
        root = matrices[INFORMATION, last, last]
        if root > 0:
            found[0, row] = vectors[COEFFICIENTS, last]
            found[1, row] = 1 / root
            found[2, row] = max(2 * (likelihood - without), 0.0)


@njit(nogil=True, cache=True, error_model="numpy")
def _maximise(
    design: Floats, use: Mask, k: int, events: Mask, ties: Integers, strata: Integers, vectors: Floats, matrices: Floats
) -> float:
    """Fits the first `k` columns from the coefficients given, and returns the log likelihood.

    The information is left as its Cholesky factor. A step that overshoots is halved.
    """
    best = -math.inf
    for _ in range(MOST_STEPS):
        likelihood = _likelihood(design, use, k, events, ties, strata, vectors, matrices)
        if not best - CONVERGED <= likelihood < math.inf:
            for a in range(k):
                vectors[STEP, a] /= 2
                vectors[COEFFICIENTS, a] -= vectors[STEP, a]
            continue
        best = likelihood
        gain = _newton_step(k, vectors, matrices[INFORMATION])
        for a in range(k):
            vectors[COEFFICIENTS, a] += vectors[STEP, a]
        if gain < CONVERGED:
            return best
    for a in range(k):  # back to the last point that was tried
        vectors[COEFFICIENTS, a] -= vectors[STEP, a]
    _likelihood(design, use, k, events, ties, strata, vectors, matrices)
    _newton_step(k, vectors, matrices[INFORMATION])
    return best


@njit(nogil=True, cache=True, error_model="numpy")
def _likelihood(
    design: Floats, use: Mask, k: int, events: Mask, ties: Integers, strata: Integers, vectors: Floats, matrices: Floats
) -> float:
    """The log partial likelihood. It fills in the score, and the lower triangle of the information."""
    n = len(design)
    for a in range(k):
        vectors[SCORE, a] = vectors[TIED, a] = 0.0
        for b in range(a + 1):
            matrices[INFORMATION, a, b] = matrices[TIED, a, b] = 0.0
    likelihood = at_risk = tied = 0.0
    n_tied = 0
    for i in range(n):
        if i == 0 or strata[i] != strata[i - 1]:
            at_risk = 0.0
            for a in range(k):
                vectors[AT_RISK, a] = 0.0
                for b in range(a + 1):
                    matrices[AT_RISK, a, b] = 0.0
        if use[i]:
            score = 0.0
            for a in range(k):
                score += design[i, a] * vectors[COEFFICIENTS, a]
            if not abs(score) < LARGEST_SCORE:
                return math.nan
            risk = math.exp(score)
            at_risk += risk
            _add_moments(design, i, risk, k, AT_RISK, vectors, matrices)
            if events[i]:
                n_tied += 1
                tied += risk
                likelihood += score
                _add_moments(design, i, risk, k, TIED, vectors, matrices)
                for a in range(k):
                    vectors[SCORE, a] += design[i, a]
        if n_tied == 0 or (i + 1 < n and ties[i + 1] == ties[i]):
            continue
        for earlier in range(n_tied):
            gone = earlier / n_tied
            share = 1 / (at_risk - gone * tied)
            likelihood += math.log(share)
            for a in range(k):
                vectors[MEAN, a] = (vectors[AT_RISK, a] - gone * vectors[TIED, a]) * share
                vectors[SCORE, a] -= vectors[MEAN, a]
                for b in range(a + 1):
                    square = (matrices[AT_RISK, a, b] - gone * matrices[TIED, a, b]) * share
                    matrices[INFORMATION, a, b] += square - vectors[MEAN, a] * vectors[MEAN, b]
        n_tied, tied = 0, 0.0
        for a in range(k):
            vectors[TIED, a] = 0.0
            for b in range(a + 1):
                matrices[TIED, a, b] = 0.0
    return likelihood


@njit(nogil=True, cache=True, inline="always")
def _add_moments(design: Floats, i: int, risk: float, k: int, row: int, vectors: Floats, matrices: Floats) -> None:
    for a in range(k):
        weighted = risk * design[i, a]
        vectors[row, a] += weighted
        for b in range(a + 1):
            matrices[row, a, b] += weighted * design[i, b]


@njit(nogil=True, cache=True, error_model="numpy")
def _newton_step(k: int, vectors: Floats, root: Floats) -> float:
    """Solves for the step by Cholesky, in place, and returns the gain. A column that adds nothing does not move."""
    gain = 0.0
    for a in range(k):
        whole = root[a, a]
        for b in range(a + 1):
            left = root[a, b]
            for c in range(b):
                left -= root[a, c] * root[b, c]
            if b < a:
                root[a, b] = left / root[b, b] if root[b, b] > 0 else 0.0
            else:
                root[a, a] = math.sqrt(left) if left > RANK_TOLERANCE * max(whole, 1.0) else 0.0
        left = vectors[SCORE, a]
        for b in range(a):
            left -= root[a, b] * vectors[STEP, b]
        vectors[STEP, a] = left / root[a, a] if root[a, a] > 0 else 0.0
        gain += vectors[STEP, a] ** 2
    for a in range(k - 1, -1, -1):
        left = vectors[STEP, a]
        for b in range(a + 1, k):
            left -= root[b, a] * vectors[STEP, b]
        vectors[STEP, a] = left / root[a, a] if root[a, a] > 0 else 0.0
    return gain
