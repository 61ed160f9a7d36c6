"""A score for a person, from sites whose DMPs recur in cases and not in controls."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers, Mask, largest_first
from core.detection.cutoff import youden_cutoff
from core.detection.potential import Potential
from core.progress import checkpoint
from core.study.measurements import Reads

SIGNATURE_SITES = 100
CANDIDATE_SITES = 1000
SITES_CONSIDERED = 5000
CASE_LIKE_ABOVE = 0.5
FEWEST_COVERED = 5
LEAST_COVERED_SHARE = 0.2


@dataclass(frozen=True)
class Signature:
    sites: Integers
    """The strongest first."""
    control_levels: Floats
    case_levels: Floats

    def take(self, sites: Mask | slice = slice(SIGNATURE_SITES)) -> "Signature":
        return Signature(self.sites[sites], self.control_levels[sites], self.case_levels[sites])

    def score(self, levels: Floats, fewest_covered: int = FEWEST_COVERED) -> Floats:
        """Each sample's place on the line from the control mean (0) to the case mean (1).

        `levels` is samples × sites, NaN where not covered. The score is NaN if too few sites are covered.
        """
        covered, direction = ~np.isnan(levels), self.case_levels - self.control_levels
        enough = covered.sum(axis=1) >= max(fewest_covered, LEAST_COVERED_SHARE * len(self.sites))
        along = np.nan_to_num(levels - self.control_levels) @ direction
        return np.asarray(along / np.where(enough, covered @ direction**2, np.nan))


def levels_at(reads: Reads, samples: Integers, sites: Integers) -> Floats:
    methylated, total = reads.at(samples, sites)
    return np.asarray(methylated / np.where(total > 0, total, np.nan))


def learn_candidates(reads: Reads, potential: Potential, samples: Integers, people: Integers) -> Signature:
    """A long signature, whose first sites are the real one and from which a panel can be cut.

    `samples` and `people` belong to the training cases and controls, in the order of `potential`.
    """
    is_case = potential.is_case
    weights = _equal_people(is_case, people)
    sites, sign, recurrence = _recurring_sites(potential, np.where(is_case, weights, -weights))
    levels = levels_at(reads, samples, sites)
    coverage, means = [], []
    for group in (is_case, ~is_case):
        coverage.append(weights[group] @ ~np.isnan(levels[group]))
        means.append(weights[group] @ np.nan_to_num(levels[group]) / np.maximum(coverage[-1], 1e-9))
    shift, least_coverage = (means[0] - means[1]) * sign, np.minimum(*coverage)
    usable = np.flatnonzero((shift > 0) & (least_coverage > 0.499))
    best = usable[np.lexsort((-shift[usable], -recurrence[usable]))[:CANDIDATE_SITES]]
    return Signature(sites[best], means[1][best], means[0][best])


def _equal_people(is_case: Mask, people: Integers) -> Floats:
    """Weights that sum to 1 in each group, with the same share for each person."""
    _, individual, n_samples = np.unique(2 * people + is_case, return_inverse=True, return_counts=True)
    weights = 1 / n_samples[individual]
    return np.asarray(weights / np.where(is_case, weights[is_case].sum(), weights[~is_case].sum()))


def _recurring_sites(potential: Potential, votes: Floats) -> tuple[Integers, Integers, Floats]:
    """Sites, the sign of their change, and how much more it recurs in cases. A full DMP counts double."""
    cutoff = youden_cutoff(potential.pooled(cases=True), potential.pooled(cases=False)) or np.inf
    checkpoint()
    changes = np.concatenate([2 * tail.sites.astype(np.int64) + (tail.tv > 0) for tail in potential.tails])
    weights = [vote * (1 + (tail.divergence >= cutoff)) for tail, vote in zip(potential.tails, votes, strict=True)]
    checkpoint()
    recurrence = np.bincount(changes, np.concatenate(weights)).astype(float, copy=False)
    checkpoint()
    found = np.flatnonzero(recurrence > 5e-10)
    strength = recurrence[found].round(9)
    best = largest_first(strength, SITES_CONSIDERED)
    return found[best] // 2, 2 * (found[best] % 2) - 1, strength[best]
