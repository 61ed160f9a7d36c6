"""A coefficient of a logistic regression, with its interval."""

import numpy as np
from scipy.special import expit

from core.arrays import Floats, Mask
from core.evaluation.roc import Z_95

MOST_STEPS = 200
LARGEST_STEP = 2.0
CERTAIN = 1e-10


def first_coefficient(
    x: Floats, is_case: Mask, weights: Floats | float = 1.0, offset: Floats | float = 0.0, inflation: float = 1
) -> tuple[float, float, float]:
    """Of the first column, with Wald's 95% limits. `inflation` multiplies the variance.

    It is the maximum-likelihood estimate. Where the groups do not overlap there is none, and Firth's (1993) stands in.
    """
    if np.linalg.matrix_rank(x) == x.shape[1]:
        for is_penalised in (False, True):
            if fitted := _newton(x, is_case, weights, offset, is_penalised):
                value, variance = fitted
                margin = Z_95 * float(np.sqrt(inflation * variance))
                return value, value - margin, value + margin
    return np.nan, np.nan, np.nan


def _newton(
    x: Floats, is_case: Mask, weights: Floats | float, offset: Floats | float, is_penalised: bool
) -> tuple[float, float] | None:
    coefficients = np.zeros(x.shape[1])
    for _ in range(MOST_STEPS):
        p = expit(x @ coefficients + offset)
        spread = weights * p * (1 - p)
        information = x.T * spread @ x
        if np.linalg.eigvalsh(information)[0] < CERTAIN:
            return None
        covariance = np.linalg.inv(information)
        leverage = is_penalised * spread * (x @ covariance * x).sum(axis=1)
        gradient = x.T @ (weights * (is_case - p) + leverage * (0.5 - p))
        # Firth's penalty acts as `leverage` more observations; without them in the step, it can swing for ever.
        step = np.linalg.solve(information + x.T * (leverage * p * (1 - p)) @ x, gradient)
        if (longest := np.abs(step).max()) < 1e-7:
            return float(coefficients[0]), float(covariance[0, 0])
        coefficients += step * min(1, LARGEST_STEP / longest)
    return None
