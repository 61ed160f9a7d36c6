"""The reads that are fit to use."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from core.arrays import Integers, evenly_spaced, row_slices
from core.progress import checkpoint
from core.study.counts import Context, SiteCounts

BLOCK_SITES = 1 << 16
SITES_FOR_DEPTH_CAP = 2_000_000


@dataclass(frozen=True)
class Filters:
    min_depth: Annotated[int, Field(ge=1)] = 4
    top_depth_share: Annotated[float, Field(ge=0, le=0.5)] = 0.001
    """A sample's deepest sites are dropped: they are mostly repeats and PCR copies."""
    min_methylated: Annotated[int, Field(ge=0)] = 0
    context: Context = "CG"
    pool_strands: bool = False


@dataclass(frozen=True)
class Reads:
    counts: SiteCounts
    filters: Filters
    depth_caps: Integers

    def __len__(self) -> int:
        return len(self.counts.sites)

    def blocks(self) -> list[slice]:
        return row_slices(len(self), BLOCK_SITES)

    def at(self, samples: Integers, sites: slice | Integers, min_depth: int | None = None) -> tuple[Integers, Integers]:
        """Methylated and total reads (samples × sites), both 0 where the depth is out of bounds."""
        checkpoint()
        where = (samples, sites) if isinstance(sites, slice) else np.ix_(samples, sites)
        methylated, total = self.counts.methylated[where], self.counts.total[where]
        usable = (total >= (min_depth or self.filters.min_depth)) & (total <= self.depth_caps[samples, None])
        methylated *= usable
        total *= usable
        return methylated, total

    def spread_sites(self, at_most: int) -> Integers:
        return evenly_spaced(len(self), at_most)


def filter_reads(counts: SiteCounts, filters: Filters) -> Reads:
    step = len(counts.sites) // SITES_FOR_DEPTH_CAP + 1
    depths = (total[::step][total[::step] > 0] for total in counts.total)
    caps = [np.quantile(each, 1 - filters.top_depth_share) if len(each) else 0 for each in depths]
    no_cap = filters.top_depth_share == 0
    return Reads(counts, filters, counts.total.max(axis=1) if no_cap else np.array(caps).astype(counts.total.dtype))
