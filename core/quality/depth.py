"""A look at read counts before any model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, evenly_spaced
from core.detection.signature import levels_at
from core.progress import Progress, unreported
from core.quality.samples import Components, Imbalance, find_imbalances, principal_components
from core.study.measurements import Reads
from core.study.roles import Roles

SITES_LOOKED_AT = 50_000
NEARLY_EMPTY = 0.1
"""Of the sites that the median sample covers."""
FEWEST_SITES = 50
LEVEL_EDGES = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class CountQuality:
    samples: pd.DataFrame
    """Indexed by sample: sites (with any read), usable_sites, median_depth, nearly_empty."""
    depths: Floats
    deep_enough: Floats
    """Samples × depths: the share of covered sites with at least that many reads."""
    level_centres: Floats
    level_densities: Floats
    sharing: Integers
    """How many sites are usable in exactly 0, 1, 2 … samples."""
    correlations: Floats
    components: Components
    depth_ratio: float
    """Median depth of the cases over that of the controls."""
    imbalances: tuple[Imbalance, ...]
    are_levels: bool


def assess_counts(reads: Reads, roles: Roles, seed: int, progress: Progress = unreported) -> CountQuality:
    everyone = np.arange(len(roles.samples))
    usable_sites, n_covering = np.zeros(len(everyone), int), []
    for done, block in enumerate(blocks := reads.blocks(), 1):
        usable = reads.at(everyone, block)[1] > 0
        usable_sites += usable.sum(axis=1)
        n_covering.append(usable.sum(axis=0, dtype=np.uint16))
        progress(0.8 * done / len(blocks))
    covering = np.concatenate(n_covering)
    own_depths = [np.sort(_some(total[total > 0])) for total in reads.counts.total]
    median_depths = np.array([np.median(each) if len(each) else 0 for each in own_depths])
    depths = np.unique(np.geomspace(1, max(int(reads.depth_caps.max()), 2), 80).round())
    well_shared = np.flatnonzero(covering >= min(len(everyone) / 2, covering.max()))
    levels = levels_at(reads, everyone, _some(well_shared))
    known = ~np.isnan(levels)
    centred = np.nan_to_num(levels - np.nansum(levels, axis=0) / np.maximum(known.sum(axis=0), 1))
    level_counts = np.array([np.histogram(row[~np.isnan(row)], LEVEL_EDGES)[0] for row in levels])
    samples = {
        "sites": np.count_nonzero(reads.counts.total, axis=1),
        "usable_sites": usable_sites,
        "median_depth": median_depths,
        "nearly_empty": usable_sites < max(NEARLY_EMPTY * np.median(usable_sites), FEWEST_SITES),
    }
    return CountQuality(
        samples=pd.DataFrame(samples, index=roles.samples),
        depths=depths,
        deep_enough=np.array([(len(each) - np.searchsorted(each, depths)) / max(len(each), 1) for each in own_depths]),
        level_centres=(LEVEL_EDGES[1:] + LEVEL_EDGES[:-1]) / 2,
        level_densities=level_counts / np.maximum(level_counts.sum(axis=1, keepdims=True), 1) / np.diff(LEVEL_EDGES),
        sharing=np.bincount(covering, minlength=len(everyone) + 1),
        correlations=pd.DataFrame(levels.T).corr().to_numpy(),
        components=principal_components(centred @ centred.T),
        depth_ratio=float(np.median(median_depths[roles.is_case]) / max(np.median(median_depths[roles.is_control]), 1)),
        imbalances=find_imbalances(roles, seed),
        are_levels=reads.counts.are_levels,
    )


def _some(values: Integers) -> Integers:
    return values[evenly_spaced(len(values), SITES_LOOKED_AT)]
