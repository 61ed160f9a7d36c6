"""Label-free preparation: learned on training samples, then applied to any others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from core.arrays import Floats, Integers, row_slices
from core.errors import InputError
from core.parallel import parallel_map
from core.study.window import Values, Window, as_window

MOST_MISSING = 0.2
MAD_FLOOR_QUANTILE = 0.05
Z_LIMIT = 5.0
FEWEST_CPGS = 10


@dataclass(frozen=True)
class Copa:
    """COPA scaling: z = (x - median) / MAD for each CpG.

    Unlike the paper we floor the MAD and clip z; otherwise a few near-constant or SNP probes own the first component.
    """

    median: Floats
    mad: Floats

    @classmethod
    def floored(cls, median: Floats, mad: Floats) -> "Copa":
        """The scaling with each MAD raised to the floor."""
        positive = mad[mad > 0]
        floor = float(np.quantile(positive, MAD_FLOOR_QUANTILE)) if len(positive) else 1.0
        return cls(median, np.maximum(mad, floor))

    def apply(self, filled: Floats, rows: Integers) -> Floats:
        """z for the CpGs in `rows`, whose filled values are given."""
        z = filled - self.median[rows, None]
        z /= self.mad[rows, None]
        return np.clip(z, -Z_LIMIT, Z_LIMIT, out=z)


@dataclass(frozen=True)
class Preparation:
    """The CpGs that are kept, and the training means that fill their gaps."""

    kept: Integers
    """Rows of the study's matrices that are neither too often missing nor constant."""
    means: Floats
    n_too_missing: int
    n_constant: int

    def fill(self, values: Values) -> Floats:
        """The kept CpGs' values in memory, with each gap set to the CpG's training mean."""
        view = Filled(self, values)
        filled = np.empty(view.shape, np.float32)
        parallel_map(lambda block: view.read(block, filled[block]), row_slices(len(filled)))
        return filled


@dataclass(frozen=True)
class Filled:
    """The kept CpGs, with each gap set to the CpG's training mean as its row is read."""

    preparation: Preparation
    values: Values

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of kept CpGs and of samples."""
        return len(self), self.values.shape[1]

    def __len__(self) -> int:
        return len(self.preparation.kept)

    def __getitem__(self, rows: slice | Integers) -> Floats:
        return self.read(rows, np.empty((len(self.preparation.kept[rows]), self.shape[1]), np.float32))

    def read(self, rows: slice | Integers, into: Floats) -> Floats:
        """Write these rows into an array, and return it."""
        window, means = self._window, self.preparation.means[rows].astype(np.float32)
        _fill(*_for_kernel(window, self.preparation.kept[rows]), means, into)
        return into

    @cached_property
    def _window(self) -> Window:
        return as_window(self.values)


def _for_kernel(window: Window, rows: slice | Integers) -> tuple[Floats, Integers, Integers]:
    """The matrix, rows and columns, always in the same types, so that a kernel is compiled once."""
    matrix = np.asarray(window.matrix).view()
    matrix.flags.writeable = False
    return matrix, window.rows[rows].astype(np.uint64), window.columns.astype(np.uint64)


@njit(nogil=True, cache=True)
def _fill(matrix: Floats, rows: Integers, columns: Integers, means: Floats, into: Floats) -> None:
    for place in range(len(rows)):
        row, mean = matrix[rows[place]], means[place]
        for index in range(len(columns)):
            value = row[columns[index]]
            into[place, index] = mean if np.isnan(value) else value


@njit(nogil=True, cache=True, fastmath={"reassoc"})
def _describe(matrix: Floats, rows: Integers, columns: Integers, found: Floats) -> None:
    """Writes each row's number of values, their sum, and how many differ from the first."""
    for place in range(len(rows)):
        row = matrix[rows[place]]
        first = np.nan
        for index in range(len(columns)):
            first = row[columns[index]]
            if not np.isnan(first):
                break
        n_known = n_other = 0
        total = 0.0
        for index in range(len(columns)):
            value = row[columns[index]]
            is_known = not np.isnan(value)
            n_known += is_known
            n_other += is_known & (value != first)
            total += value if is_known else 0.0
        found[place, 0], found[place, 1], found[place, 2] = n_known, total, n_other


def fit_preparation(values: Values, fewest: int = FEWEST_CPGS) -> Preparation:
    """Drop the CpGs that are constant or missing in over a fifth of the samples, and take the others' means.

    Raises InputError if fewer than `fewest` are left.
    """
    window, found = as_window(values), np.empty((len(values), 3))
    parallel_map(lambda block: _describe(*_for_kernel(window, block), found[block]), row_slices(len(values)))
    n_known, totals, n_other = found.T
    measured, varies = values.shape[1] - n_known <= MOST_MISSING * values.shape[1], n_other > 0
    means = (totals / np.maximum(n_known, 1)).astype(window.matrix.dtype)
    kept = np.flatnonzero(measured & varies)
    if len(kept) < fewest:
        raise InputError(
            f"Only {len(kept)} CpGs are usable: {np.sum(~measured):,} are missing in over "
            f"{MOST_MISSING:.0%} of the training samples and {np.sum(measured & ~varies):,} never vary.",
            f"At least {fewest} are needed. Load a fuller matrix, or leave out the emptiest samples.",
        )
    return Preparation(
        kept=kept,
        means=means[kept],
        n_too_missing=int(np.sum(~measured)),
        n_constant=int(np.sum(measured & ~varies)),
    )


def fit_copa(filled: Values) -> Copa:
    """Fit each CpG's median and floored MAD."""
    blocks = row_slices(len(filled))
    return Copa.floored(*np.hstack(parallel_map(lambda block: medians_and_mads(np.sort(filled[block])), blocks)))


def medians_and_mads(ascending: Floats) -> Floats:
    """Those of each sorted row, as 2 × rows.

    The values nearest to the median are neighbours, so the MAD needs no second sort.
    """
    n = ascending.shape[1]
    middles = (n - 1) // 2, n // 2
    median = (ascending[:, middles[0]] + ascending[:, middles[1]]) / 2
    above = np.ascontiguousarray(ascending.T) - median
    lower, upper = (np.maximum(-above[: n - k], above[k:]).min(axis=0) for k in middles)
    return np.array([median, (lower + upper) / 2])


def fill_ages(ages: Floats) -> Floats | None:
    """Ages with gaps set to the mean, or None when they cannot rank anything."""
    known = ages[~np.isnan(ages)]
    if len(np.unique(known)) < 2:
        return None
    return np.where(np.isnan(ages), known.mean(), ages)
