"""The table of sites, and the little of it that figures need."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import stats

from core.adjustment.terms import Terms
from core.annotation.site_genes import SiteGenes
from core.arrays import Floats, Integers, Mask, evenly_spaced, largest_first, thinned
from core.differences.intervals import interval
from core.differences.models import SiteModel
from core.differences.settings import Thresholds
from core.differences.site_tests import SITES_FOR_NOISE, SiteTests, inflation, site_blocks
from core.metrics.qvalues import SIGNIFICANT_Q, benjamini_hochberg
from core.parallel import parallel_map
from core.study.measurements import Measurements
from core.study.placement import Placement
from core.study.sites import Sites

FEW_CHROMOSOMES = 30
LEAST_WIDTH = 0.022
QQ_POINTS = 400
POWER = 0.8
MEANS_ALIKE = 1e-6
"""Means that differ by less than this differ by rounding."""


@dataclass(frozen=True)
class SiteSummary:
    """The counts of tested and significant sites, with the inflation and the least detectable difference."""

    n_tested: int
    n_significant: int
    n_gains: int
    n_crude: int
    """Those that pass the threshold of q without the covariates or pairs."""
    n_by_q: int
    """Those that pass it with them, whatever their difference."""
    inflation: float
    crude_inflation: float
    least_detectable: float
    """The difference that a typical site would show with 80% power, after Bonferroni's correction."""
    thresholds: Thresholds


@dataclass(frozen=True)
class Overview:
    """What the volcano, Manhattan and QQ plots need of the table of sites."""

    sites: pd.DataFrame
    """As many rows of the table as can be drawn, the significant first, with each one's place x along the genome."""
    qq: pd.DataFrame
    """Some quantiles: expected, p and crude_p."""
    chromosome_ends: Floats


def summarise_sites(tests: SiteTests, terms: Terms, thresholds: Thresholds) -> SiteSummary:
    """Count the tested and significant sites, and work out the inflation and the least detectable difference."""
    n_tested = int(np.sum(~np.isnan(tests.p)))
    is_hit = thresholds.passes(tests.q, tests.difference)
    crude_q = tests.q if tests.unadjusted_p is None else benjamini_hochberg(tests.crude_p)
    se = tests.se[evenly_spaced(len(tests.se), SITES_FOR_NOISE)]
    reach = np.sum(stats.t.isf([SIGNIFICANT_Q / 2 / max(n_tested, 1), 1 - POWER], max(tests.df, 1)))
    return SiteSummary(
        n_tested=n_tested,
        n_significant=int(is_hit.sum()),
        n_gains=int(np.sum(tests.difference[is_hit] > 0)),
        n_crude=int(np.sum(crude_q < thresholds.q)),
        n_by_q=int(np.sum(tests.q < thresholds.q)),
        inflation=inflation(tests.p, terms.tested.shape[1]),
        crude_inflation=inflation(tests.crude_p, terms.tested.shape[1]),
        least_detectable=float(reach * np.median(se[se > 0])) if (se > 0).any() else np.nan,
        thresholds=thresholds,
    )


def site_table(
    measured: Measurements,
    model: SiteModel,
    tests: SiteTests,
    rows: Integers,
    placement: Placement | None,
    genes: SiteGenes | None,
    thresholds: Thresholds,
) -> pd.DataFrame:
    """The table of differences.csv for these rows, and indexed by them. Each group has its mean."""
    individuals = model.terms.individuals
    means = np.empty((len(rows), len(individuals.groups)), np.float32)
    n_people = np.empty(len(rows), np.int32)
    in_order = np.argsort(rows)

    def average(block: slice) -> None:
        levels, depth = individuals.observe(measured, rows[in_order[block]])
        means[in_order[block]] = model.group_means(levels, depth)
        n_people[in_order[block]] = individuals.count_people(depth > 0)

    parallel_map(average, site_blocks(len(rows), model.terms))
    of_means = individuals.outcome.mean_columns(means)
    names = site_names(measured.sites, rows, placement, genes)
    difference = tests.difference[rows]
    low, high = interval(difference, tests.se[rows], tests.p[rows], max(tests.df, 1))
    are_two = len(individuals.groups) == 2 and not model.terms.fixed.size
    limit = 1 if are_two and measured.are_betas else np.inf
    table = {
        **names.filter(["site", "chrom", "pos", "gene"]),
        "case_mean": np.nan,
        "control_mean": np.nan,
        **{name: getattr(tests, name)[rows] for name in ("difference", "se", "p", "q", "crude_p")},
        "low": low.clip(min=-limit),
        "high": high.clip(max=limit),
        **names.filter(["distance", "feature"]),
        **of_means,
        "opposes_means": are_two & (np.sign(difference) * (means[:, -1] - means[:, 0]) < -MEANS_ALIKE),
        "n": n_people,
        "significant": thresholds.passes(tests.q[rows], difference),
        "coefficient": tests.coefficient[rows],
        "statistic": tests.statistic[rows],
    }
    found = pd.DataFrame(table, copy=False).set_axis(rows)
    return found.assign(**individuals.outcome.effect_columns(found))


