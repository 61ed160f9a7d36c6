"""Cross-validation folds that keep each person's samples together."""

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask

CROSS_VALIDATED_VARIANCE = 2
"""Two people in different folds each help to train the other's score. A chance likeness between them therefore counts
twice, which doubles the variance of a statistic of held-out scores under the null."""


def stratified_folds(is_case: Mask, people: Integers, n_folds: int, seed: int) -> Integers:
    """Each sample's fold, with both groups spread as evenly as the people allow.

    People are dealt like cards: those with control samples only, then with both kinds, then with case
    samples only. Each group is thus one unbroken run of the deal.
    """
    _, person = np.unique(people, return_inverse=True)
    kind = (np.bincount(person, is_case) > 0).astype(int) - (np.bincount(person, ~is_case) > 0)
    deal = np.lexsort((np.random.default_rng(seed).permutation(len(kind)), kind))
    return (np.argsort(deal) % n_folds)[person]


def count_people(people: Integers, among: Mask) -> int:
    return len(np.unique(people[among]))


def effective_people(people: Integers, among: Mask) -> float:
    """How many people a mean over these samples is worth (Kish): all of them only if each gave as many samples."""
    samples_each = np.unique(people[among], return_counts=True)[1]
    return float(samples_each.sum() ** 2 / (samples_each**2).sum())


def number_individuals(people: Integers, kind: Mask | Integers | Floats) -> Integers:
    """Equal for one person's samples of one kind, such as a group. These are replicates, and count once."""
    return pd.MultiIndex.from_arrays([people, kind]).factorize()[0]


def averaging_matrix(individuals: Integers) -> Floats:
    """Samples × individuals: multiplying by it averages each one's replicates."""
    members = individuals[:, None] == np.arange(individuals.max() + 1)
    return np.asarray(members / members.sum(axis=0))


def sample_weights(people: Integers, is_case: Mask) -> Floats:
    """They add up to 1 for each person in each group."""
    individuals = number_individuals(people, is_case)
    return np.asarray(1 / np.bincount(individuals)[individuals])


def shuffle_labels(is_case: Mask, people: Integers, rng: np.random.Generator) -> Mask:
    """Whole people trade labels. For someone with samples in both groups, a coin decides whether they swap."""
    _, person = np.unique(people, return_inverse=True)
    share = np.bincount(person, is_case) / np.bincount(person)
    has_both = (share > 0) & (share < 1)
    share[~has_both] = rng.permutation(share[~has_both])
    swapped = rng.random(len(share)) < 0.5
    return np.where(has_both[person], is_case ^ swapped[person], share[person] == 1)
