"""How far one sample's methylation lies from a pooled reference, site by site."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import optimize, special

from core.arrays import Floats, Integers, Mask
from core.detection.ecdf import summarise

Pooling: TypeAlias = Literal["mean", "sum", "median", "jackmean"]
RAW_LEVEL_MARGIN = 1e-3


@dataclass(frozen=True)
class Prior:
    """A beta prior on the level. Prior(0, 0) leaves the raw level as it is."""

    a: float
    b: float

    def level(self, methylated: Integers | Floats, total: Integers | Floats) -> Floats:
        return np.asarray((methylated + self.a) / (total + (self.a + self.b)))


RAW = Prior(0.0, 0.0)


def pool(counts: Integers, covers: Mask, how: Pooling) -> Floats:
    """One kind of read (individuals × sites) pooled over those who cover each site, to whole reads."""
    n_covering = covers.sum(axis=0, dtype=np.int32)
    total = (counts * covers).sum(axis=0, dtype=np.float64)
    match how:
        case "sum":
            return np.asarray(total)
        case "mean":
            pooled = total / np.maximum(n_covering, 1)
        case "jackmean":
            # The mean of the sums that leave one out. A lone individual has no such sum, and is kept.
            pooled = total * np.maximum(n_covering - 1, 1) / np.maximum(n_covering, 1)
        case "median":
            largest_first = np.sort(counts * covers, axis=0)[::-1].astype(np.float64)
            middles = np.array([np.maximum(n_covering - 1, 0) // 2, n_covering // 2])
            pooled = np.take_along_axis(largest_first, middles, axis=0).mean(axis=0)
    return np.asarray(np.rint(pooled))


def pool_levels(levels: Floats, how: Pooling) -> Floats:
    """The same for levels with no depth, NaN where missing. Sums of reads give the mean level."""
    if how == "median":
        return np.asarray(np.ma.median(np.ma.masked_invalid(levels), axis=0).filled(np.nan), np.float64)  # type: ignore[no-untyped-call]
    known = ~np.isnan(levels)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(known, levels, 0).sum(axis=0, dtype=np.float64) / known.sum(axis=0))


def fit_prior(methylated: Integers | Floats, total: Integers | Floats) -> Prior:
    """The beta distribution nearest, by least squares, to the ECDF of (m + 1) / (n + 2)."""
    ecdf = summarise(np.sort((methylated + 1.0) / (total + 2.0))).coarsened()

    def residuals(logs: Floats) -> Floats:
        a, b = np.exp(logs)
        return np.asarray(np.sqrt(ecdf.weights) * (special.betainc(a, b, ecdf.values) - ecdf.cumulative))

    a, b = np.exp(optimize.least_squares(residuals, np.zeros(2), bounds=(-5, 5), gtol=1e-12).x)
    return Prior(float(a), float(b))


def hellinger_weight(depth1: Integers | Floats, depth2: Integers | Floats) -> Floats:
    return np.asarray(2 * (depth1 + 1.0) * (depth2 + 1.0) / (depth1 + (depth2 + 2.0)))


def hellinger(level1: Floats, level2: Floats, weight: Floats | float) -> Floats:
    """Equation 4 of the paper, with the weight on both squares. Under read sampling alone, 2H is χ²(1)."""
    squares = (np.sqrt(level1) - np.sqrt(level2)) ** 2 + (np.sqrt(1 - level1) - np.sqrt(1 - level2)) ** 2
    return np.asarray(weight * squares)


def j_divergence(level1: Floats, level2: Floats) -> Floats:
    """In bits, unweighted. Levels of 0 and 1 are moved just inside, where it is finite."""
    first, second = (np.clip(level, RAW_LEVEL_MARGIN, 1 - RAW_LEVEL_MARGIN) for level in (level1, level2))
    return np.asarray((first - second) * np.log2(first * (1 - second) / (second * (1 - first))) / 2)
