"""A prepared training set: all that the tests, the grid and the models start from."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats, Integers, Mask, row_slices
from core.msspca.contrast import Contrast
from core.msspca.pairs import count_all_pairs
from core.parallel import parallel_map
from core.preprocessing.preparation import (
    FEWEST_CPGS,
    Copa,
    Filled,
    Preparation,
    fill_ages,
    fit_preparation,
    medians_and_mads,
)
from core.preprocessing.sva import Surrogates, fit_surrogates
from core.study.window import Values, Window, of_samples

MOST_REMEMBERED = 8
ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Adjustment:
    """The surrogate variables that were removed, with the values before that and the seed."""

    surrogates: Surrogates
    unadjusted: Floats
    seed: int


@dataclass(frozen=True)
class Leading:
    """The rows of the CpGs that come first, among some of a training set's samples."""

    of_orders: Integers
    """Orders × the largest model's size."""
    by_t: Integers
    """As many as the ridge screens."""


@dataclass(frozen=True)
class Training:
    """The training samples' filled values, labels and ages, with the filling and scaling that were fitted."""

    preparation: Preparation
    copa: Copa
    filled: Floats
    """Kept CpGs × samples. Rows are in order of CpG id, which breaks ties between ranks."""
    pair_counts: Floats
    """Those of all the samples."""
    is_case: Mask
    ages: Floats | None
    adjustment: Adjustment | None
    remembered: dict[bytes, Leading] = field(default_factory=dict)
    """By the samples used. The grid, the final score and the selection rank the same folds."""

    @property
    def everyone(self) -> Mask:
        """A mask that takes every sample."""
        return np.ones_like(self.is_case)

    def z(self, rows: Integers) -> Floats:
        """The COPA-scaled values at these rows, as CpGs × samples."""
        return self.copa.apply(self.filled[rows], rows)

    def prepare_new(self, values: Values) -> Values:
        """New samples' values at the kept CpGs, with gaps filled and any surrogate variables removed."""
        filled = Filled(self.preparation, values)
        return self.adjustment.surrogates.remove(filled) if self.adjustment else filled

    def for_fold(self, used: Mask) -> "Training":
        """The training set for a fold that learns from the `used` samples.

        Surrogate variables are learned with labels, so each fold must learn its own. Without them, nothing changes.
        """
        if self.adjustment is None:
            return self
        return _prepare(
            self.preparation, self.adjustment.unadjusted, self.is_case, self.ages, self.adjustment.seed, used
        )


_prepared: WeakKeyDictionary[object, dict[bytes, Training]] = WeakKeyDictionary()
"""Without their values, which are large. Several steps prepare the same folds."""


def prepare_cohort(cohort: Contrast, used: Mask, sva_seed: int | None) -> Training:
    """Prepare a training set from the `used` samples alone."""
    own = cohort.subset(used)
    # Each step has a view of its own of the cohort, but all share its window.
    owner = cohort.values if isinstance(cohort.values, Window) else cohort
    known = _prepared.setdefault(owner, {}) if sva_seed is None else {}
    key = used.tobytes() + own.is_case.tobytes() + own.ages.tobytes()
    if found := known.get(key):
        return replace(found, filled=found.preparation.fill(own.values))
    fewest = FEWEST_CPGS if len(cohort.values) >= FEWEST_CPGS else 1  # only the classifier takes so few
    training = prepare_training(own.values, own.is_case, own.ages, sva_seed, fewest)
    if len(known) >= MOST_REMEMBERED:
        known.clear()
    known[key] = replace(training, filled=np.empty((0, 0)))
    return training


def prepare_training(
    values: Values, is_case: Mask, ages: Floats, sva_seed: int | None = None, fewest_cpgs: int = FEWEST_CPGS
) -> Training:
    """Filter the CpGs, fill their gaps and fit their scaling. With `sva_seed`, surrogate variables are removed."""
    preparation = fit_preparation(values, fewest_cpgs)
    filled = preparation.fill(values)
    return _prepare(preparation, filled, is_case, fill_ages(ages), sva_seed, np.ones_like(is_case))


def _prepare(
    preparation: Preparation,
    filled: Floats,
    is_case: Mask,
    ages: Floats | None,
    sva_seed: int | None,
    used: Mask,
) -> Training:
    adjustment = None
    if sva_seed is not None:
        surrogates = fit_surrogates(
            of_samples(filled, used), is_case[used], None if ages is None else ages[used], sva_seed
        )
        adjustment = Adjustment(surrogates, filled, sva_seed)
        filled = surrogates.remove(filled)

    def describe(block: slice) -> tuple[Floats, Floats]:
        ascending = np.sort(filled[block])
        of_used = ascending if used.all() else np.sort(filled[block].compress(used, axis=1))
        return count_all_pairs(filled[block], ascending, is_case), medians_and_mads(of_used)

    blocks = row_slices(len(filled), ROWS_AT_ONCE)
    pair_counts, centres = map(np.hstack, zip(*parallel_map(describe, blocks), strict=True))
    return Training(preparation, Copa.floored(*centres), filled, pair_counts, is_case, ages, adjustment)
