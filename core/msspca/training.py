"""A prepared training set: all that the tests, the grid and the models start from."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers, Mask, row_blocks
from core.msspca.preparation import Copa, Preparation, fill_ages, fit_copa, fit_preparation
from core.msspca.sva import Surrogates, fit_surrogates


@dataclass(frozen=True)
class Adjustment:
    surrogates: Surrogates
    unadjusted: Floats
    seed: int


@dataclass(frozen=True)
class Training:
    preparation: Preparation
    copa: Copa
    filled: Floats
    """Kept CpGs × samples. Rows are in order of CpG id, which breaks ties between ranks."""
    ascending: Integers
    """For each CpG, its samples from lowest to highest, so that no fold has to sort."""
    is_case: Mask
    ages: Floats | None
    adjustment: Adjustment | None

    @property
    def everyone(self) -> Mask:
        return np.ones_like(self.is_case)

    def z(self, rows: Integers) -> Floats:
        return self.copa.apply(self.filled[rows], rows)

    def prepare_new(self, values: Floats) -> Floats:
        filled = self.preparation.fill(values)
        return self.adjustment.surrogates.remove(filled) if self.adjustment else filled

    def for_fold(self, used: Mask) -> "Training":
        """Surrogate variables are learned with labels, so each fold must learn its own."""
        if self.adjustment is None:
            return self
        return _prepare(
            self.preparation, self.adjustment.unadjusted, self.is_case, self.ages, self.adjustment.seed, used
        )


def prepare_training(values: Floats, is_case: Mask, ages: Floats, sva_seed: int | None = None) -> Training:
    """With `sva_seed`, surrogate variables are removed."""
    preparation = fit_preparation(values)
    filled = np.ascontiguousarray(preparation.fill(values), dtype=np.float32)
    return _prepare(preparation, filled, is_case, fill_ages(ages), sva_seed, slice(None))


def _prepare(
    preparation: Preparation,
    filled: Floats,
    is_case: Mask,
    ages: Floats | None,
    sva_seed: int | None,
    used: Mask | slice,
) -> Training:
    adjustment = None
    if sva_seed is not None:
        surrogates = fit_surrogates(filled[:, used], is_case[used], None if ages is None else ages[used], sva_seed)
        adjustment, filled = Adjustment(surrogates, filled, sva_seed), surrogates.remove(filled)
    ascending = np.empty(filled.shape, np.uint16)
    for block in row_blocks(len(filled)):
        ascending[block] = np.argsort(filled[block], axis=1)
    return Training(preparation, fit_copa(filled[:, used]), filled, ascending, is_case, ages, adjustment)
