"""What a reviewer asks for: probabilities, subgroups and a permutation test."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.evaluation.calibration import fit_calibration
from core.evaluation.performance import assess
from core.msspca.validation import permuted_aucs, pool_folds
from core.phrases import quoted
from core.progress import Progress
from core.study import columns
from core.study.contrast import Cohort
from core.workflow.predict import steps
from core.workflow.predict.plan import PredictPlan
from core.workflow.predict.steps import PredictAnalysis
from core.workflow.steps import Step

MOST_SUBGROUPS = 20


def probabilities(analysis: PredictAnalysis, number: int) -> Floats:
    """Calibrated on held-out training scores; for the training cohort itself, on those of the other folds."""
    nested, outcome = analysis.result(steps.NESTED), analysis.result(steps.OUTCOMES)[number]
    is_case, scores = steps.study_of(analysis).training.is_case, outcome.scores["score"].to_numpy()
    people = steps.study_of(analysis).training.people
    if number:
        return fit_calibration(
            (nested.votes if outcome.selection.frozen else nested.scores)[0], is_case, people
        ).probability(scores)
    folds = tuple(fold.held_out for fold in analysis.result(steps.FOLD_GRIDS))
    return pool_folds(
        folds,
        [fit_calibration(scores[~fold], is_case[~fold], people[~fold]).probability(scores[fold]) for fold in folds],
    )


def subgroups(cohort: Cohort, column: str) -> dict[str, np.ndarray]:
    """The members of each level; a measurement is split at its median."""
    if columns.is_measurement(cohort.sheet, column):
        numbers = columns.as_numbers(cohort.sheet[column])
        middle = np.nanmedian(numbers)
        return {f"{column} ≤ {middle:g}": numbers <= middle, f"{column} > {middle:g}": numbers > middle}
    keys, sizes = cohort.sheet[column].map(columns.label_key).to_numpy(), columns.group_sizes(cohort.sheet[column])
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:MOST_SUBGROUPS]
    return {f"{column}: {label}": keys == columns.label_key(label) for label in sizes if label in largest}


def subgroup_table(analysis: PredictAnalysis, number: int, column: str) -> pd.DataFrame:
    """Subgroups with at least two people in each group."""
    cohort, rows = steps.study_of(analysis).cohorts[number], []
    scores = analysis.result(steps.OUTCOMES)[number].scores["score"].to_numpy()
    for name, members in subgroups(cohort, column).items():
        own = members & cohort.is_labelled
        if found := assess(
            scores[own], scores[own] > 0, cohort.is_case[own], cohort.people[own], cross_validated=not number, seed=0
        ):
            rows.append((f"{name} (n = {own.sum()})", found.roc.auc, found.roc.low, found.roc.high))
    return pd.DataFrame(rows, columns=["subgroup", "value", "low", "high"])


def permutation_p(analysis: PredictAnalysis) -> float:
    performance, shuffled = analysis.result(steps.OUTCOMES)[0].performance, analysis.result(PERMUTATIONS)
    assert performance
    return float(1 + np.sum(shuffled >= performance.roc.auc - 1e-12)) / (1 + len(shuffled))


def permutation_note(analysis: PredictAnalysis) -> str:
    shuffled, p = analysis.result(PERMUTATIONS), permutation_p(analysis)
    return (
        f"In the training cohort {quoted(analysis.plan.cohorts[0].name)}, with people's labels shuffled and "
        f"the whole procedure redone {len(shuffled)} times, the nested AUC averaged "
        f"{shuffled.mean():.2f} and reached {shuffled.max():.2f} at most. For the true labels, p = {p:.3g}"
        f"{', the smallest that this many shuffles can give' * (p == 1 / (1 + len(shuffled)))}."
    )


def _permutations(analysis: PredictAnalysis, progress: Progress) -> Floats:
    settings = analysis.plan.settings
    return permuted_aucs(steps.study_of(analysis).training, settings.recipe, settings.permutations, progress)


def _permutation_inputs(analysis: PredictAnalysis) -> object:
    return steps.training_inputs(analysis), steps.selection_settings(analysis), analysis.plan.settings.permutations


def _with_last_finished_test(analysis: PredictAnalysis) -> PredictPlan:
    """Cancelling a test must not lose one that had finished."""
    plan, results = analysis.plan, analysis.project.results
    counts = [len(results.load(key, np.ndarray)) for key in reversed(results.keys("permutations"))]
    plans = [replace(plan, settings=replace(plan.settings, permutations=count)) for count in (*filter(None, counts), 0)]
    return next((each for each in plans if replace(analysis, plan=each).is_done(PERMUTATIONS)), plans[-1])


PERMUTATIONS = Step(
    "permutations",
    "Redoing everything with shuffled labels",
    np.ndarray,
    _permutations,
    _permutation_inputs,
    turn_off=_with_last_finished_test,
)
