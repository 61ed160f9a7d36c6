"""Epigenetic clocks, and other scores that are a weighted sum of betas."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Floats
from core.study.sites import SiteIds

LEAST_COVERAGE = 0.5
"""Of a score's weight. With less, not even groups can be compared."""
COVERAGE_FOR_ABSOLUTE = 0.9
LEAST_OWN_COVERAGE = 0.8
"""Of the cohort's. A sample with less would mostly get the cohort's mean."""
LEAST_BACKGROUND = 0.8
BETA_NOISE = 0.03
UNKNOWN_BETA = 0.35
"""The SDs of a beta's technical error, and of the error of taking it as 0.5."""
ADULT_AGE = 20


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """A score's weights, and how their sum becomes its value."""

    name: str
    weights: pd.DataFrame
    """Indexed by site: weight, and any reference mean. For divisions, also the level at birth, baseline."""
    intercept: float = 0.0
    transform: Literal["", "years", "divisions"] = ""
    """“years” is Horvath's, which is logarithmic in childhood. “divisions” is a mean over the measured sites."""
    quantiles: pd.DataFrame | None = None
    """The mean of each site of a background, whose distribution every sample is first given."""
    is_clock: bool = False
    unit: str = ""
    paper: str = ""
    """Empty for the user's own table."""

    @property
    def ids(self) -> SiteIds:
        """The sites that it weighs."""
        return SiteIds(self.weights.index.to_numpy(str))


@dataclass(frozen=True, eq=False)
class Score:
    """A score in one cohort's samples."""

    table: ScoreTable
    sums: Floats
    """NaN for a sample that lacks too much."""
    own_coverage: Floats
    """Each sample's share of the weight that was measured."""
    coverage: float
    """The share that was measured in any sample."""
    is_absolute: bool
    """If not, what is missing moves all samples by one unknown amount."""

    @property
    def is_usable(self) -> bool:
        """Whether any sample has a value."""
        return bool(np.isfinite(self.sums).any())

    def values(self, ages: Floats) -> Floats:
        """Each sample's value or, unless it is absolute, its distance from the cohort's mean."""
        to_unit = _as_years if self.table.transform == "years" else np.asarray
        if self.is_absolute or not self.is_usable:
            return to_unit(self.sums)
        # A year is a larger step of the sum in children, so their ages set the scale.
        known = (ages[ages >= 0] + 1) / (ADULT_AGE + 1)
        usual = np.where(known < 1, np.log(known), known - 1).mean() if len(known) else 2.0
        found = to_unit(self.sums - np.nanmean(self.sums) + usual)
        return np.asarray(found - np.nanmean(found))


def _as_years(sums: Floats) -> Floats:
    return np.asarray((ADULT_AGE + 1) * np.where(sums < 0, np.exp(np.minimum(sums, 0)), sums + 1) - 1)


def score_samples(table: ScoreTable, levels_at: Callable[[SiteIds], Floats]) -> Score:
    """Work out a score. `levels_at` gives betas as ids × samples.

    A gap takes the cohort's mean. A site that nobody has takes its reference mean or else, if it hardly matters, 0.5.
    """
    weights = table.weights["weight"]
    levels = pd.DataFrame(levels_at(table.ids), weights.index, dtype=float)
    shares = weights.abs() / weights.abs().sum()
    is_measured = levels.notna().any(axis=1)
    own_coverage, coverage = (shares @ levels.notna()).to_numpy(float), float(shares[is_measured].sum())
    is_absolute = coverage >= COVERAGE_FOR_ABSOLUTE
    references = table.weights["mean"]
    if table.quantiles is not None and coverage:
        background = table.quantiles["mean"]
        given = _with_quantiles(levels_at(SiteIds(background.index.to_numpy(str))), background)
        levels, references = given.reindex(weights.index), background.reindex(weights.index)
        is_absolute &= len(given) >= LEAST_BACKGROUND * len(background)
    filled = levels.mask(levels.isna(), levels.mean(axis=1).fillna(references), axis=0)
    if table.transform == "divisions":
        sums = filled.sub(table.weights["baseline"], axis=0).mul(weights, axis=0).mean()
    else:
        error = UNKNOWN_BETA * np.linalg.norm(weights[filled.isna().all(axis=1)])
        is_absolute &= bool(error <= BETA_NOISE * np.linalg.norm(weights))
        sums = weights @ filled.fillna(0.5) + table.intercept
    is_scored = (coverage >= LEAST_COVERAGE) & (own_coverage >= LEAST_OWN_COVERAGE * coverage)
    return Score(table, np.where(is_scored, sums, np.nan), own_coverage, coverage, is_absolute)


def _with_quantiles(levels: Floats, means: "pd.Series[float]") -> pd.DataFrame:
    """The sites that anybody has, with each sample given the distribution of their reference means."""
    is_measured = ~np.isnan(levels).all(axis=1)
    levels, target = levels[is_measured], means.iloc[np.flatnonzero(is_measured)]
    ranks = stats.rankdata(np.where(np.isnan(levels), np.nanmean(levels, axis=1, keepdims=True), levels), axis=0)
    return pd.DataFrame(np.interp(ranks, np.arange(1, len(target) + 1), np.sort(target)), target.index)
