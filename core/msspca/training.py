"""A prepared training set: all that the tests, the grid and the models start from."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers, Mask, row_blocks
from core.msspca.preparation import Copa, Preparation, fill_ages, fit_copa, fit_preparation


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

    @property
    def everyone(self) -> Mask:
        return np.ones_like(self.is_case)

    def z(self, rows: Integers) -> Floats:
        return self.copa.apply(self.filled[rows], rows)


def prepare_training(values: Floats, is_case: Mask, ages: Floats) -> Training:
    preparation = fit_preparation(values)
    filled = np.ascontiguousarray(preparation.fill(values), dtype=np.float32)
    ascending = np.empty(filled.shape, np.uint16)
    for block in row_blocks(len(filled)):
        ascending[block] = np.argsort(filled[block], axis=1)
    return Training(preparation, fit_copa(filled), filled, ascending, is_case, fill_ages(ages))
