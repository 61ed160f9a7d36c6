"""Positions on a genome, held compactly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Integers, Strings


@dataclass(frozen=True)
class Sites:
    """Sorted by chromosome, then position."""

    chromosomes: tuple[str, ...]
    bounds: Integers
    """Chromosome i holds the rows from bounds[i] up to bounds[i + 1]."""
    positions: Integers
    """Counted from 1."""
    probes: Strings | None = None
    """The ids of an array's probes, whose positions are only their places in this list."""

    def __len__(self) -> int:
        return len(self.positions)

    def by_chromosome(self) -> Iterator[tuple[str, slice]]:
        for name, start, stop in zip(self.chromosomes, self.bounds[:-1], self.bounds[1:], strict=True):
            yield name, slice(int(start), int(stop))

    def chromosome_of(self, rows: Integers) -> Integers:
        return np.searchsorted(self.bounds, rows, side="right") - 1

    def table(self, rows: Integers) -> pd.DataFrame:
        names = pd.Categorical.from_codes(self.chromosome_of(rows), pd.Index(self.chromosomes))
        return pd.DataFrame({"chrom": names, "pos": self.positions[rows].astype(np.int64)})

    def with_probes(self, table: pd.DataFrame, rows: Integers) -> pd.DataFrame:
        return table if self.probes is None else table.assign(cpg=self.probes[rows])


def chromosome_key(name: str) -> str:
    """Equal for “chr1” and “1”, and for “chrM” and “MT”."""
    bare = name.casefold().removeprefix("chr")
    return "m" if bare == "mt" else bare


def natural_order(name: str) -> tuple[tuple[int, int, str], ...]:
    """A sort key that puts 2 before 10, and both before X."""
    pieces = re.findall(r"[0-9]{1,18}|[^0-9]+", chromosome_key(name))
    return tuple((0, int(piece), piece) if piece[0] in "0123456789" else (1, 0, piece) for piece in pieces)


def bounds_of(sizes: list[int]) -> Integers:
    return np.cumsum([0, *sizes])
