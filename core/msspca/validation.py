"""Which samples are held out, and nested cross-validation of the whole procedure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.data.arrays.cohort import Cohort
from core.evaluation.folds import stratified_folds
from core.msspca.grid import cross_validate_grid, shortlisted
from core.msspca.selection import FEWEST_FOR_SELECTION, Prediction, refit_shortlist
from core.msspca.training import Training, prepare_training
from core.progress import Progress, part, unreported

MOST_FOR_LEAVE_ONE_OUT = 200
OUTER_FOLDS = 5
INNER_FOLDS = 10


@dataclass(frozen=True)
class OuterFold:
    held_out: Mask
    grid: pd.DataFrame
    """Cross-validated on the other samples alone."""


@dataclass(frozen=True)
class Nested:
    held_out: tuple[Mask, ...]
    predictions: tuple[Prediction, ...]

    @property
    def scores(self) -> Floats:
        scores = np.empty(len(self.held_out[0]))
        for samples, prediction in zip(self.held_out, self.predictions, strict=True):
            scores[samples] = prediction.scores
        return scores


def training_from(cohort: Cohort, used: Mask | slice = slice(None)) -> Training:
    return prepare_training(cohort.values[:, used], cohort.is_case[used], cohort.ages[used])


def grid_folds(cohort: Cohort, seed: int) -> Integers:
    """Leave one person out, or 10 folds for a large cohort."""
    if len(cohort.samples) <= MOST_FOR_LEAVE_ONE_OUT:
        return cohort.people
    return stratified_folds(cohort.is_case, cohort.people, INNER_FOLDS, seed)


def outer_folds(cohort: Cohort, seed: int) -> Integers:
    return stratified_folds(cohort.is_case, cohort.people, OUTER_FOLDS, seed)


def grids_inside_folds(
    cohort: Cohort, folds: Integers, seed: int, progress: Progress = unreported
) -> tuple[OuterFold, ...]:
    outcome = []
    for fold in range(OUTER_FOLDS):
        used = folds != fold
        inner = stratified_folds(cohort.is_case[used], cohort.people[used], INNER_FOLDS, seed)
        grid = cross_validate_grid(training_from(cohort, used), inner, part(progress, fold, OUTER_FOLDS))
        outcome.append(OuterFold(~used, grid))
    return tuple(outcome)


def predict_outer_folds(
    cohort: Cohort,
    folds: tuple[OuterFold, ...],
    *,
    threshold: float | None = None,
    frozen: bool = False,
    own_scaling: bool = False,
    progress: Progress = unreported,
) -> Nested:
    """Treat each outer fold as an unlabelled test cohort."""
    # One kind of score for all folds, since their scores are pooled.
    frozen = frozen or min(fold.held_out.sum() for fold in folds) < FEWEST_FOR_SELECTION
    predictions = []
    for index, fold in enumerate(folds):
        shortlist = refit_shortlist(
            training_from(cohort, ~fold.held_out),
            fold.grid[shortlisted(fold.grid, threshold)],
            part(progress, index, len(folds)),
        )
        values = cohort.values[:, fold.held_out]
        predictions.append(shortlist.predict(values, frozen=frozen, own_scaling=own_scaling))
    return Nested(tuple(fold.held_out for fold in folds), tuple(predictions))
