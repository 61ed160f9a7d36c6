"""Where on the genome a study's sites lie."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Integers
from core.study.sites import Sites, bounds_of, chromosome_key, natural_order, places_among


@dataclass(frozen=True)
class Placement:
    """The measured sites that have a position, and the map between their rows and their places in the genome."""

    sites: Sites
    """Those with a position, in the genome's order. A site's place is its row here."""
    rows: Integers | None = None
    """Each one's row among the measured sites. None where that is its place, as for reads."""

    def rows_at(self, places: Integers) -> Integers:
        """The rows among the measured sites of these places."""
        return places if self.rows is None else self.rows[places]

    def places_of(self, rows: Integers) -> Integers:
        """The place in the genome's order of each of these rows; -1 for a site with no position."""
        return rows if self.rows is None else pd.Index(self.rows).get_indexer(pd.Index(rows))

    def table(self, rows: Integers) -> pd.DataFrame:
        """A table of these rows' chrom and pos, which are empty for a site with no position."""
        if self.rows is None:
            return self.sites.table(rows)
        places = self.places_of(rows)
        known = self.sites.table(places[places >= 0]).set_axis(np.flatnonzero(places >= 0))
        return known.astype({"pos": "Int64"}).reindex(range(len(rows)))

    def between(self, chromosome: str, start: int, end: int) -> slice:
        """The places from `start` to `end`, both included."""
        own = (rows for name, rows in self.sites.by_chromosome() if chromosome_key(name) == chromosome_key(chromosome))
        rows = next(own, slice(0, 0))
        ends = np.clip([start, end + 1], 0, 2**32 - 1).astype(np.uint32)  # or NumPy would convert every position
        return slice(*(rows.start + np.searchsorted(self.sites.positions[rows], ends)).tolist())


def place_sites(sites: Sites, probes: pd.DataFrame | None) -> Placement | None:
    """Put the sites in the genome's order. None if no site has a position.

    A matrix's sites get their positions from a probe table, or from ids such as chr1:10497.
    """
    if sites.probes is None:
        return Placement(sites)
    if probes is not None and "pos" in probes:
        known = probes[["cpg", "chrom", "pos"]].dropna()
        lines = places_among(sites.probes, known["cpg"])
        table = known[["chrom", "pos"]].iloc[lines[lines >= 0]].set_axis(np.flatnonzero(lines >= 0))
    else:
        rows = np.flatnonzero(np.strings.find(sites.probes, ":") >= 0)
        ids = pd.Series(sites.probes[rows], rows, dtype=str)
        table = ids.str.extract(r"^(?P<chrom>.+):(?P<pos>\d{1,9})$").dropna()
    if table.empty:
        return None
    names = sorted(table["chrom"].unique(), key=natural_order)
    numbers = places_among(table["chrom"], np.array(names))
    positions = table["pos"].astype(np.int64).to_numpy(np.uint32)
    order = np.argsort((numbers << 32) + positions, kind="stable")
    placed = Sites(tuple(names), bounds_of(list(np.bincount(numbers))), positions[order])
    return Placement(placed, table.index.to_numpy()[order])
