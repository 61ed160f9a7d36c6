"""Ridge regression on the CpGs with the largest t: all of their components, shrunk (Hoerl and Kennard 1970)."""

import numpy as np

from core.arrays import Floats, Integers, Mask, row_slices
from core.msspca.linear import LinearScore
from core.msspca.training import Training
from core.parallel import parallel_map
from core.prediction.ridge import PENALTIES, SIZES


def settings_for(n_cpgs: int) -> list[tuple[int, float]]:
    """Each number of CpGs with each penalty, in the order of `candidate_scores`."""
    return [(size, float(penalty)) for size in _sizes(n_cpgs) for penalty in PENALTIES]


def _sizes(n_cpgs: int) -> list[int]:
    return [*(size for size in SIZES if size < n_cpgs), n_cpgs]


def gram_matrix(training: Training, rows: Integers | None = None) -> Floats:
    """The Gram matrix (samples × samples) of z, at these CpGs or at all. It uses no label."""
    chosen = np.arange(len(training.filled)) if rows is None else rows
    n_samples = len(training.is_case)
    gram = np.zeros((n_samples, n_samples))

    def of_block(block: slice) -> Floats:
        z = training.z(chosen[block])
        return np.asarray(z.T @ z)

    blocks = row_slices(len(chosen))
    for batch in row_slices(len(blocks), 16):  # so that few matrices are held at once
        gram += sum(parallel_map(of_block, blocks[batch]))
    return gram


def candidate_scores(training: Training, used: Mask, by_t: Integers, whole_gram: Floats) -> Floats:
    """Every sample's score under each setting (settings × samples), learned from the `used` samples."""
    grams = [*(gram_matrix(training, by_t[:size]) for size in _sizes(len(training.filled))[:-1]), whole_gram]
    return np.vstack([_solve(gram, used, training.is_case, PENALTIES)[1] for gram in grams])


def fit_ridge(training: Training, by_t: Integers, whole_gram: Floats, size: int, penalty: float) -> LinearScore:
    """Fit one setting of the ridge on all training samples, on the scale of `candidate_scores`."""
    takes_all = size == len(training.filled)
    rows = np.arange(size) if takes_all else np.sort(by_t[:size])
    gram = whole_gram if takes_all else gram_matrix(training, rows)
    (duals,), (scores,) = _solve(gram, training.everyone, training.is_case, np.array([penalty]))
    weights = np.concatenate([training.z(rows[block]) @ duals for block in row_slices(len(rows))])
    return LinearScore(rows, weights, float(np.mean(scores - gram @ duals)))


def _solve(gram: Floats, used: Mask, is_case: Mask, penalties: Floats) -> tuple[Floats, Floats]:
    """For each penalty, a weight for each used sample, and every sample's score.

    The used groups' means come to ±1/2, so that scores of different folds can be pooled.
    """
    label = is_case[used]
    own = gram[np.ix_(used, used)]
    centred = own - own.mean(axis=0) - own.mean(axis=1, keepdims=True) + own.mean()
    variances, components = np.linalg.eigh(centred / (centred.diagonal().mean() or 1))
    duals = (label - label.mean()) @ components / (variances + penalties[:, None]) @ components.T
    duals -= duals.mean(axis=1, keepdims=True)
    scores = duals @ gram[used]
    cases, controls = (scores[:, used][:, group].mean(axis=1, keepdims=True) for group in (label, ~label))
    gap = np.where(cases > controls, cases - controls, np.inf)
    return duals / gap, (scores - (cases + controls) / 2) / gap
