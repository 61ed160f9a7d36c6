"""What the Mann-Whitney test counts over pairs of samples: each CpG's U, and its tie term Σ(t³ - t).

Counts are exact, so a fold gets its own by subtracting the pairs of its held-out samples, and never sorts.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from core.arrays import Floats, Integers, Mask

TIED = 1 << 16
"""One 32-bit sum holds a sample's wins and, in these units, its ties. Both fit, up to 32,767 samples."""


class Pairings(NamedTuple):
    """Pairs of samples to count over: for each chosen sample, what it gains from each other sample."""

    samples: Integers
    is_case: Mask
    if_below: Integers
    if_equal: Integers
    most: Integers


def count_all_pairs(values: Floats, ascending: Floats, is_case: Mask) -> Floats:
    """Each CpG's U and tie term over all samples, as 2 × CpGs. `ascending` has the same rows, sorted."""
    counts = np.empty((2, len(values)))
    _count_all(np.sort(values.compress(is_case, axis=1)), ascending, counts)
    return counts


def pairings(is_case: Mask, chosen: Mask) -> Pairings:
    """The pairs that hold a `chosen` sample. Each is paired with those still there, and then leaves."""
    samples = np.flatnonzero(chosen)
    still_there = ~chosen | (np.arange(len(chosen)) > samples[:, None])
    opponents = still_there & (is_case != is_case[samples, None])
    if_below, if_equal = (each.astype(np.int32) for each in (2 * opponents, opponents + TIED * still_there))
    return Pairings(samples, is_case[samples], if_below, if_equal, if_below.sum(axis=1))


@njit(nogil=True, cache=True)
def _count_all(cases: Floats, ascending: Floats, counts: Floats) -> None:
    """Walks up each CpG's values beside its sorted cases. Among equal values, the cases are taken first."""
    n_cases = cases.shape[1]
    for cpg in range(len(cases)):
        twice_u = ties = tied = cases_seen = cases_tied = 0
        previous = np.nan
        for place in range(ascending.shape[1]):
            value = ascending[cpg, place]
            is_tied = value == previous
            is_case = cases_seen < n_cases and cases[cpg, cases_seen] == value
            tied = (tied + 1) * is_tied
            ties += 3 * tied * (tied + 1)
            cases_tied = cases_tied * is_tied + is_case
            # A case beats the controls before it, and a control draws with the cases that equal it.
            twice_u += 2 * (place - cases_seen) if is_case else cases_tied
            cases_seen += is_case
            previous = value
        counts[0, cpg], counts[1, cpg] = twice_u / 2, ties


@njit(nogil=True, cache=True, inline="always")
def count_pairs(values: Floats, cpg: int, pairs: Pairings) -> tuple[float, float]:
    """One CpG's U and tie term, over these pairs."""
    samples, is_case, if_below, if_equal, most = pairs
    twice_u = ties = 0
    for place in range(len(samples)):
        own = values[cpg, samples[place]]
        total = np.int32(0)
        for other in range(values.shape[1]):
            below, equal = -np.int32(values[cpg, other] < own), -np.int32(values[cpg, other] == own)
            total = np.int32(total + (below & if_below[place, other]) + (equal & if_equal[place, other]))
        tied, twice_wins = divmod(int(total), TIED)
        twice_u += twice_wins if is_case[place] else most[place] - twice_wins
        ties += 3 * tied * (tied + 1)
    return twice_u / 2, ties
