"""The steps of a prediction, in the order of the pages."""

import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.data.arrays.cohort import Cohort, Study
from core.data.arrays.study import Design
from core.evaluation.performance import Performance, assess
from core.evaluation.quality import Quality, assess_quality
from core.evaluation.roc import auc
from core.msspca import validation
from core.msspca.grid import cross_validate_grid, shortlisted
from core.msspca.ranking import Ranking, rank_cpgs
from core.msspca.selection import Prediction, refit_shortlist
from core.progress import Progress, part
from core.workflow.predict.plan import CohortFiles, PredictPlan, load_study
from core.workflow.steps import Analysis, Step
from core.workflow.store import Store, digest

PredictAnalysis: TypeAlias = Analysis[PredictPlan]


@dataclass(frozen=True)
class Grid:
    models: pd.DataFrame
    n_folds: int
    leaves_one_out: bool
    seconds: float


@dataclass(frozen=True)
class Selection:
    """The ranked shortlist for one test cohort or outer fold."""

    id: str
    name: str
    models: pd.DataFrame
    """With auc and cumulative_auc, which are NaN without labels."""
    n_samples: int
    frozen: bool


@dataclass(frozen=True)
class Scored:
    selections: tuple[Selection, ...]
    scores: tuple[Floats, ...]
    """One array per cohort."""


@dataclass(frozen=True)
class Outcome:
    """One cohort's held-out scores, and how good they are."""

    id: str
    name: str
    scores: pd.DataFrame
    """sample, score, call, group."""
    selection: Selection
    """For the training cohort, that of the first outer fold."""
    performance: Performance | None


def study_of(analysis: PredictAnalysis) -> Study:
    return load_study(analysis.project.data, analysis.plan.cohorts, analysis.plan.settings.design)


def _quality(analysis: PredictAnalysis, progress: Progress) -> tuple[Quality, ...]:
    cohorts, found = study_of(analysis).cohorts, []
    for cohort in cohorts:
        found.append(assess_quality(cohort, analysis.plan.settings.seed))
        progress(len(found) / len(cohorts))
    return tuple(found)


def _ranking(analysis: PredictAnalysis, progress: Progress) -> Ranking:
    cohort = study_of(analysis).training
    training = validation.training_from(cohort)
    progress(0.5)
    return rank_cpgs(training, cohort.cpgs)


def _grid(analysis: PredictAnalysis, progress: Progress) -> Grid:
    cohort, started = study_of(analysis).training, time.perf_counter()
    folds = validation.grid_folds(cohort, analysis.plan.settings.seed)
    models = cross_validate_grid(validation.training_from(cohort), folds, progress)
    return Grid(models, len(np.unique(folds)), np.array_equal(folds, cohort.people), time.perf_counter() - started)


def _fold_grids(analysis: PredictAnalysis, progress: Progress) -> tuple[validation.OuterFold, ...]:
    cohort, seed = study_of(analysis).training, analysis.plan.settings.seed
    return validation.grids_inside_folds(cohort, validation.outer_folds(cohort, seed), seed, progress)


def _nested(analysis: PredictAnalysis, progress: Progress) -> Scored:
    cohort, settings = study_of(analysis).training, analysis.plan.settings
    nested = validation.predict_outer_folds(
        cohort,
        analysis.result(FOLD_GRIDS),
        threshold=settings.shortlist_accuracy,
        frozen=settings.frozen,
        own_scaling=settings.scale_each_cohort,
        progress=progress,
    )
    selections = (
        _selection(f"fold{number}", f"Fold {number} of {len(nested.held_out)}", prediction, cohort, samples)
        for number, (samples, prediction) in enumerate(zip(nested.held_out, nested.predictions, strict=True), 1)
    )
    return Scored(tuple(selections), (nested.scores,))


def _test_scores(analysis: PredictAnalysis, progress: Progress) -> Scored:
    study, settings, grid = study_of(analysis), analysis.plan.settings, analysis.result(GRID).models
    if not study.tests:
        return Scored((), ())
    shortlist = refit_shortlist(
        validation.training_from(study.training),
        grid[shortlisted(grid, settings.shortlist_accuracy)],
        part(progress, 0, len(study.cohorts)),
    )
    selections, scores = [], []
    for number, test in enumerate(study.tests, 1):
        prediction = shortlist.predict(
            test.values,
            frozen=settings.frozen,
            own_scaling=settings.scale_each_cohort,
            progress=part(progress, number, len(study.cohorts)),
        )
        selections.append(_selection(f"test{number}", test.name, prediction, test, slice(None)))
        scores.append(prediction.scores)
    return Scored(tuple(selections), tuple(scores))


