"""Refusing values that would give wrong or flattering results."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask, evenly_spaced
from core.digests import digest
from core.errors import InputError
from core.phrases import listed, quoted
from core.study.counts import SampleCounts, check_sites_meet
from core.study.likeness import find_copies
from core.study.matrix import Matrix
from core.study.samples import number_people
from core.study.sites import SiteIds, chromosome_key
from core.study.study import LoadedCohort

BETA_RANGE = (-0.5, 1.5)
"""Wider than 0 to 1, because batch correction pushes some betas past the ends."""
SITES_LOOKED_AT = 5000
FEWEST_SHARED_SITES = 10
TOO_EMPTY = "over half of its values are missing"


@lru_cache(maxsize=16)
def levels_in_common(first: LoadedCohort, second: LoadedCohort) -> tuple[Floats, Floats]:
    """Both cohorts' levels (sites × samples) at some of the sites that both list."""
    fewer, more = sorted((first.sites, second.sites), key=len)
    ids = fewer.ids(evenly_spaced(len(fewer), SITES_LOOKED_AT))
    shared = SiteIds(ids[more.rows_of(SiteIds(ids)) >= 0])
    if first is not second and len(shared.ids) < FEWEST_SHARED_SITES:
        starts = (f"{quoted(each.name)} starts with {listed(each.sites.ids(np.arange(1)))}" for each in (first, second))
        raise InputError(
            f"The cohorts share {len(shared.ids) or 'no'} CpGs, and at least {FEWEST_SHARED_SITES} are needed: "
            f"{'; '.join(starts)}.",
            "Use files that list the same CpGs, or first remove the test cohort that does not fit.",
        )
    levels = first.levels_by_id(shared)
    return levels, levels if first is second else second.levels_by_id(shared)


def too_empty(levels: Floats, training: Floats) -> Mask:
    """Marks the samples that lack over half of their values.

    Judged at the sites that most training samples have: masked probes are no fault of a sample.
    """
    usual = np.isnan(training).mean(axis=1) <= 0.5
    return np.asarray(np.isnan(levels[usual] if usual.any() else levels).mean(axis=0) > 0.5)


def check_scale(loaded: LoadedCohort, samples: list[str], training: LoadedCohort) -> None:
    """Raise InputError unless a cohort is on the training cohort's scale, with any betas in range."""
    if loaded.are_betas != training.are_betas:
        raise InputError(
            "Of this and the training cohort, one holds betas and the other transformed values.",
            "Export all cohorts on one scale or, if we misread it, choose the scale by hand.",
            file=loaded.data_file,
        )
    if isinstance(loaded.data, Matrix) and loaded.are_betas:
        check_betas(loaded.data, samples, loaded.data_file)


def out_of_range(matrix: Matrix) -> list[str]:
    """The samples with a value far outside 0 to 1."""
    if matrix.is_in_range:
        return []
    lowest, highest = (extreme.reduce(matrix.values, axis=0) for extreme in (np.fmin, np.fmax))
    return list(compress(matrix.samples, (lowest < BETA_RANGE[0]) | (highest > BETA_RANGE[1])))


def check_betas(matrix: Matrix, samples: Sequence[str], file: str) -> None:
    """Raise InputError if one of these samples has a value far outside 0 to 1."""
    low, high = BETA_RANGE
    for sample in filter(set(out_of_range(matrix)).__contains__, samples):
        values = matrix.values[:, matrix.samples.index(sample)]
        row = np.argmax((values < low) | (values > high))
        raise InputError(
            f"Most values are betas between 0 and 1, but {quoted(sample)} has {values[row]:g} in row "
            f"{quoted(matrix.cpgs[row])}.",
            "Put every sample on one scale, and write NA for a missing value.",
            file=file,
        )


def check_no_copies(levels: Floats, subjects: "pd.Series[str]") -> None:
    """Raise InputError if samples of different subjects have the same values. `levels` is sites × samples."""
    people = number_people(list(subjects))
    for first, second in np.argwhere(find_copies(levels) & (people[:, None] < people)):
        raise InputError(
            f"{quoted(subjects.index[first])} and {quoted(subjects.index[second])} have the same values: one sample "
            "under two names. Testing on it would flatter the model.",
            "Leave one of them out, or give both the same subject.",
        )


def check_count_files(samples: Mapping[str, SampleCounts], files: Mapping[str, str]) -> None:
    """Raise InputError if two samples have the same counts, or if the samples' sites do not meet.

    A copy is found even if it is zipped, sorted or laid out differently, and whatever its subject.
    """
    first_with: dict[str, str] = {}
    for sample, own in samples.items():
        content = digest(
            list(map(chromosome_key, own.sites.chromosomes)), own.sites.positions, own.methylated, own.total
        )
        if (first := first_with.setdefault(content, sample)) != sample:
            raise InputError(
                f"{quoted(first)} ({files[first]}) and {quoted(sample)} ({files[sample]}) have the same content: one "
                "sample under two names.",
                "Remove one, or give it its own file.",
            )
    check_sites_meet(samples)
