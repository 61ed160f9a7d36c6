"""Do cases carry more large changes than controls, wherever those fall?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Floats, Integers, Mask
from core.detection.divergence import hellinger, hellinger_weight
from core.study.measurements import Reads
from core.study.roles import Roles

SITES_FOR_RATES = 200_000
BULK_QUANTILE = 0.95
EXTREME_QUANTILE = 0.995
UNEQUAL = 1.25


@dataclass(frozen=True)
class Rates:
    p: float
    """One-sided, from the ranks of people."""
    ratio: float
    """The cases' mean rate over the controls'."""
    libraries_alike: bool
    """The groups have similar depth and coverage. Poor libraries have more outliers, even when thinned."""


def compare_rates(reads: Reads, roles: Roles, rng: np.random.Generator) -> Rates:
    counts = reads.at(np.arange(len(roles.people)), reads.spread_sites(SITES_FOR_RATES))
    methylated, total = (each.astype(np.int64) for each in counts)
    compared = roles.is_labelled
    by_sample = {
        "rate": _extreme_rates(methylated, total, roles, rng),
        "sites": np.count_nonzero(total[compared], axis=1),
        "depth": [np.median(row[row > 0]) if row.any() else 0 for row in total[compared]],
    }
    by_person = pd.DataFrame(by_sample).groupby([roles.is_case[compared], roles.people[compared]]).mean()
    cases, controls = by_person.xs(True), by_person.xs(False)
    ratios = [cases[name].median() / max(controls[name].median(), 1) for name in ("sites", "depth")]
    method = "exact" if len(by_person) <= 50 else "asymptotic"
    return Rates(
        p=float(stats.mannwhitneyu(cases["rate"], controls["rate"], alternative="greater", method=method).pvalue),  # type: ignore[call-overload]
        ratio=float(cases["rate"].mean() / max(controls["rate"].mean(), 1e-9)),
        libraries_alike=all(1 / UNEQUAL <= ratio <= UNEQUAL for ratio in ratios),
    )


def _extreme_rates(methylated: Integers, total: Integers, roles: Roles, rng: np.random.Generator) -> Floats:
    """How often each case and control is extreme. Their labels play no part, so they can be permuted afterwards.

    Each site is thinned to its shallowest sample, and each sample is measured against its own bulk of
    divergences, so that neither depth nor plain noisiness passes for signal.
    """
    compared = roles.is_labelled
    depth = np.where(total[compared] > 0, total[compared], total.max(axis=0)).min(axis=0)
    thinned_total = np.where(compared[:, None], np.minimum(total, depth), total)
    thinned = rng.hypergeometric(methylated, total - methylated, thinned_total)
    pool: Mask = roles.is_reference if roles.is_reference.any() else compared
    peers = (pool & (roles.people != roles.people[compared, None])).astype(float)
    peer_depth = peers @ thinned_total
    usable = (thinned_total[compared] > 0) & (peer_depth > 0)
    if not usable.any():
        return np.zeros(len(peers))
    levels = peers @ thinned / np.maximum(peer_depth, 1), thinned[compared] / np.maximum(depth, 1)
    values = usable * hellinger(*levels, hellinger_weight(depth, depth))
    n_sites = np.maximum(usable.sum(axis=1), 1)
    bulk = np.minimum(values, np.quantile(values[usable], BULK_QUANTILE)).sum(axis=1) / n_sites
    values /= np.where(bulk > 0, bulk, 1)[:, None]
    return np.asarray((values > np.quantile(values[usable], EXTREME_QUANTILE)).sum(axis=1) / n_sites)
