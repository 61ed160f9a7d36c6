"""A coefficient of a logistic regression, with its profile-likelihood interval."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize
from scipy.special import expit

from core.arrays import Floats, Mask
from core.evaluation.roc import Z_95

MOST_STEPS = 200
LARGEST_STEP = 2.0
CERTAIN = 1e-10
FARTHEST_LIMIT = 64


@dataclass(frozen=True)
class Logistic:
    x: Floats
    is_case: Mask
    weights: Floats | float
    offset: Floats | float
    is_penalised: bool = False
    """By Firth's (1993) method."""

    def fit(self, start: Floats, n_held: int = 0) -> tuple[Floats, float] | None:
        """The best coefficients, with the first `n_held` kept as they start, and the log likelihood."""
        x = self.x
        coefficients = start.copy()
        for _ in range(MOST_STEPS):
            odds = x @ coefficients + self.offset
            p = expit(odds)
            spread = self.weights * p * (1 - p)
            information = x.T * spread @ x
            if np.linalg.eigvalsh(information)[0] < CERTAIN:
                return None
            leverage = self.is_penalised * spread * (x @ np.linalg.inv(information) * x).sum(axis=1)
            gradient = x.T @ (self.weights * (self.is_case - p) + leverage * (0.5 - p))
            # The penalty acts as `leverage` more observations; without them in the step, it can swing for ever.
            curvature = information + x.T * (leverage * p * (1 - p)) @ x
            step = np.linalg.solve(curvature[n_held:, n_held:], gradient[n_held:])
            if (longest := np.abs(step).max(initial=0)) < 1e-6:
                likelihood = np.sum(self.weights * (self.is_case * odds - np.logaddexp(0, odds)))
                return coefficients, float(likelihood + self.is_penalised * np.linalg.slogdet(information)[1] / 2)
            coefficients[n_held:] += step * min(1, LARGEST_STEP / longest)
        return None


def first_coefficient(
    x: Floats, is_case: Mask, weights: Floats | float = 1.0, offset: Floats | float = 0.0, inflation: float = 1
) -> tuple[float, float, float]:
    """Of the first column, with its 95% limits. `inflation` multiplies the variance.

    It is the maximum-likelihood estimate. Where the groups do not overlap there is none, and Firth's stands in.
    """
    plain = Logistic(x, is_case, weights, offset)
    for model in (plain, replace(plain, is_penalised=True)):
        if fitted := model.fit(np.zeros(x.shape[1])):
            best, likelihood = fitted
            low, high = (_limit(model, best, likelihood - inflation * Z_95**2 / 2, side) for side in (-1, 1))
            return float(best[0]), low, high
    return np.nan, np.nan, np.nan


def _limit(model: Logistic, best: Floats, least_likelihood: float, side: int) -> float:
    """Infinite where the likelihood never falls that far."""

    def excess(distance: float) -> float:
        fitted = model.fit(np.append(best[0] + side * distance, best[1:]), n_held=1)
        return fitted[1] - least_likelihood if fitted else -1.0

    reach = 0.5
    while excess(reach) > 0:
        if (reach := 2 * reach) > FARTHEST_LIMIT:
            return side * np.inf
    return float(best[0] + side * optimize.brentq(excess, 0, reach, xtol=1e-6))
