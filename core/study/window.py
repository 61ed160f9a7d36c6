"""Some rows and columns of a memory-mapped matrix, read only when they are asked for."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from core.arrays import Floats, Integers, Mask


@dataclass(frozen=True, eq=False)
class Window:
    """A view of some rows and columns of a matrix. Indexing it by row reads the values."""

    matrix: Floats
    rows: Integers
    columns: Integers

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns in view."""
        return len(self.rows), len(self.columns)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: int | slice | Integers) -> Floats:
        return np.take(self.matrix[self.rows[rows]], self.columns, axis=-1, mode="wrap")  # the quickest mode


class Values(Protocol):
    """CpGs × samples, such as an array or a `Window`. Ask for a block of rows at a time if there are many."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of CpGs and of samples."""
        ...

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Any, /) -> Floats: ...


def of_samples(values: Values, samples: Mask) -> Window:
    """A view of these samples' columns."""
    whole = as_window(values)
    return Window(whole.matrix, whole.rows, whole.columns[samples])


def of_rows(values: Values, rows: Integers) -> Window:
    """A view of these rows."""
    whole = as_window(values)
    return Window(whole.matrix, whole.rows[rows], whole.columns)


def as_window(values: Values) -> Window:
    """A view of all the values."""
    return values if isinstance(values, Window) else Window(values[:], *map(np.arange, values.shape))
