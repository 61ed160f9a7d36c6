"""The two models of a site or a window: linear for levels, and quasi-binomial for reads.

Each is first fitted to a spread of sites, for what they have in common, and then applied to any.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import TypeVar

import numpy as np
from scipy import special

from core.adjustment.terms import Terms
from core.arrays import Floats, Mask, evenly_spaced, row_sums
from core.differences.beta_binomial import Counts, fit_factor_prior, likelihood_ratio_p
from core.differences.estimates import Estimates, spread_of
from core.differences.noise import (
    FEWEST_FOR_PRIOR,
    Prior,
    class_rows,
    fit_correlations,
    fit_prior,
    level_classes,
    read_weights,
    weak_prior,
)
from core.differences.regression import AT_THE_EDGE, LinearFit, Predictors, fit_binomial, fit_linear, full_residuals
from core.differences.sphericity import Sphericity, fit_sphericity
from core.metrics.qvalues import SIGNIFICANT_Q, benjamini_hochberg
from core.study.measurements import Measurements, Reads

BETA_MARGIN = 0.001
READS_MARGIN = 0.02
"""A level of 0 from some dozens of reads is no surer than this, and would otherwise be an outlier."""
WINDOW_OFFSET = 0.1
"""People differ in logits, but a plain logit would magnify the noise of reads near 0 and 1."""
FEWEST_PER_GROUP = 2
INFORMATIVE_READS = 2
"""A site says little about dispersion unless a person is expected to have this many reads of each kind."""
FAR_APART = 0.25
Model = TypeVar("Model", bound="SiteModel")
CHECKED_BELOW = 0.02
"""The quasi-binomial p-value holds down to about here."""
MOST_RAISED = 2
VALUES_FOR_FACTORS = 20_000
LEAST_CORRELATION = 1e-3
"""So that a factor can make a site noisy even where most sites of its class are binomial."""


@dataclass(frozen=True)
class Fitted:
    """A model's fit at each site: sums of squares, degrees of freedom and mean level.

    For reads, the explained square is a deviance and the unexplained one is Pearson's.
    """

    explained: Floats
    unexplained: Floats
    tested_df: Floats
    df: Floats
    level: Floats
    sign: Floats
    """Of the coefficient of the last tested column."""
    coefficient: Callable[[], Floats]
    """That coefficient, on the tested scale. For reads it is further work, and few callers need it."""
    weights: Floats
    least_variance: Floats | float = 1e-300
    is_informative: Mask | bool = True
    spread: Floats | float = 1.0
    """The binomial variance of one read, at the fitted levels."""


@dataclass(frozen=True)
class SiteModel:
    """A linear model of M-values, with limma's moderated variances."""

    terms: Terms
    are_betas: bool
    prior: Prior
    sphericity: Sphericity | None = field(default=None, kw_only=True)

    def weights(self, levels: Floats, depth: Floats) -> Floats:
        """Each level's weight in the fit, as sites × individuals; 0 where it is missing."""
        return depth

    def fit(self, levels: Floats, depth: Floats) -> Fitted:
        """Fit each site with and without the phenotype. `levels` and `depth` are sites × individuals."""
        found = fit_linear(self._on_test_scale(levels), weights := self.weights(levels, depth), self.terms)
        level = mean_level(levels, depth)
        squares = found.explained, found.unexplained, found.tested_df, found.df
        return Fitted(*squares, level, np.sign(found.slope), lambda: found.slope, weights)

    def null_residuals(self, levels: Floats, depth: Floats) -> Floats:
        """The weighted residuals of the model without the phenotype."""
        return fit_linear(self._on_test_scale(levels), self.weights(levels, depth), self.terms).residuals

    def level_variance(self, fit: LinearFit, found: Fitted, levels: Floats, depth: Floats) -> Floats:
        """Each site's variance for a level of weight 1, moderated by the test's own prior carried into levels."""
        usual = self.prior.variance(found.level) * mean_level(self._level_slopes(levels) ** 2, depth)
        return np.asarray((self.prior.df * usual + fit.unexplained) / (self.prior.df + fit.df))

    def variance(self, found: Fitted) -> Floats:
        """Each site's residual variance, moderated by the prior."""
        return np.maximum(self.prior.shrunk(found.unexplained, found.df, found.level), found.least_variance)

    def p_values(self, found: Fitted, levels: Floats, depth: Floats) -> Floats:
        """Each site's p-value.

        NaN where a group has too few people with a value, or the covariates leave nothing to test.
        """
        p = self._p_values(found, levels, depth)
        if not self.sphericity:
            return p
        df = self.prior.df + found.df
        own_share = found.unexplained / (df * self.variance(found))
        return self.sphericity.corrected(p, self.residuals(found, levels), found.tested_df, df, own_share)

    def residuals(self, found: Fitted, levels: Floats) -> Floats:
        """The weighted residuals of the linear model with the phenotype."""
        return full_residuals(self._on_test_scale(levels), found.weights, self.terms)

    def _p_values(self, found: Fitted, levels: Floats, depth: Floats) -> Floats:
        """By a moderated F test."""
        enough = ((depth > 0) @ self.terms.individuals.groups.T.astype(float)) >= FEWEST_PER_GROUP
        testable = (row_sums(enough) >= min(enough.shape[1], 2)) & (found.tested_df > 0)
        tested_df = np.maximum(found.tested_df, 1)
        p = special.fdtrc(tested_df, self.prior.df + found.df, found.explained / tested_df / self.variance(found))
        return np.where(testable, np.maximum(p, np.finfo(float).tiny), np.nan)

    def test(self, levels: Floats, depth: Floats) -> Floats:
        """Fit each site, and return its p-value."""
        return self.p_values(self.fit(levels, depth), levels, depth)

    def estimate(self, levels: Floats, depth: Floats) -> Estimates:
        """Each site's p-value, and its difference in levels with a standard error.

        The difference is the model's contrast of the levels themselves: with no covariates, that of the means.
        """
        found = self.fit(levels, depth)
        p = self.p_values(found, levels, depth)
        in_levels = fit_linear(levels, found.weights, self.terms)
        df = self.prior.df + found.df
        is_known = ~np.isnan(p) & (in_levels.tested_df > 0)
        ratio = found.explained / np.maximum(found.tested_df, 1) / self.variance(found)
        if self.terms.tested.shape[1] > 1:
            blank = np.full(len(p), np.nan)
            return Estimates(p, self.effects(levels, depth), blank, df, blank, ratio).where(is_known)
        with np.errstate(invalid="ignore"):
            se = np.sqrt(self.level_variance(in_levels, found, levels, depth)) * in_levels.unscaled_se
        statistic = found.sign * self._statistic(ratio, p)
        return Estimates(p, in_levels.slope, se, df, found.coefficient(), statistic).where(is_known).as_tested()

    def estimate_contrasts(self, levels: Floats, depth: Floats, contrasts: Floats) -> list[Estimates]:
        """The estimates of each contrast, from one fit. Each row of `contrasts` weighs the tested columns."""
        found = self.fit(levels, depth)
        tested, in_levels = (
            fit_linear(values, found.weights, self.terms, contrasts) for values in (self._on_test_scale(levels), levels)
        )
        df = self.prior.df + found.df
        with np.errstate(invalid="ignore", divide="ignore"):
            t = tested.contrasts.T / tested.contrasts_unscaled_se.T / np.sqrt(self.variance(found))
            se = in_levels.contrasts_unscaled_se.T * np.sqrt(self.level_variance(in_levels, found, levels, depth))
        p = np.maximum(2 * special.stdtr(df, -np.abs(t)), np.finfo(float).tiny)
        is_tested = ~np.isnan(self.p_values(found, levels, depth))
        each = zip(p, in_levels.contrasts.T, se, repeat(df), tested.contrasts.T, t)
        return [Estimates(*own).where(is_tested).as_tested() for own in each]

    def effects(self, levels: Floats, depth: Floats) -> Floats:
        """Each site's difference alone. Among several groups it is the range of their means, or the largest change."""
        outcome = self.terms.individuals.outcome
        n_tested = self.terms.tested.shape[1]
        if n_tested > 1 and not outcome.needs_pairs:
            return spread_of(self.group_means(levels, depth))
        if n_tested == 1:
            return fit_linear(levels, self.weights(levels, depth), self.terms).slope
        contrasts = np.array([*np.eye(n_tested), *outcome.contrasts.values()])
        found = fit_linear(levels, self.weights(levels, depth), self.terms, contrasts).contrasts
        return np.asarray(np.fmax.reduce(np.abs(found), axis=1))

    def group_means(self, levels: Floats, depth: Floats) -> Floats:
        """Each group's mean level, as sites × groups, with each person weighted as in the test."""
        weights = self.weights(levels, depth)
        groups = self.terms.individuals.groups.T.astype(float)
        with np.errstate(invalid="ignore"):
            return np.asarray((weights * levels) @ groups / (weights @ groups))

    def scaled_residuals(self, levels: Floats, depth: Floats) -> Floats:
        """The residuals of the model without the phenotype, each site's scaled to a variance of about 1."""
        residuals = self.null_residuals(levels, depth)
        df = np.maximum(row_sums(depth > 0) - self.terms.nuisance.shape[1], 0)
        variance = self.prior.shrunk(
            _row_products(residuals, residuals), df, mean_level(levels, self.weights(levels, depth))
        )
        return np.asarray(residuals / np.sqrt(variance)[:, None])

    def _statistic(self, ratio: Floats, p: Floats) -> Floats:
        """The size of the moderated t, from F."""
        return np.sqrt(ratio)

    def _on_test_scale(self, levels: Floats) -> Floats:
        return m_values(levels) if self.are_betas else levels

    def _level_slopes(self, levels: Floats) -> Floats:
        """The change in level for a unit of the test's scale."""
        betas = levels.clip(BETA_MARGIN, 1 - BETA_MARGIN)
        return np.asarray(np.log(2) * betas * (1 - betas)) if self.are_betas else np.ones(levels.shape)


