"""Combi orders: CpGs sorted by a weighted sum of their ranks in up to three tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal, TypeAlias

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from core.arrays import Floats, Integers, Mask
from core.msspca.cpg_tests import DIRECTIONS, Direction, Evidence, Test
from core.msspca.lanes import LANES, add_product, lanes_below, load, spread, store
from core.progress import checkpoint

MeanTest: TypeAlias = Literal["t", "mwu"]
VarianceTest: TypeAlias = Literal["bartlett", "levene"]
Ranks: TypeAlias = dict[tuple[Test, Direction], Floats]

MEAN_TESTS: tuple[MeanTest, ...] = ("t", "mwu")
VARIANCE_TESTS: tuple[VarianceTest, ...] = ("bartlett", "levene")
WEIGHT_STEPS = 4
CPGS_AT_ONCE = 2048
ROW_BITS = 32
BEYOND_ALL = 1e30
SIZES = np.array([10, 25, *range(50, 1501, 50)])


@dataclass(frozen=True)
class Order:
    """A way to sort CpGs: a direction, and weights for a test of means, of variances and of age.

    A test with weight 0 is None, so that each distinct order has one description.
    """

    mean_test: MeanTest | None
    variance_test: VarianceTest | None
    direction: Direction
    w_mean: float
    w_variance: float
    w_age: float

    @property
    def weights(self) -> dict[Test, float]:
        """The weight of each test that has any."""
        named: list[tuple[Test | None, float]] = [
            (self.mean_test, self.w_mean),
            (self.variance_test, self.w_variance),
            ("age", self.w_age),
        ]
        return {test: weight for test, weight in named if test and weight}

    def rank_sums(self, ranks: Ranks) -> Floats:
        """Each CpG's weighted sum of ranks. The smallest comes first in the order."""
        return np.asarray(
            sum(np.float64(weight) * ranks[test, self.direction] for test, weight in self.weights.items())
        )


@cache
def all_orders(with_age: bool) -> Sequence[Order]:
    """Every order of the grid: 123, or 48 without age."""
    steps = range(WEIGHT_STEPS + 1)
    return [
        Order(mean_test, variance_test, direction, *(w / WEIGHT_STEPS for w in (mean, variance, age)))
        for direction, mean, variance, age in product(DIRECTIONS, steps, steps, steps if with_age else [0])
        if mean + variance + age == WEIGHT_STEPS
        for mean_test in (MEAN_TESTS if mean else [None])
        for variance_test in (VARIANCE_TESTS if variance else [None])
    ]


def sizes_up_to(n_cpgs: int) -> Integers:
    """The grid's model sizes that this many CpGs allow. With under 10, it is just their number."""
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
        spare_bits = n_cpgs.bit_length() + 2
        keys = np.empty(n_cpgs, np.int64)
        competing = np.zeros(len(DIRECTIONS), np.int64)
        _pack(outcome.strength.view(np.int64), outcome.effect, spare_bits, keys, competing)
        keys.sort()
        places = np.empty((n_cpgs, 2), np.float32)
        _place(keys[: competing[0]], spare_bits, places)
        competes = outcome.strength > 0
        for direction in directions:
            last = np.float32((competing[DIRECTIONS.index(direction)] + 1 + n_cpgs) / 2)
            ranks[test, direction] = _chosen(competes & outcome.on_side(direction), places, direction != "all", last)
    return ranks


@njit(nogil=True, cache=True)
def _pack(strength: Integers, effect: Floats, spare_bits: int, keys: Integers, competing: Integers) -> None:
    """Sorting numbers is several times faster than sorting their places, so a key holds the CpG's row and side.

    They take the last bits of the statistic. Statistics that agree to eight digits or so therefore tie.
    """
    n_all = n_hyper = n_hypo = 0
    for row in range(len(keys)):
        competes, is_hyper, is_hypo = strength[row] > 0, effect[row] > 0, effect[row] < 0
        size = strength[row] >> spare_bits if competes else -1
        keys[row] = (-size << spare_bits) + 4 * row + is_hyper + 2 * is_hypo
        n_all += competes
        n_hyper += competes & is_hyper
        n_hypo += competes & is_hypo
    competing[0], competing[1], competing[2] = n_all, n_hyper, n_hypo


