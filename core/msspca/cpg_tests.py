"""The five tests of each CpG, on any subset of the training samples."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numba import njit
from scipy import special, stats

from core.arrays import Floats, Integers, Mask, row_blocks
from core.msspca.pairs import Pairings, count_pairs, pairings
from core.msspca.training import Training

Test: TypeAlias = Literal["t", "mwu", "bartlett", "levene", "age"]
Direction: TypeAlias = Literal["all", "hyper", "hypo"]
DIRECTIONS: tuple[Direction, ...] = ("all", "hyper", "hypo")
TESTS: tuple[Test, ...] = ("t", "mwu", "bartlett", "levene", "age")
CPGS_AT_ONCE = 8192


@dataclass(frozen=True)
class Evidence:
    """One test's outcome for every CpG."""

    strength: Floats
    """The size of the statistic: 0 where p is 1. It orders CpGs even where p underflows."""
    effect: Floats
    """Positive for hyper, negative for hypo."""

    def on_side(self, direction: Direction) -> Mask:
        """Marks the CpGs whose effect lies in this direction."""
        if direction == "all":
            return np.ones(len(self.effect), bool)
        return self.effect > 0 if direction == "hyper" else self.effect < 0


def gather_evidence(training: Training, used: Mask) -> dict[Test, Evidence]:
    """Test every CpG on the `used` samples. The others' labels, ages and values play no part."""
    cases = training.is_case & used
    controls = ~training.is_case & used
    ages = np.zeros(len(used)) if training.ages is None else (training.ages - training.ages[used].mean()) * used
    n1, n0 = int(cases.sum()), int(controls.sum())
    pairs = pairings(training.is_case, ~used)
    found = np.empty((len(TESTS) + 3, len(training.filled)))
    for block in row_blocks(len(training.filled), CPGS_AT_ONCE):
        sums = group_sums(training.filled[block], cases, controls, ages, pairs)
        sums[-2:] = training.pair_counts[:, block] - sums[-2:]
        with np.errstate(divide="ignore", invalid="ignore"):
            bartlett = bartlett_statistic(sums[2] / (n1 - 1), n1, sums[3] / (n0 - 1), n0)
        _statistics(sums, bartlett, n1, n0, float(ages @ ages), found, block.start)
    *strengths, difference, wider, r = found
    evidence = dict(zip(TESTS, map(Evidence, strengths, (difference, difference, wider, wider, r)), strict=True))
    return {test: each for test, each in evidence.items() if test != "age" or training.ages is not None}


@njit(nogil=True, cache=True, error_model="numpy")
def _statistics(
    sums: Floats, bartlett: Floats, n1: int, n0: int, age_squares: float, found: Floats, start: int
) -> None:
    """Writes the five strengths and the three effects, from the column `start`."""
    n = n1 + n0
    harmonic = n1 * n0 / n
    for cpg in range(len(bartlett)):
        difference, squares1, squares0 = sums[0, cpg] - sums[1, cpg], sums[2, cpg], sums[3, cpg]
        spread1, spread0, u, ties = sums[4, cpg], sums[5, cpg], sums[7, cpg], sums[8, cpg]
        t = abs(difference) / math.sqrt((squares1 + squares0) / (n - 2) / harmonic)
        z = (abs(u - n1 * n0 / 2) - 0.5) / math.sqrt(n1 * n0 / 12 * (n + 1 - ties / (n * (n - 1))))
        within = max(squares1 - n1 * spread1**2 + squares0 - n0 * spread0**2, 0.0)
        levene = (n - 2) * harmonic * (spread1 - spread0) ** 2 / within
        r = sums[6, cpg] / math.sqrt((squares1 + squares0 + harmonic * difference**2) * age_squares)
        column = start + cpg
        for row, statistic in enumerate((t, z, bartlett[cpg], levene, abs(r))):
            found[row, column] = statistic if statistic > 0 else 0.0  # a constant CpG gives 0/0
        found[5, column], found[6, column] = difference, squares1 / (n1 - 1) - squares0 / (n0 - 1)
        found[7, column] = 0.0 if math.isnan(r) else r


def group_sums(values: Floats, cases: Mask, controls: Mask, ages: Floats, pairs: Pairings) -> Floats:
    """Each CpG's mean, sum of squares and mean absolute deviation by group; product with age; and pair counts."""
    sums = np.empty((9, len(values)))
    _summarise(values, cases.astype(np.float64), controls.astype(np.float64), ages, pairs, sums)
    return sums


def bartlett_statistic(variance1: Floats, n1: int | Integers, variance0: Floats, n0: int | Integers) -> Floats:
    """Bartlett's χ² statistic, with one degree of freedom, for two groups' variances."""
    df1 = n1 - 1
    df0 = n0 - 1
    pooled = (df1 * variance1 + df0 * variance0) / (df1 + df0)
    correction = 1 + (1 / df1 + 1 / df0 - 1 / (df1 + df0)) / 3
    return np.asarray((df1 * np.log(pooled / variance1) + df0 * np.log(pooled / variance0)) / correction)


def p_values(test: Test, strength: Floats, n_samples: int) -> Floats:
    """The two-sided p-values of a test's statistics."""
    df = n_samples - 2
    match test:
        case "t":
            return 2 * stats.t.sf(strength, df)
        case "mwu":
            return 2 * stats.norm.sf(strength)
        case "bartlett":
            return np.asarray(special.erfc(np.sqrt(strength / 2)))  # χ² with 1 degree of freedom, and far quicker
        case "levene":
            return stats.f.sf(strength, 1, df)
        case "age":
            return stats.beta.sf(strength**2, 0.5, df / 2)


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _summarise(values: Floats, case: Floats, control: Floats, ages: Floats, pairs: Pairings, sums: Floats) -> None:
    """`case` and `control` are 1 for the group's used samples."""
    n_cpgs, n_samples = values.shape
    n1 = n0 = 0.0
    for sample in range(n_samples):
        n1 += case[sample]
        n0 += control[sample]
    for cpg in range(n_cpgs):
        sum1 = sum0 = 0.0
        for sample in range(n_samples):
            sum1 += values[cpg, sample] * case[sample]
            sum0 += values[cpg, sample] * control[sample]
        mean1, mean0 = sum1 / n1, sum0 / n0

        squares1 = squares0 = spread1 = spread0 = age_product = 0.0
        for sample in range(n_samples):
            deviation1 = (values[cpg, sample] - mean1) * case[sample]
            deviation0 = (values[cpg, sample] - mean0) * control[sample]
            squares1 += deviation1 * deviation1
            squares0 += deviation0 * deviation0
            spread1 += abs(deviation1)
            spread0 += abs(deviation0)
            age_product += (values[cpg, sample] - mean0) * ages[sample]

        sums[0, cpg], sums[1, cpg], sums[2, cpg], sums[3, cpg] = mean1, mean0, squares1, squares0
        sums[4, cpg], sums[5, cpg], sums[6, cpg] = spread1 / n1, spread0 / n0, age_product
        sums[7, cpg], sums[8, cpg] = count_pairs(values, cpg, pairs)
