"""From the p-values of windows to each cluster's p-value and q-value.

A cluster's windows overlap and share each person's noise, which makes Simes's method too cautious. The Cauchy
combination (Liu and Xie 2020) is not. The false discovery rate is controlled with weights that the other clusters
suggest, as in independent hypothesis weighting (Ignatiadis and Huber 2021), so that no cluster chooses its own.
"""

import numpy as np

from core.arrays import Floats, Integers, Mask
from core.metrics.qvalues import SIGNIFICANT_Q, benjamini_hochberg

LENGTH_POWERS = (1, 0, 2)
"""A window's weight is its length to one of these. The first gives each size an equal share, and wins any tie."""
LARGEST_P = 0.99
"""A p-value of 1 would outweigh any evidence."""
EXCESS = 1.1
"""The combination is exact only far in the tail. Overlapping normal windows pass 0.001 up to this much too often."""
LEVEL_EDGES = (0.05, 0.1, 0.15, 0.2, 0.3)
"""In a cluster's distance from 0 or 1. One that is methylated in everyone, or in nobody, can hardly differ."""
LEAST_WEIGHT = 0.2
N_FOLDS = 5


def combined_p(p: Floats, lengths: Integers, owners: Integers, n_owners: int) -> Floats:
    """Each owner's p-value under each weighting of its windows, as weightings × owners. NaN for an owner with none."""
    cauchy = 1 / np.tan(np.pi * p.clip(1e-300, LARGEST_P))
    weights = lengths.astype(float) ** np.array(LENGTH_POWERS)[:, None]
    with np.errstate(invalid="ignore"):
        means = [np.bincount(owners, own * cauchy, n_owners) / np.bincount(owners, own, n_owners) for own in weights]
    return np.asarray(np.minimum(EXCESS * np.arctan2(1, means) / np.pi, 1))


def weighted_q(candidates: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Each cluster's p-value and q-value, from `combined_p` and its level over everyone.

    Each fifth of the genome gets the weighting of windows that finds most in the rest, and weighs its clusters by how
    often those of a like level are found there. With nothing found there, this is Benjamini and Hochberg's method.
    """
    tested = np.flatnonzero(~np.isnan(candidates[0]))
    classes = np.searchsorted(LEVEL_EDGES, np.minimum(levels, 1 - levels))
    p = candidates[0].copy()
    weights = np.ones(len(p))
    for fold in np.array_split(tested, min(N_FOLDS, max(len(tested), 1))):
        others = np.setdiff1d(tested, fold, assume_unique=True)
        found = np.array([benjamini_hochberg(each[others]) < SIGNIFICANT_Q for each in candidates])
        if found.any():
            best = found.sum(axis=1).argmax()
            p[fold] = candidates[best, fold]
            rates = _rates(classes[others], found[best])[classes[fold]]
            weights[fold] = LEAST_WEIGHT + (1 - LEAST_WEIGHT) * rates / rates.mean()
    return p, np.maximum(benjamini_hochberg(p / weights), p)


def _rates(classes: Integers, is_found: Mask) -> Floats:
    """The share of each class that was found. Each gets one more find at the overall rate, so that few say little."""
    n_classes = len(LEVEL_EDGES) + 1
    sizes = np.bincount(classes, minlength=n_classes)
    return np.asarray((np.bincount(classes, is_found, n_classes) + 1) / (sizes + 1 / is_found.mean()))
