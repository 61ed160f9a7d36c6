"""What a ridge is compared with, besides its first component: the covariates and, for groups, a random forest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.prediction.learning import Learner
from core.validation.covariates import covariate_columns

FOREST_CPGS = 1000
TREES = 200
TITLES = {
    "score": "Ridge (the model)",
    "first_component": "First component alone",
    "random_forest": "Random forest",
    "covariates": "Covariates alone",
    "covariates_and_score": "Covariates and the score",
}


def by_covariates(
    learner: Learner, variables: pd.DataFrame, new: pd.DataFrame, names: Sequence[str], sums: Floats
) -> dict[str, Floats]:
    """The outputs for the `new` variables by the covariates alone, and with the score. Empty with no covariates.

    `sums` are the model's, for both tables end to end. The first's are held out: fitted ones would drown the rest.
    """
    risks = {"covariates": None, "covariates_and_score": sums}
    return {name: each for name, risk in risks.items() for each in by_variables(learner, variables, new, names, risk)}


def by_variables(
    learner: Learner, variables: pd.DataFrame, new: pd.DataFrame, names: Sequence[str], risk: Floats | None = None
) -> list[Floats]:
    """The outputs of a model of some variables, as a list of one. It is empty if the tables share none."""
    if (columns := covariate_columns(variables, new, names, risk)) is None:
        return []
    line = learner.learn_from(columns[: len(variables)].T)
    return [line.calibration.outputs(line.sums(columns[len(variables) :].T.__getitem__))]


def by_forest(training: Floats, groups: Floats, new: Sequence[Floats], seed: int) -> list[Floats]:
    """Each new cohort's shares of a forest's votes (Breiman 2001). Values are CpGs × samples; groups weigh equally."""
    from sklearn.ensemble import RandomForestClassifier  # slow to import

    forest = RandomForestClassifier(TREES, class_weight="balanced", random_state=seed % 2**32).fit(training.T, groups)
    return [np.asarray(forest.predict_proba(each.T)) for each in new]
