"""Surrogate variables as further covariates, for batches or a cell mix that nobody recorded.

Iteratively reweighted SVA gives no weight to sites that go with the phenotype, and so loses just the factors that
confound it. So the factors are found within the groups, and a robust regression over the sites then tells how each
differs between them (Wang et al. 2017), allowing for the noise in their loadings (McKennan and Nicolae 2019).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from core.adjustment.terms import COMFORTABLE_DF, Covariate, Terms, association_p
from core.arrays import Floats, Integers, Mask
from core.differences.models import mean_level, unweighted_scale
from core.differences.noise import fit_prior
from core.differences.tables import SiteSummary
from core.metrics.projection import TOLERANCE
from core.preprocessing.sva import CPGS_FOR_FIT
from core.study.measurements import Measurements
from core.validation.verdict import Verdict

MOST_FACTORS = 20
LEAST_COVERED = 0.8
FEWEST_SITES = 100
LEAST_SHARE = 0.05
"""Of the sites, that a factor must move. True sites also vary together, as those of one prognostic signature do."""
ROUNDS = 2
ROBUST_STEPS = 10
FAINTEST = 8
"""A floor under the loadings' true variance, which keeps a slope's error under an eighth of the effects' SD."""
LEAST_VARIANCE = 0.05
TRACY_WIDOM = 2.02
TUKEY = 4.685


@dataclass(frozen=True)
class WithoutHidden:
    """The result with the sheet's covariates alone, to stand beside that with hidden factors."""

    p: Floats
    summary: SiteSummary
    verdict: Verdict


def find_hidden_factors(measured: Measurements, terms: Terms) -> Floats:
    """Individuals × the surrogate variables that the terms leave, and that the study can bear: the strongest first."""
    levels, depth = terms.individuals.observe(measured, measured.spread_sites(CPGS_FOR_FIT))
    is_full = (depth > 0).mean(axis=1) >= LEAST_COVERED
    levels, is_known = levels[is_full], depth[is_full] > 0
    values = unweighted_scale(measured, levels)
    values = np.where(is_known, values, mean_level(values, 1.0 * is_known)[:, None])
    values = values[np.ptp(values, axis=1) > 0]
    if terms.aliased or len(values) < FEWEST_SITES or not (most := _most_factors(terms)):
        return np.zeros((len(terms.individuals), 0))
    nuisance, direction = terms.nuisance, terms.direction
    root: Floats = np.eye(len(direction))
    if terms.repeated_measures is not None:
        root = _root_of_covariance(values, terms)
        values = np.linalg.solve(root, values.T).T
        both = np.linalg.qr(np.linalg.solve(root, np.hstack([nuisance, direction])))[0]
        nuisance, direction = np.hsplit(both, [nuisance.shape[1]])
    design = np.hstack([nuisance, direction])
    residuals = values - values @ design @ design.T
    sds = _moderated_sds(residuals, terms.df)
    count = min(_count_factors(residuals / sds, terms.df) + 1, most)
    if terms.repeated_measures is not None:
        count = min(count, _count_by_signs(residuals / sds, design, terms.individuals.people) + 1)
    for _ in range(ROUNDS):  # a site's own noise is what the factors leave
        scaled = residuals / sds
        within = np.linalg.eigh(scaled.T @ scaled)[1][:, ::-1][:, :count]
        sds = _moderated_sds(residuals - residuals @ within @ within.T, terms.df - count)
    loadings = residuals @ within / sds
    effects = values @ direction / sds

    def completed(kept: Mask) -> Floats:
        between = [_robust_slopes(loadings[:, kept], each) for each in effects.T]
        return np.asarray(within[:, kept] + direction @ np.array(between))

    # A factor that nearly follows the groups is faint within them. So one more is tried than stands out, and
    # breadth is judged with both parts.
    whole = completed(np.ones(count, bool))
    # Along the leading component even noise varies more, the fewer the sites.
    excess = (1 + np.sqrt(terms.df / len(values))) ** 2 - 1
    z = values @ (whole / np.sqrt(np.square(whole).sum(axis=0) + excess)) / sds
    if not (is_broad := np.mean(np.abs(z) > 2, axis=0) - 2 * stats.norm.sf(2) >= LEAST_SHARE).any():
        return np.zeros((len(terms.individuals), 0))
    factors = root @ completed(is_broad)
    return np.asarray(factors / factors.std(axis=0))


