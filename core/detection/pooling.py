"""The reference: several individuals pooled at each site.

With no reference samples it is pooled anew for every sample in every fold, so the sums are kernels.
"""

from typing import Literal, TypeAlias

import numpy as np
from numba import njit

from core.arrays import Floats, Integers
from core.study.measurements import Levels, Reads

Pooling: TypeAlias = Literal["mean", "sum", "median", "jackmean"]


def pool_reads(reads: Reads, samples: Integers, sites: slice, how: Pooling) -> Floats:
    """Methylated and unmethylated reads, each pooled over those who cover a site, to whole reads."""
    if how == "median":
        methylated, total = reads.at(samples, sites, min_depth=1)
        n_covering = np.count_nonzero(total, axis=0)
        middles = np.array([np.maximum(n_covering - 1, 0) // 2, n_covering // 2])
        largest_first = np.sort([methylated, total - methylated], axis=1)[:, ::-1]
        return np.asarray(np.rint(np.take_along_axis(largest_first, middles[None], axis=1).mean(axis=1)))
    start, stop, _ = sites.indices(len(reads))
    sums = np.zeros((3, stop - start))
    _add_reads(reads.counts.methylated, reads.counts.total, reads.depth_caps, samples, start, sums)
    pooled, n_covering = sums[:2], sums[2]
    if how == "jackmean":  # the mean of the sums that leave one out; a lone individual is kept
        pooled *= np.maximum(n_covering - 1, 1)
    if how != "sum":
        pooled /= np.maximum(n_covering, 1, out=n_covering)
    return np.asarray(np.rint(pooled, out=pooled))


def pool_levels(levels: Levels, samples: Integers, sites: slice, how: Pooling) -> Floats:
    """The mean or median level of these samples at each site; NaN where nobody has one.

    With no depths, the poolings that sum reads give the mean.
    """
    if how == "median":
        known = np.ma.masked_invalid(levels.levels(samples, sites).clip(0, 1))
        return np.asarray(np.ma.median(known, axis=0).filled(np.nan), np.float64)  # type: ignore[no-untyped-call]
    whole = levels.window
    means = np.empty(len(rows := whole.rows[sites]))
    _mean_levels(whole.matrix, rows, whole.columns[samples], means)
    return means


@njit(nogil=True, cache=True)
def _add_reads(
    methylated: Integers, total: Integers, caps: Integers, samples: Integers, start: int, sums: Floats
) -> None:
    of_methylated, of_unmethylated, n_covering = sums[0], sums[1], sums[2]
    for sample in samples:
        own, depths, cap = methylated[sample, start:], total[sample, start:], caps[sample]
        for site in range(len(n_covering)):
            is_usable = 1.0 if (depths[site] > 0) & (depths[site] <= cap) else 0.0
            of_methylated[site] += is_usable * own[site]
            of_unmethylated[site] += is_usable * (float(depths[site]) - own[site])
            n_covering[site] += is_usable


@njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc"})
def _mean_levels(matrix: Floats, rows: Integers, columns: Integers, means: Floats) -> None:
    for place in range(len(rows)):
        row = matrix[rows[place]]
        total = n_known = 0.0
        for index in range(len(columns)):
            level = row[np.uint64(columns[index])]
            is_known = not np.isnan(level)
            total += min(max(level, 0.0), 1.0) if is_known else 0.0
            n_known += is_known
        means[place] = total / n_known
