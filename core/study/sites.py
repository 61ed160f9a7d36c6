"""The sites that were measured, held compactly."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Integers, Mask, Strings


@dataclass(frozen=True, eq=False)
class Sites:
    """Cytosines, sorted by chromosome and position; or an array's probes, which have ids and no positions."""

    chromosomes: tuple[str, ...]
    bounds: Integers
    """Chromosome i holds the rows from bounds[i] up to bounds[i + 1]."""
    positions: Integers
    """Counted from 1."""
    probes: Strings | None = None

    @classmethod
    def of_probes(cls, ids: Strings) -> "Sites":
        """The sites of an array, from its probes' ids."""
        return cls((), bounds_of([]), np.empty(0, np.uint32), ids)

    def __len__(self) -> int:
        return len(self.positions if self.probes is None else self.probes)

    def by_chromosome(self) -> Iterator[tuple[str, slice]]:
        """Each chromosome's name, with the slice of its rows."""
        for name, start, stop in zip(self.chromosomes, self.bounds[:-1], self.bounds[1:], strict=True):
            yield name, slice(int(start), int(stop))

    def chromosome_of(self, rows: Integers) -> Integers:
        """Each row's chromosome, as an index into `chromosomes`."""
        return np.searchsorted(self.bounds, rows, side="right") - 1

    def table(self, rows: Integers) -> pd.DataFrame:
        """A table of these rows' chrom and pos; or for probes, their cpg."""
        if self.probes is not None:
            return pd.DataFrame({"cpg": self.probes[rows]})
        names = pd.Categorical.from_codes(self.chromosome_of(rows), pd.Index(self.chromosomes))
        return pd.DataFrame({"chrom": names, "pos": self.positions[rows].astype(np.int64)})

    def ids(self, rows: Integers | slice) -> Strings:
        """These rows' ids: a probe's name, or a position such as chr1:10497.

        A position is spelt the same whichever way a file names its chromosomes, so that cohorts meet.
        """
        if self.probes is not None:
            return self.probes[rows]
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        prefixes = np.array(list(map(id_prefix, self.chromosomes)))
        return np.strings.add(prefixes[self.chromosome_of(rows)], self.positions[rows].astype(str))

    def rows_of(self, wanted: "SiteIds") -> Integers:
        """The row of each wanted id; -1 for those that are not here. Probes must be sorted."""
        if self.probes is not None:
            return _places_in(self.probes, wanted.ids)
        return self._rows_at(wanted.positions, len(wanted.ids))

    def rows_of_column(self, ids: "pd.Series[str]") -> Integers:
        """As `rows_of`, for a table's column of ids. It is far quicker where they are as many as an array's probes."""
        if self.probes is None:
            return self.rows_of(SiteIds(ids.to_numpy(str)))
        return places_among(ids, self.probes)

    def rows_of_sites(self, wanted: "Sites") -> Integers:
        """The row of each of another cohort's sites; -1 for those that are not here."""
        if self.probes is not None or wanted.probes is not None:
            return self.rows_of(SiteIds(wanted.ids(slice(None))))
        positions = pd.Series(wanted.positions)
        return self._rows_at(
            {chromosome_key(name): positions[rows] for name, rows in wanted.by_chromosome()}, len(wanted)
        )

    def _rows_at(self, positions: Mapping[str, "pd.Series[int]"], n_wanted: int) -> Integers:
        found = np.full(n_wanted, -1)
        for name, rows in self.by_chromosome():
            if rows.stop > rows.start and (asked := positions.get(chromosome_key(name))) is not None:
                places = _places_in(self.positions[rows], asked.to_numpy())
                found[asked.index] = np.where(places >= 0, rows.start + places, -1)
        return found


@dataclass(frozen=True, eq=False)
class SiteIds:
    """Sites to look up, in any order: probe ids, or ids such as chr1:10497."""

    ids: Strings

    @cached_property
    def positions(self) -> dict[str, "pd.Series[int]"]:
        """The positions in the ids that have one, by chromosome key. Each is indexed by its place in `ids`."""
        parts = pd.Series(self.ids, dtype=str).str.extract(r"^(.+):(\d{1,10})$").dropna()
        positions = parts[1].astype(np.int64).clip(upper=2**32 - 1).astype(np.uint32)
        keys = parts[0].map({name: chromosome_key(name) for name in parts[0].unique()})
        return {str(key): own for key, own in positions.groupby(keys)}


def _places_in(ascending: np.ndarray, wanted: np.ndarray) -> Integers:
    nearest = np.searchsorted(ascending, wanted).clip(max=len(ascending) - 1)
    return np.where(ascending[nearest] == wanted, nearest, -1)


def chromosome_key(name: str) -> str:
    """A key shared by a chromosome's spellings, such as “chr1” and “1”, or “chrM” and “MT”."""
    bare = name.casefold().removeprefix("chr")
    return "m" if bare == "mt" else bare


def id_prefix(chromosome: str) -> str:
    """The start of the ids of a chromosome's sites, such as “chr1:”."""
    return f"chr{chromosome_key(chromosome).upper()}:"


def natural_order(name: str) -> tuple[tuple[int, int, str], ...]:
    """A sort key that puts 2 before 10, and both before X."""
    pieces = re.findall(r"[0-9]{1,18}|[^0-9]+", chromosome_key(name))
    return tuple((0, int(piece), piece) if piece[0] in "0123456789" else (1, 0, piece) for piece in pieces)


def bounds_of(sizes: list[int]) -> Integers:
    """Where each of several consecutive runs of these sizes starts, and where the last ends."""
    return np.cumsum([0, *sizes])


def places_among(ids: "pd.Series[str] | Strings", others: "pd.Series[str] | Strings") -> Integers:
    """The first place of each id among the others, or -1. pandas would convert them one by one, which takes seconds."""
    found = pc.index_in(pa.array(ids).cast(pa.large_string()), pa.array(others).cast(pa.large_string()))
    return np.asarray(found.fill_null(-1), np.intp)


def is_among(ids: "pd.Series[str] | Strings", others: "pd.Series[str] | Strings") -> Mask:
    """Whether each id is one of the others."""
    return places_among(ids, others) >= 0
