"""How good predictions of groups, a number or survival are. Each measure has its 95% interval, and counts people."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from core.arrays import Floats, Integers, Mask

Z = float(stats.norm.isf(0.025))


@dataclass(frozen=True)
class Measure:
    """A metric with its 95% limits, and the value that guessing gives."""

    value: float
    low: float
    high: float
    chance: float
    n_people: int
    n_unscored: int = 0

    @property
    def beats_chance(self) -> bool:
        """Whether the whole interval lies above chance, also as it is printed."""
        return round(self.low, 2) > round(self.chance, 2)

    @property
    def is_of_minority(self) -> bool:
        """Whether most of the labelled people had no score."""
        return self.n_unscored > self.n_people

    def including_chance(self) -> "Measure":
        """The same, with its interval widened to hold chance."""
        return replace(self, low=min(self.low, self.chance), high=max(self.high, self.chance))


def correlations(scores: Floats, values: Floats) -> Floats:
    """Pearson's r along the last axis. It is 0 where either does not vary."""
    first, second = (each - each.mean(axis=-1, keepdims=True) for each in (scores, values))
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.asarray((first * second).sum(axis=-1) / np.where(lengths > 0, lengths, np.inf))


def correlation(scores: Floats, values: Floats, n_people: int, inflation: float) -> Measure:
    """Pearson's r, with Fisher's interval. `inflation` multiplies the variance, as cross-validation needs."""
    r = float(correlations(scores, values))
    low, high = np.tanh(
        np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)) + np.array([-Z, Z]) * np.sqrt(inflation / max(n_people - 3, 1))
    )
    return Measure(r, float(low), float(high), 0.0, n_people)


def balanced_accuracy(is_right: Mask, groups: Integers, n_people: int, inflation: float) -> Measure:
    """The mean of the groups' recalls. Each gets two more hits and misses in the variance (Agresti and Coull 1998)."""
    sizes = np.bincount(groups)
    hits = np.bincount(groups, is_right)[sizes > 0]
    sizes = sizes[sizes > 0]
    added = 2 / len(sizes)
    shrunk = (hits + added) / (sizes + 2 * added)
    margin = Z * np.sqrt(inflation * np.sum(shrunk * (1 - shrunk) / (sizes + 2 * added))) / len(sizes)
    value = float(np.mean(hits / sizes))
    low, high = np.clip([min(shrunk.mean() - margin, value), max(shrunk.mean() + margin, value)], 0, 1)
    return Measure(value, float(low), float(high), 1 / len(sizes), n_people)


def _comparable(times: Floats, events: Mask) -> Mask:
    """Events × people: those who are known to have outlasted each event."""
    return np.asarray((times > times[events, None]) | ((times == times[events, None]) & ~events))


def concordances(scores: Floats, times: Floats, events: Mask) -> Floats:
    """Harrell's C of each row of `scores`, where a high score means an early event."""
    pairs = _comparable(times, events)
    wins = [np.sign(own[events, None] - own)[pairs].sum() for own in scores]
    return np.asarray(0.5 + np.array(wins) / max(2 * pairs.sum(), 1))


def concordance(scores: Floats, times: Floats, events: Mask, inflation: float) -> Measure:
    """Harrell's C. Its variance is the infinitesimal jackknife's, as in R, and its interval is in logits."""
    pairs = _comparable(times, events)
    n_pairs = max(int(pairs.sum()), 1)
    agreement = (0.5 + np.sign(scores[events, None] - scores) / 2) * pairs
    value = float(agreement.sum() / n_pairs) if pairs.any() else 0.5
    departures = agreement - value * pairs
    influence = departures.sum(axis=0)
    influence[events] += departures.sum(axis=1)
    inside = np.clip(value, 0.5 / events.sum(), 1 - 0.5 / events.sum())
    se = max(np.linalg.norm(influence) / n_pairs, 0.25 / events.sum()) * np.sqrt(inflation) / (inside * (1 - inside))
    low, high = stats.logistic.cdf(stats.logistic.ppf(inside) + np.array([-Z, Z]) * se)
    return Measure(value, min(float(low), value), max(float(high), value), 0.5, len(times))


def share_with_limits(is_so: Mask) -> tuple[float, float, float]:
    """A share with its exact 95% limits. NaN where there is nobody to count."""
    if not len(is_so):
        return np.nan, np.nan, np.nan
    return float(is_so.mean()), *stats.binomtest(int(is_so.sum()), len(is_so)).proportion_ci()


def mean_with_limits(values: Floats) -> tuple[float, float, float]:
    """A mean with its 95% limits by Student's t."""
    margin = stats.t.isf(0.025, len(values) - 1) * stats.sem(values)
    return float(values.mean()), float(values.mean() - margin), float(values.mean() + margin)
