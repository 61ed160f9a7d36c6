"""A test of each person's mean over every promoter, tile or feature of the user's, as for the windows of regions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.adjustment.terms import Terms
from core.annotation.features import Features
from core.arrays import Floats, Integers, each_step, evenly_spaced
from core.differences.intervals import interval
from core.differences.models import SiteModel
from core.differences.noise import FEWEST_IN_CLASS
from core.differences.site_tests import SiteTest, model_of_sites, site_blocks, sites_for_noise
from core.differences.windows import parts_of_means, window_means, window_test
from core.metrics.qvalues import benjamini_hochberg
from core.parallel import parallel_map
from core.progress import Progress, part
from core.study.measurements import Measurements

COLUMNS = ["feature", "kind", "chrom", "start", "end", "sites", "difference", "p", "q", "low", "high"]
SIZE_EDGES = (2, 3, 6, 12, 24)
"""A mean of more sites is less noisy, so variances are moderated among features of a like size."""


def compare_features(
    measured: Measurements, kinds: Mapping[str, Features], terms: Terms, progress: Progress
) -> pd.DataFrame:
    """The table of features.csv, best first within each kind. Each kind has its own q-values."""
    if not kinds:
        return pd.DataFrame(columns=COLUMNS)
    model = model_of_sites(measured, terms)
    tables = [
        _of_one_kind(measured, features, model, part(progress, done, len(kinds))).assign(kind=kind)
        for done, (kind, features) in enumerate(kinds.items())
    ]
    return pd.concat(tables, ignore_index=True)[COLUMNS].astype({"chrom": str, "kind": "category"})


def _of_one_kind(measured: Measurements, features: Features, model: SiteModel, progress: Progress) -> pd.DataFrame:
    terms = model.terms
    sizes = features.table["sites"].to_numpy(int)
    starts = np.cumsum(sizes) - sizes
    found = np.full((4, len(sizes)), np.nan)

    def observe(some: Integers) -> tuple[Floats, Floats]:
        owners, steps = each_step(sizes[some])
        rows = features.rows[starts[some][owners] + steps]
        sums = np.zeros((3, len(some), len(terms.individuals))), np.zeros((2, len(some)))
        for block in site_blocks(len(rows), terms):  # one feature may be a whole chromosome
            own, firsts = np.unique(owners[block], return_index=True)
            for total, parts in zip(sums, parts_of_means(measured, model, rows[block]), strict=True):
                total[:, own] += np.add.reduceat(parts, firsts, axis=1)
        return window_means(measured, *sums)

    usable = np.flatnonzero(sizes)
    classes = np.searchsorted(SIZE_EDGES, sizes[usable], side="right")
    for done, number in enumerate(numbers := np.unique(classes)):
        own = usable[classes == number]
        # A small class borrows from the nearest.
        alike = usable[np.argsort(np.abs(classes - number), kind="stable")[: max(len(own), FEWEST_IN_CLASS)]]
        n_sampled = max(int(sites_for_noise(terms) / sizes[alike].mean()), FEWEST_IN_CLASS)
        test = window_test(measured, terms, *observe(np.sort(alike)[evenly_spaced(len(alike), n_sampled)]))

        def estimate(some: Integers, test: SiteTest = test) -> None:
            found[:, some] = test.estimate(*observe(some))[:4]

        parallel_map(
            estimate, [own[block] for block in site_blocks(len(own), terms)], part(progress, done, len(numbers))
        )
    p, difference, se, df = found
    low, high = interval(difference, se, p, max(np.median(df[usable]), 1) if len(usable) else 1)
    table = features.table.assign(difference=difference, p=p, q=benjamini_hochberg(p), low=low, high=high)
    return table.sort_values("p", kind="stable")