def site_names(sites: Sites, rows: Integers, placement: Placement | None, genes: SiteGenes | None) -> pd.DataFrame:
    """A table of these rows' site, chrom, pos and gene; and with genes, their distance and feature."""
    places = placement.table(rows) if placement else pd.DataFrame({"chrom": "", "pos": np.full(len(rows), np.nan)})
    of_genes = genes.of_sites(rows) if genes else pd.DataFrame({"gene": ""}, range(len(rows)))
    return pd.DataFrame({"site": _ids(sites, rows, places), **places, **of_genes}, copy=False)


def _ids(sites: Sites, rows: Integers, places: pd.DataFrame) -> "pd.Series[str]":
    if sites.probes is not None:
        return pd.Series(sites.probes[rows], dtype=str)
    prefixes = pa.array([f"{name}:" for name in sites.chromosomes]).take(sites.chromosome_of(rows))
    return pd.Series(pc.binary_join_element_wise(prefixes, pa.array(places["pos"]).cast(pa.string()), ""), dtype=str)


def overview_of(
    tests: SiteTests, is_significant: Mask, table_of: Callable[[Integers], pd.DataFrame], placement: Placement | None
) -> Overview:
    """Thin the sites to as many as can be drawn, keeping the strongest. `table_of` gives the table of some rows."""
    tested = np.flatnonzero(~np.isnan(tests.difference))
    strongest = np.nan_to_num(np.fmin(tests.p, tests.crude_p)[tested], nan=1)
    best = largest_first(-np.nan_to_num(tests.p[tested], nan=1) - ~is_significant[tested], 1000)
    if np.isnan(tests.crude_p).all():
        best = largest_first(np.abs(tests.difference[tested]), 1000)
    sites = table_of(np.union1d(tested[thinned(-strongest)], tested[best]))
    sites = sites.sort_values(
        ["significant", "p", "crude_p", "difference"], ascending=[False, True, True, False], key=abs
    )
    ends = np.zeros(0)
    if placement:
        placed = placement.sites
        lengths = placed.positions[placed.bounds[1:] - 1].astype(np.float64)
        if len(lengths) <= FEW_CHROMOSOMES:  # each needs room for its name
            lengths = np.maximum(lengths, LEAST_WIDTH * lengths.sum())
        ends = np.cumsum(lengths)
        places = placement.places_of(sites.index.to_numpy())
        sites["x"] = np.where(
            places >= 0, (ends - lengths)[placed.chromosome_of(places)] + placed.positions[places], np.nan
        )
    return Overview(sites, _quantiles(tests), ends)


def _quantiles(tests: SiteTests) -> pd.DataFrame:
    n = int(np.sum(~np.isnan(tests.crude_p)))
    shares = (np.unique(np.geomspace(1, max(n, 1), QQ_POINTS).round())[:n] - 0.5) / max(n, 1)
    table = pd.DataFrame({"expected": shares, "p": np.nan, "crude_p": np.nan, "row": -1})
    for name, p in (("crude_p", tests.crude_p), ("p", tests.p)):
        if len(known := np.flatnonzero(~np.isnan(p))):
            table["row"] = rows = known[np.argsort(p[known])[(shares * len(known)).astype(int)]]
            table[name] = p[rows]
    return table
