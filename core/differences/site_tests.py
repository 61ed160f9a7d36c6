"""Shared sites: a test, at each site, of the cases against everyone else.

It is a quasi-binomial F test. A person weighs in by depth and by how noisy they are over the whole
genome; each site's dispersion is then shrunk towards the usual one, as limma does for variances. Group
levels are weighted means of raw levels, which unlike transformed levels do not drift with depth.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from core.arrays import Floats, Integers, Mask
from core.evaluation.qvalues import benjamini_hochberg
from core.parallel import parallel_map
from core.progress import Progress, part, unreported
from core.study.measurements import Measurements, Reads
from core.study.samples import Samples

SITES_FOR_NOISE = 100_000
FEWEST_PER_SIDE = 2
REFERENCE_Q = 0.05
NOISE_RANGE = (1e-4, 0.9)
INFORMATIVE_READS = 2
"""A site says little about dispersion unless a person is expected to have this many reads of each kind."""
FEWEST_FOR_PRIOR = 50
PRIOR_DF_RANGE = (1.0, 50.0)


@dataclass(frozen=True)
class Individuals:
    """A person's samples on one side of a comparison, joined so that nobody counts twice there."""

    membership: Floats
    """Individuals × samples."""
    is_case: Mask

    @classmethod
    def of(cls, people: Integers, cases: Mask, others: Mask) -> "Individuals":
        kinds = np.where(cases | others, 2 * people + cases, -1)
        distinct = np.unique(kinds[kinds >= 0])
        return cls((distinct[:, None] == kinds).astype(float), distinct % 2 == 1)

    def observe(self, measured: Measurements, sites: slice | Integers) -> tuple[Floats, Floats]:
        """Levels and depths, both 0 where missing. A level that is not from reads has no sampling error."""
        if isinstance(measured, Reads):
            methylated, total = (self.membership @ counts for counts in measured.at(measured.everyone, sites))
            return methylated / np.maximum(total, 1), total
        levels = measured.levels(measured.everyone, sites).clip(0, 1)
        n_known = self.membership @ ~np.isnan(levels)
        return self.membership @ np.nan_to_num(levels) / np.maximum(n_known, 1), np.where(n_known > 0, np.inf, 0)


@dataclass(frozen=True)
class NoiseModel:
    correlations: Floats
    """Each individual's beta-binomial correlation."""
    prior_df: float
    prior_dispersion: float

    def weights(self, depth: Floats) -> Floats:
        return _weights(depth, self.correlations)


@dataclass(frozen=True)
class SiteTests:
    """For every site; NaN where it was not tested."""

    difference: Floats
    p: Floats
    q: Floats
    noise: NoiseModel
    individuals: Individuals
    references_set_aside: bool = False


@dataclass(frozen=True)
class _Comparison:
    difference: Floats
    deviance: Floats
    pearson: Floats
    df: Floats
    testable: Mask
    least_dispersion: Floats
    """What read sampling alone would give."""


def find_shared_sites(measured: Measurements, roles: Samples, progress: Progress = unreported) -> SiteTests:
    """References join the controls unless they differ from them, as those from another batch would."""
    references = roles.is_reference & ~np.isin(roles.people, roles.people[roles.is_control])
    set_aside = False
    if min(roles.n_people(references), roles.n_people(roles.is_control)) >= FEWEST_PER_SIDE:
        sides = Individuals.of(roles.people, roles.is_control, references)
        set_aside = bool((compare_sides(measured, sides, part(progress, 0, 2)).q < REFERENCE_Q).any())
        progress = part(progress, 1, 2)
    individuals = Individuals.of(roles.people, roles.is_case, roles.is_control if set_aside else ~roles.is_case)
    return replace(compare_sides(measured, individuals, progress), references_set_aside=set_aside)


def compare_sides(measured: Measurements, individuals: Individuals, progress: Progress = unreported) -> SiteTests:
    noise = fit_noise(*individuals.observe(measured, measured.spread_sites(SITES_FOR_NOISE)), individuals.is_case)

    def test_block(block: slice) -> tuple[Floats, Floats]:
        found = _compare(*individuals.observe(measured, block), individuals.is_case, noise.correlations)
        df = noise.prior_df + found.df
        dispersion = np.maximum((noise.prior_df * noise.prior_dispersion + found.pearson) / df, found.least_dispersion)
        p = np.maximum(special.fdtrc(1, df, found.deviance / dispersion), np.finfo(float).tiny)
        return np.where(found.testable, found.difference, np.nan).astype(np.float32), np.where(
            found.testable, p, np.nan
        )

    difference, p = (
        np.concatenate(column) for column in zip(*parallel_map(test_block, measured.blocks(), progress), strict=True)
    )
    return SiteTests(difference, p, benjamini_hochberg(p), noise, individuals)


