"""A test of every site against the phenotype, with and without the covariates."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy import stats

from core.adjustment.individuals import Individuals
from core.adjustment.terms import Terms
from core.arrays import Floats, evenly_spaced, row_slices
from core.differences.hazards import HazardTest, hazard_test
from core.differences.models import SiteModel, fit_model
from core.metrics.qvalues import benjamini_hochberg
from core.parallel import parallel_map
from core.progress import Progress, unreported
from core.study.measurements import Measurements
from core.study.samples import Samples

SITES_FOR_NOISE = 100_000
VALUES_FOR_NOISE = 1_500_000
VALUES_AT_ONCE = 1 << 18
REFERENCE_Q = 0.05
SiteTest: TypeAlias = SiteModel | HazardTest


@dataclass(frozen=True)
class SiteTests:
    """Every site's difference, standard error, p-value and q-value; NaN where it was not tested."""

    difference: Floats
    """Given the covariates. See `Estimates`."""
    se: Floats
    p: Floats
    q: Floats
    unadjusted_p: Floats | None
    """None where there is nothing to adjust for."""
    df: float
    """Of a typical site's standard error."""
    coefficient: Floats
    statistic: Floats

    @property
    def crude_p(self) -> Floats:
        """The p-values with no covariates or pairs."""
        return self.p if self.unadjusted_p is None else self.unadjusted_p

    def without_p(self, *, crude_too: bool) -> "SiteTests":
        """A copy with p and q blanked, and the crude p-values too if asked."""
        blank = np.full(len(self.p), np.nan)
        return replace(self, p=blank, q=blank, statistic=blank, unadjusted_p=None if crude_too else self.crude_p)


def references_differ(measured: Measurements, roles: Samples, progress: Progress = unreported) -> bool:
    """Whether the references differ from the controls at any site, as those of another batch would.

    If not, they join the controls.
    """
    if not (outcome := roles.outcome.of_references(roles.people)):
        return False
    terms = Terms(Individuals.of(roles.people, outcome))
    return bool((compare_sites(measured, terms, progress).q < REFERENCE_Q).any())


def compared_individuals(roles: Samples, *, with_references: bool) -> Individuals:
    """The individuals of the test, with the reference samples among the controls or left out."""
    return Individuals.of(roles.people, roles.outcome.with_references() if with_references else roles.outcome)


def site_blocks(n_sites: int, terms: Terms) -> list[slice]:
    """Slices that cover the sites, each small enough to fit at once."""
    return row_slices(n_sites, max(VALUES_AT_ONCE // len(terms.individuals), 1024))


def sites_for_noise(terms: Terms) -> int:
    """How many sites to fit the noise on: fewer, the more individuals there are."""
    return min(SITES_FOR_NOISE, VALUES_FOR_NOISE // len(terms.individuals))


def model_of_sites(measured: Measurements, terms: Terms, *, checks_tails: bool = False) -> SiteModel:
    """The model of single sites, fitted to an even spread of them."""
    observed = terms.individuals.observe(measured, measured.spread_sites(sites_for_noise(terms)))
    return fit_model(measured, terms, *observed, checks_tails=checks_tails)


def site_test(measured: Measurements, terms: Terms) -> SiteTest:
    """The test whose p-values are reported for single sites."""
    return hazard_test(measured, terms) or model_of_sites(measured, terms, checks_tails=True)


def compare_sites(
    measured: Measurements, terms: Terms, progress: Progress = unreported, *, crude_too: bool = True
) -> SiteTests:
    """Test every site against the phenotype, given the terms and, unless told otherwise, also crudely.

    The crude test has the phenotype alone: no covariates, and no pairs unless it is of change over time.
    """
    alone = Terms(terms.individuals, has_blocks=False)
    variants = [terms, alone] if crude_too and (terms.covariates or terms.n_blocks > alone.n_blocks) else [terms]
    model, *crude = parallel_map(partial(site_test, measured), variants)
    difference, se, coefficient, statistic = np.empty((4, len(measured)), np.float32)
    p = np.empty((len(variants), len(measured)))

    def test_block(block: slice) -> float:
        levels, depth = terms.individuals.observe(measured, block)
        p[0, block], difference[block], se[block], df, coefficient[block], statistic[block] = model.estimate(
            levels, depth
        )
        p[1:, block] = [each.test(levels, depth) for each in crude] or 0
        return float(np.median(df))

    df = float(np.median(parallel_map(test_block, site_blocks(len(measured), terms), progress)))
    return SiteTests(
        difference, se, p[0], benjamini_hochberg(p[0]), p[1] if crude else None, df, coefficient, statistic
    )


def inflation(p: Floats, df: int) -> float:
    """Lambda: the median χ² over what noise would give."""
    known = p[evenly_spaced(len(p), 10 * SITES_FOR_NOISE)]
    known = known[~np.isnan(known)]
    return float(stats.chi2.isf(np.median(known), df) / stats.chi2.median(df)) if len(known) else np.nan
