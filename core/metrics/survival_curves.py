"""Kaplan-Meier curves, and the check that a hazard ratio stays the same over time."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from core.arrays import Floats, Mask
from core.metrics.cox import CoxModel


@dataclass(frozen=True)
class SurvivalCurve:
    """A Kaplan-Meier curve from time 0, with its 95% limits, and the follow-up that it was drawn from."""

    steps: Floats
    survival: Floats
    low: Floats
    high: Floats
    times: Floats
    events: Mask

    def at(self, times: Floats) -> Floats:
        """The share that is free of the event at each of these times."""
        return self.survival[np.searchsorted(self.steps, times, side="right") - 1]

    def with_limits_at(self, time: float) -> tuple[float, float, float]:
        """That share at one time, with its 95% limits."""
        step = np.searchsorted(self.steps, time, side="right") - 1
        return float(self.survival[step]), float(self.low[step]), float(self.high[step])

    def at_risk(self, time: float) -> int:
        """How many people are still followed at this time."""
        return int(np.sum(self.times >= time))


def kaplan_meier(times: Floats, events: Mask) -> SurvivalCurve:
    """The curve of these people. Its limits are Greenwood's, on the log-log scale."""
    curve = stats.ecdf(stats.CensoredData.right_censored(times, ~events)).sf
    survival = curve.probabilities
    at_risk = len(times) - np.searchsorted(np.sort(times), curve.quantiles)
    n_events = np.bincount(np.searchsorted(curve.quantiles, times), events)
    # SciPy's own limits warn, and are NaN, wherever the curve is at 0 or 1.
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = np.sqrt(np.cumsum(n_events / at_risk / (at_risk - n_events))) / -np.log(survival)
    power = np.exp(stats.norm.isf(0.025) * np.nan_to_num(spread, posinf=0))
    survival, low, high = (np.append(1, each) for each in (survival, survival**power, survival ** (1 / power)))
    return SurvivalCurve(np.append(0, curve.quantiles), survival, low, high, times, events)


def proportional_hazards_p(model: CoxModel) -> float:
    """The p-value for a change over time in the last column's hazard ratio (Grambsch and Therneau 1994).

    It is the score test of R's `cox.zph`, on the Kaplan-Meier scale of time, but with Breslow's ties.
    """
    times, events = model.times, model.events
    shares = 1 - kaplan_meier(times, events).at(np.nextafter(times[events], -np.inf).clip(0))
    shares -= shares.mean()
    at_risk = (times >= times[events, None]) & (model.strata == model.strata[events, None])
    weights = at_risk * model.risks
    weights /= weights.sum(axis=1, keepdims=True)
    means = weights @ model.columns

    def information(factors: Floats) -> Floats:
        return np.asarray((model.columns.T * (factors @ weights)) @ model.columns - (means.T * factors) @ means)

    score = shares @ (model.columns[events] - means)[:, -1]
    shared = information(shares)[-1]
    variance = information(shares**2)[-1, -1] - shared @ np.linalg.lstsq(information(np.ones(len(shares))), shared)[0]
    return float(stats.chi2.sf(score**2 / variance, 1)) if variance > 0 else np.nan