def fit_noise(levels: Floats, depth: Floats, is_case: Mask) -> NoiseModel:
    correlations = np.full(len(is_case), np.nan)
    for group in (is_case, ~is_case):
        if group.sum() >= FEWEST_PER_SIDE:
            correlations[group] = _correlations(levels[group], depth[group])
    correlations = np.nan_to_num(correlations, nan=NOISE_RANGE[1]).clip(*NOISE_RANGE)
    found = _compare(levels, depth, is_case, correlations)
    informative = found.testable & (found.pearson > 1e-9)
    if np.isfinite(depth).all():
        methylated = np.rint(levels * depth).sum(axis=0)
        rarer_reads = np.minimum(methylated, depth.sum(axis=0) - methylated)
        informative &= rarer_reads >= INFORMATIVE_READS * (depth > 0).sum(axis=0)
    df = found.df[informative]
    return NoiseModel(correlations, *_fit_prior(found.pearson[informative] / df, df))


def _weights(depth: Floats, correlations: Floats) -> Floats:
    """The number of independent reads that each count is worth."""
    sampling = 1 / np.maximum(depth, 1)
    return np.asarray((depth > 0) / (sampling + (1 - sampling) * correlations[:, None]))


def _compare(levels: Floats, depth: Floats, is_case: Mask, correlations: Floats) -> _Comparison:
    covered = (depth > 0).astype(float)
    weights = _weights(depth, correlations)
    pearson = df = deviance = np.zeros(depth.shape[1])
    overall = (weights * levels).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-12)
    means = []
    testable = np.ones(df.shape, bool)
    for members in (is_case.astype(float), 1.0 - is_case):
        n = members @ covered
        weight = np.maximum(members @ weights, 1e-12)
        mean = (members @ (weights * levels) / weight).clip(0, 1)
        spread = mean * (1 - mean)
        varies = spread > 1e-12
        squares = np.maximum(members @ (weights * levels**2) - weight * mean**2, 0)
        pearson = pearson + varies * squares / np.maximum(spread, 1e-12)
        # A group that is all 0 or all 1 says nothing about dispersion, unless the rest lie far from it.
        df = df + (varies | (np.abs(mean - overall) > 0.25)) * np.maximum(n - 1, 0)
        inside = overall.clip(1e-12, 1 - 1e-12)
        deviance = deviance + 2 * weight * (special.rel_entr(mean, inside) + special.rel_entr(1 - mean, 1 - inside))
        testable &= n >= FEWEST_PER_SIDE
        means.append(mean)
    least = np.maximum((weights / np.maximum(depth, 1)).sum(axis=0) / np.maximum(covered.sum(axis=0), 1), 1e-12)
    return _Comparison(means[0] - means[1], np.maximum(deviance, 0), pearson, df, testable, least)


def _correlations(levels: Floats, depth: Floats) -> Floats:
    """By moments, from each individual's distance to the mean of the others in the group."""
    covered = depth > 0
    sampling = covered / np.maximum(depth, 1)
    usable = covered & (covered.sum(axis=0) > 1)
    n_others = np.maximum(covered.sum(axis=0) - 1, 1)
    others = (levels.sum(axis=0) - levels) / n_others
    # Unbiased for π(1 - π), because the individual and the others are independent.
    spread = usable * (levels * (1 - others) + others * (1 - levels)) / 2

    def expected_squares(variances: Floats) -> Floats:
        """Entry i, j: what individual j's variance adds to individual i's squared distances."""
        matrix = (spread / n_others**2) @ variances.T
        np.fill_diagonal(matrix, (spread * variances).sum(axis=1))
        return np.asarray(matrix)

    excess = (usable * (levels - others) ** 2).sum(axis=1) - expected_squares(sampling).sum(axis=1)
    return np.asarray(np.linalg.lstsq(expected_squares(covered - sampling), excess, rcond=1e-2)[0])


def _fit_prior(dispersions: Floats, df: Floats) -> tuple[float, float]:
    """A scaled inverse χ² prior from the moments of the logarithms (Smyth 2004, section 6.2)."""
    if len(dispersions) < FEWEST_FOR_PRIOR:
        return PRIOR_DF_RANGE[0], 1.0
    logs = np.log(dispersions) - special.digamma(df / 2) + np.log(df / 2)
    most, least = (float(special.polygamma(1, limit / 2)) for limit in PRIOR_DF_RANGE)
    excess = np.clip(logs.var(ddof=1) - special.polygamma(1, df / 2).mean(), least, most)
    prior_df = optimize.brentq(
        lambda d: special.polygamma(1, d / 2) - excess, PRIOR_DF_RANGE[0] / 2, PRIOR_DF_RANGE[1] * 2
    )
    return float(prior_df), float(np.exp(logs.mean() + special.digamma(prior_df / 2) - np.log(prior_df / 2)))
