"""What our scikit-learn estimators share: checking levels, their scale and their people."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from core.arrays import Floats, Integers
from core.preprocessing.scale import scale_of_each
from core.study.checks import BETA_RANGE
from core.study.masks import non_genomic
from core.study.samples import number_people
from core.study.sites import Sites

FEWEST_TO_COMPARE_SCALES = 20
"""CpGs. With fewer, one sample's M-values could pass for betas by chance."""


class OnLevels(BaseEstimator):  # type: ignore[misc]
    """An estimator whose X is methylation levels, with NaN where they are missing."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _training_levels(self, levels: Floats) -> Floats:
        """Remember the scale and the columns of a validated X, and return it as CpGs × samples."""
        self._scales = set(scale_of_each(levels.T)) - {""}
        self._has_betas = bool(np.nanmin(levels) >= 0 and np.nanmax(levels) <= 1)
        self._order = self._columns_used(levels.shape[1])
        return np.asarray(levels.T[self._order])

    def _columns_used(self, n_columns: int) -> Integers:
        """As in the app, ties between ranks go by the CpG's name, and control probes and spike-ins are left out."""
        if not hasattr(self, "feature_names_in_"):
            return np.arange(n_columns)
        order = np.argsort(self.feature_names_in_)
        is_left_out = np.any(list(non_genomic(Sites.of_probes(self.feature_names_in_[order])).values()), axis=0)
        if is_left_out.all():
            raise ValueError("Every column of X is a control probe or a spike-in.")
        return np.compress(~is_left_out, order)

    def _levels(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        levels = validate_data(self, X, dtype=np.float32, ensure_all_finite="allow-nan", reset=False)
        self._check_scale(levels)
        return np.asarray(levels.T[self._order])

    def _check_scale(self, levels: Floats) -> None:
        """The model's medians and spreads mean nothing on another scale than that of `fit`."""
        remedy = "Give X on the scale that `fit` had; methylsift.read turns percents and M-values into betas."
        if self._has_betas and ((levels < BETA_RANGE[0]) | (levels > BETA_RANGE[1])).any():
            span = f"from {np.nanmin(levels):.3g} to {np.nanmax(levels):.3g}"
            raise ValueError(f"The model was fitted on betas, from 0 to 1, but X runs {span}. {remedy}")
        others = set(scale_of_each(levels.T)) - self._scales - {""}
        if others and len(self._scales) == 1 and levels.shape[1] >= FEWEST_TO_COMPARE_SCALES:
            raise ValueError(
                f"The model was fitted on {min(self._scales)}, but samples of X look like {min(others)}. {remedy}"
            )


class ScoredInOrder:
    """A mixin whose `score` first checks that X and y list their samples in one order."""

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """A classifier's accuracy, or a regressor's R²."""
        check_same_order(X, y)
        return float(super().score(X, y, sample_weight))  # type: ignore[misc]


def check_same_order(X: object, other: object) -> None:
    """Rows are paired by position, as everywhere in scikit-learn. Names in another order are surely a slip."""
    if not (isinstance(X, pd.DataFrame) and isinstance(other, pd.Series | pd.DataFrame)):
        return
    if not X.index.equals(other.index) and set(X.index) == set(other.index):
        raise ValueError("X and a Series list the same samples in different orders. Align them, as in y.loc[X.index].")


def people_of(groups: ArrayLike | None, n_samples: int) -> Integers:
    """A person's number for each sample. With no `groups`, each is a person of its own."""
    return number_people(
        [""] * n_samples if groups is None else list(pd.Series(np.asarray(groups), dtype=str).fillna(""))
    )
