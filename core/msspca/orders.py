"""Combi orders: CpGs sorted by a weighted sum of their ranks in up to three tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from core.arrays import Floats, Integers
from core.msspca.cpg_tests import DIRECTIONS, Direction, Evidence, Test
from core.progress import checkpoint

MeanTest: TypeAlias = Literal["t", "mwu"]
VarianceTest: TypeAlias = Literal["bartlett", "levene"]
Ranks: TypeAlias = dict[tuple[Test, Direction], Floats]

MEAN_TESTS: tuple[MeanTest, ...] = ("t", "mwu")
VARIANCE_TESTS: tuple[VarianceTest, ...] = ("bartlett", "levene")
WEIGHT_STEPS = 4
CPGS_AT_ONCE = 16_384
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

    @property
    def weights(self) -> dict[Test, float]:
        named: list[tuple[Test | None, float]] = [
            (self.mean_test, self.w_mean),
            (self.variance_test, self.w_variance),
            ("age", self.w_age),
        ]
        return {test: weight for test, weight in named if test and weight}

    def rank_sums(self, ranks: Ranks) -> Floats:
        return np.asarray(sum(weight * ranks[test, self.direction] for test, weight in self.weights.items()))


@cache
def all_orders(with_age: bool) -> Sequence[Order]:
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
    if n_cpgs < SIZES[0]:
        return np.array([n_cpgs])
    return SIZES[: np.searchsorted(SIZES, n_cpgs, side="right")]


def rank_lists(evidence: Mapping[Test, Evidence], directions: Sequence[Direction] = DIRECTIONS) -> Ranks:
    """Average ranks in every test and direction, from one sort per test.

    CpGs on the wrong side of a direction have p = 1, and so share the last places.
    """
    ranks: Ranks = {}
    for test, outcome in evidence.items():
        checkpoint()
        n_cpgs = len(outcome.strength)
        strongest_first = np.argsort(-outcome.strength)
        in_order = Evidence(outcome.strength[strongest_first], outcome.effect[strongest_first])
        for direction in directions:
            competing = np.flatnonzero(in_order.on_side(direction) & (in_order.strength > 0))
            ranks[test, direction] = np.full(n_cpgs, (len(competing) + 1 + n_cpgs) / 2)
            ranks[test, direction][strongest_first[competing]] = _average_places(in_order.strength[competing])
    return ranks


def _average_places(in_order: Floats) -> Floats:
    if (differs := in_order[1:] != in_order[:-1]).all():
        return np.arange(1.0, len(in_order) + 1)
    edges = np.flatnonzero(np.concatenate([[True], differs, [True]]))
    return np.repeat((edges[1:] + edges[:-1] + 1) / 2, np.diff(edges))


def leading_cpgs(orders: Sequence[Order], ranks: Ranks, count: int) -> Integers:
    """The rows of each order's first `count` CpGs (orders × count). Ties go to the earlier row."""
    leading = np.empty((len(orders), count), np.intp)
    for direction in {order.direction for order in orders}:
        checkpoint()
        tests = [test for test, side in ranks if side == direction]
        members = np.flatnonzero([order.direction == direction for order in orders])
        weights = np.array([[orders[member].weights.get(test, 0) for test in tests] for member in members.tolist()])
        leading[members] = _smallest_sums(weights, [ranks[test, direction] for test in tests], count)
    return leading


def _smallest_sums(weights: Floats, ranks: list[Floats], count: int) -> Integers:
    """A block of CpGs at a time. Only sums below the largest of those kept so far can displace any."""
    n_cpgs = len(ranks[0])
    # Rank sums are multiples of 1/8, so one exact number can hold the sum and, below it, the row.
    factors = np.column_stack([weights * (2 * WEIGHT_STEPS * n_cpgs), np.ones(len(weights))])
    kept = np.empty((len(weights), 0))
    for start in range(0, n_cpgs, CPGS_AT_ONCE):
        rows = np.arange(start, min(start + CPGS_AT_ONCE, n_cpgs))
        keys = factors @ np.array([*(rank[start : start + CPGS_AT_ONCE] for rank in ranks), rows])
        if start:
            keys = keys.compress((keys < kept[:, -1:]).any(axis=0), axis=1)
        keys = np.hstack([kept, keys])
        keys.partition(count - 1, axis=1)
        kept = keys[:, :count]
    return np.sort(kept, axis=1).astype(np.intp) % n_cpgs
