"""How many CpGs each of the five tests calls significant when the people's labels are shuffled."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, evenly_spaced
from core.metrics.qvalues import SIGNIFICANT_Q, storey_q
from core.msspca.cpg_tests import DIRECTIONS, gather_evidence, p_values
from core.msspca.pairs import count_all_pairs
from core.msspca.training import Training
from core.outcomes.two_groups import TwoGroups
from core.parallel import parallel_map

SHUFFLES = 19
"""True labels that mean nothing beat them all once in 20 times."""
MOST_CPGS = 20_000


@dataclass(frozen=True)
class ShuffledCounts:
    """The median and the highest number of significant CpGs over the permutations.

    Both tables are directions × tests.
    """

    median: pd.DataFrame
    highest: pd.DataFrame
    n_cpgs: int
    """Those that were tested. The counts are scaled up from them to all."""


def shuffled_counts(training: Training, people: Integers) -> ShuffledCounts:
    """Count each test's significant CpGs under 19 permutations.

    Whole people trade labels, and ages. `people` has the person of each of the training set's columns.
    Where only some are in both groups, labels move freely between columns. Otherwise the unpaired, who are often all
    cases, would keep theirs, and a true difference would count as chance.
    """
    rows = evenly_spaced(len(training.filled), MOST_CPGS)
    filled = training.filled[rows]
    ascending = np.sort(filled)
    _, first, person = np.unique(people, return_index=True, return_inverse=True)
    is_paired = np.bincount(person) > 1
    units = people if is_paired.all() else np.arange(len(people))

    def count(number: int) -> pd.DataFrame:
        rng = np.random.default_rng(number)
        is_case = TwoGroups.of(training.is_case).shuffled(units, rng).is_case
        ages = None if training.ages is None else rng.permutation(training.ages[first])[person]
        shuffled = replace(
            training,
            remembered={},
            filled=filled,
            pair_counts=count_all_pairs(filled, ascending, is_case),
            is_case=is_case,
            ages=ages,
        )
        counts = {}
        for test, evidence in gather_evidence(shuffled, shuffled.everyone).items():
            p = p_values(test, evidence.strength, len(is_case))
            counts[test] = [_n_significant(p[evidence.on_side(side)]) for side in DIRECTIONS]
        return pd.DataFrame(counts, index=list(DIRECTIONS))

    scaled = pd.concat(parallel_map(count, range(SHUFFLES))) * len(training.filled) / len(rows)
    by_direction = scaled.round().groupby(level=0)
    return ShuffledCounts(by_direction.median().astype(int), by_direction.max().astype(int), len(rows))


def _n_significant(p: Floats) -> int:
    return int(np.sum(storey_q(p) < SIGNIFICANT_Q))
