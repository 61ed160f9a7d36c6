"""The model grid: every order at every size, cross-validated."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.msspca.components import first_components
from core.msspca.cpg_tests import gather_evidence
from core.msspca.orders import all_orders, leading_cpgs, rank_lists, sizes_up_to
from core.msspca.training import Training
from core.parallel import parallel_map
from core.progress import Progress, unreported

SHORTLIST_SHARE = 0.1


def cross_validate_grid(training: Training, folds: Integers, progress: Progress = unreported) -> pd.DataFrame:
    """One row per model, order by order, with its balanced accuracy over the held-out samples.

    Tests, ranks, centring and the component are redone in each fold. The best accuracy is the maximum of
    thousands: it ranks models and must never be shown as performance.
    """
    held_out = [folds == fold for fold in np.unique(folds)]
    calls_by_fold = parallel_map(lambda samples: call_held_out(training, samples), held_out, progress)
    calls = np.concatenate(calls_by_fold, axis=1)
    is_case = np.concatenate([training.is_case[samples] for samples in held_out])
    accuracy = (calls[:, is_case].mean(axis=1) + (~calls[:, ~is_case]).mean(axis=1)) / 2
    models = pd.DataFrame(
        asdict(order) | {"n_cpgs": size}
        for order in all_orders(training.ages is not None)
        for size in sizes_up_to(len(training.filled))
    )
    # Rounded so that equal accuracies tie, however they were summed.
    return models.assign(cv_accuracy=accuracy.round(10))


def call_held_out(training: Training, held_out: Mask) -> Mask:
    """Whether each model, fitted without them, calls each held-out sample a case (models × samples)."""
    used = ~held_out
    training = training.for_fold(used)
    sizes = sizes_up_to(len(training.filled))
    orders = all_orders(training.ages is not None)
    leading = leading_cpgs(orders, rank_lists(gather_evidence(training, used)), sizes[-1])
    needed = np.zeros(len(training.filled), bool)
    needed[leading] = True
    z = training.z(np.flatnonzero(needed))
    centred = np.compress(used, z, axis=1)
    means = centred.mean(axis=1, keepdims=True)
    centred -= means
    new = np.compress(held_out, z, axis=1) - means
    places = np.cumsum(needed) - 1
    is_case = training.is_case[used]
    return np.concatenate([_calls(centred[rows], new[rows], sizes, is_case) for rows in places[leading]])


def _calls(centred: Floats, new: Floats, sizes: Integers, is_case: Mask) -> Mask:
    """The sign of the risk score, without forming loadings.

    With u the unit eigenvector of the Gram matrix and λ its eigenvalue, raw scores are √λ u for training
    samples and u · (Z'z) / √λ for a new one; both are multiplied by √λ here.
    """
    components = first_components(centred, sizes)
    starts = np.append(0, sizes[:-1])
    products = np.cumsum([new[a:b].T @ centred[a:b] for a, b in zip(starts, sizes, strict=True)], axis=0)
    raw_new = np.einsum("snt,st->sn", products, components.sample_vectors)
    raw = components.sample_vectors * components.eigenvalues[:, None]
    cases, controls = raw[:, is_case].mean(axis=1), raw[:, ~is_case].mean(axis=1)
    return np.asarray((raw_new - (cases + controls)[:, None] / 2) * (cases - controls)[:, None] > 0)


def shortlist_threshold(accuracy: Floats, chosen: float | None) -> float:
    """The lowest accuracy on the shortlist: that of the best tenth, unless the user chose one.

    A chosen threshold that no model reaches leaves the best models in.
    """
    if chosen is not None:
        return min(chosen, float(accuracy.max()))
    return float(np.sort(accuracy)[-int(np.ceil(round(SHORTLIST_SHARE * len(accuracy), 6)))])


def shortlisted(models: pd.DataFrame, chosen: float | None) -> Mask:
    accuracy = models["cv_accuracy"].to_numpy()
    return np.asarray(accuracy >= shortlist_threshold(accuracy, chosen))
