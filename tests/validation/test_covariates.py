"""How well the covariates alone tell the groups apart, and what a score adds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.metrics.roc import auc
from core.sheet.column_types import variables_of
from core.validation.covariates import covariate_scores, covariates_auc
from core.validation.cross_validation import HeldOut
from core.validation.folds import held_out_folds
from tests.msspca.support import IS_CASE, shifted


def test_covariates_use_no_methylation_and_match_labels_by_name():
    def with_sheet(seed, sexes):
        cohort, rng = shifted(seed, shift=0), np.random.default_rng(seed)
        sheet = cohort.sheet.assign(age=rng.normal(50, 5, 50).round(), sex=np.where(IS_CASE, *sexes))
        return variables_of(sheet.astype(str))

    training, test = with_sheet(0, ["F", "M"]), with_sheet(1, ["f", "m"])
    assert auc(covariate_scores(training, IS_CASE, test, ["age", "sex"]), IS_CASE) == 1
    risk = np.tile(IS_CASE, 2).astype(float)
    assert (
        auc(covariate_scores(training, IS_CASE, test, ["age"]), IS_CASE)
        < 0.7
        < auc(covariate_scores(training, IS_CASE, test, ["age"], risk), IS_CASE)
    )


def test_the_covariates_auc_owes_nothing_to_scores_that_saw_the_held_out_labels():
    rng = np.random.default_rng(0)
    cohort = replace(shifted(0), variables=pd.DataFrame({"age": rng.normal(50, 5, 50) + 10 * IS_CASE}))
    folds = held_out_folds(cohort, 5, 0)
    by_noise, by_labels = (
        covariates_auc(cohort, ["age"], HeldOut(folds, scores, (), {})) for scores in (rng.random(50), 1.0 * IS_CASE)
    )
    assert by_noise == by_labels == pytest.approx(auc(cohort.variables["age"].to_numpy(), IS_CASE), abs=0.05)