@dataclass(frozen=True)
class ReadsModel(SiteModel):
    """A quasi-binomial model. A person weighs in by depth, and by how noisy they are over the whole genome."""

    correlations: Floats

    def weights(self, levels: Floats, depth: Floats) -> Floats:
        return read_weights(levels, depth, self.correlations)

    def fit(self, levels: Floats, depth: Floats) -> Fitted:
        weights = self.weights(levels, depth)
        null, null_leverages = fit_binomial(levels, weights, Predictors.of(self.terms, with_phenotype=False))
        full, leverages = fit_binomial(levels, weights, Predictors.for_binomial(self.terms))
        gains = levels * np.log(full / null) + (1 - levels) * np.log((1 - full) / (1 - null))
        spread = full * (1 - full)
        covered = depth > 0
        # Levels fitted as 0 or 1 say nothing about dispersion, unless the others lie far from them.
        tells = covered & ((spread > AT_THE_EDGE) | (np.abs(full - null) > FAR_APART))
        n_covered = np.maximum(row_sums(covered), 1)
        tested = self.terms.tested[:, -1]
        return Fitted(
            explained=np.maximum(2 * _row_products(weights, gains), 0),
            unexplained=_row_products(weights, (levels - full) ** 2 / spread),
            tested_df=row_sums(leverages - null_leverages).round(),
            df=np.maximum(_row_products(tells, 1 - leverages), 0),
            level=mean_level(levels, weights),
            # The likelihood is concave, so its maximum lies where the score at the null points.
            sign=np.sign((weights * (full - null)) @ (tested - tested.mean())),
            coefficient=lambda: fit_linear(special.logit(full), 1.0 * covered, self.terms).slope,
            weights=weights,
            # What read sampling alone would give.
            least_variance=np.maximum(_row_products(weights, 1 / np.maximum(depth, 1)) / n_covered, 1e-12),
            is_informative=_rarer_reads(levels, depth) >= INFORMATIVE_READS * n_covered,
            # Levels fitted as 0 or 1 are not certain.
            spread=(_row_products(weights, spread) + 1) / (row_sums(weights) + 4),
        )

    def null_residuals(self, levels: Floats, depth: Floats) -> Floats:
        weights = self.weights(levels, depth)
        null, _ = fit_binomial(levels, weights, Predictors.of(self.terms, with_phenotype=False))
        return np.asarray((levels - null) * np.sqrt(weights / (null * (1 - null))))

    def level_variance(self, fit: LinearFit, found: Fitted, levels: Floats, depth: Floats) -> Floats:
        return self.variance(found) * found.spread

    def estimate_contrasts(self, levels: Floats, depth: Floats, contrasts: Floats) -> list[Estimates]:
        """A likelihood ratio needs a fit of its own without each contrast."""
        return [replace(self, terms=replace(self.terms, contrast=each)).estimate(levels, depth) for each in contrasts]

    def _statistic(self, ratio: Floats, p: Floats) -> Floats:
        """The size of the z that has this p-value."""
        return np.asarray(-special.ndtri(p / 2))

    def _on_test_scale(self, levels: Floats) -> Floats:
        """Only `residuals` uses it, and the logit of a level of 0 would be an outlier."""
        return levels


