"""Do the groups differ at all? The published method never asks, and finds DMPs in pure noise.

Two kinds of evidence share a 5% chance of a false alarm. Both treat people, not sites, as the unit.
"""

from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Literal, TypeAlias

import numpy as np
from scipy import stats

from core.arrays import Floats, Integers, Mask
from core.detection.divergence import hellinger, hellinger_weight
from core.detection.reads import Reads
from core.detection.site_test import Individuals, NoiseModel, SiteTests
from core.parallel import parallel_map
from core.progress import Progress, unreported

Call: TypeAlias = Literal["signal", "no signal", "too few samples"]

LEVEL_EACH = 0.025
FEWEST_PEOPLE = 3
RELABELLINGS = 199
SITES_FOR_RATES = 200_000
RATE_QUANTILE = 0.99
BLOCK_FOR_RELABELLING = 2048


@dataclass(frozen=True)
class Verdict:
    call: Call
    site_p: float
    """Simes's p-value for “no site differs”, which is the smallest q."""
    n_relabellings: int
    n_as_strong: int
    """Relabellings of the people whose shared sites are as strong as those of the true labels."""
    rate_p: float

    @property
    def sites_agree(self) -> bool:
        """People who share ancestry or cell mix share sites too, so the true labels must also stand out."""
        stands_out = self.n_as_strong == 0 or (self.n_as_strong + 1) / (self.n_relabellings + 1) <= LEVEL_EACH
        return self.site_p <= LEVEL_EACH and stands_out

    @property
    def rates_agree(self) -> bool:
        return self.rate_p <= LEVEL_EACH


def has_enough_people(n_cases: int, n_others: int) -> bool:
    return min(n_cases, n_others) >= FEWEST_PEOPLE


def rates_can_tell(n_cases: int, n_controls: int) -> bool:
    return 1 / comb(n_cases + n_controls, n_cases) <= LEVEL_EACH


def reach_verdict(
    reads: Reads, individuals: Individuals, tests: SiteTests, seed: int, progress: Progress = unreported
) -> Verdict:
    is_case, rng = individuals.is_case, np.random.default_rng(seed)
    if not has_enough_people(int(is_case.sum()), int((~is_case).sum())):
        return Verdict("too few samples", 1.0, 0, 0, 1.0)
    site_p = float(np.nanmin(tests.q, initial=1))
    rate_p = _rate_p(excess_dmp_rates(reads, individuals, rng), individuals)
    others = _relabellings(is_case, rng) if site_p <= LEVEL_EACH else np.empty((0, len(is_case)), bool)
    n_as_strong = 0
    if len(others):
        strengths = _strengths(reads, individuals, tests.noise, np.vstack([is_case, others]), progress)
        n_as_strong = int(np.sum(strengths[1:] >= strengths[0]))
    found = Verdict("signal", site_p, len(others), n_as_strong, rate_p)
    return (
        found
        if found.sites_agree or found.rates_agree
        else Verdict("no signal", site_p, len(others), n_as_strong, rate_p)
    )


def excess_dmp_rates(reads: Reads, individuals: Individuals, rng: np.random.Generator) -> Floats:
    """How often each case and control is extreme, beyond what is usual at the sites that they cover.

    Case and control labels are not used, so they can be permuted afterwards. Each site is first thinned to
    its shallowest sample, so that depth cannot pass for signal.
    """
    methylated, total = (x.astype(np.int64) for x in individuals.counts(reads, reads.spread_sites(SITES_FOR_RATES)))
    is_reference = individuals.is_reference
    covered = total[~is_reference] > 0
    levels, depth = _thinned_levels(methylated[~is_reference], total[~is_reference], rng)
    if is_reference.any():
        reference_depth = total[is_reference].sum(axis=0)
        expected = methylated[is_reference].sum(axis=0) / np.maximum(reference_depth, 1)
        usable = covered & (reference_depth > 0) & (covered.sum(axis=0) > 1)
    else:
        expected = ((levels.sum(axis=0) - levels) / np.maximum(covered.sum(axis=0) - 1, 1)).clip(0, 1)
        usable = covered & (covered.sum(axis=0) > 2)
    if not usable.any():
        return np.zeros(len(covered))
    divergences = hellinger(expected, levels, hellinger_weight(depth, depth))
    extreme = usable & (divergences > np.quantile(divergences[usable], RATE_QUANTILE))
    usual = extreme.sum(axis=0) / np.maximum(usable.sum(axis=0), 1)
    return np.asarray((usable * (extreme - usual)).sum(axis=1) / np.maximum(usable.sum(axis=1), 1))


def _thinned_levels(methylated: Integers, total: Integers, rng: np.random.Generator) -> tuple[Floats, Integers]:
    depth = np.where(total > 0, total, total.max(axis=0)).min(axis=0)
    drawn = rng.hypergeometric(methylated, total - methylated, np.minimum(total, depth))
    return drawn / np.maximum(depth, 1), depth


def _rate_p(rates: Floats, individuals: Individuals) -> float:
    is_case = individuals.is_case[~individuals.is_reference]
    return float(stats.mannwhitneyu(rates[is_case], rates[~is_case], alternative="greater").pvalue)


def _relabellings(is_case: Mask, rng: np.random.Generator) -> Mask:
    """Other ways to split the people: all of them if they are few. A split and its mirror image are one."""
    n, n_cases = len(is_case), int(is_case.sum())
    if comb(n, n_cases) <= 2 * RELABELLINGS:
        splits = np.array([np.isin(np.arange(n), cases) for cases in combinations(range(n), n_cases)])
    else:
        splits = np.array([rng.permutation(is_case) for _ in range(RELABELLINGS)])
    splits = np.unique(splits ^ (splits[:, :1] != is_case[0]), axis=0)
    return np.asarray(splits[(splits != is_case).any(axis=1)])


def _strengths(
    reads: Reads, individuals: Individuals, noise: NoiseModel, labellings: Mask, progress: Progress
) -> Floats:
    """Each labelling's sum over sites of exp(z²/2), z being the score statistic.

    z is capped near genome-wide significance, which makes the sum a soft count of strong sites.
    """
    cap, members = 2 * np.log(len(reads)) + 4, labellings.astype(np.float32)

    def strength(block: slice) -> Floats:
        methylated, total = individuals.counts(reads, block)
        weights, levels = noise.weights(total), methylated / np.maximum(total, 1)
        weight = np.maximum(weights.sum(axis=0), 1e-9)
        mean = (weights * levels).sum(axis=0) / weight
        squares = (weights * (levels - mean) ** 2).sum(axis=0)
        prior_squares = noise.prior_df * noise.prior_dispersion * mean * (1 - mean)
        variance = np.maximum((squares + prior_squares) / (noise.prior_df + (total > 0).sum(axis=0)), 1e-12)
        scores = (weights * (levels - mean) / np.sqrt(2 * variance * weight)).astype(np.float32)
        shares = (weights / weight).astype(np.float32)
        sums = np.zeros(len(members))
        for start in range(0, total.shape[1], BLOCK_FOR_RELABELLING):
            sites = slice(start, start + BLOCK_FOR_RELABELLING)
            share = members @ shares[:, sites]
            half_z_squared = (members @ scores[:, sites]) ** 2 / (share * (1 - share) + 1e-4)
            sums += np.exp(np.minimum(half_z_squared, np.float32(cap / 2))).sum(axis=1)
        return sums

    return np.asarray(np.sum(parallel_map(strength, reads.blocks(), progress), axis=0))
