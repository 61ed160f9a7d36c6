"""A saved model: all that is needed to score one new sample, and to say how far to trust it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask, Strings
from core.metrics.calibration import Calibration
from core.outcomes.two_groups import Groups
from core.saved_models.calibrations import CANNOT_TELL, OutcomeCalibration, withheld
from core.saved_models.formulas import FORMULAS, Formula
from core.saved_models.training_profile import FEWEST_SITES, TrainingProfile
from core.study.matrix import Scale
from core.study.measurements import Filters
from core.study.window import Values, of_rows

FAR_FACTOR = 1.5
PANEL_SITES = 2000
BY_CHANCE = "the model did not beat chance in its validation"
LIKENESS_COLUMNS = ["unlikeness", "copies_training"]


@dataclass(frozen=True)
class Validation:
    """How the saved score itself did on held-out training people. It names nobody."""

    auc: float | None
    interval: tuple[float, float] | None
    beats_chance: bool
    case_scores: tuple[float, ...]
    control_scores: tuple[float, ...]
    verdict: str = ""
    """The study's. Empty in a model of version 0.2 or earlier."""
    refusal: str = BY_CHANCE
    """Why it makes no call, if `beats_chance` is false. Since format 3, it is otherwise empty."""
    metric: str = "AUC"
    value: float | None = None
    """Of a metric that is no AUC. `interval` is then its own."""


@dataclass(frozen=True)
class Reading:
    """How the training files were read, as far as new files may need the same."""

    scale: Scale | None = None
    worksheet: str | None = None
    mask_undetected: bool = True
    layouts: tuple[str, ...] = ()
    normalisation: str = ""
    """“sesame” where we made the values from IDAT files."""


@dataclass(frozen=True)
class Card:
    """What model.json holds: a model's method, groups, validation and rules for calls."""

    method: Literal["msspca", "detection", "ridge"]
    groups: Groups
    are_betas: bool
    validation: Validation
    farthest_in_training: float
    intercept: float = 0.0
    calibration: Calibration | None = None
    filters: Filters | None = None
    reading: Reading = Reading()
    call_above: float | None = None
    """None takes the midpoint of the training groups."""
    assay_size: int = 0
    """The number of CpGs or regions of a small assay. 0 for a whole model."""
    outcome: str = ""
    outcome_calibration: OutcomeCalibration | None = None
    offsets: tuple[float, ...] = ()
    """These three are for any outcome but two groups: its column, and what is made of the sums less their offsets."""

    @property
    def cutoff(self) -> float:
        """The score above which a sample is called a case."""
        return FORMULAS[self.method].midpoint if self.call_above is None else self.call_above


@dataclass(frozen=True)
class Model:
    """A frozen predictor: its card, its sites and their numbers."""

    card: Card
    ids: Strings
    arrays: dict[str, Floats]
    """Each has a row for every id. `panel` marks the sites by which a sample is judged to be far from training."""
    profile: TrainingProfile | None = None
    """The whole model's, also in a small assay. None in a model of format 1 or 2."""

    @property
    def formula(self) -> Formula:
        """What turns levels into its score."""
        return FORMULAS[self.card.method](self.arrays, self.card.intercept, bool(self.card.assay_size))

    @cached_property
    def all_ids(self) -> Strings:
        """The sites that are read: `ids`, and then any that only the checks use."""
        if not self.profile:
            return self.ids
        return np.append(self.ids, self.profile.ids[~np.isin(self.profile.ids, self.ids)])

    def score(self, values: Values) -> pd.DataFrame:
        """Each sample's score, call and probability, with the reason where no call is made.

        `values` is `all_ids` × samples, NaN where missing. No sample's row depends on any other sample.
        """
        card = self.card
        scores, too_sparse, reason = self._checked(values)
        if card.outcome_calibration:
            return withheld(card.outcome_calibration.table(self._outputs(scores, too_sparse)), reason)
        probability = card.calibration.probability(scores) if card.calibration else np.nan
        return pd.DataFrame(
            {
                "score": np.where(too_sparse, np.nan, scores),
                "call": np.where(reason == "", np.where(scores > card.cutoff, *self.formula.calls), CANNOT_TELL),
                "probability": np.where(reason == "", probability, np.nan),
                "reason": reason,
            }
        )

    def outputs(self, values: Values) -> tuple[Floats, Strings]:
        """What `outcome_calibration` makes of each sample, and why it would get no call, if so."""
        sums, too_sparse, reason = self._checked(values)
        return self._outputs(sums, too_sparse), reason

    def _outputs(self, sums: Floats, too_sparse: Mask) -> Floats:
        assert self.card.outcome_calibration
        return np.where(too_sparse[:, None], np.nan, self.card.outcome_calibration.outputs(sums - self.card.offsets))

    def _checked(self, values: Values) -> tuple[Floats, Mask, Strings]:
        card = self.card
        own = of_rows(values, np.arange(len(self.ids)))
        scores, too_sparse = self.formula.score(own)
        is_far = (self.distances(own) > FAR_FACTOR * card.farthest_in_training) | self._is_far_elsewhere(values)
        reasons = {
            "too much of the model is missing in this sample": too_sparse,
            "the sample is far from anything seen in training": is_far,
            card.validation.refusal: np.full(len(scores), not card.validation.beats_chance),
        }
        return scores, too_sparse, np.select(list(reasons.values()), list(reasons), "")

    def likeness(self, values: Values) -> pd.DataFrame:
        """Each sample's `unlikeness`, and whether it `copies_training`. Both are empty without a profile."""
        if not self.profile:
            return pd.DataFrame(np.nan, range(values.shape[1]), LIKENESS_COLUMNS)
        panel = values[self._profile_rows]
        found = self.profile.unlikeness(panel), self.profile.are_copies(panel)
        return pd.DataFrame(dict(zip(LIKENESS_COLUMNS, found, strict=True)))

    @cached_property
    def _profile_rows(self) -> Integers:
        assert self.profile
        return pd.Index(self.all_ids).get_indexer(pd.Index(self.profile.ids))

    def _is_far_elsewhere(self, values: Values) -> Mask:
        """The whole model's check, for an assay's samples that have enough sites besides the assay's own."""
        further = np.arange(len(self.ids), len(self.all_ids))
        if not (self.profile and len(further)):
            return np.zeros(values.shape[1], bool)
        has_enough = (~np.isnan(values[further])).sum(axis=0) >= min(FEWEST_SITES, len(further) / 2)
        is_far = self.profile.distances(values[self._profile_rows]) > FAR_FACTOR * self.profile.farthest
        return np.asarray(has_enough & is_far)

    def distances(self, values: Values) -> Floats:
        """Each sample's mean absolute difference from the training means, at the panel's sites."""
        panel = np.flatnonzero(self.arrays["panel"])
        return distances(values[panel], self.arrays["means"][panel])


def distances(values: Floats, means: Floats) -> Floats:
    """Each sample's mean absolute difference from the training means, where it has values."""
    differences = np.abs(values - means[:, None])
    return np.asarray(np.nansum(differences, axis=0) / np.maximum((~np.isnan(differences)).sum(axis=0), 1))
