"""The steps of a prediction, in the order of the pages."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.evaluation.performance import Performance, assess
from core.evaluation.roc import auc
from core.msspca import validation
from core.msspca.grid import cross_validate_grid
from core.msspca.ranking import Ranking, prepare_people, rank_cpgs
from core.msspca.selection import Prediction, Shortlist
from core.progress import Progress, part
from core.project.store import Store, digest
from core.quality.samples import Quality, assess_quality
from core.saved_models.freezing import freeze_shortlist
from core.saved_models.model import Model
from core.study.assembly import Design
from core.study.contrast import Cohort, Study
from core.workflow.predict.plan import CohortFiles, PredictPlan, load_cohort, load_study
from core.workflow.steps import Analysis, Step

PredictAnalysis: TypeAlias = Analysis[PredictPlan]


@dataclass(frozen=True)
class Adjusted:
    """Each cohort once the training cohort's surrogate variables are removed."""

    n_variables: int
    qualities: tuple[Quality, ...]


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
    chosen_cpgs: tuple[Integers, ...]


@dataclass(frozen=True)
class Scored:
    selections: tuple[Selection, ...]
    scores: tuple[Floats, ...]
    """One array per cohort."""
    votes: tuple[Floats, ...]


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
    phenotype: str = ""
    """The column that the labels came from."""


def study_of(analysis: PredictAnalysis) -> Study:
    return load_study(analysis.project.data, analysis.plan.cohorts, analysis.plan.settings.design)


def _quality(analysis: PredictAnalysis, progress: Progress) -> tuple[Quality, ...]:
    cohorts, found = study_of(analysis).cohorts, []
    for cohort in cohorts:
        found.append(assess_quality(cohort, analysis.plan.settings.seed))
        progress(len(found) / len(cohorts))
    return tuple(found)


def _adjusted(analysis: PredictAnalysis, progress: Progress) -> Adjusted:
    cohorts, settings = study_of(analysis).cohorts, analysis.plan.settings
    training, found = replace(settings.recipe, sva=True).prepare(cohorts[0]), []
    for cohort in cohorts:
        adjusted = replace(
            cohort, cpgs=cohort.cpgs[training.preparation.kept], values=training.prepare_new(cohort.values)
        )
        found.append(assess_quality(adjusted, settings.seed))
        progress(len(found) / len(cohorts))
    return Adjusted(training.adjustment.surrogates.effects.shape[1] if training.adjustment else 0, tuple(found))


def _ranking(analysis: PredictAnalysis, progress: Progress) -> Ranking:
    cohort = study_of(analysis).training
    training = prepare_people(cohort)
    progress(0.5)
    return rank_cpgs(training, cohort.cpgs)


def _grid(analysis: PredictAnalysis, progress: Progress) -> Grid:
    cohort, started = study_of(analysis).training, time.perf_counter()
    recipe = analysis.plan.settings.recipe
    folds = recipe.grid_folds(cohort)
    models = cross_validate_grid(recipe.prepare(cohort), folds, progress)
    return Grid(models, len(np.unique(folds)), np.array_equal(folds, cohort.people), time.perf_counter() - started)


def _fold_grids(analysis: PredictAnalysis, progress: Progress) -> tuple[validation.OuterFold, ...]:
    cohort, recipe = study_of(analysis).training, analysis.plan.settings.recipe
    return validation.grids_inside_folds(cohort, recipe.outer_folds(cohort), recipe, progress)


def _nested(analysis: PredictAnalysis, progress: Progress) -> Scored:
    cohort = study_of(analysis).training
    nested = validation.predict_outer_folds(
        cohort, analysis.result(FOLD_GRIDS), analysis.plan.settings.recipe, progress
    )
    selections = (
        evaluate_selection(f"fold{number}", f"Fold {number} of {len(nested.held_out)}", prediction, cohort, samples)
        for number, (samples, prediction) in enumerate(zip(nested.held_out, nested.predictions, strict=True), 1)
    )
    return Scored(tuple(selections), (nested.scores,), (nested.votes,))


def final_shortlist(analysis: PredictAnalysis, progress: Progress) -> Shortlist:
    recipe = analysis.plan.settings.recipe
    return recipe.shortlist(recipe.prepare(study_of(analysis).training), analysis.result(GRID).models, progress)


