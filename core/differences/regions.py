"""Regions that differ, by testing each person's mean over windows of neighbouring sites.

Neighbouring sites share each person's own noise, so combining their p-values would call false regions. As in csaw (Lun
and Smyth 2014), the false discovery rate is controlled over clusters of windows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from core.adjustment.terms import Terms
from core.arrays import Floats, Integers, each_step, evenly_spaced
from core.differences.clusters import combined_p, weighted_q
from core.differences.models import SiteModel
from core.differences.settings import Thresholds
from core.differences.site_tests import SiteTest, model_of_sites, site_blocks, sites_for_noise
from core.differences.windows import parts_of_means, window_means, window_test
from core.parallel import parallel_map
from core.progress import Progress, unreported
from core.study.measurements import Measurements, Reads
from core.study.placement import Placement
from core.study.sites import Sites

LARGEST_GAP = 500
LONGEST_CLUSTER = 100
SIZES = (3, 6, 12, 24, 48)
NEIGHBOUR_P = 0.01
COLUMNS = ["chrom", "start", "end", "sites", "difference", "p", "q"]
WindowTest = Callable[[SiteTest, Floats, Floats], Sequence[Floats]]
"""From levels and depths to p-values, and whatever else is wanted."""


@dataclass(frozen=True)
class Regions:
    """The regions that differ, and the number of clusters that were tested."""

    table: pd.DataFrame
    """The significant ones, best first. The index is the place of each one's first site."""
    n_tested: int


@dataclass(frozen=True)
class _Stretches:
    """Each person's running totals along some clusters, from which any window's values follow."""

    offsets: Integers
    """Where each cluster begins among the totals."""
    totals: Floats
    """Weighted departures, weights and depths: 3 × sites + 1 × individuals."""
    site_totals: Floats
    """The sites' overall levels, and whether they have one."""

    @classmethod
    def of(cls, measured: Measurements, placement: Placement, model: SiteModel, clusters: Integers) -> "_Stretches":
        """`clusters` has a row of first place and length for each."""
        owners, steps = each_step(clusters[:, 1])
        of_people, of_sites = parts_of_means(measured, model, placement.rows_at(clusters[owners, 0] + steps))
        totals = np.zeros((3, len(owners) + 1, of_people.shape[2]))
        np.cumsum(of_people, axis=1, out=totals[:, 1:])
        site_totals = np.pad(np.cumsum(of_sites, axis=1), ((0, 0), (1, 0)))
        return cls(np.cumsum(clusters[:, 1]) - clusters[:, 1], totals, site_totals)

    @property
    def levels(self) -> Floats:
        """Each cluster's level over everyone."""
        total, n_sites = np.diff(self.site_totals[:, [*self.offsets, -1]])
        return np.asarray(total / np.maximum(n_sites, 1))

    def observe(self, measured: Measurements, windows: Integers) -> tuple[Floats, Floats]:
        """Each row is a cluster, a start within it and a length."""
        first = self.offsets[windows[:, 0]] + windows[:, 1]
        stop = first + windows[:, 2]
        return window_means(measured, *(each[:, stop] - each[:, first] for each in (self.totals, self.site_totals)))


def find_regions(
    measured: Measurements, placement: Placement, terms: Terms, thresholds: Thresholds, progress: Progress = unreported
) -> Regions:
    """Test every cluster of neighbouring sites, and mark out a region in each that is significant."""
    sizes = SIZES if isinstance(measured, Reads) else (2, *SIZES)
    clusters = cut_clusters(placement.sites, sizes[0])
    if not len(clusters):
        return no_regions()
    stretches_of = partial(_Stretches.of, measured, placement, model_of_sites(measured, terms))

    def model_of_size(size: int) -> SiteTest:
        usable = clusters[clusters[:, 1] > max((each for each in sizes if each < size), default=0)]
        some = usable[evenly_spaced(len(usable), max(int(sites_for_noise(terms) / usable[:, 1].mean()), 1))]
        return window_test(measured, terms, *stretches_of(some).observe(measured, _windows(some, size, sizes)))

    sizes_used = [size for size, smaller in zip(sizes, (0, *sizes), strict=False) if clusters[:, 1].max() > smaller]
    models = dict(zip(sizes_used, parallel_map(model_of_size, sizes_used), strict=True))

    def test_windows(some: Integers, test: WindowTest) -> tuple[_Stretches, Integers, Floats]:
        stretches = stretches_of(some)
        windows = [_windows(some, size, sizes) for size in models]
        pairs = zip(models.values(), windows, strict=True)
        results = np.hstack([test(model, *stretches.observe(measured, own)) for model, own in pairs])
        is_tested = ~np.isnan(results[0])
        return stretches, np.concatenate(windows)[is_tested], results[:, is_tested]

    def test_clusters(some: Integers) -> Floats:
        """Each weighting's p-values, and then the clusters' levels."""
        stretches, windows, (p,) = test_windows(some, lambda model, *observed: [model.test(*observed)])
        levels = stretches.levels * measured.are_betas
        return np.vstack([combined_p(p, windows[:, 2], windows[:, 0], len(some)), levels])

    def describe(some: Integers) -> pd.DataFrame:
        stretches, windows, (p, of_windows, *_) = test_windows(some, lambda model, *observed: model.estimate(*observed))

        def differences(windows: Integers) -> Floats:
            return models[sizes[0]].effects(*stretches.observe(measured, windows))

        best, rough = _best_windows(windows, p, np.sign(of_windows))
        owners, steps = each_step(some[:, 1])
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = differences(np.column_stack([owners, steps, np.ones_like(steps)])) / differences(rough)[owners]
        chosen = _widened(rough, np.split(shares, stretches.offsets[1:]))
        difference = differences(chosen)
        # The test is of the best window, so a region that has grown to oppose it is cut back.
        opposes = ~(difference * of_windows[best] > 0)
        chosen[opposes] = windows[best[opposes]]
        difference[opposes] = of_windows[best[opposes]]
        first = some[:, 0] + chosen[:, 1]
        table = placement.sites.table(first).rename(columns={"pos": "start"}).set_axis(first)
        ends = placement.sites.positions[first + chosen[:, 2] - 1].astype(np.int64)
        return table.assign(end=ends, sites=chosen[:, 2], difference=difference)

    found = np.hstack(parallel_map(test_clusters, _in_blocks(clusters, terms), progress))
    p, q = weighted_q(found[:-1], found[-1])
    n_tested = int(np.sum(~np.isnan(p)))
    if not (hit := q < thresholds.q).any():
        return no_regions(n_tested)
    table = pd.concat(parallel_map(describe, _in_blocks(clusters[hit], terms))).assign(p=p[hit], q=q[hit])
    table = table[thresholds.passes(table["q"], table["difference"])]
    return Regions(table.sort_values(["q", "p"]), n_tested)