def _root_of_covariance(values: Floats, terms: Terms) -> Floats:
    """A square root of the individuals' usual covariance, which differs between a person's visits if people drift.

    Unless the values are first freed of it, drift would pass for factors, and the noise that they left seem small.
    """
    visits, people = terms.repeated_measures, terms.individuals.people
    assert visits is not None
    residuals = terms.residuals(values.T).T - values @ terms.direction @ terms.direction.T
    scaled = residuals / _moderated_sds(residuals, terms.df)
    is_one_person = people[:, None] == people
    of_visit = 1.0 * (visits[:, None] == np.arange(visits.max() + 1))
    sums, counts = (of_visit.T @ each @ of_visit for each in (is_one_person * (scaled.T @ scaled), is_one_person))
    usual = sums / np.maximum(counts, 1)
    # Residuals say nothing of a person's own level. Any variance serves for it, since the model takes it out.
    variances, axes = np.linalg.eigh(is_one_person * (usual / usual.diagonal().mean() + 1)[np.ix_(visits, visits)])
    return np.asarray(axes * np.sqrt(variances.clip(LEAST_VARIANCE)) @ axes.T)


def _most_factors(terms: Terms) -> int:
    """As for the sheet's covariates, half of the degrees of freedom must be left, and enough events."""
    counts = range(min(terms.df - max(COMFORTABLE_DF, terms.df // 2), MOST_FACTORS), 0, -1)
    outcome = terms.individuals.outcome
    return next((each for each in counts if outcome.can_bear(terms.unstratified.shape[1] + each, terms.strata)), 0)


def _count_factors(scaled: Floats, df: int) -> int:
    """How many leading components exceed what noise gives once in a hundred studies (Johnstone 2001)."""
    variances = np.linalg.eigvalsh(scaled.T @ scaled)[::-1][: min(df, len(scaled))]
    left = df - np.arange(len(variances))
    noise = np.cumsum(variances[::-1])[::-1] / left / len(scaled)
    roots = np.sqrt(len(scaled)) + np.sqrt(left)
    edge = roots**2 + TRACY_WIDOM * roots * np.cbrt(len(scaled) ** -0.5 + left**-0.5)
    return int(np.argmin(variances > noise * edge))


def _count_by_signs(scaled: Floats, design: Floats, people: Integers) -> int:
    """How many components exceed the first that is left once each person's residuals get a random sign at each site.

    People drift at some sites and not at others, so no one covariance makes the noise as even as Johnstone assumes.
    """
    flipped = scaled * np.random.default_rng(0).choice([-1, 1], (len(scaled), people.max() + 1))[:, people]
    ours, noise = (np.linalg.eigvalsh(each.T @ each) for each in (scaled, flipped - flipped @ design @ design.T))
    return int(np.sum(ours / ours.sum() > noise[-1] / noise.sum()))


def _moderated_sds(residuals: Floats, df: int) -> Floats:
    """Each site's residual SD, as a column."""
    squares = np.maximum(np.square(residuals).sum(axis=1), TOLERANCE)
    dfs = np.full(len(squares), float(df))
    return np.sqrt(fit_prior(squares / df, dfs).shrunk(squares, dfs, 0 * dfs))[:, None]


def _robust_slopes(loadings: Floats, effects: Floats) -> Floats:
    """The slopes of the sites' effects on their loadings, with Tukey's weights so that true effects hardly count.

    Both have errors of variance 1. Those of the loadings would flatten the slopes, and leave some confounding.
    """
    weights = np.ones(len(effects))
    for _ in range(ROBUST_STEPS):
        variances, axes = np.linalg.eigh((loadings.T * weights) @ loadings)
        true_variances = np.maximum(variances - weights.sum(), FAINTEST * np.sqrt(len(effects)))
        slopes = axes @ (axes.T @ (loadings.T @ (weights * effects)) / true_variances)
        errors = effects - loadings @ slopes
        weights = np.square(
            1 - np.square(errors / (TUKEY * stats.median_abs_deviation(errors, scale="normal"))).clip(max=1)
        )
    return np.asarray(slopes)


def with_hidden_factors(terms: Terms, factors: Floats) -> Terms:
    """The terms, with these factors as further covariates."""
    added = (
        Covariate(
            f"hidden factor {number}", "hidden", own[:, None], association_p(terms.individuals, own[:, None], "hidden")
        )
        for number, own in enumerate(factors.T, 1)
    )
    return replace(terms, covariates=(*terms.covariates, *added)) if factors.size else terms