def _test_scores(analysis: PredictAnalysis, progress: Progress) -> Scored:
    study, recipe = study_of(analysis), analysis.plan.settings.recipe
    if not study.tests:
        return Scored((), (), ())
    shortlist, selections, predictions = final_shortlist(analysis, part(progress, 0, len(study.cohorts))), [], []
    for number, test in enumerate(study.tests, 1):
        predictions.append(recipe.predict(shortlist, test.values, part(progress, number, len(study.cohorts))))
        selections.append(evaluate_selection(f"test{number}", test.name, predictions[-1], test, slice(None)))
    return Scored(
        tuple(selections), tuple(each.scores for each in predictions), tuple(each.votes for each in predictions)
    )


def evaluate_selection(id_: str, name: str, prediction: Prediction, cohort: Cohort, samples: Mask | slice) -> Selection:
    """Labels come in only here, after the models have been ranked and the samples scored."""
    labelled = cohort.is_labelled[samples]
    is_case = cohort.is_case[samples][labelled]
    models = prediction.models.assign(auc=np.nan, cumulative_auc=np.nan)
    if is_case.any() and not is_case.all():
        models["auc"] = auc(prediction.model_scores[:, labelled], is_case)
        models["cumulative_auc"] = auc(prediction.cumulative_scores[:, labelled], is_case)
    return Selection(id_, name, models, len(labelled), prediction.frozen, prediction.chosen_cpgs)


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
        outcomes.append(Outcome(id_, cohort.name, pd.DataFrame(table), selection, performance, cohort.phenotype or ""))
        progress(len(outcomes) / len(selections))
    return tuple(outcomes)


def training_inputs(analysis: PredictAnalysis) -> object:
    """By content, so that a change to a test cohort's labels or samples does not redo the grid."""
    plan = analysis.plan
    return (
        _training_digest(analysis.project.data, plan.cohorts, plan.settings.design),
        plan.settings.seed,
        plan.settings.sva,
    )


@lru_cache(maxsize=16)
def _training_digest(data: Store, cohorts: tuple[CohortFiles, ...], design: Design) -> str:
    cohort = load_study(data, cohorts, design).training
    return digest(cohorts[0].matrix.key, cohort.cpgs, cohort.samples, cohort.is_case, cohort.ages, cohort.people)


def _study_inputs(analysis: PredictAnalysis) -> object:
    return analysis.plan.cohorts, analysis.plan.settings.design, analysis.plan.settings.seed


def selection_settings(analysis: PredictAnalysis) -> object:
    settings = analysis.plan.settings
    return settings.shortlist_accuracy, settings.frozen, settings.scale_each_cohort


def study_and_recipe(analysis: PredictAnalysis) -> object:
    return analysis.plan.cohorts, analysis.plan.settings.design, analysis.plan.settings.recipe


QUALITY = Step("quality", "Checking quality", tuple[Quality, ...], _quality, _study_inputs)
ADJUSTED = Step("adjusted", "Finding surrogate variables", Adjusted, _adjusted, _study_inputs)
RANKING = Step("ranking", "Testing every CpG", Ranking, _ranking, training_inputs, version=2)
GRID = Step("grid", "Cross-validating the model grid", Grid, _grid, training_inputs)
FOLD_GRIDS = Step(
    "fold_grids",
    "Redoing the grid inside each outer fold",
    tuple[validation.OuterFold, ...],
    _fold_grids,
    training_inputs,
)
NESTED = Step("nested", "Scoring the held-out folds", Scored, _nested, selection_settings, (FOLD_GRIDS,))
TEST_SCORES = Step(
    "test_scores", "Choosing models for the test cohorts", Scored, _test_scores, study_and_recipe, (GRID,)
)
OUTCOMES = Step(
    "outcomes", "Measuring performance", tuple[Outcome, ...], _outcomes, study_and_recipe, (TEST_SCORES, NESTED), 2
)


def selection_step(plan: PredictPlan) -> Step[PredictPlan, Scored]:
    """Selection is shown on the test cohorts, or on the outer folds when there are none."""
    return TEST_SCORES if plan.cohorts[1:] else NESTED


def _model(analysis: PredictAnalysis, progress: Progress) -> Model:
    study, plan = study_of(analysis), analysis.plan
    cohort, votes = study.training, analysis.result(NESTED).votes[0]
    performance = assess(votes, votes > 0, cohort.is_case, cohort.people, cross_validated=True, seed=plan.settings.seed)
    are_betas = load_cohort(analysis.project.data, plan.cohorts[0]).matrix.are_betas
    return freeze_shortlist(final_shortlist(analysis, progress), study, are_betas, votes, performance).read_as(
        plan.cohorts[0].reading
    )


MODEL = Step("model", "Saving the model", Model, _model, study_and_recipe, (GRID, NESTED), 2)
