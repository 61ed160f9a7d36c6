"""One sample against its reference: its divergences, their fitted distribution, and the sites in its tail."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from core.arrays import Floats, Integers, Mask, evenly_spaced
from core.detection import divergence
from core.detection.divergence import RAW, BetaPrior
from core.detection.fits import FURTHER_FAMILIES, USUAL_FAMILIES, Fit, fit_families
from core.detection.pooling import Pooling, pool_levels, pool_reads
from core.study.measurements import Levels, Measurements, Reads

FEWEST_DIVERGENCES = 21
CURVE_POINTS = 300
TV_QUANTILE = 0.95


@dataclass(frozen=True)
class DivergenceSettings:
    """How the reference is pooled, and how divergences are measured and fitted."""

    pooling: Pooling = "mean"
    levels: Literal["posterior", "raw"] = "posterior"
    measure: Literal["hellinger", "j"] = "hellinger"
    further_families: bool = False
    alpha: Annotated[float, Field(gt=0, le=0.5)] = 0.05


@dataclass(frozen=True)
class Tail:
    """Some of one sample's sites. Wherever a cutoff is applied, they ascend by divergence."""

    sites: Integers
    tv: Floats
    """The raw level minus the reference's: positive for a gain of methylation."""
    divergence: Floats

    def __len__(self) -> int:
        return len(self.sites)

    def take(self, rows: Mask | Integers | slice) -> "Tail":
        """The tail at these of its own rows."""
        return Tail(self.sites[rows], self.tv[rows], self.divergence[rows])

    def from_cutoff(self, cutoff: float) -> "Tail":
        """The sites whose divergence is at or above the cutoff."""
        return self.take(slice(int(np.searchsorted(self.divergence, np.float32(cutoff))), None))


@dataclass(frozen=True)
class Profile:
    """One sample's divergences from its reference: their distribution, its fits and the sites in its tail."""

    n_sites: int
    """Those with enough reads on both sides."""
    n_positive: int
    tv_quantile: float
    priors: tuple[BetaPrior, ...]
    """The reference's, then the sample's."""
    fits: tuple[Fit, ...]
    curve_values: Floats
    curve_beyond: Floats
    """The share of divergences at or above each curve value: enough points to draw the ECDF and its tail."""
    tail: Tail
    """Every site beyond the lowest critical value of any fit."""


@dataclass(frozen=True)
class Pair:
    """The reference's counts and the sample's, at the sites that pass the filters."""

    kept: Integers
    methylated1: Floats
    total1: Floats
    methylated2: Floats
    total2: Floats


def profile_sample(
    measured: Measurements, sample: int, reference: Integers, settings: DivergenceSettings
) -> Profile | None:
    """Measure a sample's divergences from its reference, and fit their distribution.

    None if the sample shares too few sites with its reference to fit anything.
    """
    priors = _priors(measured, sample, reference, settings)
    # Sites that fail the filters stay at 0, which no later step counts.
    tv = np.zeros(len(measured), np.float32)
    values = np.zeros(len(measured), np.float32)
    n_sites = sum(
        int(np.count_nonzero(_measure(measured, sample, reference, settings, priors, block, tv[block], values[block])))
        for block in measured.blocks()
    )
    ascending = np.sort(values)
    ascending = ascending[np.searchsorted(ascending, np.float32(0), side="right") :]
    if len(ascending) < FEWEST_DIVERGENCES:
        return None
    families = USUAL_FAMILIES + FURTHER_FAMILIES if settings.further_families else USUAL_FAMILIES
    fits = fit_families(ascending, families, settings.alpha)
    n = len(ascending)
    places = np.union1d(evenly_spaced(n, CURVE_POINTS), n - np.geomspace(1, n, CURVE_POINTS).round().astype(int))
    curve_values = ascending[places]
    del ascending  # on a whole genome, each of these arrays is a hundred megabytes
    in_tail = np.flatnonzero(values > np.nanmin([fit.critical for fit in fits]))
    # Positive floats sort as their bits do, and numbers several times faster than their places.
    in_tail = np.sort(values[in_tail].view(np.int32).astype(np.int64) << 32 | in_tail) & 0xFFFFFFFF
    return Profile(
        n_sites=n_sites,
        n_positive=n,
        priors=priors,
        fits=fits,
        curve_values=curve_values,
        curve_beyond=(n - places) / n,
        tail=Tail(in_tail.astype(np.int32), tv[in_tail], values[in_tail]),
        tv_quantile=_quantile_of_size(np.abs(tv, out=tv), n_sites),
    )


