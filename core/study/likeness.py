"""Samples that are too alike to be different people. Labels play no part."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from core.arrays import Floats, Integers, Mask, evenly_spaced
from core.study.window import Values

CPGS_COMPARED = 2000
FEWEST_NEIGHBOURS = 3
MOST_NEIGHBOURS = 8
FEWEST_CPGS = 100
SHARED_COMPONENTS = 3
COPY_TOLERANCE = 0.05
"""Of the usual distance between samples."""
REPLICATE_SHARE = 0.35
"""Of the squared distance from a sample to its third neighbour."""
MANY_REPLICATES_SHARE = 0.1
"""Of that to a farther one, for when the third is itself a replicate. Stricter, as it may be of another tissue."""


def mean_square_distances(values: Floats) -> Floats:
    """The mean squared difference between samples, over the CpGs that both have; infinite if there are none."""
    known = (~np.isnan(values)).astype(np.float64)
    filled = np.nan_to_num(values).astype(np.float64)
    sums = (filled**2).T @ known + known.T @ filled**2 - 2 * filled.T @ filled
    overlap = known.T @ known
    return np.where(overlap > 0, sums / np.maximum(overlap, 1), np.inf)


def find_copies(values: Floats) -> Mask:
    """A mask of samples × samples: the pairs whose values differ by no more than rounding."""
    mean_squares = mean_square_distances(values)
    usual = np.median(_distance_to_others(mean_squares, len(mean_squares) // 2))
    return np.asarray(mean_squares < COPY_TOLERANCE**2 * usual if np.isfinite(usual) else mean_squares < 1e-12)


def join_replicates(values: Values, people: Integers, is_named: Mask) -> Integers:
    """Each sample's person, with apparent replicates made one: left apart, each would give away the other's label.

    Where the sheet names the subject of both samples, its word stands.
    """
    if is_named.all():
        return people
    linked = (find_replicates(values) & ~(is_named[:, None] & is_named)) | (people[:, None] == people)
    return np.asarray(connected_components(linked.astype(np.int8), directed=False)[1], np.intp)


def find_replicates(values: Values, share: float = REPLICATE_SHARE) -> Mask:
    """A mask of samples × samples: the pairs that are far closer to each other than people are."""
    n_samples = values.shape[1]
    if (some := _compared(values)) is None:
        return np.zeros((n_samples, n_samples), bool)
    distances = _personal_distances(some)
    near = share * _distance_to_others(distances, FEWEST_NEIGHBOURS)
    far = (
        MANY_REPLICATES_SHARE
        * share
        / REPLICATE_SHARE
        * _distance_to_others(distances, min(n_samples // 4, MOST_NEIGHBOURS))
    )
    limit = np.maximum(near, far)
    # A sample with few values lies near the mean of all, and so near every other such sample.
    is_full = np.isnan(some).mean(axis=0) <= 0.5
    return np.asarray((distances < np.minimum(limit[:, None], limit)) & is_full & is_full[:, None])


def closest_others(values: Values, people: Integers) -> Integers | None:
    """For each sample, the closest one of another person. None if there are too few samples or CpGs to tell."""
    if (some := _compared(values)) is None:
        return None
    return np.asarray(np.where(people[:, None] == people, np.inf, _personal_distances(some)).argmin(axis=1))


def _compared(values: Values) -> Floats | None:
    some = values[evenly_spaced(len(values), CPGS_COMPARED)].astype(np.float64)
    some = some[np.isnan(some).mean(axis=1) <= 0.2]
    return some if len(some) >= FEWEST_CPGS and some.shape[1] > 2 * FEWEST_NEIGHBOURS else None


def _personal_distances(values: Floats) -> Floats:
    """Squared distances. Two people may well agree on the few strongest components, so those are levelled."""
    centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    variances, vectors = np.linalg.eigh(centred.T @ centred)
    gram = vectors * np.minimum(variances, variances[-SHARED_COMPONENTS - 1]) @ vectors.T
    return np.asarray(np.diag(gram)[:, None] + np.diag(gram) - 2 * gram)


def _distance_to_others(distances: Floats, neighbour: int) -> Floats:
    """Each sample's, to a neighbour far enough down the list not to be one of its own replicates."""
    return np.sort(distances, axis=1)[:, neighbour]
