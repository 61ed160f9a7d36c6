"""Each cohort's levels at the CpGs that all cohorts share, as a predictor takes them."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Self, TypeVar

import numpy as np

from core.arrays import Floats, Mask, Strings, evenly_spaced
from core.progress import checkpoint
from core.study.checks import SITES_LOOKED_AT, TOO_EMPTY, too_empty
from core.study.matrix import Matrix
from core.study.samples import Samples
from core.study.sites import is_among
from core.study.study import Study
from core.study.window import Values, of_samples

Kind = TypeVar("Kind", bound="CohortLevels")


@dataclass(frozen=True, kw_only=True, eq=False)
class CohortLevels(Samples):
    """A cohort, with its ages and its levels at the CpGs that all cohorts share."""

    cpgs: Strings
    """Sorted."""
    values: Values
    """CpGs × samples; NaN where missing."""
    ages: Floats

    def subset(self, samples: Mask) -> Self:
        """The levels of these samples alone."""
        names = ("sheet", "variables", "people", "ages")
        parts = {name: getattr(self, name)[samples] for name in names}
        return replace(self, values=of_samples(self.values, samples), outcome=self.outcome.subset(samples), **parts)


def cohort_levels(kind: type[Kind], study: Study, matrices: tuple[Matrix, ...]) -> tuple[Kind, ...]:
    """Each cohort's levels, in this class. The training cohort's samples with no label play no part."""
    cpgs = shared_cpgs(matrices)
    found: list[Kind] = []
    for cohort, matrix in zip(study.cohorts, matrices, strict=True):
        checkpoint()
        shared = (
            slice(None)
            if len(matrix.sites) == len(cpgs)
            else np.flatnonzero(is_among(matrix.sites.ids(slice(None)), cpgs))
        )
        levels = kind(
            **{each.name: getattr(cohort, each.name) for each in fields(Samples)},
            cpgs=cpgs,
            values=matrix.window(cohort.samples, shared),
            ages=cohort.ages,
        )
        if not found:
            levels = levels.subset(cohort.is_labelled)
        found.append(_without_empty(levels, found[0] if found else levels) if cohort.loaded.has_reads else levels)
    return tuple(found)


@lru_cache(maxsize=2)
def shared_cpgs(matrices: tuple[Matrix, ...]) -> Strings:
    """The sorted ids of the CpGs that every matrix lists."""
    first, *others = (matrix.sites.ids(slice(None)) for matrix in matrices)
    for other in others:
        checkpoint()
        first = first if np.array_equal(first, other) else first[is_among(first, other)]
    return first


def _without_empty(levels: Kind, training: Kind) -> Kind:
    """Gaps take the training mean, so a sample made mostly of gaps would get a score that is not its own."""
    rows = evenly_spaced(len(levels.cpgs), SITES_LOOKED_AT)
    empty = too_empty(levels.values[rows], training.values[rows]) if len(rows) else levels.is_labelled & False
    left_out = levels.left_out | dict.fromkeys(levels.sheet.index[empty], TOO_EMPTY)
    return replace(levels.subset(~empty), left_out=left_out)