def _quantile_of_size(sizes: Floats, n_sites: int) -> float:
    """Of |TV| over the sites that pass the filters. The others are 0, and so sort first. It reorders `sizes`."""
    place, share = divmod(TV_QUANTILE * (n_sites - 1), 1)
    sizes.partition(first := len(sizes) - n_sites + int(place))
    return float(np.quantile([sizes[first], sizes[first + 1 :].min()], share))


def pair_with_reference(
    reads: Reads, sample: int, reference: Integers, sites: slice, settings: DivergenceSettings
) -> Pair:
    """Pool the reference's reads, and set the sample's beside them at the sites that pass the filters."""
    counts, passes = _counts_beside(reads, sample, reference, sites, settings)
    kept = np.flatnonzero(passes)
    return Pair(kept, *counts.take(kept, axis=1))


def _counts_beside(
    reads: Reads, sample: int, reference: Integers, sites: slice, settings: DivergenceSettings
) -> tuple[Floats, Mask]:
    """The reference's methylated and total reads and the sample's, as 4 × sites; and which sites pass the filters."""
    pooled = pool_reads(reads, reference, sites, settings.pooling)
    pooled[1] += pooled[0]
    counts = np.vstack([pooled, *reads.at(np.array([sample]), sites)])
    passes = (counts[1] >= reads.filters.min_depth) & (counts[3] > 0)
    if reads.filters.min_methylated:
        passes &= np.maximum(counts[0], counts[2]) >= reads.filters.min_methylated
    return counts, passes


def _priors(
    reads: Measurements, sample: int, reference: Integers, settings: DivergenceSettings
) -> tuple[BetaPrior, BetaPrior]:
    if settings.levels == "raw" or not isinstance(reads, Reads):
        return RAW, RAW
    pair = pair_with_reference(reads.spread, sample, reference, slice(None), settings)
    if len(pair.kept) < FEWEST_DIVERGENCES:
        return RAW, RAW
    return divergence.fit_prior(pair.methylated1, pair.total1), divergence.fit_prior(pair.methylated2, pair.total2)


def signal_at(
    measured: Measurements,
    sample: int,
    reference: Integers,
    settings: DivergenceSettings,
    priors: tuple[BetaPrior, ...],
    block: slice,
) -> Tail:
    """A sample's TV and divergence at every site of the block that passes the filters, in order."""
    tv, values = np.zeros((2, len(range(len(measured))[block])), np.float32)
    kept = np.flatnonzero(_measure(measured, sample, reference, settings, priors, block, tv, values))
    return Tail((kept + block.start).astype(np.int32), tv[kept], values[kept])


def _measure(
    measured: Measurements,
    sample: int,
    reference: Integers,
    settings: DivergenceSettings,
    priors: tuple[BetaPrior, ...],
    block: slice,
    tv: Floats,
    values: Floats,
) -> Mask:
    """Write the TV and divergence of the sites that pass the filters, and mark them. Levels have no prior or weight."""
    is_j = settings.measure == "j"
    if isinstance(measured, Reads):
        counts, passes = _counts_beside(measured, sample, reference, block, settings)
        divergence.measure_reads(counts, passes, (priors[0].a, priors[0].b, priors[1].a, priors[1].b), is_j, tv, values)
        return passes
    assert isinstance(measured, Levels)
    (own,) = measured.levels(np.array([sample]), block).clip(0, 1).astype(np.float64)
    usual = pool_levels(measured, reference, block, settings.pooling)
    passes = np.asarray(~np.isnan(own - usual))
    np.copyto(tv, own - usual, where=passes)
    np.copyto(
        values, divergence.j_divergence(usual, own) if is_j else divergence.hellinger(usual, own, 1), where=passes
    )
    return passes
