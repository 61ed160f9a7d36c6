"""A regression at every site, each with weights of its own.

The largest factor, such as the pairs or the chips, is taken out by its means, and so costs no columns.
"""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from core.adjustment.terms import Terms
from core.arrays import Floats, Integers

RANK_TOLERANCE = 1e-12
LEAST_LEVEL = 1e-10
AT_THE_EDGE = 1e-4
"""A level whose binomial variance is below this was fitted as 0 or 1."""
MOST_STEPS = 30
LONGEST_STEP = 3.0
CONVERGED = 1e-6
FEW_LEVELS = 4
"""Up to this many, a vectorised pass for each level of the factor beats one pass for all."""


@dataclass(frozen=True)
class Predictors:
    """A design matrix: one factor, as each individual's level, and further columns."""

    factor: Integers
    columns: Floats
    """Columns × individuals."""

    @classmethod
    def of(cls, terms: Terms, *, with_phenotype: bool) -> "Predictors":
        """The design of these terms, with or without the phenotype. The phenotype's columns come last."""
        covariates = list(terms.covariates)
        factor = terms.blocks
        if not terms.n_blocks and (factors := [each for each in covariates if each.is_factor]):
            covariates.remove(largest := max(factors, key=lambda each: each.columns.shape[1]))
            factor = largest.columns.argmax(axis=1)
        tested = terms.tested[:, : None if with_phenotype else 0]
        columns = np.hstack([terms.fixed, *map(terms.columns_of, covariates), tested - tested.mean(axis=0)])
        return cls(factor.astype(np.int64), np.ascontiguousarray(columns.T))

    @classmethod
    def for_binomial(cls, terms: Terms) -> "Predictors":
        """The full model. With no other factor the groups are one, and the fit starts from their means."""
        null = cls.of(terms, with_phenotype=False)
        if null.factor.any() or terms.fixed.size or len(terms.individuals.groups) < 2:
            return cls.of(terms, with_phenotype=True)
        return cls(terms.individuals.groups.argmax(axis=0).astype(np.int64), null.columns)


@dataclass(frozen=True)
class LinearFit:
    """A linear model's fit at each site."""

    explained: Floats
    """The sum of squares that the phenotype takes from the null model."""
    unexplained: Floats
    tested_df: Floats
    df: Floats
    slope: Floats
    unscaled_se: Floats
    """These two are of the last tested column."""
    residuals: Floats
    """Of the null model, weighted (sites × individuals)."""
    contrasts: Floats
    contrasts_unscaled_se: Floats
    """These two are sites × contrasts, and NaN where a site's values cannot give one."""


def fit_linear(values: Floats, weights: Floats, terms: Terms, contrasts: Floats | None = None) -> LinearFit:
    """Fit weighted least squares at each site. Both arrays are sites × individuals; a missing value has weight 0.

    Each row of `contrasts` has a weight for every tested column.
    """
    return _fit_linear(values, weights, terms, np.zeros((0, terms.tested.shape[1])) if contrasts is None else contrasts)


def residuals_and_leverages(values: Floats, weights: Floats, terms: Terms) -> tuple[Floats, Floats]:
    """The residuals and leverages of the linear model with the phenotype, each as sites × individuals."""
    # Where every level is a half, a logistic model weighs people as the linear one does.
    leverages = fit_binomial(np.full(values.shape, 0.5), weights, Predictors.for_binomial(terms))[1]
    return full_residuals(values, weights, terms), leverages


def full_residuals(values: Floats, weights: Floats, terms: Terms) -> Floats:
    """The weighted residuals of the linear model with the phenotype, as sites × individuals."""
    return _fit_linear(values, weights, terms, np.zeros((0, 0))).residuals


def _fit_linear(values: Floats, weights: Floats, terms: Terms, contrasts: Floats) -> LinearFit:
    full = Predictors.of(terms, with_phenotype=True)
    table = np.zeros((6, len(values)))
    residuals = np.empty(values.shape)
    # Sites with equal weights share their basis, so those with no gap go together.
    order = np.argsort((weights != 1).any(axis=1), kind="stable")
    found = np.zeros((2, len(values), len(contrasts)))
    weighing = np.stack([contrasts, contrasts]).astype(float)
    _linear(
        *_as_rows(values, weights), order, weighing, full.columns, full.factor, *_space(full), table, residuals, found
    )
    explained, unexplained, tested_df, df, slope, unscaled_se = table
    return LinearFit(explained, unexplained, tested_df, df, slope, unscaled_se, residuals, found[0], np.sqrt(found[1]))