@dataclass(frozen=True)
class CheckedReadsModel(ReadsModel):
    """A quasi-binomial model whose small p-values are worked out again by a beta-binomial test.

    That test is a little too bold where a group lacks one kind of read, and the F test is not. So the F test may raise
    its p-value, by a bounded factor, but never lower it.
    """

    factor_priors: Floats
    """One for each class of site."""

    def _p_values(self, found: Fitted, levels: Floats, depth: Floats) -> Floats:
        """Below 0.02, the F test's p-value is kept between one and two times the beta-binomial test's."""
        p = super()._p_values(found, levels, depth)
        small = np.flatnonzero(p < CHECKED_BELOW)
        observed = levels[small], depth[small]
        checked = likelihood_ratio_p(
            _counts(*observed, self.correlations),
            self.factor_priors[level_classes(*observed)],
            (Predictors.of(self.terms, with_phenotype=False), Predictors.for_binomial(self.terms)),
            found.weights[small],
            found.tested_df[small],
        )
        p[small] = p[small].clip(checked, MOST_RAISED * checked).clip(np.finfo(float).tiny)
        return p


@dataclass(frozen=True)
class WindowModel(SiteModel):
    """The model of reads over a window, which are many: linear on a logit scale, weighted as for one site."""

    correlations: Floats

    def weights(self, levels: Floats, depth: Floats) -> Floats:
        return read_weights(levels, depth, self.correlations)

    def _on_test_scale(self, levels: Floats) -> Floats:
        return np.asarray(np.log((levels + WINDOW_OFFSET) / (1 - levels + WINDOW_OFFSET)))

    def _level_slopes(self, levels: Floats) -> Floats:
        return np.asarray((levels + WINDOW_OFFSET) * (1 - levels + WINDOW_OFFSET) / (1 + 2 * WINDOW_OFFSET))


