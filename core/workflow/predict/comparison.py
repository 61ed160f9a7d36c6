"""MS-SPCA beside simpler methods, on the same folds and cohorts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.evaluation.roc import Roc, auc_difference, roc_with_interval
from core.msspca.comparison import COMPARATORS, rival_scores
from core.msspca.validation import pool_folds
from core.phrases import joined
from core.progress import Progress
from core.study import columns
from core.workflow.predict import steps
from core.workflow.predict.steps import Outcome, PredictAnalysis
from core.workflow.steps import Step

SEX_COLUMNS = ("sex", "gender")


@dataclass(frozen=True)
class Rival:
    roc: Roc
    gain: float
    """Its AUC minus MS-SPCA's, with a paired 95% interval."""
    low: float
    high: float


def covariates_of(analysis: PredictAnalysis) -> tuple[str, ...]:
    settings, sheet = analysis.plan.settings, steps.study_of(analysis).training.sheet
    if settings.covariates is not None:
        return tuple(columns.require_column(sheet, name, "covariates") for name in settings.covariates)
    found = (columns.find_column(sheet, name) for name in (settings.design.age, *SEX_COLUMNS))
    return tuple(name for name in found if name and name != steps.study_of(analysis).training.phenotype)


def _rivals(analysis: PredictAnalysis, progress: Progress) -> tuple[dict[str, Rival], ...]:
    study, recipe, covariates = steps.study_of(analysis), analysis.plan.settings.recipe, covariates_of(analysis)
    nested, tests, folds = (
        analysis.result(steps.NESTED),
        analysis.result(steps.TEST_SCORES),
        analysis.result(steps.FOLD_GRIDS),
    )
    by_fold = []
    for fold in folds:
        rest, held_out = study.training.subset(~fold.held_out), study.training.subset(fold.held_out)
        by_fold.append(rival_scores(rest, fold.grid, recipe, covariates, [held_out], [nested.scores[0][fold.held_out]]))
        progress(len(by_fold) / (len(folds) + 1))
    masks = tuple(fold.held_out for fold in folds)
    scores: dict[str, list[Floats]] = {
        name: [pool_folds(masks, [each[name][0] for each in by_fold])] for name in by_fold[0]
    }
    if study.tests:
        on_tests = rival_scores(
            study.training, analysis.result(steps.GRID).models, recipe, covariates, study.tests, tests.scores
        )
        scores = {name: own + on_tests[name] for name, own in scores.items()}
    scores["vote"] = [*nested.votes, *tests.votes]

    def compare(number: int, outcome: Outcome) -> dict[str, Rival]:
        cohort, rivals = study.cohorts[number], {}
        known = cohort.is_labelled
        labels, ours = (
            (cohort.is_case[known], cohort.people[known], recipe.seed),
            outcome.scores["score"].to_numpy()[known],
        )
        for name in COMPARATORS:
            if outcome.performance and not np.isnan(theirs := scores[name][number][known]).any():
                rivals[name] = Rival(
                    roc_with_interval(theirs, *labels, with_band=False), *auc_difference(theirs, ours, *labels)
                )
        return rivals

    return tuple(compare(number, outcome) for number, outcome in enumerate(analysis.result(steps.OUTCOMES)))


RIVALS = Step(
    "rivals",
    "Running the other methods",
    tuple[dict[str, Rival], ...],
    _rivals,
    covariates_of,
    (steps.OUTCOMES, steps.FOLD_GRIDS),
)


def differences_table(rivals: dict[str, Rival]) -> pd.DataFrame:
    rows = [(COMPARATORS[name], rival.gain, rival.low, rival.high) for name, rival in rivals.items()]
    return pd.DataFrame(rows, columns=["method", "value", "low", "high"])


def clear_winners(rivals: dict[str, Rival]) -> list[str]:
    return [name for name in _simpler(rivals) if rivals[name].low > 0]


def rivals_note(rivals: dict[str, Rival]) -> str | None:
    if not rivals:
        return None
    if winners := clear_winners(rivals):
        listing = joined([f"{COMPARATORS[name]} (AUC {rivals[name].roc.auc:.2f})" for name in winners])
        return f"A simpler method wins here: {listing} did clearly better than MS-SPCA. Report that too."
    best = max(_simpler(rivals), key=lambda name: rivals[name].gain)
    if rivals[best].gain < 0.005:
        return "None of the simpler methods does better here."
    return (
        f"{COMPARATORS[best]} does better here (AUC {rivals[best].roc.auc:.2f}), though by no more than chance could "
        "explain."
    )


def _simpler(rivals: dict[str, Rival]) -> list[str]:
    return [name for name in rivals if name != "covariates_and_score"]
