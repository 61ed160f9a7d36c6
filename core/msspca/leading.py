"""The leading CpGs of every order, ranked once for each fold."""

import numpy as np

from core.arrays import Mask, largest_first
from core.msspca.cpg_tests import gather_evidence
from core.msspca.orders import all_orders, leading_cpgs, rank_lists, sizes_up_to
from core.msspca.training import Leading, Training
from core.prediction.ridge import SIZES

MOST_FOLDS_REMEMBERED = 24
"""Nothing else reads the hundreds of folds that leave one person out."""


def leading_in(training: Training, used: Mask, *, remember: bool = True) -> Leading:
    """Test and rank every CpG on the `used` samples, unless that has been done."""
    if found := training.remembered.get(used.tobytes()):
        return found
    evidence = gather_evidence(training, used)
    orders, count = all_orders(training.ages is not None), sizes_up_to(len(training.filled))[-1]
    of_orders = leading_cpgs(orders, rank_lists(evidence), count).astype(np.int32)
    found = Leading(of_orders, largest_first(evidence["t"].strength, SIZES[-1]))
    if remember:
        training.remembered[used.tobytes()] = found
    return found
