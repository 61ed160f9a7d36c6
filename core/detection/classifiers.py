"""The paper's six classifiers of sites, each fitted to many training sets at once.

One scikit-learn fit per split would take a minute for 6 × 999 splits; these take seconds.
"""

from typing import Literal, TypeAlias, get_args

import numpy as np
from scipy.special import expit

from core.arrays import Floats, Mask

Classifier: TypeAlias = Literal["logistic", "lda", "qda", "pca.logistic", "pca.lda", "pca.qda"]
CLASSIFIERS: tuple[Classifier, ...] = get_args(Classifier)
NEWTON_STEPS = 25
RIDGE = 1e-9
"""Only there so that a constant predictor does not make a matrix singular."""


def case_log_odds(classifier: Classifier, training: Floats, is_case: Mask, new: Floats, components: int) -> Floats:
    """Fit a classifier in each split, and return the new rows' log odds of being a case's (splits × rows).

    `training` and `new` are splits × rows × predictors; `is_case` labels the training rows of every split.
    """
    training, new = (np.ascontiguousarray(rows.mT) for rows in (training, new))  # sums along the rows are then quick
    centre = training.mean(axis=2, keepdims=True)
    training, new = training - centre, new - centre
    scatter = training @ training.mT
    spread = np.sqrt(np.diagonal(scatter, axis1=1, axis2=2) / training.shape[2])
    turn = np.eye(len(scatter[0])) / np.where(spread > 0, spread, 1)[:, None]
    if classifier.startswith("pca."):
        turn = np.linalg.eigh(turn @ scatter @ turn)[1][:, :, ::-1][:, :, :components].mT @ turn
    training, new = turn @ training, turn @ new
    if classifier.endswith("logistic"):
        return _logistic(training, is_case, new)
    return _discriminant(training, is_case, new, shared_covariance=classifier.endswith("lda"))


def _discriminant(training: Floats, is_case: Mask, new: Floats, *, shared_covariance: bool) -> Floats:
    """Here and below, the arrays are splits × predictors × rows."""
    classes = [training.compress(group, axis=2) for group in (is_case, ~is_case)]
    means = [rows.mean(axis=2, keepdims=True) for rows in classes]
    scatters = [(centred := rows - mean) @ centred.mT for rows, mean in zip(classes, means, strict=True)]
    log_posteriors = []
    for rows, mean, scatter in zip(classes, means, scatters, strict=True):
        n_rows = rows.shape[2]
        covariance = (scatters[0] + scatters[1]) / (len(is_case) - 2) if shared_covariance else scatter / (n_rows - 1)
        covariance = covariance + RIDGE * np.eye(training.shape[1])
        distances = np.einsum("spr,spr->sr", np.linalg.inv(covariance) @ (centred := new - mean), centred)
        log_posteriors.append(np.log(n_rows) - (distances + np.linalg.slogdet(covariance)[1][:, None]) / 2)
    return np.asarray(log_posteriors[0] - log_posteriors[1])


def _logistic(training: Floats, is_case: Mask, new: Floats) -> Floats:
    """Unpenalised, by Newton's method. As in R, separable classes simply use up the steps."""
    columns, new_columns = (np.pad(rows, ((0, 0), (1, 0), (0, 0)), constant_values=1) for rows in (training, new))
    design = columns.mT
    coefficients = np.zeros((len(design), design.shape[2], 1))
    for _ in range(NEWTON_STEPS):
        fitted = expit(coefficients.mT @ columns)
        curvature = (columns * (fitted * (1 - fitted))) @ design + RIDGE * np.eye(design.shape[2])
        step = np.linalg.solve(curvature, columns @ (is_case - fitted).mT)
        coefficients += step
        if np.abs(step).max() < 1e-6:
            break
    return np.asarray((coefficients.mT @ new_columns)[:, 0])
