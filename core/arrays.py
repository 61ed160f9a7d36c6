"""Names for the array types used throughout."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Strings: TypeAlias = NDArray[np.str_]


def row_blocks(n_rows: int, size: int = 8192) -> list[slice]:
    """Slices that cover the rows, so that temporaries stay small on whole arrays."""
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def evenly_spaced(n_rows: int, at_most: int) -> Integers:
    """Row numbers spread over the whole range; all of them if there are few."""
    return np.linspace(0, n_rows - 1, min(n_rows, at_most)).round().astype(np.intp)
