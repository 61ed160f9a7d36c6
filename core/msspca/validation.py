"""Which samples are held out, and nested cross-validation of the whole procedure."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.evaluation.folds import shuffle_labels, stratified_folds
from core.evaluation.roc import auc
from core.msspca.grid import cross_validate_grid, shortlisted
from core.msspca.selection import FEWEST_FOR_SELECTION, Prediction, Shortlist, refit_shortlist
from core.msspca.training import Training, prepare_training
from core.parallel import map_independent
from core.progress import Progress, part, unreported
from core.study.contrast import Cohort
from core.study.window import Values, of_samples

MOST_FOR_LEAVE_ONE_OUT = 200
OUTER_FOLDS = 5
INNER_FOLDS = 10


@dataclass(frozen=True)
class Recipe:
    """The settings of the whole procedure."""

    seed: int = 0
    sva: bool = False
    threshold: float | None = None
    frozen: bool = False
    own_scaling: bool = False

    def prepare(self, cohort: Cohort) -> Training:
        return prepare_training(cohort.values, cohort.is_case, cohort.ages, self.seed if self.sva else None)

    def grid_folds(self, cohort: Cohort) -> Integers:
        """Leave one person out; 10 folds for a large cohort, or when each needs its own surrogate variables."""
        is_costly = self.sva or len(cohort.people) > MOST_FOR_LEAVE_ONE_OUT
        return self.inner_folds(cohort) if is_costly else cohort.people

    def inner_folds(self, cohort: Cohort) -> Integers:
        return stratified_folds(cohort.is_case, cohort.people, INNER_FOLDS, self.seed)

    def outer_folds(self, cohort: Cohort) -> Integers:
        return stratified_folds(cohort.is_case, cohort.people, OUTER_FOLDS, self.seed)

    def shortlist(self, training: Training, grid: pd.DataFrame, progress: Progress = unreported) -> Shortlist:
        return refit_shortlist(training, grid[shortlisted(grid, self.threshold)], progress)

    def predict(self, shortlist: Shortlist, values: Values, progress: Progress = unreported) -> Prediction:
        return shortlist.predict(values, frozen=self.frozen, own_scaling=self.own_scaling, progress=progress)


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
        return pool_folds(self.held_out, [prediction.scores for prediction in self.predictions])

    @property
    def votes(self) -> Floats:
        return pool_folds(self.held_out, [prediction.votes for prediction in self.predictions])


def pool_folds(held_out: tuple[Mask, ...], scores: list[Floats]) -> Floats:
    pooled = np.empty(len(held_out[0]))
    for samples, own in zip(held_out, scores, strict=True):
        pooled[samples] = own
    return pooled


def grids_inside_folds(
    cohort: Cohort, folds: Integers, recipe: Recipe, progress: Progress = unreported
) -> tuple[OuterFold, ...]:
    outcome = []
    for fold in range(OUTER_FOLDS):
        rest = cohort.subset(folds != fold)
        grid = cross_validate_grid(recipe.prepare(rest), recipe.inner_folds(rest), part(progress, fold, OUTER_FOLDS))
        outcome.append(OuterFold(folds == fold, grid))
    return tuple(outcome)


def predict_outer_folds(
    cohort: Cohort, folds: tuple[OuterFold, ...], recipe: Recipe, progress: Progress = unreported
) -> Nested:
    """Treat each outer fold as an unlabelled test cohort."""
    if min(fold.held_out.sum() for fold in folds) < FEWEST_FOR_SELECTION:
        recipe = replace(recipe, frozen=True)  # one kind of score for all folds, since they are pooled

    def predict(fold: OuterFold, report: Progress) -> Prediction:
        shortlist = recipe.shortlist(recipe.prepare(cohort.subset(~fold.held_out)), fold.grid, report)
        return recipe.predict(shortlist, of_samples(cohort.values, fold.held_out))

    predictions = (predict(fold, part(progress, index, len(folds))) for index, fold in enumerate(folds))
    return Nested(tuple(fold.held_out for fold in folds), tuple(predictions))


def nested_scores(cohort: Cohort, recipe: Recipe, progress: Progress = unreported) -> Floats:
    return predict_outer_folds(
        cohort, grids_inside_folds(cohort, recipe.outer_folds(cohort), recipe, progress), recipe
    ).scores


def permuted_aucs(cohort: Cohort, recipe: Recipe, count: int, progress: Progress = unreported) -> Floats:
    """The nested AUC with people's labels shuffled and everything redone, `count` times."""
    return np.array(map_independent(_permuted_auc, (cohort, recipe), range(count), progress))


def _permuted_auc(shared: tuple[Cohort, Recipe], index: int, progress: Progress) -> float:
    cohort, recipe = shared
    is_case = shuffle_labels(cohort.is_case, cohort.people, np.random.default_rng([recipe.seed, index]))
    return float(auc(nested_scores(replace(cohort, is_case=is_case, is_control=~is_case), recipe, progress), is_case))
