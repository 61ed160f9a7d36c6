"""Combi orders: CpGs sorted by a weighted sum of their ranks in up to three tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from core.arrays import Floats, Integers
from core.msspca.cpg_tests import DIRECTIONS, Direction, Evidence, Test

MeanTest: TypeAlias = Literal["t", "mwu"]
VarianceTest: TypeAlias = Literal["bartlett", "levene"]
Ranks: TypeAlias = dict[tuple[Test, Direction], Floats]

MEAN_TESTS: tuple[MeanTest, ...] = ("t", "mwu")
VARIANCE_TESTS: tuple[VarianceTest, ...] = ("bartlett", "levene")
WEIGHT_STEPS = 4
SIZES = np.array([10, 25, *range(50, 1501, 50)])


@dataclass(frozen=True)
class Order:
    """A test with weight 0 is None, so that each distinct order has one description."""

    mean_test: MeanTest | None
    variance_test: VarianceTest | None
    direction: Direction
    w_mean: float
    w_variance: float
    w_age: float

    def rank_sums(self, ranks: Ranks) -> Floats:
        weighted: list[tuple[Test | None, float]] = [
            (self.mean_test, self.w_mean),
            (self.variance_test, self.w_variance),
            ("age", self.w_age),
        ]
        return np.asarray(sum(w * ranks[test, self.direction] for test, w in weighted if test and w))


def all_orders(with_age: bool) -> list[Order]:
    """123 orders, or 48 without age."""
    steps = range(WEIGHT_STEPS + 1)
    return [
        Order(mean_test, variance_test, direction, *(w / WEIGHT_STEPS for w in (mean, variance, age)))
        for direction, mean, variance, age in product(DIRECTIONS, steps, steps, steps if with_age else [0])
        if mean + variance + age == WEIGHT_STEPS
        for mean_test in (MEAN_TESTS if mean else [None])
        for variance_test in (VARIANCE_TESTS if variance else [None])
    ]


def sizes_up_to(n_cpgs: int) -> Integers:
    return SIZES[: np.searchsorted(SIZES, n_cpgs, side="right")]


def rank_lists(evidence: Mapping[Test, Evidence]) -> Ranks:
    """Average ranks in every test and direction, from one sort per test.

    CpGs on the wrong side of a direction have p = 1, and so share the last places.
    """
    ranks: Ranks = {}
    for test, outcome in evidence.items():
        n_cpgs = len(outcome.strength)
        strongest_first = np.argsort(-outcome.strength)
        strengths = outcome.strength[strongest_first]
        starts_tie = np.append(True, strengths[1:] != strengths[:-1])
        tie_of = np.empty(n_cpgs, np.intp)
        tie_of[strongest_first] = np.cumsum(starts_tie) - 1
        for direction in DIRECTIONS:
            competes = outcome.on_side(direction) & (outcome.strength > 0)
            tie_sizes = np.bincount(tie_of, weights=competes)
            last_places = np.cumsum(tie_sizes)
            average = last_places - (tie_sizes - 1) / 2
            ranks[test, direction] = np.where(competes, average[tie_of], (last_places[-1] + 1 + n_cpgs) / 2)
    return ranks


def leading_cpgs(orders: Sequence[Order], ranks: Ranks, count: int) -> Integers:
    """The rows of each order's first `count` CpGs (orders × count). Ties go to the earlier row."""
    n_cpgs = len(next(iter(ranks.values())))
    rows = np.arange(n_cpgs)
    # Rank sums are multiples of 1/8, so one exact number can hold the sum and, below it, the row.
    scaled = {name: rank * (2 * WEIGHT_STEPS * n_cpgs) for name, rank in ranks.items()}
    leading = np.empty((len(orders), count), np.intp)
    for index, order in enumerate(orders):
        keys = order.rank_sums(scaled) + rows
        keys.partition(count - 1)
        leading[index] = np.sort(keys[:count]).astype(np.intp) % n_cpgs
    return leading
