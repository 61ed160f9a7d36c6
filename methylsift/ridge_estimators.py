"""The predictors of several groups, a number and survival, as scikit-learn estimators."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from core.arrays import Floats
from core.errors import InputError
from core.metrics.measures import concordances
from core.outcomes.several_groups import SeveralGroups
from core.outcomes.survival import Survival
from core.outcomes.trait import Trait
from core.parallel import one_blas_thread
from core.prediction.learning import INNER_FOLDS, RIDGE, Learner
from core.prediction.of_groups import OfGroups
from core.prediction.of_number import OfNumber
from core.prediction.of_survival import OfSurvival
from core.prediction.task import Task
from core.saved_models.calibrations import RiskCalibration
from methylsift.estimator_inputs import OnLevels, ScoredInOrder, check_same_order, people_of


class _Ridge(OnLevels):
    """Ridge regression on screened CpGs, chosen and calibrated in inner folds."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _validated(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, **options: Any) -> tuple[Floats, Any]:
        for each in (y, groups):
            check_same_order(X, each)
        options |= {"dtype": np.float32, "ensure_all_finite": "allow-nan", "ensure_min_samples": INNER_FOLDS}
        levels, outcome = validate_data(self, X, y, **options)
        check_consistent_length(outcome, groups)
        return self._training_levels(levels), outcome

    @one_blas_thread()
    def _learn(self, task: Task[Any], levels: Floats, groups: ArrayLike | None) -> Self:
        people = people_of(groups, levels.shape[1])
        if len(set(people)) < INNER_FOLDS:
            raise ValueError(f"It takes {INNER_FOLDS} people.")
        try:
            learner = Learner.of(task, task.training, people, self.random_state)
            self._learned = learner.learn(levels, with_others=False, fewest_cpgs=1)
        except InputError as error:
            raise ValueError(str(error)) from None
        return self

    @one_blas_thread()
    def _outputs(self, X: ArrayLike) -> Floats:
        levels = self._levels(X)
        line = self._learned.lines[RIDGE]
        return line.calibration.outputs(line.sums(self._learned.scaled(levels)))


class GroupClassifier(ScoredInOrder, ClassifierMixin, _Ridge):  # type: ignore[misc]
    """The model that `methylsift predict` learns for several groups. It never says “cannot tell”.

    Parameters
    ----------
    random_state : int, default=0
        For the inner folds.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.

    Examples
    --------
    >>> GroupClassifier().fit(betas, sheet["subtype"]).predict_proba(new_betas)
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from levels (samples × CpGs) and their labels. `groups` names each sample's person."""
        levels, labels = self._validated(X, y, groups)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if any(not str(label).strip() for label in self.classes_):
            raise ValueError("Some labels are blank. Leave those samples out.")
        if len(self.classes_) < 2:
            raise ValueError("It takes more than one class.")
        return self._learn(OfGroups(SeveralGroups(1.0 * codes, tuple(map(str, self.classes_)))), levels, groups)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each sample's probability of each of `classes_`, which are taken as equally common."""
        return self._outputs(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each sample's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class TraitRegressor(ScoredInOrder, RegressorMixin, _Ridge):  # type: ignore[misc]
    """The model that `methylsift predict` learns for a number, such as an age.

    Parameters
    ----------
    random_state : int, default=0
        For the inner folds.

    Examples
    --------
    >>> TraitRegressor().fit(betas, sheet["age"]).predict_interval(new_betas)
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from levels (samples × CpGs) and their numbers. `groups` names each sample's person."""
        levels, numbers = self._validated(X, y, groups, y_numeric=True)
        return self._learn(OfNumber(Trait(numbers.astype(float))), levels, groups)

    def predict(self, X: ArrayLike) -> Floats:
        """Each sample's predicted number."""
        return self._outputs(X)[:, 0]

    def predict_interval(self, X: ArrayLike) -> Floats:
        """Samples × the lower and upper limit of the 95% prediction interval."""
        return self._outputs(X)[:, 1:]


class RiskScore(_Ridge):
    """The model that `methylsift predict` learns for survival.

    `y` has two columns: the time of follow-up, and 1 for an event or 0 for a censored time.

    Parameters
    ----------
    random_state : int, default=0
        For the inner folds.

    Examples
    --------
    >>> RiskScore().fit(betas, sheet[["time", "event"]]).predict_survival(new_betas, 365)
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from levels (samples × CpGs) and their follow-up. `groups` names each sample's person."""
        levels, follow_up = self._validated(X, y, groups, multi_output=True)
        return self._learn(OfSurvival(_as_survival(follow_up)), levels, groups)

    def predict(self, X: ArrayLike) -> Floats:
        """Each sample's risk score, in SDs from the training median. Above 0 is the high risk group."""
        return self._outputs(X)[:, 0]

    def predict_survival(self, X: ArrayLike, time: float) -> Floats:
        """Each sample's probability of no event by this time, which must lie within the training follow-up."""
        outputs = self._outputs(X)
        calibration = self._learned.lines[RIDGE].calibration
        assert isinstance(calibration, RiskCalibration)
        if not 0 <= time <= calibration.times[-1]:
            raise ValueError(f"Nobody in training was followed beyond {calibration.times[-1]:g}.")
        return replace(calibration, horizon=time).table(outputs)["survival"].to_numpy(float)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Harrell's C."""
        check_same_order(X, y)
        outcome = _as_survival(np.asarray(y))
        return float(concordances(self.predict(X)[None], outcome.values, outcome.events)[0])


def _as_survival(follow_up: np.ndarray) -> Survival:
    if follow_up.shape[1:] != (2,) or set(follow_up[:, 1]) not in ({0, 1}, {1}) or (follow_up[:, 0] < 0).any():
        raise ValueError("y needs two columns: times that are not negative, and 1 for an event or 0 for none.")
    return Survival(follow_up[:, 0].astype(float), events=follow_up[:, 1] == 1)
