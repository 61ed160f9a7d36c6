"""Stretches of the genome that are named beforehand, such as promoters, tiles or the user's own, with their sites."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.annotation.gene_rows import locate_genes
from core.arrays import Integers, each_step
from core.study.placement import Placement

TILE = 1000
COLUMNS = ["feature", "chrom", "start", "end", "sites"]


@dataclass(frozen=True)
class Features:
    """Some features, and the sites that each holds. They may overlap."""

    table: pd.DataFrame
    """feature, chrom, start, end and the number of sites. Positions count from 1, and both ends belong to it."""
    rows: Integers
    """The rows of each one's sites, feature after feature."""


NO_FEATURES = Features(pd.DataFrame(columns=COLUMNS), np.empty(0, int))


def features_in(spans: pd.DataFrame, placement: Placement, file: str = "") -> Features:
    """The features of a table of name, chrom, start and end. Raises InputError if no chromosome is the data's."""
    found = locate_genes(spans, placement.sites, file)
    owners, steps = each_step(sizes := found.stop - found.first)
    table = spans.rename(columns={"name": "feature"}).assign(sites=sizes)[COLUMNS].reset_index(drop=True)
    return Features(table, placement.rows_at(found.first[owners] + steps))


def tiles(placement: Placement) -> Features:
    """The tiles of 1,000 bases that hold a site. Each chromosome's first starts at its first base."""
    sites = placement.sites
    numbers = (sites.positions.astype(np.int64) - 1) // TILE
    firsts = np.union1d(np.flatnonzero(np.diff(numbers)) + 1, sites.bounds)
    table = sites.table(firsts[:-1]).assign(start=numbers[firsts[:-1]] * TILE + 1, sites=np.diff(firsts))
    table["end"] = table["start"] + TILE - 1
    table["feature"] = table["chrom"].astype(str) + ":" + table["start"].astype(str) + "-" + table["end"].astype(str)
    return Features(table[COLUMNS], placement.rows_at(np.arange(len(sites))))
