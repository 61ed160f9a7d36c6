"""Samples that are too alike to be different people. Labels play no part."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from core.arrays import Floats, Integers, Mask, evenly_spaced
from core.data.arrays.window import Values

CPGS_COMPARED = 2000
NEIGHBOUR = 3
FEWEST_CPGS = 100
SHARED_COMPONENTS = 3
COPY_TOLERANCE = 0.05
"""Of the usual distance to that neighbour."""
REPLICATE_SHARE = 0.35
"""Of the squared distance from a sample to that neighbour."""


def mean_square_distances(values: Floats) -> Floats:
    """Between samples, over the CpGs that both have; infinite if there are none."""
    known, filled = (~np.isnan(values)).astype(np.float64), np.nan_to_num(values).astype(np.float64)
    sums = (filled**2).T @ known + known.T @ filled**2 - 2 * filled.T @ filled
    overlap = known.T @ known
    return np.where(overlap > 0, sums / np.maximum(overlap, 1), np.inf)


def find_copies(values: Floats) -> Mask:
    """Samples × samples: pairs whose values differ by no more than rounding."""
    mean_squares = mean_square_distances(values)
    return np.asarray(mean_squares < COPY_TOLERANCE**2 * np.median(np.sort(mean_squares, axis=1)[:, NEIGHBOUR]))


def join_replicates(values: Values, people: Integers) -> Integers:
    """`people`, with apparent replicates made one person: left apart, each would give away the other's label."""
    some = values[evenly_spaced(len(values), CPGS_COMPARED)].astype(np.float64)
    some = some[np.isnan(some).mean(axis=1) <= 0.2]
    if len(some) < FEWEST_CPGS or len(people) <= 2 * NEIGHBOUR:
        return people
    centred = np.nan_to_num(some - np.nanmean(some, axis=1, keepdims=True))
    variances, vectors = np.linalg.eigh(centred.T @ centred)
    # Two people may well agree on the few strongest components, so those are levelled.
    gram = vectors * np.minimum(variances, variances[-SHARED_COMPONENTS - 1]) @ vectors.T
    distances = np.diag(gram)[:, None] + np.diag(gram) - 2 * gram
    usual = np.sort(distances, axis=1)[:, NEIGHBOUR]
    linked = (distances < REPLICATE_SHARE * np.minimum(usual[:, None], usual)) | (people[:, None] == people)
    return np.asarray(connected_components(linked.astype(np.int8), directed=False)[1], np.intp)
