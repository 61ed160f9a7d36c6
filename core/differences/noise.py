"""How noisy each person is, and how much the noise varies from site to site."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from core.adjustment.terms import Terms
from core.arrays import Floats, Integers, row_sums
from core.differences.regression import residuals_and_leverages

NOISE_RANGE = (1e-4, 0.9)
FEWEST_FOR_PRIOR = 50
PRIOR_DF_RANGE = (1e-2, 1e4)
CLASS_EDGES = (0.003, 0.01, 0.03, 0.1)
"""In a site's mean distance from 0 or 1."""
FEWEST_IN_CLASS = 500
MOST_LEVERAGE = 0.9
"""Above this, the others can hardly predict a person's level."""
LEAST_CONTRAST = 1 / 3
"""How well a difference in people's noise must show in their distances. In a group of three it shows by half."""
TREND_BINS = 12
FEWEST_IN_BIN = 150


@dataclass(frozen=True)
class Prior:
    """A scaled inverse χ² prior on a site's variance (Smyth 2004), whose centre may follow the level."""

    df: float
    levels: Floats
    log_variances: Floats

    def variance(self, levels: Floats) -> Floats:
        """The prior variance at each of these levels."""
        return np.exp(np.interp(levels, self.levels, self.log_variances))

    def shrunk(self, squares: Floats, df: Floats, levels: Floats) -> Floats:
        """Each site's posterior variance, from its residual sum of squares and degrees of freedom."""
        return np.asarray((self.df * self.variance(levels) + squares) / (self.df + df))


def fit_prior(variances: Floats, df: Floats, levels: Floats | None = None) -> Prior:
    """Fit the prior from the moments of the log variances (Smyth 2004, section 6.2). With `levels`, in bins of them."""
    logs = np.log(variances) - special.digamma(df / 2) + np.log(df / 2)
    order = np.argsort(levels) if levels is not None else np.arange(len(logs))
    bins = np.array_split(order, 1 if levels is None else int(np.clip(len(logs) // FEWEST_IN_BIN, 1, TREND_BINS)))
    along = np.zeros(len(logs)) if levels is None else levels
    knots, centres = (np.array([values[rows].mean() for rows in bins]) for values in (along, logs))
    spread = np.var(logs - np.interp(along, knots, centres), ddof=len(bins))
    most, least = (float(special.polygamma(1, limit / 2)) for limit in PRIOR_DF_RANGE)
    excess = np.clip(spread - special.polygamma(1, df / 2).mean(), least, most)
    low, high = PRIOR_DF_RANGE
    prior_df = float(optimize.brentq(lambda d: special.polygamma(1, d / 2) - excess, low / 2, high * 2))
    return Prior(prior_df, knots, centres + special.digamma(prior_df / 2) - np.log(prior_df / 2))


def weak_prior(variance: float, df: float) -> Prior:
    """A prior with this variance at every level, for when there are too few sites to fit one."""
    return Prior(df, np.zeros(1), np.log([variance]))


def read_weights(levels: Floats, depth: Floats, correlations: Floats) -> Floats:
    """The number of independent reads that each count is worth."""
    return np.asarray(
        depth / (1 + (np.maximum(depth, 1) - 1) * correlations.take(level_classes(levels, depth), axis=0))
    )


def fit_correlations(levels: Floats, depth: Floats, terms: Terms) -> Floats:
    """Classes of site × individuals: each one's beta-binomial correlation.

    People differ far less at unmethylated islands than at intermediate sites, and not the same people.
    """
    basis = np.hstack([terms.nuisance, terms.direction])
    influence = (basis @ basis.T) ** 2
    np.fill_diagonal(influence, 0)
    correlations = [_correlations(levels[rows], depth[rows], terms, influence) for rows in class_rows(levels, depth)]
    return np.clip(correlations, *NOISE_RANGE)


def level_classes(levels: Floats, depth: Floats) -> Integers:
    """Each site's class, by its distance from 0 or 1."""
    level = row_sums(levels) / np.maximum(row_sums(depth > 0), 1)
    return np.asarray(np.searchsorted(CLASS_EDGES, np.minimum(level, 1 - level)))


def class_rows(levels: Floats, depth: Floats) -> list[Integers]:
    """The sites of each class. A small class borrows from the nearest."""
    classes = level_classes(levels, depth)
    return [
        np.argsort(np.abs(classes - number), kind="stable")[: max(np.sum(classes == number), FEWEST_IN_CLASS)]
        for number in range(len(CLASS_EDGES) + 1)
    ]


def _correlations(levels: Floats, depth: Floats, terms: Terms, influence: Floats) -> Floats:
    """By moments, from each individual's distance to what the others predict, given the phenotype and covariates.

    `influence` has each one's share in the variance of each other's prediction, up to a factor.
    """
    covered = 1.0 * (depth > 0)
    sampling = covered / np.maximum(depth, 1)
    residuals, leverages = residuals_and_leverages(levels, covered, terms)
    usable = covered * (leverages < MOST_LEVERAGE)
    inflation = usable / np.maximum(1 - leverages, 1 - MOST_LEVERAGE)
    distances = residuals * inflation
    others = levels - distances
    # Unbiased for π(1 - π), because the individual and the others are independent.
    spread = usable * (levels * (1 - others) + others * (1 - levels)) / 2
    borrowed = spread * leverages * inflation / np.maximum(covered @ influence, 1e-12)

    def expected_squares(variances: Floats) -> Floats:
        """Entry i, j: what individual j's variance adds to individual i's squared distances."""
        matrix = influence * (borrowed.T @ variances)
        np.fill_diagonal(matrix, (spread * variances).sum(axis=0))
        return np.asarray(matrix)

    excess = (distances**2).sum(axis=0) - expected_squares(sampling).sum(axis=1)
    matrix = expected_squares(covered - sampling)
    totals = matrix.sum(axis=1)
    common = excess.sum() / max(totals.sum(), 1e-12)
    # What the design cannot tell apart, such as the noise of the two halves of a pair, stays at the common value.
    scale = np.where(totals > 1e-12, totals, np.inf)
    departures = np.linalg.lstsq(matrix / scale[:, None], (excess - common * totals) / scale, LEAST_CONTRAST)[0]
    return np.asarray(common + departures)
