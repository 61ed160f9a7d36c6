"""The model grid: every order at every size, cross-validated."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.msspca.components import components_of_orders, padded
from core.msspca.leading import MOST_FOLDS_REMEMBERED, leading_in
from core.msspca.orders import all_orders, sizes_up_to
from core.msspca.training import Training
from core.parallel import parallel_map
from core.preprocessing.sva import CPGS_FOR_FIT
from core.progress import Progress, unreported

SHORTLIST_SHARE = 0.1


@dataclass(frozen=True)
class Grid:
    """The cross-validated models, with the folds that were used and the time that it took."""

    models: pd.DataFrame
    n_folds: int
    leaves_one_out: bool
    seconds: float


def cross_validate_grid(training: Training, folds: Integers, progress: Progress = unreported) -> pd.DataFrame:
    """One row per model, order by order, with its balanced accuracy over the held-out samples.

    Tests, ranks, centring and the component are redone in each fold. The best accuracy is the maximum of
    thousands: it ranks models and must never be shown as performance.
    """
    held_out = [folds == fold for fold in np.unique(folds)]
    calls_by_fold = parallel_map(
        lambda samples: call_held_out(training, samples, remember=len(held_out) <= MOST_FOLDS_REMEMBERED),
        held_out,
        progress,
        bytes_each=fold_bytes(*training.filled.shape, sva=bool(training.adjustment)),
    )
    calls = np.concatenate(calls_by_fold, axis=1)
    is_case = np.concatenate([training.is_case[samples] for samples in held_out])
    accuracy = (calls[:, is_case].mean(axis=1) + (~calls[:, ~is_case]).mean(axis=1)) / 2
    models = pd.DataFrame(
        vars(order) | {"n_cpgs": size}
        for order in all_orders(training.ages is not None)
        for size in sizes_up_to(len(training.filled))
    )
    # Rounded so that equal accuracies tie, however they were summed.
    return models.assign(cv_accuracy=accuracy.round(10))


def fold_bytes(n_cpgs: int, n_samples: int, *, sva: bool) -> int:
    """The memory that one fold takes: statistics and ranks, the leading CpGs' values and, with SVA, all values."""
    return (
        330 * n_cpgs
        + 12 * min(n_cpgs, 50_000) * n_samples
        + sva * (4 * n_cpgs + 40 * min(n_cpgs, CPGS_FOR_FIT)) * n_samples
    )


def call_held_out(training: Training, held_out: Mask, *, remember: bool = False) -> Mask:
    """Whether each model, fitted without them, calls each held-out sample a case (models × samples)."""
    used = ~held_out
    training = training.for_fold(used)
    sizes = sizes_up_to(len(training.filled))
    leading = leading_in(training, used, remember=remember).of_orders
    needed = np.zeros(len(training.filled), bool)
    needed[leading] = True
    z = training.z(np.flatnonzero(needed)).take(np.argsort(held_out, kind="stable"), axis=1)
    n_used = int(used.sum())
    is_case = training.is_case[used]
    z -= z[:, :n_used].mean(axis=1, keepdims=True)
    found = components_of_orders(padded(z), (np.cumsum(needed) - 1)[leading], sizes, n_used)
    # A call is the sign of the risk score, which the common factor √λ leaves as it is.
    scores = found.scores.reshape(len(leading) * len(sizes), -1)
    cases, controls = ((scores[:, :n_used] @ (group / group.sum()))[:, None] for group in (is_case, ~is_case))
    return np.asarray((scores[:, n_used : len(used)] - (cases + controls) / 2) * (cases - controls) > 0)


def shortlist_threshold(accuracy: Floats, chosen: float | None) -> float:
    """The lowest accuracy on the shortlist: that of the best tenth, unless the user chose one.

    A chosen threshold that no model reaches leaves the best models in.
    """
    if chosen is not None:
        return min(chosen, float(accuracy.max()))
    return float(np.sort(accuracy)[-int(np.ceil(round(SHORTLIST_SHARE * len(accuracy), 6)))])


def shown_threshold(accuracy: Floats, chosen: float | None) -> float:
    """The threshold with as few decimals, from three, as give the very same shortlist."""
    exact = shortlist_threshold(accuracy, chosen)
    next_best = accuracy[accuracy < exact].max(initial=-1)
    rounded_down = (math.floor(round(exact * 10**digits, 6)) / 10**digits for digits in range(3, 7))
    return next((each for each in rounded_down if next_best < each <= exact), exact)


def shortlisted(models: pd.DataFrame, chosen: float | None) -> Mask:
    """Marks the models of the grid that reach the shortlist's threshold."""
    accuracy = models["cv_accuracy"].to_numpy()
    return np.asarray(accuracy >= shortlist_threshold(accuracy, chosen))