def fit_model(
    measured: Measurements,
    terms: Terms,
    levels: Floats,
    depth: Floats,
    *,
    of_windows: bool = False,
    checks_tails: bool = False,
) -> SiteModel:
    """Choose the model that suits the data, and fit its prior to these sites or windows.

    The usual variance follows the level, except at an array's sites, where we do as limma does. `checks_tails` is for
    the p-values that are reported. Weights and residuals do not need it.
    """
    no_prior = weak_prior(1, df=1e-6)
    if not isinstance(measured, Reads):
        return _with_prior(SiteModel(terms, measured.are_betas, no_prior), levels, depth, trend=of_windows)[0]
    correlations = fit_correlations(levels, depth, terms)
    if of_windows:
        # Windows are few, so somebody may seem quiet by chance. Their weight would make p-values too small.
        correlations = np.maximum(correlations, correlations.mean(axis=1, keepdims=True))
        return _with_prior(WindowModel(terms, True, no_prior, correlations), levels, depth, trend=True)[0]
    blank = ReadsModel(terms, True, weak_prior(1, df=1), correlations)
    model, found = _with_prior(blank, levels, depth, trend=True)
    if not checks_tails:
        return model
    # Cases seldom all change alike, so changed sites would pass for noise.
    changed = benjamini_hochberg(model.p_values(found, levels, depth)) < SIGNIFICANT_Q
    levels, depth = levels[~changed], depth[~changed]
    priors = _factor_priors(model, levels, depth)
    return CheckedReadsModel(terms, True, model.prior, model.correlations, priors, sphericity=model.sphericity)


