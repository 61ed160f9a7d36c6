"""Do the groups differ at all? The published method never asks, and finds DMPs in pure noise.

Two kinds of evidence share a 5% chance of a false alarm. Both treat people, not sites, as the unit.
"""

from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from typing import Literal, TypeAlias

import numpy as np

from core.arrays import Floats, Mask
from core.detection.rates import Rates, compare_rates
from core.differences.site_tests import FEWEST_PER_SIDE, Individuals, NoiseModel, SiteTests
from core.parallel import parallel_map
from core.progress import Progress, unreported
from core.study.measurements import Measurements
from core.study.samples import Samples

Call: TypeAlias = Literal["signal", "no signal", "too few samples"]

LEVEL_EACH = 0.025
FEWEST_PEOPLE = 3
RELABELLINGS = 199
ENOUGH_SPLITS = 35
"""Four against four: 1 in 35 here and 1 in 70 for the rates stay within 5%. Three against three has 1 in 10."""
MARGIN_AMONG_FEW = 2
LEAST_RATE_RATIO = 2
BLOCK_FOR_RELABELLING = 2048


@dataclass(frozen=True)
class Verdict:
    call: Call
    site_p: float
    """Simes's p-value for “no site differs”, which is the smallest q."""
    n_relabellings: int
    n_as_strong: int
    """Relabellings of the people whose shared sites rival those of the true labels."""
    rates: Rates

    @property
    def sites_agree(self) -> bool:
        """People who share ancestry or cell mix share sites too, so the true labels must also stand out."""
        stands_out = self.n_as_strong == 0 or (self.n_as_strong + 1) / (self.n_relabellings + 1) <= LEVEL_EACH
        return self.site_p <= LEVEL_EACH and stands_out

    @property
    def rates_agree(self) -> bool:
        """With a whole genome, the slightest technical difference would rank the groups apart: hence the ratio."""
        return self.rates.p <= LEVEL_EACH and self.rates.ratio >= LEAST_RATE_RATIO and self.rates.libraries_alike


def has_enough_people(roles: Samples) -> bool:
    """Two controls at least, since the references must be checked against them."""
    sides = roles.n_people(roles.is_case), roles.n_people(~roles.is_case)
    return min(sides) >= FEWEST_PEOPLE and roles.n_people(roles.is_control) >= FEWEST_PER_SIDE


def can_be_judged(roles: Samples, tests: SiteTests) -> bool:
    """References that were set aside cannot make up the third control."""
    return has_enough_people(roles) and bool(np.sum(~tests.individuals.is_case) >= FEWEST_PEOPLE)


def rates_can_tell(n_cases: int, n_controls: int) -> bool:
    return 1 / comb(n_cases + n_controls, n_cases) <= LEVEL_EACH


def reach_verdict(
    measured: Measurements, roles: Samples, tests: SiteTests, seed: int, progress: Progress = unreported
) -> Verdict:
    is_case = tests.individuals.is_case
    rng = np.random.default_rng(seed)
    if not can_be_judged(roles, tests):
        return Verdict("too few samples", 1.0, 0, 0, Rates(1.0, 1.0, True))
    site_p = float(np.nanmin(tests.q, initial=1))
    others = _relabellings(is_case, rng) if site_p <= LEVEL_EACH else np.empty((0, len(is_case)), bool)
    n_as_strong = 0
    if len(others):
        strengths = _strengths(measured, tests.individuals, tests.noise, np.vstack([is_case, others]), progress)
        # Coming first among a few is no proof, so the true labels must then win by a margin.
        margin = 1 if len(others) + 1 >= ENOUGH_SPLITS else MARGIN_AMONG_FEW
        n_as_strong = int(np.sum(margin * strengths[1:] >= strengths[0]))
    found = Verdict("signal", site_p, len(others), n_as_strong, compare_rates(measured, roles, rng))
    return found if found.sites_agree or found.rates_agree else replace(found, call="no signal")


def _relabellings(is_case: Mask, rng: np.random.Generator) -> Mask:
    """Other ways to split the people: all of them if they are few. A split and its mirror image are one."""
    n = len(is_case)
    n_cases = int(is_case.sum())
    if comb(n, n_cases) <= 2 * RELABELLINGS:
        splits = np.array([np.isin(np.arange(n), cases) for cases in combinations(range(n), n_cases)])
    else:
        splits = np.array([rng.permutation(is_case) for _ in range(RELABELLINGS)])
    splits = np.unique(splits ^ (splits[:, :1] != is_case[0]), axis=0)
    return np.asarray(splits[(splits != is_case).any(axis=1)])


def _strengths(
    measured: Measurements, individuals: Individuals, noise: NoiseModel, labellings: Mask, progress: Progress
) -> Floats:
    """Each labelling's sum over sites of exp(z²/2), z being the score statistic.

    z is capped near genome-wide significance, which makes the sum a soft count of strong sites.
    """
    cap = 2 * np.log(len(measured)) + 4
    members = labellings.astype(np.float32)

    def strength(block: slice) -> Floats:
        levels, depth = individuals.observe(measured, block)
        weights = noise.weights(depth)
        weight = np.maximum(weights.sum(axis=0), 1e-9)
        mean = (weights * levels).sum(axis=0) / weight
        squares = (weights * (levels - mean) ** 2).sum(axis=0)
        prior_squares = noise.prior_df * noise.prior_dispersion * mean * (1 - mean)
        variance = np.maximum((squares + prior_squares) / (noise.prior_df + (depth > 0).sum(axis=0)), 1e-12)
        scores = (weights * (levels - mean) / np.sqrt(2 * variance * weight)).astype(np.float32)
        shares = (weights / weight).astype(np.float32)
        sums = np.zeros(len(members))
        for start in range(0, depth.shape[1], BLOCK_FOR_RELABELLING):
            sites = slice(start, start + BLOCK_FOR_RELABELLING)
            share = members @ shares[:, sites]
            half_z_squared = (members @ scores[:, sites]) ** 2 / (share * (1 - share) + 1e-4)
            sums += np.exp(np.minimum(half_z_squared, np.float32(cap / 2))).sum(axis=1)
        return sums

    return np.asarray(np.sum(parallel_map(strength, measured.blocks(), progress), axis=0))
