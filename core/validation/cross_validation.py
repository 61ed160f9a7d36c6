"""The one cross-validation, for every predictor, its comparators and its small assays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.progress import Progress, part, unreported
from core.validation.assays import ASSAY_NAMES


@dataclass(frozen=True)
class Fold:
    """One fold of a cross-validation: the samples that are held out, and the rest."""

    number: int
    held_out: Mask
    progress: Progress

    @property
    def rest(self) -> Mask:
        """Marks the samples that may be learned from."""
        return ~self.held_out


@dataclass(frozen=True)
class HeldOut:
    """A predictor's scores of the training samples, each learned without that person. NaN where there is none."""

    folds: tuple[Mask, ...]
    scores: Floats
    assays: tuple[Floats, ...]
    """One for each of `ASSAY_SIZES`."""
    others: dict[str, Floats]
    """Whatever else the method keeps of each sample."""


def cross_validate(
    folds: Sequence[Mask], predict: Callable[[Fold], Mapping[str, Floats]], progress: Progress = unreported
) -> dict[str, Floats]:
    """Every sample's scores, by name. `predict` learns from a fold's rest, and scores its held-out samples.

    A score that a fold does not give stays NaN for its samples. It may have several columns.
    """
    pooled: dict[str, Floats] = {}
    for number, held_out in enumerate(folds):
        for name, scores in predict(Fold(number, held_out, part(progress, number, len(folds)))).items():
            pooled.setdefault(name, np.full((len(held_out), *np.shape(scores)[1:]), np.nan))[held_out] = scores
        progress((number + 1) / len(folds))
    return pooled


def hold_out(folds: Sequence[Mask], predict: Callable[[Fold], Mapping[str, Floats]], progress: Progress) -> HeldOut:
    """Cross-validate a predictor, and sort its scores into a `HeldOut`.

    `predict` gives a “score”, one for each of `ASSAY_NAMES`, and any others.
    """
    pooled = cross_validate(folds, predict, progress)
    scores, *assays = (pooled.pop(name, np.full(len(folds[0]), np.nan)) for name in ("score", *ASSAY_NAMES))
    return HeldOut(tuple(folds), scores, tuple(assays), pooled)