def _selection(id_: str, name: str, prediction: Prediction, cohort: Cohort, samples: Mask | slice) -> Selection:
    """Labels come in only here, after the models have been ranked and the samples scored."""
    labelled = cohort.is_labelled[samples]
    is_case = cohort.is_case[samples][labelled]
    models = prediction.models.assign(auc=np.nan, cumulative_auc=np.nan)
    if is_case.any() and not is_case.all():
        models["auc"] = auc(prediction.model_scores[:, labelled], is_case)
        models["cumulative_auc"] = auc(prediction.cumulative_scores[:, labelled], is_case)
    return Selection(id_, name, models, len(labelled), prediction.frozen)


def _outcomes(analysis: PredictAnalysis, progress: Progress) -> tuple[Outcome, ...]:
    study, nested, tests = study_of(analysis), analysis.result(NESTED), analysis.result(TEST_SCORES)
    selections = (nested.selections[0], *tests.selections)
    outcomes = []
    for cohort, scores, selection in zip(study.cohorts, nested.scores + tests.scores, selections, strict=True):
        is_training, known, calls = cohort is study.training, cohort.is_labelled, scores > 0
        table = {
            "sample": cohort.samples,
            "score": scores,
            "call": np.where(calls, "case", "control"),
            "group": np.select([cohort.is_case, cohort.is_control], ["case", "control"], ""),
        }
        performance = assess(
            scores[known],
            calls[known],
            cohort.is_case[known],
            cohort.people[known],
            cross_validated=is_training,
            seed=analysis.plan.settings.seed,
        )
        id_ = "train" if is_training else selection.id
        outcomes.append(Outcome(id_, cohort.name, pd.DataFrame(table), selection, performance))
        progress(len(outcomes) / len(selections))
    return tuple(outcomes)


def _training_inputs(analysis: PredictAnalysis) -> object:
    """By content, so that a change to a test cohort's labels or samples does not redo the grid."""
    plan = analysis.plan
    return _training_digest(analysis.project.data, plan.cohorts, plan.settings.design), plan.settings.seed


@lru_cache(maxsize=16)
def _training_digest(data: Store, cohorts: tuple[CohortFiles, ...], design: Design) -> str:
    cohort = load_study(data, cohorts, design).training
    return digest(cohorts[0].matrix.key, cohort.cpgs, cohort.samples, cohort.is_case, cohort.ages, cohort.people)


def _study_inputs(analysis: PredictAnalysis) -> object:
    return analysis.plan.cohorts, analysis.plan.settings.design, analysis.plan.settings.seed


def _selection_settings(analysis: PredictAnalysis) -> object:
    settings = analysis.plan.settings
    return settings.shortlist_accuracy, settings.frozen, settings.scale_each_cohort


def _whole_plan(analysis: PredictAnalysis) -> object:
    return analysis.plan


QUALITY = Step("quality", "Checking quality", tuple[Quality, ...], _quality, _study_inputs)
RANKING = Step("ranking", "Testing every CpG", Ranking, _ranking, _training_inputs)
GRID = Step("grid", "Cross-validating the model grid", Grid, _grid, _training_inputs)
FOLD_GRIDS = Step(
    "fold_grids",
    "Redoing the grid inside each outer fold",
    tuple[validation.OuterFold, ...],
    _fold_grids,
    _training_inputs,
)
NESTED = Step("nested", "Scoring the held-out folds", Scored, _nested, _selection_settings, (FOLD_GRIDS,))
TEST_SCORES = Step("test_scores", "Choosing models for the test cohorts", Scored, _test_scores, _whole_plan, (GRID,))
OUTCOMES = Step("outcomes", "Measuring performance", tuple[Outcome, ...], _outcomes, _whole_plan, (TEST_SCORES, NESTED))
ALL_STEPS: tuple[Step[PredictPlan, Any], ...] = (QUALITY, RANKING, GRID, TEST_SCORES, NESTED, OUTCOMES)


def selection_step(plan: PredictPlan) -> Step[PredictPlan, Scored]:
    """Selection is shown on the test cohorts, or on the outer folds when there are none."""
    return TEST_SCORES if plan.cohorts[1:] else NESTED
