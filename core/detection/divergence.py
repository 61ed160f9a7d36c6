"""How far one sample's methylation lies from a pooled reference, site by site."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable
from scipy import optimize, special

from core.arrays import Floats, Integers, Mask
from core.detection.ecdf import summarise

RAW_LEVEL_MARGIN = 1e-3


@dataclass(frozen=True)
class BetaPrior:
    """A beta prior on the level. BetaPrior(0, 0) leaves the raw level as it is."""

    a: float
    b: float

    def level(self, methylated: Integers | Floats, total: Integers | Floats) -> Floats:
        """The posterior mean of the level, given the reads."""
        return np.asarray(_posterior(methylated, total, self.a, self.b))


RAW = BetaPrior(0.0, 0.0)


def fit_prior(methylated: Integers | Floats, total: Integers | Floats) -> BetaPrior:
    """The beta distribution nearest, by least squares, to the ECDF of (m + 1) / (n + 2)."""
    ecdf = summarise(np.sort((methylated + 1.0) / (total + 2.0))).coarsened()

    def residuals(logs: Floats) -> Floats:
        a, b = np.exp(logs)
        return np.asarray(np.sqrt(ecdf.weights) * (special.betainc(a, b, ecdf.values) - ecdf.cumulative))

    a, b = np.exp(optimize.least_squares(residuals, np.zeros(2), bounds=(-5, 5), gtol=1e-12).x)
    return BetaPrior(float(a), float(b))


# These take arrays, or single numbers inside the kernel.


@register_jitable
def _posterior(methylated: Any, total: Any, a: float, b: float) -> Any:
    return (methylated + a) / (total + (a + b))


@register_jitable
def hellinger_weight(depth1: Any, depth2: Any) -> Any:
    """The weight of a Hellinger divergence: the harmonic mean of the two depths, each plus one."""
    return 2 * (depth1 + 1.0) * (depth2 + 1.0) / (depth1 + (depth2 + 2.0))


@register_jitable
def hellinger(level1: Any, level2: Any, weight: Any) -> Any:
    """The Hellinger divergence: equation 4 of the paper, with the weight on both squares.

    Under read sampling alone, 2H is χ²(1).
    """
    return weight * ((np.sqrt(level1) - np.sqrt(level2)) ** 2 + (np.sqrt(1 - level1) - np.sqrt(1 - level2)) ** 2)


@register_jitable
def j_divergence(level1: Any, level2: Any) -> Any:
    """The J divergence, in bits and unweighted. Levels of 0 and 1 are moved just inside, where it is finite."""
    first = np.minimum(np.maximum(level1, RAW_LEVEL_MARGIN), 1 - RAW_LEVEL_MARGIN)
    second = np.minimum(np.maximum(level2, RAW_LEVEL_MARGIN), 1 - RAW_LEVEL_MARGIN)
    return (first - second) * np.log2(first * (1 - second) / (second * (1 - first))) / 2


@njit(nogil=True, cache=True, error_model="numpy")
def measure_reads(
    counts: Floats, passes: Mask, priors: tuple[float, ...], is_j: bool, tv: Floats, divergence: Floats
) -> None:
    """Write each site's TV and divergence, or 0 unless it `passes`.

    `counts` has the reference's methylated and total reads and then the sample's, and `priors` their a and b.
    """
    for site in range(len(passes)):
        m1, n1, m2, n2 = counts[0, site], counts[1, site], counts[2, site], counts[3, site]
        usual, own = _posterior(m1, n1, priors[0], priors[1]), _posterior(m2, n2, priors[2], priors[3])
        value = j_divergence(usual, own) if is_j else hellinger(usual, own, hellinger_weight(n1, n2))
        tv[site] = m2 / n2 - m1 / n1 if passes[site] else 0.0
        divergence[site] = value if passes[site] else 0.0
