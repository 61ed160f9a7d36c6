"""Cross-validation folds that keep each person's samples together."""

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.study.samples import Samples


def stratified_folds(groups: Mask | Floats, people: Integers, n_folds: int, seed: int) -> Integers:
    """Each sample's fold, with the groups spread as evenly as the people allow. `groups` numbers each sample's.

    People are dealt like cards, in the order of their groups. Those with samples in two groups come between them, so
    that each group is one unbroken run of the deal.
    """
    _, person = np.unique(people, return_inverse=True)
    own = pd.Series(groups, dtype=float).groupby(person)
    kind = (own.min() + own.max()).to_numpy()
    deal = np.lexsort((np.random.default_rng(seed).permutation(len(kind)), kind))
    return (np.argsort(deal) % n_folds)[person]


def held_out_folds(cohort: Samples, n_folds: int, seed: int, leave_one_out_up_to: int = 0) -> tuple[Mask, ...]:
    """A mask of the held-out samples for each fold.

    With at most `leave_one_out_up_to` people, each is a fold. A person's unlabelled samples leave with them.
    """
    people = cohort.people[cohort.is_labelled]
    folds = people
    if cohort.n_people(cohort.is_labelled) > leave_one_out_up_to:
        folds = stratified_folds(cohort.outcome.subset(cohort.is_labelled).strata, people, n_folds, seed)
    return tuple(np.isin(cohort.people, people[folds == fold]) for fold in np.unique(folds))
