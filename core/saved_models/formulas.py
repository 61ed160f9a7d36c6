"""How a saved model turns levels into a score: one class for each form of model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask, Strings, row_blocks
from core.preprocessing.preparation import Z_LIMIT
from core.saved_models.signature import CASE_LIKE_ABOVE, FEWEST_COVERED, Signature
from core.study.window import Values

MOST_WEIGHT_MISSING = 0.2


@dataclass(frozen=True)
class Formula(ABC):
    """A model's numbers, with a row for each of its sites in every array."""

    arrays: dict[str, Floats]
    intercept: float
    is_assay: bool

    array_names: ClassVar[tuple[str, ...]]
    calls: ClassVar[tuple[str, str]]
    """For a score above the cutoff, and for one below."""
    midpoint: ClassVar[float]
    """The score halfway between the training groups."""

    @abstractmethod
    def score(self, values: Values) -> tuple[Floats, Mask]:
        """Each sample's score, and whether it lacks too many sites to have one."""

    @abstractmethod
    def coefficients(self, ids: Strings) -> pd.DataFrame:
        """A row for each site that counts, with its `site` and `weight` first."""

    @property
    @abstractmethod
    def is_sound(self) -> bool:
        """Whether arrays that were read from a file can be used."""


class WeightedSum(Formula):
    """MS-SPCA's score: a weighted sum of scaled CpGs, after any surrogate variables are removed."""

    array_names = ("means", "panel", "median", "mad", "weights", "sva_projection", "sva_effects")
    calls = ("case", "control")
    midpoint = 0.0

    def score(self, values: Values) -> tuple[Floats, Mask]:
        """Each sample's weighted sum, and whether it lacks over a fifth of the weight.

        A block of CpGs at a time, since a model may weigh a whole array.
        """
        means, median, mad, weights = (self.arrays[name][:, None] for name in ("means", "median", "mad", "weights"))
        projection = self.arrays["sva_projection"]
        importances = np.abs(np.hstack([weights, projection]))
        surrogates = np.zeros((projection.shape[1], values.shape[1]))
        lost = np.zeros((importances.shape[1], values.shape[1]))
        for block in row_blocks(len(means)):
            centred = values[block] - means[block]
            lost += importances[block].T @ np.isnan(centred)
            surrogates += projection[block].T @ np.nan_to_num(centred)
        scores = np.full(values.shape[1], self.intercept)
        for block in row_blocks(len(means)):
            levels = np.where(np.isnan(own := values[block]), means[block], own)
            z = (levels - self.arrays["sva_effects"][block] @ surrogates - median[block]) / mad[block]
            scores += (weights[block] * z.clip(-Z_LIMIT, Z_LIMIT)).sum(axis=0)
        return scores, (lost > MOST_WEIGHT_MISSING * importances.sum(axis=0)[:, None]).any(axis=0)

    def coefficients(self, ids: Strings) -> pd.DataFrame:
        arrays = self.arrays
        columns = {"site": ids, "weight": arrays["weights"], "median": arrays["median"], "mad": arrays["mad"]}
        table = pd.DataFrame(columns).assign(mean=arrays["means"], intercept=self.intercept)
        surrogates = zip(arrays["sva_projection"].T, arrays["sva_effects"].T, strict=True)
        for number, (projection, effect) in enumerate(surrogates, 1):
            table[f"sva_projection{number}"] = projection
            table[f"sva_effect{number}"] = effect
        return table.iloc[np.flatnonzero((arrays["weights"] != 0) | arrays["sva_projection"].any(axis=1))]

    @property
    def is_sound(self) -> bool:
        arrays = self.arrays
        are_whole = all(
            np.isfinite(each).all() and each.ndim == 1 + name.startswith("sva") for name, each in arrays.items()
        )
        return bool(are_whole and arrays["mad"].all() and arrays["sva_effects"].shape == arrays["sva_projection"].shape)


class Projection(Formula):
    """Signal detection's score: a sample's place on the line from the controls' mean to the cases'."""

    array_names = ("means", "panel", "control_levels", "case_levels")
    calls = ("case-like", "control-like")
    midpoint = CASE_LIKE_ABOVE

    @property
    def signature(self) -> Signature:
        """The sites that make the score, with both groups' levels there.

        The other sites serve only to tell whether a sample is far from training.
        """
        rows = np.flatnonzero(~np.isnan(self.arrays["case_levels"]))
        return Signature(rows, self.arrays["control_levels"][rows], self.arrays["case_levels"][rows])

    def score(self, values: Values) -> tuple[Floats, Mask]:
        signature = self.signature
        scores = signature.score(values[signature.sites].T.astype(float), 1 if self.is_assay else FEWEST_COVERED)
        return scores, np.isnan(scores)

    def coefficients(self, ids: Strings) -> pd.DataFrame:
        signature = self.signature
        controls, cases = signature.control_levels, signature.case_levels
        weights = (cases - controls) / np.sum((cases - controls) ** 2)
        columns = {"site": ids[signature.sites], "weight": weights, "control_level": controls, "case_level": cases}
        return pd.DataFrame(columns).assign(intercept=-weights @ controls)

    @property
    def is_sound(self) -> bool:
        are_flat = all(each.ndim == 1 for each in self.arrays.values())
        return are_flat and all(np.isfinite(self.arrays[name]).all() for name in ("means", "panel"))


class WeightedSums(Formula):
    """A ridge's sums of scaled CpGs: one for each group, or a single one for a number or for survival."""

    array_names = ("means", "panel", "median", "mad", "weights")
    midpoint = 0.0

    def score(self, values: Values) -> tuple[Floats, Mask]:
        """Samples × sums, and whether each sample lacks over a fifth of any sum's weight."""
        means, median, mad = (self.arrays[name][:, None] for name in ("means", "median", "mad"))
        weights = self.arrays["weights"]
        sums, lost = np.zeros((2, values.shape[1], weights.shape[1]))
        for block in row_blocks(len(means)):
            gaps = np.isnan(own := values[block])
            z = (np.where(gaps, means[block], own) - median[block]) / mad[block]
            sums += z.clip(-Z_LIMIT, Z_LIMIT).T @ weights[block]
            lost += gaps.T @ np.abs(weights[block])
        return sums, (lost > MOST_WEIGHT_MISSING * np.abs(weights).sum(axis=0)).any(axis=1)

    def coefficients(self, ids: Strings) -> pd.DataFrame:
        """With several sums, `weight` is each site's largest, and `weight1` and so on follow."""
        weights = self.arrays["weights"]
        largest = np.take_along_axis(weights, np.abs(weights).argmax(axis=1, keepdims=True), axis=1)[:, 0]
        table = pd.DataFrame(
            {"site": ids, "weight": largest, **{name: self.arrays[name] for name in ("median", "mad")}}
        )
        each = {f"weight{number}": own for number, own in enumerate(weights.T, 1) if weights.shape[1] > 1}
        return table.assign(mean=self.arrays["means"], **each).iloc[np.flatnonzero(largest)]

    @property
    def is_sound(self) -> bool:
        arrays = self.arrays.items()
        are_whole = all(np.isfinite(each).all() and each.ndim == 1 + (name == "weights") for name, each in arrays)
        return bool(are_whole and self.arrays["mad"].all())


FORMULAS: dict[str, type[Formula]] = {"msspca": WeightedSum, "detection": Projection, "ridge": WeightedSums}
"""By the name that model.json gives."""
