"""Either data, either method: counts as a matrix of levels, and betas in the shape of counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Strings
from core.errors import InputError
from core.io.matrices.reader import Matrix
from core.study.counts import SiteCounts
from core.study.sites import Sites, bounds_of, chromosome_key

LEAST_DEPTH = 4
LEAST_COVERED_SHARE = 0.5
LEVEL_STEPS = 10_000
ARRAY = "array"


def level_matrix(counts: SiteCounts, samples: Sequence[str], notes: Sequence[str]) -> Matrix:
    rows = np.flatnonzero((counts.total >= LEAST_DEPTH).mean(axis=0) >= LEAST_COVERED_SHARE)
    values = np.empty((len(rows), len(samples)), np.float32)
    for column, (methylated, total) in enumerate(zip(counts.methylated, counts.total, strict=True)):
        values[:, column] = methylated[rows] / np.where(total[rows] >= LEAST_DEPTH, total[rows], np.nan)
    note = (
        f"A level is methylated over total reads, and is missing below {LEAST_DEPTH} reads. {len(rows):,} of "
        f"{len(counts.sites):,} sites have one in at least half of the samples, and are kept."
    )
    return Matrix(site_ids(counts.sites, rows), tuple(samples), values, True, (*notes, note))


def site_ids(sites: Sites, rows: np.ndarray) -> Strings:
    """Spelt the same whichever way a file names its chromosomes, so that cohorts meet."""
    prefixes = np.array([f"chr{chromosome_key(name).upper()}:" for name in sites.chromosomes])
    return np.strings.add(prefixes[sites.chromosome_of(rows)], sites.positions[rows].astype(str))


def levels_as_counts(matrix: Matrix, samples: Sequence[str]) -> SiteCounts:
    """Betas in steps of 1 / LEVEL_STEPS. Probes have no position, so they stand in order of id."""
    order = np.argsort(matrix.cpgs)
    methylated, total = np.zeros((2, len(samples), len(order)), np.uint16)
    for row, column in enumerate(pd.Index(matrix.samples).get_indexer(pd.Index(samples))):
        betas = matrix.values[order, column]
        total[row] = LEVEL_STEPS * ~np.isnan(betas)
        methylated[row] = np.rint(LEVEL_STEPS * np.nan_to_num(betas).clip(0, 1))
    sites = Sites((ARRAY,), bounds_of([len(order)]), np.arange(1, len(order) + 1, dtype=np.uint32), matrix.cpgs[order])
    return SiteCounts(sites, methylated, total)


def require_betas(matrix: Matrix, file: str) -> None:
    if not matrix.are_betas:
        raise InputError(
            "Its values are transformed, and signal detection needs methylation levels.",
            "Load betas, percents or M-values.",
            file=file,
        )
