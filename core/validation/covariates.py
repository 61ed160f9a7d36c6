"""How well the covariates alone tell the groups apart, and what a score adds."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.sheet import columns
from core.sheet.column_types import is_number, level_key
from core.study.samples import Samples
from core.validation.cross_validation import Fold, HeldOut, cross_validate


def covariate_scores(
    variables: pd.DataFrame, groups: Mask, new: pd.DataFrame, names: Sequence[str], risk: Floats | None = None
) -> Floats:
    """Log odds from a ridge logistic regression on the covariates that both tables have; NaN if there are none.

    `risk`, for both tables end to end, joins the covariates.
    """
    from sklearn.linear_model import LogisticRegression  # slow to import

    if (x := covariate_columns(variables, new, names, risk)) is None:
        return np.full(len(new), np.nan)
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    return np.asarray(regression.fit(x[: len(variables)], groups).decision_function(x[len(variables) :]))


def covariate_columns(
    variables: pd.DataFrame, new: pd.DataFrame, names: Sequence[str], risk: Floats | None = None
) -> Floats | None:
    """Both tables end to end, as columns that are standardised on the first. None if they share no covariate."""
    n = len(variables)
    found = {name: columns.find_column(new, name) for name in names if name in variables and variables[name].count()}
    shared = {
        name: other for name, other in found.items() if other and is_number(new[other]) == is_number(variables[name])
    }
    if not shared:
        return None
    features = [] if risk is None else [risk]
    for name, other in shared.items():
        if is_number(variables[name]):
            numbers = np.append(variables[name], new[other])
            features.append(np.where(np.isfinite(numbers), numbers, np.nanmean(numbers[:n])))
        else:
            labels = (*variables[name], *new[other])
            keys = np.array([level_key(label, name) if isinstance(label, str) else "" for label in labels])
            features += [(keys == level).astype(float) for level in sorted(set(keys[:n]))]
    x = np.column_stack(features)
    return np.asarray((x - x[:n].mean(axis=0)) / np.where(x[:n].std(axis=0) > 0, x[:n].std(axis=0), np.inf))


def covariate_comparators(
    cohort: Samples, rest: Mask, new: pd.DataFrame, names: Sequence[str], own_scores: Floats, new_scores: Floats
) -> dict[str, Floats]:
    """Scores of the `new` variables by the covariates alone, and by them with the method's score.

    `own_scores` are those of the cohort's `rest`, and are held out: a fitted score would drown the covariates.
    """
    learn = partial(covariate_scores, cohort.variables[rest], cohort.outcome.values[rest] > 0, new, names)
    return {"covariates": learn(), "covariates_and_score": learn(np.append(own_scores, new_scores))}


def covariates_auc(cohort: Samples, names: Sequence[str], held_out: HeldOut) -> float | None:
    """The cross-validated AUC of the covariates alone, in the people who have a score. None with no covariates.

    The scores do not join the covariates: those of the other folds were learned from a held-out person's label.
    """

    def predict(fold: Fold) -> dict[str, Floats]:
        rest = cohort.is_labelled & fold.rest
        if not (fold.held_out.any() and cohort.outcome.among(rest).varies):
            return {}
        is_case = cohort.outcome.values[rest] > 0
        return {"score": covariate_scores(cohort.variables[rest], is_case, cohort.variables[fold.held_out], names)}

    pooled = cross_validate(held_out.folds, predict) if names else {}
    if not pooled:
        return None
    scores = np.where(cohort.is_labelled & ~np.isnan(held_out.scores), pooled["score"], np.nan)
    found = cohort.outcome.estimate(scores, cohort.people, cross_validated=True)
    return found[0] if found else None
