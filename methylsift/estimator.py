"""MS-SPCA as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import TypeAdapter
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_consistent_length, validate_data

from core.arrays import Floats
from core.errors import InputError
from core.msspca.cohorts import FEWEST_PEOPLE_PER_GROUP
from core.msspca.contrast import Contrast
from core.msspca.final import fit_final_score
from core.msspca.grid import cross_validate_grid
from core.msspca.selection import Prediction
from core.msspca.settings import PredictSettings
from core.msspca.validation import nested_scores
from core.parallel import one_blas_thread
from methylsift.estimator_inputs import OnLevels, ScoredInOrder, check_same_order, people_of

FEWEST_PEOPLE_PER_CLASS = 3
"""Two are left to give a variance when one is held out."""


class MSSPCA(ScoredInOrder, ClassifierMixin, OnLevels):  # type: ignore[misc]
    """Model-selection supervised principal component analysis (Wilhelm 2014), for two classes.

    `fit` ranks the CpGs, cross-validates the grid of models, and blends the best of them with further components into
    the final score. Nested cross-validation then sets its probabilities and its cutoff. None of these depends on who
    else is scored. The paper's selection of models for a cohort does, and so is a method of its own, `score_cohort`.
    New samples on another scale than that of `fit`, such as percents after betas, raise ValueError.

    Parameters
    ----------
    shortlist_accuracy : float, optional
        The least cross-validated accuracy of a model on the shortlist. By default the best tenth are kept.
    sva : bool, default=False
        Remove surrogate variables, learned anew in each fold.
    random_state : int, default=0
        For folds and surrogate variables.
    sensitivity, specificity : float, optional
        Set the cutoff for one of them, as in 0.9. By default it lies at a probability of one half.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels, sorted. High scores mean the second.
    grid_ : DataFrame
        Every model. Its accuracies only rank them: the best of thousands looks good even on noise.
    ridge_share_ : float
        How much of the final score the further components make up. The rest is the shortlist's vote.
    cutoff_ : float
        The final score above which a sample is of the second class.

    Examples
    --------
    >>> MSSPCA().fit(betas, is_case).predict_proba(new_betas)
    """

    def __init__(
        self,
        shortlist_accuracy: float | None = None,
        sva: bool = False,
        random_state: int = 0,
        sensitivity: float | None = None,
        specificity: float | None = None,
    ) -> None:
        self.shortlist_accuracy = shortlist_accuracy
        self.sva = sva
        self.random_state = random_state
        self.sensitivity = sensitivity
        self.specificity = specificity

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, ages: ArrayLike | None = None) -> Self:
        """Learn from levels with samples in rows; NaN is a missing value.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_cpgs)
        y : array-like of shape (n_samples,)
        groups : array-like of shape (n_samples,), optional
            Who gave each sample. A person's samples are held out together.
        ages : array-like of shape (n_samples,), optional
            Lets models also rank CpGs by their change with age.
        """
        for each in (y, groups, ages):
            check_same_order(X, each)
        levels, labels = validate_data(self, X, y, dtype=np.float32, ensure_all_finite="allow-nan")
        check_consistent_length(labels, groups, ages)
        check_classification_targets(labels)
        if type_of_target(labels) != "binary":
            raise ValueError("Only binary classification is supported.")
        self.classes_, codes = np.unique(labels, return_inverse=True)
        is_case = codes == 1
        people = people_of(groups, len(codes))
        if min(len(set(people[is_case])), len(set(people[~is_case]))) < FEWEST_PEOPLE_PER_CLASS:
            raise ValueError(f"It takes more than one class, and {FEWEST_PEOPLE_PER_CLASS} people in each.")
        known_ages = np.full(len(codes), np.nan) if ages is None else np.asarray(ages, float)
        cohort = Contrast.of_values(self._training_levels(levels), is_case, people, known_ages)
        try:
            self._learn(cohort, self._settings())
        except InputError as error:
            raise ValueError(str(error)) from None
        return self

    def _settings(self) -> PredictSettings:
        chosen: dict[str, object] = {
            "shortlist_accuracy": self.shortlist_accuracy,
            "sva": self.sva,
            "seed": self.random_state,
        }
        if self.sensitivity is not None and self.specificity is not None:
            raise ValueError("One cutoff can be set for a sensitivity or for a specificity, and not for both.")
        for name in ("sensitivity", "specificity"):
            if (share := getattr(self, name)) is not None:
                chosen |= {"calls_by": name, "calls_share": share}
        return TypeAdapter(PredictSettings).validate_python(chosen)

    def _learn(self, cohort: Contrast, settings: PredictSettings) -> None:
        training = settings.prepare(cohort)
        self.grid_ = cross_validate_grid(training, settings.grid_folds(cohort.is_case, cohort.people))
        self._shortlist = settings.shortlist(training, self.grid_)
        final = fit_final_score(self._shortlist, settings.inner_folds(cohort), cohort.people)
        self._line = final.line
        self.ridge_share_ = final.blend.ridge_share
        can_nest = min(cohort.n_people(cohort.is_case), cohort.n_people(cohort.is_control)) >= FEWEST_PEOPLE_PER_GROUP
        held_out = nested_scores(cohort, settings) if can_nest else final.blend.inner_scores
        self._calibration, self.cutoff_ = settings.call_rule(held_out, cohort)

    @one_blas_thread()
    def final_score(self, X: ArrayLike) -> Floats:
        """Each sample's score, as in scores.csv and from model.zip."""
        levels = self._levels(X)
        training = self._shortlist.training
        return self._line.score(training, training.prepare_new(levels))

    def decision_function(self, X: ArrayLike) -> Floats:
        """The final score minus `cutoff_`. Above 0 means the second class."""
        return self.final_score(X) - self.cutoff_

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class, at the training samples' share of them."""
        scores = self.final_score(X)
        of_second = self._calibration.probability(scores)
        return np.column_stack([1 - of_second, of_second])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each sample, by its final score."""
        is_second = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_second.astype(int)])

    def score_cohort(self, X: ArrayLike) -> Floats:
        """The paper's score: the mean of the five models that fit this cohort best, by Eval1 − EV1dist.

        It uses no labels, but a sample's score depends on the others. Under 10 samples get the whole shortlist's.
        """
        return self._select(X).scores

    def rank_models(self, X: ArrayLike) -> pd.DataFrame:
        """The shortlist with its Eval1 and EV1dist in this cohort, best first."""
        return self._select(X).models

    @one_blas_thread()
    def _select(self, X: ArrayLike) -> Prediction:
        levels = self._levels(X)
        return self._shortlist.predict(levels, frozen=False)