def fit_binomial(levels: Floats, weights: Floats, predictors: Predictors) -> tuple[Floats, Floats]:
    """A logistic model's fitted levels and leverages, by reweighted least squares."""
    fitted, leverages = np.zeros((2, *levels.shape))
    _binomial(*_as_rows(levels, weights), predictors.columns, predictors.factor, *_space(predictors), fitted, leverages)
    return fitted, leverages


def _as_rows(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    return np.ascontiguousarray(values, np.float64), np.ascontiguousarray(weights, np.float64)


def _space(predictors: Predictors) -> tuple[Floats, Floats, Floats]:
    """Made here because allocating inside the kernels would double the time that they take to compile."""
    n_columns, n = predictors.columns.shape
    return np.zeros((n_columns + 1, n)), np.zeros((2, n)), np.zeros((2, int(predictors.factor.max()) + 1))


@njit(nogil=True, cache=True, error_model="numpy")
def _linear(
    values: Floats,
    weights: Floats,
    order: Integers,
    contrasts: Floats,
    columns: Floats,
    factor: Integers,
    basis: Floats,
    rows: Floats,
    sums: Floats,
    table: Floats,
    residuals: Floats,
    of_contrasts: Floats,
) -> None:
    """`contrasts[0]` weighs the tested columns, which are the last. `contrasts[1]` gets the same for their basis."""
    own, n = len(columns), len(factor)
    n_contrasts, n_nuisance = contrasts.shape[1], own - contrasts.shape[2]
    roots = rows[0]
    last_length = along = 0.0
    df = tested_df = 0
    for place in range(len(order)):
        site = order[place]
        is_new = place == 0
        for i in range(n):
            is_new |= weights[site, i] != weights[order[place - 1], i]
        if is_new:
            df = tested_df = 0
            for i in range(n):
                roots[i] = math.sqrt(weights[site, i])
                df += roots[i] > 0
            df -= _weigh_factor(roots, factor, sums)
            for column in range(own):
                last_length = _add_to_basis(columns, column, roots, factor, sums, basis)
                df -= last_length > 0
                tested_df += last_length > 0 and column >= n_nuisance
            if n_contrasts:
                _carry_to_basis(contrasts, columns, roots, basis)
        for i in range(n):
            basis[own, i] = roots[i] * values[site, i]
        _take_out_factor(basis, own, roots, factor, sums)
        for column in range(n_nuisance):
            _take_out(basis, own, column)
        for i in range(n):
            residuals[site, i] = basis[own, i]
        for column in range(n_nuisance, own):
            along = _take_out(basis, own, column)
            table[0, site] += along**2
            for each in range(n_contrasts):
                of_contrasts[0, site, each] += contrasts[1, each, column - n_nuisance] * along
                of_contrasts[1, site, each] += contrasts[1, each, column - n_nuisance] ** 2
        table[1, site] = _product(basis, own, own)
        table[2, site], table[3, site] = tested_df, df
        table[4, site], table[5, site] = along / last_length, 1 / last_length


@njit(nogil=True, cache=True, error_model="numpy")
def _carry_to_basis(contrasts: Floats, columns: Floats, roots: Floats, basis: Floats) -> None:
    """Forward substitution. A contrast that needs a column which the others give cannot be estimated, and gets NaN."""
    n_tested = contrasts.shape[2]
    first = len(columns) - n_tested
    for column in range(n_tested):
        for each in range(contrasts.shape[1]):
            contrasts[1, each, column] = contrasts[0, each, column]
        for earlier in range(column + 1):
            along = 0.0
            for i in range(len(roots)):
                along += basis[first + earlier, i] * roots[i] * columns[first + column, i]
            for each in range(contrasts.shape[1]):
                left = contrasts[1, each, column]
                if earlier < column:
                    left -= along * contrasts[1, each, earlier]
                else:
                    left = left / along if along else 0.0 if abs(left) < CONVERGED else math.nan
                contrasts[1, each, column] = left


@njit(nogil=True, cache=True, error_model="numpy")
def _binomial(
    levels: Floats,
    weights: Floats,
    columns: Floats,
    factor: Integers,
    basis: Floats,
    rows: Floats,
    sums: Floats,
    fitted: Floats,
    leverages: Floats,
) -> None:
    own, n = len(columns), len(factor)
    roots, moves = rows[0], rows[1]
    for site in range(len(levels)):
        for level in range(sums.shape[1]):
            sums[0, level] = sums[1, level] = 0.0
        for i in range(n):
            sums[0, factor[i]] += weights[site, i]
            sums[1, factor[i]] += weights[site, i] * levels[site, i]
        for i in range(n):
            fitted[site, i] = _inside(sums[1, factor[i]] / max(sums[0, factor[i]], 1e-300))
            leverages[site, i] = weights[site, i] / max(sums[0, factor[i]], 1e-300)
        if own == 0:  # the factor's means are the fit
            continue
        for _ in range(MOST_STEPS):
            for i in range(n):
                variance = fitted[site, i] * (1 - fitted[site, i])
                roots[i] = math.sqrt(weights[site, i] * variance)
                moves[i] = basis[own, i] = roots[i] * (levels[site, i] - fitted[site, i]) / variance
            _weigh_factor(roots, factor, sums)
            _take_out_factor(basis, own, roots, factor, sums)
            for column in range(own):
                _add_to_basis(columns, column, roots, factor, sums, basis)
                _take_out(basis, own, column)
            gain, longest = 0.0, LONGEST_STEP
            for i in range(n):
                gain += (moves[i] - basis[own, i]) ** 2
                moves[i] = (moves[i] - basis[own, i]) / roots[i] if roots[i] > 0 else 0.0
                longest = max(longest, abs(moves[i]))
            if gain < CONVERGED:
                break
            for i in range(n):
                odds = fitted[site, i] / (1 - fitted[site, i]) * math.exp(moves[i] * LONGEST_STEP / longest)
                fitted[site, i] = _inside(odds / (1 + odds))
        for i in range(n):
            leverages[site, i] = roots[i] ** 2 / max(sums[0, factor[i]], 1e-300)
            for column in range(own):
                leverages[site, i] += basis[column, i] ** 2


@njit(nogil=True, cache=True, inline="always")
def _inside(level: float) -> float:
    return min(max(level, LEAST_LEVEL), 1 - LEAST_LEVEL)


@njit(nogil=True, cache=True)
def _weigh_factor(roots: Floats, factor: Integers, sums: Floats) -> int:
    """Puts each level's weight in `sums[0]`, and counts the levels that have any."""
    for level in range(sums.shape[1]):
        sums[0, level] = 0.0
    n_levels = 0
    for i in range(len(factor)):
        n_levels += sums[0, factor[i]] == 0 and roots[i] > 0
        sums[0, factor[i]] += roots[i] ** 2
    return n_levels


@njit(nogil=True, cache=True, error_model="numpy")
def _add_to_basis(columns: Floats, column: int, roots: Floats, factor: Integers, sums: Floats, basis: Floats) -> float:
    """Gram-Schmidt. Returns the length that is new; 0, with a row of zeros, if the earlier terms give this one."""
    for i in range(len(factor)):
        basis[column, i] = roots[i] * columns[column, i]
    before = _product(basis, column, column)
    _take_out_factor(basis, column, roots, factor, sums)
    for earlier in range(column):
        _take_out(basis, column, earlier)
    after = _product(basis, column, column)
    length = math.sqrt(after) if after > RANK_TOLERANCE * before else 0.0
    scale = 1 / length if length else 0.0
    for i in range(len(factor)):
        basis[column, i] *= scale
    return length


@njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc"})
def _take_out_factor(basis: Floats, row: int, roots: Floats, factor: Integers, sums: Floats) -> None:
    if sums.shape[1] <= FEW_LEVELS:
        for level in range(sums.shape[1]):
            total = 0.0
            for i in range(len(factor)):
                total += roots[i] * basis[row, i] * (factor[i] == level)
            mean = total / max(sums[0, level], 1e-300)
            for i in range(len(factor)):
                basis[row, i] -= roots[i] * mean * (factor[i] == level)
        return
    for level in range(sums.shape[1]):
        sums[1, level] = 0.0
    for i in range(len(factor)):
        sums[1, factor[i]] += roots[i] * basis[row, i]
    for level in range(sums.shape[1]):
        sums[1, level] /= max(sums[0, level], 1e-300)
    for i in range(len(factor)):
        basis[row, i] -= roots[i] * sums[1, factor[i]]


@njit(nogil=True, cache=True, fastmath=True)
def _take_out(basis: Floats, row: int, unit: int) -> float:
    along = _product(basis, row, unit)
    for i in range(basis.shape[1]):
        basis[row, i] -= along * basis[unit, i]
    return along


@njit(nogil=True, cache=True, fastmath=True)
def _product(basis: Floats, first: int, second: int) -> float:
    total = 0.0
    for i in range(basis.shape[1]):
        total += basis[first, i] * basis[second, i]
    return total