def _with_prior(model: Model, levels: Floats, depth: Floats, *, trend: bool) -> tuple[Model, Fitted]:
    found = model.fit(levels, depth)
    usable = found.is_informative & (found.tested_df > 0) & (found.df > 0.5) & (found.unexplained > 1e-9)
    if model.terms.repeated_measures is not None:
        model = replace(model, sphericity=fit_sphericity(model.residuals(found, levels), usable, model.terms))
    if usable.sum() < FEWEST_FOR_PRIOR:
        return model, found
    df = found.df[usable]
    prior = fit_prior(found.unexplained[usable] / df, df, found.level[usable] if trend else None)
    return replace(model, prior=prior), found


def _factor_priors(model: ReadsModel, levels: Floats, depth: Floats) -> Floats:
    """Sites with hardly a read of one kind for each parameter would add the likelihood's error, and nothing else."""
    n_parameters = len(model.terms.individuals) - model.terms.df
    tell = _rarer_reads(levels, depth) >= INFORMATIVE_READS * n_parameters
    levels, depth = levels[tell], depth[tell]
    priors = []
    for rows in class_rows(levels, depth):
        some = rows[evenly_spaced(len(rows), max(VALUES_FOR_FACTORS // levels.shape[1], FEWEST_FOR_PRIOR))]
        observed = levels[some], depth[some]
        fit = fit_binomial(levels[some], model.weights(*observed), Predictors.for_binomial(model.terms))
        priors.append(fit_factor_prior(_counts(*observed, model.correlations), *fit))
    return np.array(priors)


def _counts(levels: Floats, depth: Floats, correlations: Floats) -> Counts:
    return Counts.of(levels, depth, np.maximum(correlations, LEAST_CORRELATION)[level_classes(levels, depth)])


def _rarer_reads(levels: Floats, depth: Floats) -> Floats:
    """Each site's number of methylated reads or of unmethylated ones, whichever is less."""
    methylated = _row_products(levels, depth)
    return np.asarray(np.minimum(methylated, row_sums(depth) - methylated))


def m_values(betas: Floats, margin: float = BETA_MARGIN) -> Floats:
    """The base-2 logits of betas, which are first kept this far from 0 and 1."""
    inside = betas.clip(margin, 1 - margin)
    return np.asarray(np.log2(inside / (1 - inside)))


def unweighted_scale(measured: Measurements, levels: Floats) -> Floats:
    """M-values for a model that takes no depths. Transformed values stay as they are."""
    margin = READS_MARGIN if isinstance(measured, Reads) else BETA_MARGIN
    return m_values(levels, margin) if measured.are_betas else levels


def mean_level(levels: Floats, weights: Floats) -> Floats:
    """Each site's weighted mean over individuals; 0 where it has no weight."""
    return np.asarray(_row_products(levels, weights) / np.maximum(row_sums(weights), 1e-300))


def _row_products(first: Floats | Mask, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", first, second))
