"""Three ways to place the cutoff. A potential DMP at or above it is a DMP."""

import numpy as np
from scipy import optimize, special

from core.arrays import Floats, Mask, evenly_spaced

MIXTURE_POINTS = 5000
MIXTURE_ROUNDS = 500
FEWEST_FOR_MIXTURE = 30
SMALLEST_COMPONENT = 0.005


def youden_cutoff(cases: Floats, controls: Floats) -> float | None:
    """The lowest value that maximises sensitivity + specificity. Both inputs ascend."""
    if not len(cases):
        return None
    # Raising the cutoff to the next case value loses no case, so only case values need be tried.
    sensitivity = 1 - np.searchsorted(cases, cases) / len(cases)
    specificity = np.searchsorted(controls, cases) / max(len(controls), 1)
    return _as_written(cases[np.argmax(sensitivity + specificity)])


def posterior_cutoff(divergences: Floats, called_case: Mask) -> float | None:
    """The lowest divergence among the rows that a classifier gives to the cases."""
    return _as_written(divergences[called_case].min()) if called_case.any() else None


def mixture_cutoff(ascending: Floats) -> float | None:
    """Where the densities of a two-gamma mixture cross. No labels are used; None if there is no second part."""
    x = ascending[evenly_spaced(len(ascending), MIXTURE_POINTS)].astype(np.float64)
    if len(np.unique(x)) < FEWEST_FOR_MIXTURE:
        return None
    logs = np.log(x)
    upper = (x > x.mean()).astype(float)
    previous = -np.inf
    for _ in range(MIXTURE_ROUNDS):
        if not SMALLEST_COMPONENT < upper.mean() < 1 - SMALLEST_COMPONENT:
            return None
        parts = [_weighted_gamma(x, logs, weights) for weights in (1 - upper, upper)]
        low, high = (
            _log_density(x, *part) + np.log(share)
            for part, share in zip(parts, (1 - upper.mean(), upper.mean()), strict=True)
        )
        upper = special.expit(high - low)
        likelihood = float(np.logaddexp(low, high).mean())
        if likelihood - previous < 1e-8:
            break
        previous = likelihood
    first, second = sorted(parts, key=np.prod)

    def lead_of_second(value: float) -> float:
        return float(_log_density(np.asarray(value), *second) - _log_density(np.asarray(value), *first))

    start = first[0] * first[1]
    stop = float(x[-1])
    candidates = np.geomspace(start, stop, 200)
    crossing = next((value for value in candidates if lead_of_second(value) > 0), None)
    if crossing is None or crossing == start:
        return None
    return float(optimize.brentq(lead_of_second, start, crossing))


def _as_written(value: object) -> float:
    """With the digits that the result files give it, so that a filter on those keeps the site at the cutoff."""
    return float(str(value))


def _weighted_gamma(x: Floats, logs: Floats, weights: Floats) -> tuple[float, float]:
    """Shape and scale by maximum likelihood."""
    mean = float(np.average(x, weights=weights))
    gap = max(np.log(mean) - float(np.average(logs, weights=weights)), 1e-6)
    shape = float(optimize.brentq(lambda k: np.log(k) - special.digamma(k) - gap, 0.4 / gap, 1.1 / gap))
    return shape, mean / shape


def _log_density(x: Floats, shape: float, scale: float) -> Floats:
    return np.asarray((shape - 1) * np.log(x) - x / scale - special.gammaln(shape) - shape * np.log(scale))
