"""A cohort's scores and calls, and the one rule for whether a score may make calls."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.metrics.measures import Measure
from core.metrics.performance import Performance
from core.saved_models.batches import batch_unlikeness
from core.saved_models.calibrations import CANNOT_TELL
from core.saved_models.model import BY_CHANCE, Model, Validation
from core.study.samples import Samples
from core.study.window import Values
from core.validation.verdict import Verdict

OF_MINORITY = "most of the training people could not be scored in its validation"


@dataclass(frozen=True)
class Predictions:
    """One cohort's scores, from models that never saw those people, and how good they are."""

    scores: pd.DataFrame
    """sample, score, call, group, and whatever the method adds."""
    performance: Performance | None
    makes_calls: bool = True
    """False when every call is “cannot tell”."""
    refusal: str = ""
    """Why, if the score has not been shown to work."""
    unlikeness: float | None = None
    """Of a test cohort, as a batch, to the training cohort."""

    def without_calls(self, reason: str) -> "Predictions":
        """Every call becomes “cannot tell”, and any probability is withheld."""
        table = self.scores.assign(call=CANNOT_TELL, reason=reason)
        if "probability" in table:
            table["probability"] = float("nan")
        return replace(self, scores=table, makes_calls=False, refusal=reason)

    def beside(self, verdict: Verdict) -> "Predictions":
        """These predictions, with the AUC's interval widened to include chance if the verdict is “no signal”."""
        if self.performance and verdict.call == "no signal":
            return replace(self, performance=self.performance.including_chance())
        return self


def held_out_predictions(
    cohort: Samples, scores: Floats, cutoffs: Floats | float, call_names: tuple[str, str], seed: int
) -> Predictions:
    """The labelled training samples' predictions, with the calls that they get if the score is found to work."""
    is_above = scores > cutoffs
    calls = np.where(np.isnan(scores), CANNOT_TELL, np.where(is_above, *call_names))
    table = pd.DataFrame({"sample": cohort.samples, "score": scores, "call": calls, "group": cohort.roles})
    performance = cohort.outcome.assess(scores, is_above, cohort.people, cross_validated=True, seed=seed)
    return Predictions(table[cohort.is_labelled].reset_index(drop=True), performance)


def model_predictions(model: Model, cohort: Samples, values: Values, seed: int) -> Predictions:
    """A test cohort's predictions, as `methylsift score` gives them.

    Calls count as right or wrong only where one was made.
    """
    found = model.score(values)
    table = found.assign(sample=cohort.samples, group=cohort.roles)
    is_above = (found["call"] == model.formula.calls[0]).to_numpy()
    is_called = (found["reason"] == "").to_numpy() & cohort.is_labelled
    performance = cohort.outcome.assess(
        found["score"].to_numpy(), is_above, cohort.people, cross_validated=False, seed=seed, is_called=is_called
    )
    unlikeness = batch_unlikeness(model.likeness(values)["unlikeness"].to_numpy())
    columns = ["sample", "score", "call", "group", "probability", "reason"]
    return Predictions(table[columns], performance, bool(is_called.any()), unlikeness=unlikeness)


def reason_for_no_calls(of_study: Verdict, of_score: Verdict, performance: Performance | Measure | None) -> str:
    """Why a score may make no calls. Empty if the study's verdict and the score's own are both “signal”."""
    if not of_study.is_signal:
        return of_study.reason
    if of_score.call in ("signal", "confounded"):
        return of_score.reason
    if performance and performance.is_of_minority:
        return OF_MINORITY
    return of_score.reason if performance and performance.beats_chance else BY_CHANCE


def record_of(held_out: Predictions, of_study: Verdict) -> Validation:
    """What a saved model keeps of its held-out predictions."""
    roc = held_out.performance and held_out.performance.roc
    table = held_out.scores.dropna(subset="score")
    cases, controls = (
        tuple(np.sort(table["score"][table["group"] == role]).round(4).tolist()) for role in ("case", "control")
    )
    refusal = held_out.refusal
    interval = (roc.low, roc.high) if roc else None
    return Validation(roc.auc if roc else None, interval, not refusal, cases, controls, of_study.call, refusal)
