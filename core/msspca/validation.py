"""Which samples are held out, and nested cross-validation of the whole procedure."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.evaluation.folds import shuffle_labels
from core.evaluation.performance import assess
from core.evaluation.roc import auc
from core.method import Outcome
from core.msspca.grid import cross_validate_grid
from core.msspca.selection import FEWEST_FOR_SELECTION, Prediction
from core.msspca.settings import OUTER_FOLDS, PredictSettings
from core.parallel import map_independent
from core.progress import Progress, part, unreported
from core.study.contrast import Contrast
from core.study.window import of_samples


@dataclass(frozen=True)
class Selection:
    """The ranked shortlist for one test cohort or outer fold."""

    models: pd.DataFrame
    """With auc and cumulative_auc, which are NaN without labels."""
    n_samples: int
    frozen: bool
    chosen_cpgs: tuple[Integers, ...]


@dataclass(frozen=True)
class Scored:
    selections: tuple[Selection, ...]
    scores: tuple[Floats, ...]
    """One array per cohort."""
    votes: tuple[Floats, ...]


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


def evaluate_selection(prediction: Prediction, cohort: Contrast) -> Selection:
    """Labels come in only here, after the models have been ranked and the samples scored."""
    labelled = cohort.is_labelled
    is_case = cohort.is_case[labelled]
    models = prediction.models.assign(auc=np.nan, cumulative_auc=np.nan)
    if is_case.any() and not is_case.all():
        models["auc"] = auc(prediction.model_scores[:, labelled], is_case)
        models["cumulative_auc"] = auc(prediction.cumulative_scores[:, labelled], is_case)
    return Selection(models, len(labelled), prediction.frozen, prediction.chosen_cpgs)


def outcome_of(cohort: Contrast, scores: Floats, *, cross_validated: bool, seed: int) -> Outcome:
    known = cohort.is_labelled
    own = scores[known]
    table = {
        "sample": cohort.samples,
        "score": scores,
        "call": np.where(scores > 0, "case", "control"),
        "group": np.where(known, cohort.roles, ""),
    }
    performance = assess(
        own, own > 0, cohort.is_case[known], cohort.people[known], cross_validated=cross_validated, seed=seed
    )
    return Outcome(pd.DataFrame(table), performance)


def grids_inside_folds(
    cohort: Contrast, folds: Integers, settings: PredictSettings, progress: Progress = unreported
) -> tuple[OuterFold, ...]:
    outcome = []
    for fold in range(OUTER_FOLDS):
        rest = cohort.subset(folds != fold)
        grid = cross_validate_grid(
            settings.prepare(rest), settings.inner_folds(rest), part(progress, fold, OUTER_FOLDS)
        )
        outcome.append(OuterFold(folds == fold, grid))
    return tuple(outcome)


def predict_outer_folds(
    cohort: Contrast, folds: tuple[OuterFold, ...], settings: PredictSettings, progress: Progress = unreported
) -> Nested:
    """Treat each outer fold as an unlabelled test cohort."""
    if min(fold.held_out.sum() for fold in folds) < FEWEST_FOR_SELECTION:
        settings = replace(settings, frozen=True)  # one kind of score for all folds, since they are pooled

    def predict(fold: OuterFold, report: Progress) -> Prediction:
        shortlist = settings.shortlist(settings.prepare(cohort.subset(~fold.held_out)), fold.grid, report)
        return settings.predict(shortlist, of_samples(cohort.values, fold.held_out))

    predictions = (predict(fold, part(progress, index, len(folds))) for index, fold in enumerate(folds))
    return Nested(tuple(fold.held_out for fold in folds), tuple(predictions))


def nested_scores(cohort: Contrast, settings: PredictSettings, progress: Progress = unreported) -> Floats:
    return predict_outer_folds(
        cohort, grids_inside_folds(cohort, settings.outer_folds(cohort), settings, progress), settings
    ).scores


def permuted_aucs(cohort: Contrast, settings: PredictSettings, count: int, progress: Progress = unreported) -> Floats:
    """The nested AUC with people's labels shuffled and everything redone, `count` times."""
    return np.array(map_independent(_permuted_auc, (cohort, settings), range(count), progress))


def _permuted_auc(shared: tuple[Contrast, PredictSettings], index: int, progress: Progress) -> float:
    cohort, settings = shared
    is_case = shuffle_labels(cohort.is_case, cohort.people, np.random.default_rng([settings.seed, index]))
    return float(auc(nested_scores(replace(cohort, is_case=is_case, is_control=~is_case), settings, progress), is_case))