@njit(nogil=True, cache=True)
def _place(keys: Integers, spare_bits: int, places: Floats) -> None:
    """Writes each row's rank among all, and among those on its side. The two share a cache line."""
    row_bits = (1 << spare_bits) - 1
    start = hyper_before = hypo_before = hyper = hypo = 0
    for stop in range(1, len(keys) + 1):
        hyper += keys[stop - 1] & 1
        hypo += keys[stop - 1] >> 1 & 1
        if stop < len(keys) and keys[stop] >> spare_bits == keys[start] >> spare_bits:
            continue
        for tied in range(start, stop):
            row = np.uint64((keys[tied] & row_bits) >> 2)
            places[row, 0] = (start + 1 + stop) / 2
            places[row, 1] = (
                hypo_before + 1 + hypo + (keys[tied] & 1) * (hyper_before + hyper - hypo_before - hypo)
            ) / 2
        start, hyper_before, hypo_before = stop, hyper, hypo


@njit(nogil=True, cache=True)
def _chosen(competes: Mask, places: Floats, of_side: bool, last: np.float32) -> Floats:
    """As `np.where`, which is slow for a mask with no pattern."""
    ranks = np.empty(len(competes), np.float32)
    for row in range(len(ranks)):
        own = places[row, 1] if of_side else places[row, 0]
        ranks[row] = own if competes[row] else last
    return ranks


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


def _smallest_sums(weights: Floats, ranks: Sequence[Floats], count: int) -> Integers:
    """A block of CpGs at a time. Only sums below the largest of those kept so far can displace any."""
    n_cpgs = len(ranks[0])
    padded = np.empty((len(ranks), -(-n_cpgs // LANES) * LANES), np.float32)
    np.stack(ranks, out=padded[:, :n_cpgs])
    padded[:, n_cpgs:] = BEYOND_ALL
    found = np.full((len(weights), 2 * count + CPGS_AT_ONCE + LANES), np.iinfo(np.int64).max)
    n_found = np.zeros(len(weights), np.int64)
    limits = np.full(len(weights), BEYOND_ALL, np.float32)
    tests = np.ascontiguousarray(np.argsort(-weights)[:, :3])  # an order weighs three at most
    steps = (2 * WEIGHT_STEPS * np.take_along_axis(weights, tests, axis=1)).astype(np.float32)
    sums = np.empty((1, LANES), np.float32)
    start = 0
    while start < n_cpgs:
        start = _collect(tests, steps, padded, start, -(-CPGS_AT_ONCE // LANES) * LANES, limits, sums, found, n_found)
        found.partition(count - 1, axis=1)
        found[:, count:] = np.iinfo(np.int64).max
        n_found[:] = count
        limits[:] = found[:, count - 1] >> ROW_BITS
    return np.asarray(np.sort(found[:, :count], axis=1) & ((1 << ROW_BITS) - 1))


@njit(nogil=True, cache=True, fastmath={"contract"})
def _collect(
    tests: Integers,
    steps: Floats,
    ranks: Floats,
    start: int,
    at_once: int,
    limits: Floats,
    sums: Floats,
    found: Integers,
    n_found: Integers,
) -> int:
    """Adds each order's sums below its limit, which are whole numbers, each with its row in the last bits.

    Returns the row at which there is no more room.
    """
    has_room = True
    while has_room and start < ranks.shape[1]:
        stop = min(start + at_once, ranks.shape[1])
        for order in range(len(steps)):
            a, b, c = tests[order, 0], tests[order, 1], tests[order, 2]
            of_a, of_b, of_c = spread(steps[order, 0]), spread(steps[order, 1]), spread(steps[order, 2])
            limit, end = limits[order], n_found[order]
            for first in range(start, stop, LANES):
                total = add_product(spread(0.0), of_a, load(ranks, a, first))
                total = add_product(add_product(total, of_b, load(ranks, b, first)), of_c, load(ranks, c, first))
                below = lanes_below(total, limit)
                while below != 0:
                    store(sums, 0, 0, total)
                    lane: int = trailing_zeros(below)  # type: ignore[call-arg]
                    found[order, end] = (np.int64(sums[0, lane]) << ROW_BITS) + first + lane
                    end += 1
                    below &= below - 1
            n_found[order] = end
            has_room &= end + at_once <= found.shape[1]
        start = stop
    return start
