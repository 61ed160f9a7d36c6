"""Permutations of the individuals that keep a study's design."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.adjustment.individuals import Individuals
from core.arrays import Floats, Integers


def permutations(
    individuals: Individuals, blocks: Integers, batches: Sequence[Floats], count: int, rng: np.random.Generator
) -> Integers:
    """Random orders of the individuals, as count × individuals, within pairs and within the batches' columns.

    Where changes over time are compared, whole people trade places with others who have the same visits and batches.
    """
    visits = individuals.outcome.visits
    if visits is None:
        strata = _numbered(np.column_stack([blocks, *(each * (blocks == 0)[:, None] for each in batches)]))
        chances = rng.random((count, len(strata)))
    else:
        people = pd.factorize(individuals.people)[0]
        of_people = np.zeros((people.max() + 1, visits.max() + 1))
        of_people[people, visits] = 1 + _numbered(np.column_stack([visits, *batches]))
        strata = _numbered(np.column_stack([of_people[people], visits]))
        chances = rng.random((count, len(of_people)))[:, people]
    orders = np.empty(chances.shape, np.intp)
    orders[:, np.argsort(strata, kind="stable")] = np.argsort(strata + chances, axis=1)
    return orders


def _numbered(rows: Floats) -> Integers:
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()
