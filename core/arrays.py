"""Names for the array types used throughout, and ways to walk over long arrays."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.progress import checkpoint

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Strings: TypeAlias = NDArray[np.str_]
Value = TypeVar("Value")

MOST_POINTS = 3000
"""A page crawls with more in one chart."""


def row_slices(n_rows: int, size: int = 8192) -> list[slice]:
    """Slices that cover the rows, so that temporaries stay small on whole arrays."""
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def row_blocks(n_rows: int, size: int = 8192) -> Iterator[slice]:
    """Slices that cover the rows, for a loop that can be cancelled between them."""
    for block in row_slices(n_rows, size):
        checkpoint()
        yield block


def row_sums(matrix: Floats | Mask) -> Floats:
    """Each row's sum. For short rows, a product is several times faster than `sum`."""
    return np.asarray(matrix @ np.ones(matrix.shape[1]))


def largest_first(values: Floats, count: int) -> Integers:
    """The places of the `count` largest, without sorting the rest. Ties go to the earlier place."""
    least = np.partition(values, -count)[-count] if count < len(values) else -np.inf
    places = np.flatnonzero(values >= least)
    return places[np.argsort(-values[places], kind="stable")[:count]]


def evenly_spaced(n_rows: int, at_most: int) -> Integers:
    """Row numbers spread over the whole range; all of them if there are few."""
    return np.linspace(0, n_rows - 1, min(n_rows, at_most)).round().astype(np.intp)


def each_step(counts: Integers) -> tuple[Integers, Integers]:
    """For counts of 2 and 3, the owners 0, 0, 1, 1, 1 and the steps 0, 1, 0, 1, 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def thinned(importance: Floats, at_most: int = MOST_POINTS) -> Integers:
    """The points worth drawing: the most important half of the budget, and an even share of the rest."""
    top = largest_first(importance, at_most // 2)
    rest = np.delete(np.arange(len(importance)), top)
    return np.append(top, rest[evenly_spaced(len(rest), at_most // 2)])


class OnDemand(Mapping[str, Value]):
    """Values that are opened only while they are in use, since a thousand mapped files cannot all be open."""

    def __init__(self, names: Collection[str], open_one: Callable[[str], Value]) -> None:
        self._names = names
        self._open = open_one

    def __getitem__(self, name: str) -> Value:
        return self._open(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
