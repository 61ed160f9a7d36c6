"""A saved model: all that is needed to score one new sample, and to say how far to trust it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask, Strings
from core.evaluation.calibration import Calibration
from core.evaluation.performance import Performance
from core.evaluation.verdict import Verdict
from core.preprocessing.preparation import Z_LIMIT
from core.saved_models.signature import CASE_LIKE_ABOVE, Signature
from core.study.matrix import Scale
from core.study.measurements import Filters
from core.study.samples import Groups

MOST_WEIGHT_MISSING = 0.2
FAR_FACTOR = 1.5
PANEL_SITES = 2000
ARRAYS = {
    "msspca": ("means", "panel", "median", "mad", "weights", "sva_projection", "sva_effects"),
    "detection": ("means", "panel", "control_levels", "case_levels"),
}


@dataclass(frozen=True)
class Validation:
    """Of the very score that is saved, on held-out training people. It names nobody."""

    auc: float | None
    interval: tuple[float, float] | None
    beats_chance: bool
    case_scores: tuple[float, ...]
    control_scores: tuple[float, ...]
    verdict: str = ""
    """The study's. Empty in a model of version 0.2 or earlier."""
    refusal: str = "the model did not beat chance in its validation"
    """Why it makes no call, if `beats_chance` is false."""


@dataclass(frozen=True)
class Reading:
    """What the user chose by hand in reading the training files, and new files may need too."""

    scale: Scale | None = None
    worksheet: str | None = None
    mask_undetected: bool = True
    layouts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Card:
    method: Literal["msspca", "detection"]
    groups: Groups
    are_betas: bool
    validation: Validation
    farthest_in_training: float
    intercept: float = 0.0
    calibration: Calibration | None = None
    filters: Filters | None = None
    reading: Reading = Reading()

    @property
    def cutoff(self) -> float:
        return 0.0 if self.method == "msspca" else CASE_LIKE_ABOVE


@dataclass(frozen=True)
class Model:
    card: Card
    ids: Strings
    arrays: dict[str, Floats]
    """Each has a row for every id. `panel` marks the sites by which a sample is judged to be far from training."""

    def score(self, values: Floats) -> pd.DataFrame:
        """`values` is ids × samples, NaN where missing. No sample's row depends on any other sample."""
        card = self.card
        values = values.astype(np.float64)
        scores, too_sparse = self._risk(values) if card.method == "msspca" else self._projection(values)
        is_far = self.distances(values) > FAR_FACTOR * card.farthest_in_training
        reasons = {
            "too much of the model is missing in this sample": too_sparse,
            "the sample is far from anything seen in training": is_far,
            card.validation.refusal: np.full(len(scores), not card.validation.beats_chance),
        }
        reason = np.select(list(reasons.values()), list(reasons), "")
        names = ("case", "control") if card.method == "msspca" else ("case-like", "control-like")
        probability = card.calibration.probability(scores) if card.calibration else np.nan
        return pd.DataFrame(
            {
                "score": np.where(too_sparse, np.nan, scores),
                "call": np.where(reason == "", np.where(scores > card.cutoff, *names), "cannot tell"),
                "probability": np.where(reason == "", probability, np.nan),
                "reason": reason,
            }
        )

    def distances(self, values: Floats) -> Floats:
        panel = self.arrays["panel"] > 0
        return distances(values[panel], self.arrays["means"][panel])

    def _risk(self, values: Floats) -> tuple[Floats, np.ndarray]:
        arrays = self.arrays
        missing = np.isnan(values)
        centred = np.nan_to_num(values - arrays["means"][:, None])
        adjusted = centred - arrays["sva_effects"] @ (arrays["sva_projection"].T @ centred) + arrays["means"][:, None]
        z = ((adjusted - arrays["median"][:, None]) / arrays["mad"][:, None]).clip(-Z_LIMIT, Z_LIMIT)
        importances = np.abs(np.column_stack([arrays["weights"], arrays["sva_projection"]])).T
        too_sparse = (importances @ missing > MOST_WEIGHT_MISSING * importances.sum(axis=1, keepdims=True)).any(axis=0)
        return arrays["weights"] @ z + self.card.intercept, too_sparse

    def _projection(self, values: Floats) -> tuple[Floats, np.ndarray]:
        rows = np.flatnonzero(~np.isnan(self.arrays["case_levels"]))
        scores = Signature(rows, self.arrays["control_levels"][rows], self.arrays["case_levels"][rows]).score(
            values[rows].T
        )
        return scores, np.isnan(scores)


def distances(values: Floats, means: Floats) -> Floats:
    """Each sample's mean absolute difference from the training means, where it has values."""
    differences = np.abs(values - means[:, None])
    return np.asarray(np.nansum(differences, axis=0) / np.maximum((~np.isnan(differences)).sum(axis=0), 1))


def validation_of(scores: Floats, is_case: Mask, performance: Performance | None, beats_chance: bool) -> Validation:
    roc = performance and performance.roc
    known = ~np.isnan(scores)
    cases, controls = (tuple(np.sort(scores[known & group]).round(4).tolist()) for group in (is_case, ~is_case))
    return Validation(roc.auc if roc else None, (roc.low, roc.high) if roc else None, beats_chance, cases, controls)


def with_verdict(validation: Validation, of_study: Verdict, of_score: Verdict) -> Validation:
    """A model makes calls only if its study has a signal, and its own score works."""
    refusal = of_study.reason or (of_score.reason if of_score.call == "confounded" else validation.refusal)
    works = validation.beats_chance and of_study.is_signal
    return replace(validation, beats_chance=works, verdict=of_study.call, refusal=refusal)
