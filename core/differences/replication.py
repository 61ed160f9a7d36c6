"""The training cohort's sites, tested again in other cohorts, each by itself and with its own covariates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from core.adjustment.terms import Terms
from core.arrays import Floats, Integers, Mask
from core.differences.intervals import NORMAL_DF, interval
from core.differences.site_tests import SiteTests
from core.metrics.qvalues import benjamini_hochberg


@dataclass(frozen=True)
class CohortTests:
    """One cohort's tests at the training cohort's sites; NaN where it has none."""

    difference: Floats
    se: Floats
    p: Floats
    df: float
    n_people: int
    adjusted_for: tuple[str, ...] = ()
    why_not: str = ""
    """Why the cohort could not be tested."""

    @classmethod
    def of(cls, tests: SiteTests, terms: Terms, rows: Integers | None = None) -> "CohortTests":
        """`rows` has the cohort's row for each training site, or -1. None is for the training cohort itself."""
        found = (tests.difference, tests.se, tests.p)
        difference, se, p = found if rows is None else (np.where(rows >= 0, each[rows], np.nan) for each in found)
        return cls(difference, se, p, tests.df, len(set(terms.individuals.people)), tuple(terms.names))

    @classmethod
    def untested(cls, n_sites: int, why_not: str) -> "CohortTests":
        """A cohort with no tests."""
        blank = np.full(n_sites, np.nan, np.float32)
        return cls(blank, blank, blank, 1, 0, why_not=why_not)

    def at(self, rows: Integers) -> pd.DataFrame:
        """A table of difference, low, high and p at these rows."""
        low, high = interval(self.difference[rows], self.se[rows], self.p[rows], max(self.df, 1))
        return pd.DataFrame({"difference": self.difference[rows], "low": low, "high": high, "p": self.p[rows]}, rows)


def why_not_replicable(terms: Terms, of_training: Terms) -> str:
    """Why a test cohort with these terms cannot be tested as the training cohort was. Empty if it can."""
    individuals = terms.individuals
    if not individuals.outcome.has_enough(individuals.people):
        return f"it is too small: {individuals.outcome.people_needed(individuals.people).removesuffix('.')}"
    if terms.aliased:
        return f"its phenotype goes exactly with {terms.aliased[0].family}"
    if (terms.tested.shape[1] == 1) != (of_training.tested.shape[1] == 1):
        return "it has other groups or visits"
    return ""


def replicated(training: SiteTests, is_significant: Mask, test: CohortTests, q: float) -> pd.DataFrame:
    """A table of the significant sites that a test cohort tested too, indexed by their rows.

    A site `agrees` if it changes the same way. It `replicates` if it also passes `q`, corrected over these sites alone.
    """
    rows = np.flatnonzero(is_significant & ~np.isnan(test.p))
    agrees = training.difference[rows] * test.difference[rows] > 0
    table = {"training": training.difference[rows], "test": test.difference[rows], "agrees": agrees}
    return pd.DataFrame(table | {"replicates": agrees & (benjamini_hochberg(test.p[rows].astype(float)) < q)}, rows)


def pooled(cohorts: Sequence[CohortTests], rows: Integers, *, has_direction: bool) -> pd.DataFrame:
    """A table of the pooled difference, low, high and p at these rows. It is empty where only one cohort has a test.

    Differences are weighted by their inverse variances. Each counts with the z of its own p-value, so that a small
    cohort's t is not taken for a normal value. Tests with no direction are combined by Fisher's method.
    """
    difference, se, p = (
        np.array([getattr(each, name)[rows] for each in cohorts], float) for name in ("difference", "se", "p")
    )
    is_known = ~np.isnan(p) & (se > 0 if has_direction else True)
    n_known = is_known.sum(axis=0)
    if not has_direction:
        combined = special.chdtrc(2 * n_known, -2 * np.nansum(np.log(p), axis=0))
        return pd.DataFrame({"p": np.where(n_known > 1, np.maximum(combined, np.finfo(float).tiny), np.nan)}, rows)
    weights = np.where(is_known, 1 / np.where(is_known, se, 1) ** 2, 0)
    total = np.where(n_known > 1, weights.sum(axis=0), np.nan)
    z = np.nansum(np.sqrt(weights) * np.sign(difference) * -special.ndtri(p / 2), axis=0) / np.sqrt(total)
    mean = np.nansum(weights * difference, axis=0) / total
    mean = np.where(mean * z > 0, mean, z / np.sqrt(total))  # as for one cohort, the test decides the direction
    combined = np.maximum(2 * special.ndtr(-np.abs(z)), np.finfo(float).tiny)
    low, high = interval(mean, 1 / np.sqrt(total), combined, NORMAL_DF)
    return pd.DataFrame({"difference": mean, "low": low, "high": high, "p": combined}, rows)
