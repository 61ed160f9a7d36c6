"""Chains of neighbouring sites."""

import numpy as np
import pandas as pd

from core.arrays import Integers
from core.detection.dmps import carriers
from core.detection.potential import PotentialDmps
from core.differences.site_tests import SiteTests
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.study.sites import Sites

FEWEST_SITES = 3


def chain_sites(sites: Sites, rows: Integers, most_gap: int) -> Integers:
    """A region number for each ascending row. An array's probes have no neighbours."""
    if sites.probes is not None:
        return np.arange(len(rows))
    gaps = np.diff(sites.positions[rows].astype(np.int64), prepend=0)
    starts = (gaps > most_gap) | (np.diff(sites.chromosome_of(rows), prepend=-1) > 0)
    return np.cumsum(starts) - 1


def spans(sites: Sites, rows: Integers, regions: Integers) -> pd.DataFrame:
    """chrom, start, end (from 1, inclusive) and the number of sites of each region."""
    grouped = sites.table(rows).groupby(regions)
    return grouped.agg(chrom=("chrom", "first"), start=("pos", "min"), end=("pos", "max"), sites=("pos", "size"))


def region_table(
    potential: PotentialDmps, sites: Sites, tests: SiteTests, cutoff: float, most_gap: int
) -> pd.DataFrame:
    """Clusters of shared sites and anybody's DMPs, most shared sites first, indexed by their first site's row."""
    counts = carriers(potential, len(sites), cutoff)
    rows = np.flatnonzero(counts.any(axis=0) | (tests.q < SIGNIFICANT_Q))
    regions = chain_sites(sites, rows, most_gap)
    by_site = pd.DataFrame(
        {
            "dmps_per_case": counts[1, rows] / potential.is_case.sum(),
            "dmps_per_control": counts[0, rows] / (~potential.is_case).sum(),
            "shared_sites": tests.q[rows] < SIGNIFICANT_Q,
            "difference": tests.difference[rows],
            "row": rows,
        }
    )
    how = {"dmps_per_case": "sum", "dmps_per_control": "sum", "shared_sites": "sum", "difference": "mean", "row": "min"}
    table = spans(sites, rows, regions).join(by_site.groupby(regions).agg(how)).set_index("row")
    return table[table["sites"] >= FEWEST_SITES].sort_values(["shared_sites", "dmps_per_case"], ascending=False)
