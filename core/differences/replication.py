"""The training cohort's sites, tested again in other cohorts, each by itself and with its own covariates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from core.adjustment.terms import Terms
from core.arrays import Floats, Integers, Mask
from core.differences.intervals import NORMAL_DF, interval
from core.differences.regression import fit_linear
from core.differences.site_tests import SiteTests, site_blocks
from core.metrics.qvalues import benjamini_hochberg
from core.parallel import parallel_map
from core.study.measurements import Measurements

DF_OF_USUAL_WEIGHTS = 30
"""In a small cohort a large z and a large weight come together by chance, so weights lean towards a typical site's."""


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
    agrees: Mask | None = None
    """In a joint test, the sites whose pattern over the groups or visits is like the training cohort's."""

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

    @cached_property
    def usual_weight(self) -> float:
        """The inverse variance of a typical site."""
        known = self.se[self.se > 0]
        return float(np.median(known)) ** -2 if len(known) else 1.0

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
    if not individuals.outcome.is_comparable(of_training.individuals.outcome):
        return "it has other groups or visits"
    return ""


def patterns(measured: Measurements, terms: Terms) -> Floats:
    """Sites × the tested coefficients in levels, with 0 for the first group or visit, and centred."""

    def of_block(block: slice) -> Floats:
        levels, depth = terms.individuals.observe(measured, block)
        found = np.pad(
            fit_linear(levels, 1.0 * (depth > 0), terms, np.eye(terms.tested.shape[1])).contrasts, ((0, 0), (1, 0))
        )
        return np.asarray(found - found.mean(axis=1, keepdims=True), np.float32)

    return np.concatenate(parallel_map(of_block, site_blocks(len(measured), terms)))


def replicated(training: SiteTests, is_significant: Mask, test: CohortTests, q: float) -> pd.DataFrame:
    """A table of the significant sites that a test cohort tested too, indexed by their rows.

    A site `agrees` if it changes the same way. It `replicates` if it also passes `q`, corrected over these sites alone.
    """
    rows = np.flatnonzero(is_significant & ~np.isnan(test.p))
    agrees = training.difference[rows] * test.difference[rows] > 0 if test.agrees is None else test.agrees[rows]
    table = {"training": training.difference[rows], "test": test.difference[rows], "agrees": agrees}
    return pd.DataFrame(table | {"replicates": agrees & (benjamini_hochberg(test.p[rows].astype(float)) < q)}, rows)


def pooled(cohorts: Sequence[CohortTests], rows: Integers, *, has_direction: bool) -> pd.DataFrame:
    """A table of the pooled difference, low, high and p at these rows. It is empty where only one cohort has a test.

    Differences are weighted by their inverse variances. Each counts with the z of its own p-value, so that a small
    cohort's t is not taken for a normal value. Joint tests are combined by Fisher's method, if they agree.
    """
    difference, se, p = (
        np.array([getattr(each, name)[rows] for each in cohorts], float) for name in ("difference", "se", "p")
    )
    is_known = ~np.isnan(p) & (se > 0 if has_direction else True)
    n_known = is_known.sum(axis=0)
    if not has_direction:
        combined = special.chdtrc(2 * n_known, -2 * np.nansum(np.log(p), axis=0))
        opposes = np.any(
            [
                known & ~each.agrees[rows]
                for each, known in zip(cohorts, is_known, strict=True)
                if each.agrees is not None
            ],
            axis=0,
        )
        return pd.DataFrame(
            {"p": np.where((n_known > 1) & ~opposes, np.maximum(combined, np.finfo(float).tiny), np.nan)}, rows
        )
    weights = np.where(is_known, 1 / np.where(is_known, se, 1) ** 2, 0)
    total = np.where(n_known > 1, weights.sum(axis=0), np.nan)
    own_part = (least_df := min(each.df for each in cohorts if not each.why_not)) / (least_df + DF_OF_USUAL_WEIGHTS)
    steady = weights**own_part * np.array([[each.usual_weight] for each in cohorts]) ** (1 - own_part)
    z = np.nansum(np.sqrt(steady) * np.sign(difference) * -special.ndtri(p / 2), axis=0)
    z /= np.sqrt(np.where(n_known > 1, steady.sum(axis=0), np.nan))
    mean = np.nansum(weights * difference, axis=0) / total
    mean = np.where(mean * z > 0, mean, z / np.sqrt(total))  # as for one cohort, the test decides the direction
    combined = np.maximum(2 * special.ndtr(-np.abs(z)), np.finfo(float).tiny)
    low, high = interval(mean, 1 / np.sqrt(total), combined, NORMAL_DF)
    return pd.DataFrame({"difference": mean, "low": low, "high": high, "p": combined}, rows)
