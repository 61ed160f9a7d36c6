"""What the Mann-Whitney test counts over pairs of samples.

Counts are exact, so a fold gets its own by subtracting the pairs of its held-out samples, and never sorts.
"""

import numpy as np
from numba import njit

from core.arrays import Floats, Integers, Mask


def count_pairs(values: Floats, is_case: Mask, chosen: Mask) -> Floats:
    """Each CpG's U and its tie term Σ(t³ - t), as far as they come from pairs that hold a `chosen` sample."""
    counts = np.empty((2, len(values)))
    samples = np.flatnonzero(chosen)
    # Each chosen sample is paired with those still there, and then leaves.
    still_there = ~chosen | (np.arange(len(chosen)) > samples[:, None])
    opponents = still_there & (is_case != is_case[samples, None])
    _count(values, samples, is_case, still_there.astype(np.int32), opponents.astype(np.int32), counts)
    return counts


@njit(nogil=True, cache=True)
def _count(
    values: Floats, samples: Integers, is_case: Mask, still_there: Integers, opponents: Integers, counts: Floats
) -> None:
    for cpg in range(len(values)):
        twice_u = ties = np.int64(0)
        for place in range(len(samples)):
            own, is_a_case = values[cpg, samples[place]], is_case[samples[place]]
            twice_wins = n_opponents = tied = np.int32(0)
            for other in range(values.shape[1]):
                below, equal = np.int32(values[cpg, other] < own), np.int32(values[cpg, other] == own)
                twice_wins = np.int32(twice_wins + opponents[place, other] * (2 * below + equal))
                n_opponents = np.int32(n_opponents + opponents[place, other])
                tied = np.int32(tied + still_there[place, other] * equal)
            twice_u += twice_wins if is_a_case else 2 * n_opponents - twice_wins
            ties += 3 * tied * (tied + 1)
        counts[0, cpg], counts[1, cpg] = twice_u / 2, ties
