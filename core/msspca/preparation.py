"""Label-free preparation: learned on training samples, then applied to any others."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers, row_blocks
from core.errors import InputError

MOST_MISSING = 0.2
MAD_FLOOR_QUANTILE = 0.05
Z_LIMIT = 5.0
FEWEST_CPGS = 10


@dataclass(frozen=True)
class Copa:
    """z = (x - median) / MAD for each CpG.

    Unlike the paper we floor the MAD and clip z; otherwise a few near-constant or SNP probes own the
    first component.
    """

    median: Floats
    mad: Floats

    def apply(self, filled: Floats, rows: Integers) -> Floats:
        """z for the CpGs in `rows`, whose filled values are given."""
        z = (filled - self.median[rows, None]) / self.mad[rows, None]
        return np.clip(z, -Z_LIMIT, Z_LIMIT, out=z)


@dataclass(frozen=True)
class Preparation:
    kept: Integers
    """Rows of the study's matrices that are neither too often missing nor constant."""
    means: Floats
    n_too_missing: int
    n_constant: int

    def fill(self, values: Floats) -> Floats:
        """The kept CpGs, with each gap set to the CpG's training mean."""
        filled = values[self.kept]
        np.copyto(filled, self.means[:, None], where=np.isnan(filled))
        return filled


def fit_preparation(values: Floats) -> Preparation:
    n_missing = np.isnan(values).sum(axis=1)
    measured = n_missing <= MOST_MISSING * values.shape[1]
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    kept = np.flatnonzero(measured & varies)
    if len(kept) < FEWEST_CPGS:
        raise InputError(
            f"Only {len(kept)} CpGs are usable: {np.sum(~measured):,} are missing in over "
            f"{MOST_MISSING:.0%} of the training samples and {np.sum(measured & ~varies):,} never vary.",
            f"At least {FEWEST_CPGS} are needed. Load a fuller matrix, or leave out the emptiest samples.",
        )
    means = [np.nanmean(values[kept[block]], axis=1, dtype=np.float64) for block in row_blocks(len(kept))]
    return Preparation(
        kept=kept,
        means=np.concatenate(means).astype(values.dtype),
        n_too_missing=int(np.sum(~measured)),
        n_constant=int(np.sum(measured & ~varies)),
    )


def fit_copa(filled: Floats) -> Copa:
    median = np.empty(len(filled), filled.dtype)
    mad = np.empty_like(median)
    for block in row_blocks(len(filled)):
        median[block] = np.median(filled[block], axis=1)
        mad[block] = np.median(np.abs(filled[block] - median[block, None]), axis=1)
    positive = mad[mad > 0]
    floor = float(np.quantile(positive, MAD_FLOOR_QUANTILE)) if len(positive) else 1.0
    return Copa(median, np.maximum(mad, floor))


def fill_ages(ages: Floats) -> Floats | None:
    """Ages with gaps set to the mean, or None when they cannot rank anything."""
    known = ages[~np.isnan(ages)]
    if len(np.unique(known)) < 2:
        return None
    return np.where(np.isnan(ages), known.mean(), ages)
