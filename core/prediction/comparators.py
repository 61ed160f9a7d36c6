"""What a ridge is compared with: its first component, the covariates and, for groups, a random forest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.parallel import parallel_map
from core.prediction.learning import FIRST_COMPONENT, RIDGE, Learned, Learner, Nested
from core.prediction.of_groups import OfGroups
from core.progress import Progress
from core.study.cohort_levels import CohortLevels
from core.validation.covariates import covariate_columns
from core.validation.cross_validation import cross_validate

FOREST_CPGS = 1000
TREES = 200
TITLES = {
    "score": "Ridge (the model)",
    "first_component": "First component alone",
    "random_forest": "Random forest",
    "covariates": "Covariates alone",
    "covariates_and_score": "Covariates and the score",
}


@dataclass(frozen=True)
class Comparators:
    """Gives each comparator's outputs, by its name."""

    learner_of: Callable[[CohortLevels], Learner]
    training: CohortLevels
    covariates: Sequence[str]
    seed: int

    def held_out(self, nested: Nested, folds: Sequence[Mask], progress: Progress) -> dict[str, Floats]:
        """Those of the training samples, on the model's own folds."""

        def predict(number: int) -> dict[str, Floats]:
            rest, new = (self.training.subset(each) for each in (~folds[number], folds[number]))
            sums = np.vstack([nested.inner_sums[number], nested.sums[folds[number]]])
            return self._learned_apart(rest, [new], [sums], nested.leading[number])[0]

        found = parallel_map(predict, range(len(folds)), progress)
        others = cross_validate(folds, lambda fold: found[fold.number])
        return {FIRST_COMPONENT: nested.outputs[FIRST_COMPONENT], **others}

    def on_tests(self, learned: Learned, tests: Sequence[CohortLevels]) -> list[dict[str, Floats]]:
        """Those of each test cohort, learned from all training samples."""
        if not tests:
            return []
        main, first = learned.lines[RIDGE], learned.lines[FIRST_COMPONENT]
        scaled = [learned.scaled(each.values) for each in tests]
        sums = [np.vstack([main.inner_sums, main.sums(z)]) for z in scaled]
        leading = learned.preparation.kept[learned.leading[:FOREST_CPGS]]
        return [
            {FIRST_COMPONENT: first.calibration.outputs(first.sums(z)), **own}
            for z, own in zip(scaled, self._learned_apart(self.training, tests, sums, leading), strict=True)
        ]

    def _learned_apart(
        self, training: CohortLevels, new: Sequence[CohortLevels], sums: Sequence[Floats], leading: Integers
    ) -> list[dict[str, Floats]]:
        """Each new cohort's outputs by the comparators that are learned apart from the model."""
        compare = partial(by_covariates, learner := self.learner_of(training), training.variables)
        found = [compare(each.variables, self.covariates, own) for each, own in zip(new, sums, strict=True)]
        if not isinstance(learner.task, OfGroups):
            return found
        values = training.values[leading]
        means = np.nanmean(values, axis=1, keepdims=True)
        known, *others = (
            np.where(np.isnan(own), means, own) for own in (values, *(each.values[leading] for each in new))
        )
        votes = by_forest(known, training.outcome.values, others, self.seed)
        return [{"random_forest": own, **rest} for own, rest in zip(votes, found, strict=True)]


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
