"""Learning a signature: the sites whose DMPs recur in cases and not in controls."""

import numpy as np

from core.arrays import Floats, Integers, Mask, largest_first
from core.detection.potential import PotentialDmps
from core.progress import checkpoint
from core.saved_models.signature import Signature
from core.study.measurements import Measurements

CANDIDATE_SITES = 1000
SITES_CONSIDERED = 5000


def learn_candidates(
    measured: Measurements, potential: PotentialDmps, samples: Integers, people: Integers
) -> Signature:
    """A long signature, whose first sites are the real one and from which a panel can be cut.

    `samples` and `people` belong to the training cases and controls, in the order of `potential`.
    """
    is_case = potential.is_case
    weights = _equal_people(is_case, people)
    sites, sign, recurrence = _recurring_sites(potential, np.where(is_case, weights, -weights))
    levels = measured.levels(samples, sites)
    coverage = []
    means = []
    for group in (is_case, ~is_case):
        coverage.append(weights[group] @ ~np.isnan(levels[group]))
        means.append(weights[group] @ np.nan_to_num(levels[group]) / np.maximum(coverage[-1], 1e-9))
    shift = (means[0] - means[1]) * sign
    least_coverage = np.minimum(*coverage)
    usable = np.flatnonzero((shift > 0) & (least_coverage > 0.499))
    best = usable[np.lexsort((-shift[usable], -recurrence[usable]))[:CANDIDATE_SITES]]
    return Signature(sites[best], means[1][best], means[0][best])


def _equal_people(is_case: Mask, people: Integers) -> Floats:
    """Weights that sum to 1 in each group, with the same share for each person."""
    _, individual, n_samples = np.unique(2 * people + is_case, return_inverse=True, return_counts=True)
    weights = 1 / n_samples[individual]
    return np.asarray(weights / np.where(is_case, weights[is_case].sum(), weights[~is_case].sum()))


def _recurring_sites(potential: PotentialDmps, votes: Floats) -> tuple[Integers, Integers, Floats]:
    """Sites, the sign of their change, and how much more it recurs in cases. A full DMP counts double."""
    cutoff = potential.youden_cutoff or np.inf

    def strongest(gains: bool) -> tuple[Integers, Floats]:
        checkpoint()
        tails = [tail.take((tail.tv > 0) == gains) for tail in potential.tails]
        weights = [vote * (1 + (tail.divergence >= cutoff)) for tail, vote in zip(tails, votes, strict=True)]
        recurrence = np.bincount(np.concatenate([tail.sites for tail in tails]), np.concatenate(weights))
        found = np.flatnonzero(recurrence > 5e-10)
        strength = recurrence[found].astype(float).round(9)
        best = largest_first(strength, SITES_CONSIDERED)
        return 2 * found[best] + gains, strength[best]

    losses, gains = strongest(False), strongest(True)
    changes, strength = np.append(losses[0], gains[0]), np.append(losses[1], gains[1])
    best = np.lexsort((changes, -strength))[:SITES_CONSIDERED]
    return changes[best] // 2, 2 * (changes[best] % 2) - 1, strength[best]
