"""Each sample beside the others: distributions, gaps, components and outliers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg

from core.arrays import Floats, Mask, evenly_spaced
from core.progress import Progress, unreported
from core.quality.confounding import Imbalance, associations, find_imbalances
from core.quality.depth import UNEQUAL, Depth, assess_depth
from core.study.measurements import Measurements, Reads
from core.study.samples import Samples

SITES_LOOKED_AT = 30_000
DENSITY_BINS = 50
READ_LEVEL_EDGES = np.linspace(0, 1, 21)
"""Coarser, because a few reads give only a few levels."""
MOST_COMPONENTS = 8
NEIGHBOURS = 3
FAR_OUT = 3.0
"""Tukey's outer fence, in interquartile ranges above the upper quartile."""
MUCH_MISSING = 0.1


@dataclass(frozen=True)
class Components:
    """The samples' principal components, with each one's share of the variance."""

    scores: Floats
    """Samples × components."""
    variance_shares: Floats


@dataclass(frozen=True)
class Quality:
    """The results of one cohort's quality checks."""

    samples: pd.DataFrame
    """Indexed by sample: missing (a share), isolation, and concern (empty when there is none)."""
    bin_centres: Floats
    densities: Floats
    """Samples × bins."""
    correlations: Floats
    components: Components
    associations: pd.DataFrame
    """One row per covariate and component: the p-value and the variance explained."""
    imbalances: tuple[Imbalance, ...]
    n_sites_looked_at: int
    depth: Depth | None = None
    """None for a matrix."""

    @property
    def flagged(self) -> Mask:
        """Marks the samples that have a concern."""
        return (self.samples["concern"] != "").to_numpy()

    @property
    def has_unequal_depth(self) -> bool:
        """Whether the groups' median depths differ by more than a factor of 1.25."""
        return bool(self.depth and not 1 / UNEQUAL <= self.depth.ratio <= UNEQUAL)


def assess_quality(measured: Measurements, samples: Samples, progress: Progress = unreported) -> Quality:
    """Check a cohort's quality at an even spread of its sites, and its depth if it has reads."""
    if isinstance(measured, Reads):
        depth, well_covered = assess_depth(measured, samples, progress)
        rows = well_covered[evenly_spaced(len(well_covered), SITES_LOOKED_AT)]
        return describe_values(measured.levels(measured.everyone, rows).T, samples, depth)
    return describe_values(measured.levels(measured.everyone, measured.spread_sites(SITES_LOOKED_AT)).T, samples)


def describe_values(values: Floats, samples: Samples, depth: Depth | None = None) -> Quality:
    """Work out the quality checks from a cohort's levels. `values` is sites × samples."""
    # Sites that most samples lack say nothing about any one of them.
    values = values[np.isnan(values).mean(axis=1) <= 0.5].astype(np.float64)
    centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    gram = centred.T @ centred
    del centred
    edges = READ_LEVEL_EDGES
    if not depth and len(values):
        edges = np.histogram_bin_edges(np.nanquantile(values, [0.0005, 0.9995]), DENSITY_BINS)
    counts = np.array([np.histogram(sample[~np.isnan(sample)], edges)[0] for sample in values.T])
    components = principal_components(gram)
    return Quality(
        samples=_screen_samples(np.isnan(values).sum(axis=0) / max(len(values), 1), gram, samples.samples, depth),
        bin_centres=(edges[:-1] + edges[1:]) / 2,
        densities=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) / np.diff(edges),
        correlations=_correlations(values),
        components=components,
        associations=associations(components.scores, samples),
        imbalances=find_imbalances(samples),
        n_sites_looked_at=len(values),
        depth=depth,
    )


def _correlations(values: Floats) -> Floats:
    """Pearson's, over the sites that both samples have. Pandas's takes a hundred times as long."""
    has_gap = np.isnan(values).any(axis=1)
    whole, known = values[~has_gap], (~np.isnan(values[has_gap])).astype(np.float64)
    filled = np.nan_to_num(values) if has_gap.any() else values
    with np.errstate(invalid="ignore", divide="ignore"):
        sums = filled[has_gap].T @ known + whole.sum(axis=0)[:, None]
        n_shared = known.T @ known + len(whole)
        squares = (filled[has_gap] ** 2).T @ known + (whole**2).sum(axis=0)[:, None] - sums**2 / n_shared
        return np.asarray((filled.T @ filled - sums * sums.T / n_shared) / np.sqrt(squares * squares.T))


def principal_components(gram: Floats) -> Components:
    """The leading principal components, from the samples' Gram matrix of centred values."""
    count = min(MOST_COMPONENTS, len(gram) - 1)
    eigenvalues, vectors = linalg.eigh(gram, subset_by_index=(len(gram) - max(count, 1), len(gram) - 1))
    eigenvalues = eigenvalues[::-1][:count].clip(0)
    vectors = vectors[:, ::-1][:, :count]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    return Components(vectors * signs * np.sqrt(eigenvalues), eigenvalues / (np.trace(gram) or 1))


def _screen_samples(missing: Floats, gram: Floats, samples: list[str], depth: Depth | None) -> pd.DataFrame:
    """Outliers are found without labels: dropping whoever looks unlike their group would inflate accuracy."""
    distances = np.sqrt(np.maximum(np.diag(gram)[:, None] + np.diag(gram) - 2 * gram, 0))
    isolation = np.sort(distances, axis=1)[:, : NEIGHBOURS + 1].sum(axis=1)
    isolation /= np.median(isolation) or 1
    lower, upper = np.quantile(isolation, [0.25, 0.75])
    isolated = isolation > max(upper + FAR_OUT * (upper - lower), 1.25)
    # Gaps are usual in sequencing, and shallow samples are noisy: there, only a failed library is a concern.
    concerns = (
        {"nearly empty": depth.nearly_empty}
        if depth
        else {"many missing values": missing > MUCH_MISSING, "far from all others": isolated}
    )
    concern = np.select(list(concerns.values()), list(concerns), "")
    return pd.DataFrame({"missing": missing, "isolation": isolation, "concern": concern}, index=samples)