def no_regions(n_tested: int = 0) -> Regions:
    """A result with no significant region."""
    return Regions(pd.DataFrame({name: np.empty(0, str if name == "chrom" else float) for name in COLUMNS}), n_tested)


def cut_clusters(sites: Sites, fewest: int) -> Integers:
    """Each cluster's first place and length. Labels play no part. A long cluster is cut into equal pieces."""
    breaks = np.flatnonzero(np.diff(sites.positions) > LARGEST_GAP) + 1
    edges = np.union1d(breaks, sites.bounds)
    lengths = np.diff(edges)
    owners, steps = each_step(n_pieces := -(-lengths // LONGEST_CLUSTER))
    edges = np.append(edges[owners] + lengths[owners] * steps // n_pieces[owners], edges[-1])
    return np.column_stack([edges[:-1], np.diff(edges)])[np.diff(edges) >= fewest]


def _windows(clusters: Integers, size: int, sizes: Sequence[int]) -> Integers:
    """They overlap by half, and the last ends with its cluster. A cluster a little shorter is one window."""
    lengths = clusters[:, 1]
    smaller = max((each for each in sizes if each < size), default=0)
    stride = -(-size // 2)
    owners, steps = each_step((lengths > smaller) * (-(-np.maximum(lengths - size, 0) // stride) + 1))
    widths = np.minimum(lengths[owners], size)
    return np.column_stack([owners, np.minimum(steps * stride, lengths[owners] - widths), widths])


def _best_windows(windows: Integers, p: Floats, signs: Floats) -> tuple[Integers, Integers]:
    """The row of each cluster's best window; and that window, extended over significant neighbours.

    They must be no longer than it, and change the same way.
    """
    order = np.lexsort((p, windows[:, 0]))
    best = []
    chosen = []
    for own in np.split(order, np.flatnonzero(np.diff(windows[order, 0])) + 1):
        cluster, start, length = windows[own[0]]
        agree = own[(p[own] <= NEIGHBOUR_P) & (signs[own] == signs[own[0]]) & (windows[own, 2] <= length)]
        inside = np.zeros(LONGEST_CLUSTER + 2, bool)
        for _, first, width in windows[[own[0], *agree]]:
            inside[first + 1 : first + width + 1] = True
        outside = np.flatnonzero(~inside)
        before, after = outside[np.searchsorted(outside, start + 1) - 1 :][:2]
        best.append(own[0])
        chosen.append((cluster, before, after - before - 1))
    return np.array(best), np.array(chosen)


def _widened(regions: Integers, shares: Sequence[Floats]) -> Integers:
    """Windows give coarse ends. The best fit of a step takes in further sites that change by over half as much as it.

    `shares` are each cluster's sites' differences, as shares of its region's.
    """
    widened = []
    for (cluster, start, length), own in zip(regions, shares, strict=True):
        gains = np.append(0, np.cumsum(np.nan_to_num(own).clip(-1, 2) - 0.5))
        first = np.argmin(gains[: start + 1])
        widened.append((cluster, first, start + length + np.argmax(gains[start + length :]) - first))
    return np.array(widened)


def _in_blocks(clusters: Integers, terms: Terms) -> list[Integers]:
    ends = np.cumsum(clusters[:, 1])
    starts = np.searchsorted(ends, [block.start for block in site_blocks(int(ends[-1]), terms)], side="right")
    return np.split(clusters, np.unique(starts)[1:])
