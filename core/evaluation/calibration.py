"""From scores to probabilities, and what a probability is worth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, special

from core.arrays import Floats, Mask
from core.evaluation.indicators import exact_interval

PEOPLE_PER_BIN = 12
MOST_BINS = 10
DECISION_THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class Calibration:
    slope: float
    intercept: float

    def probability(self, scores: Floats) -> Floats:
        """At the training cohort's share of cases."""
        return np.asarray(special.expit(self.slope * scores + self.intercept))


def fit_calibration(scores: Floats, is_case: Mask) -> Calibration:
    """Platt scaling of held-out scores. Its softened targets keep a few separated people from meaning certainty."""
    targets = np.where(is_case, (is_case.sum() + 1) / (is_case.sum() + 2), 1 / ((~is_case).sum() + 2))

    def loss(line: Floats) -> float:
        odds = line[0] * scores + line[1]
        return float(np.sum(np.logaddexp(0, odds) - targets * odds))

    # A score that does worse than chance is uninformative, not informative in reverse.
    slope, intercept = optimize.minimize(loss, np.array([1.0, 0.0]), bounds=[(0, None), (None, None)]).x
    return Calibration(float(slope), float(intercept))


def brier_score(probabilities: Floats, is_case: Mask) -> float:
    return float(np.mean((probabilities - is_case) ** 2))


def calibration_curve(probabilities: Floats, is_case: Mask) -> pd.DataFrame:
    """Groups of similar probability, each with its observed share of cases."""
    bins = np.array_split(
        np.argsort(probabilities, kind="stable"), int(np.clip(len(is_case) // PEOPLE_PER_BIN, 2, MOST_BINS))
    )
    rows = [
        (probabilities[each].mean(), is_case[each].mean(), *exact_interval(is_case[each].sum(), len(each)))
        for each in bins
    ]
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high"])


def predictive_values(indicators: pd.DataFrame, prevalence: float) -> pd.DataFrame:
    """By Bayes's rule. The range takes both sensitivity and specificity at their lower, or upper, limits."""
    rows = indicators.set_index("indicator")
    sensitivity, specificity = rows.loc["Sensitivity"], rows.loc["Specificity"]
    hits, clear = prevalence * sensitivity, (1 - prevalence) * specificity
    values = {
        "Positive predictive value": hits / (hits + (1 - prevalence) * (1 - specificity)),
        "Negative predictive value": clear / (clear + prevalence * (1 - sensitivity)),
    }
    return pd.DataFrame(values).T.reset_index(names="indicator")


def precision_recall(scores: Floats, is_case: Mask) -> pd.DataFrame:
    _, level = np.unique(-scores, return_inverse=True)
    cases, called = np.bincount(level, is_case).cumsum(), np.bincount(level).cumsum()
    return pd.DataFrame({"recall": cases / cases[-1], "precision": cases / called})


def average_precision(curve: pd.DataFrame) -> float:
    return float(np.diff(curve["recall"], prepend=0) @ curve["precision"])


def net_benefit(probabilities: Floats, is_case: Mask) -> pd.DataFrame:
    """A decision curve (Vickers and Elkin 2006): of acting on the model, and of acting on everyone."""
    harm, acts = DECISION_THRESHOLDS / (1 - DECISION_THRESHOLDS), probabilities >= DECISION_THRESHOLDS[:, None]
    return pd.DataFrame(
        {
            "threshold": DECISION_THRESHOLDS,
            "model": (acts & is_case).mean(axis=1) - harm * (acts & ~is_case).mean(axis=1),
            "everyone": is_case.mean() - harm * (1 - is_case.mean()),
        }
    )
