"""Some rows and columns of a memory-mapped matrix, read only when they are asked for."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from core.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Window:
    matrix: Floats
    rows: Integers
    columns: Integers

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: int | slice | Integers) -> Floats:
        return np.take(self.matrix[self.rows[rows]], self.columns, axis=-1)


Values: TypeAlias = Floats | Window
"""CpGs × samples. Index it by rows alone, and a block at a time if there are many."""


def of_samples(values: Values, samples: Mask) -> Values:
    return (
        Window(values.matrix, values.rows, values.columns[samples])
        if isinstance(values, Window)
        else values[:, samples]
    )
