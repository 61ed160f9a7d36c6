"""Whether two cohorts hold the same people: by the values, the genotypes, the samples' names or the subjects."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from core.arrays import Floats, Integers, Mask
from core.errors import InputError
from core.phrases import listed, quoted
from core.study.checks import levels_in_common
from core.study.fingerprints import ONE_PERSON, agreement
from core.study.likeness import find_copies, find_replicates
from core.study.study import Cohort

SERIAL_ID = re.compile(r"(.*?)0*(\d+)")
PLAIN_REPLICATE_SHARE = 0.1
ONE_PAIR_ALIKE = 5
ALL_PAIRS_ALIKE = 4
"""In standard deviations of the likeness between strangers."""


@dataclass(frozen=True)
class SamePeople:
    """The evidence that two cohorts share people. Each mask is the first cohort's samples × the second's."""

    by_values: Mask
    by_genotype: Mask
    by_likeness: Mask
    """Plainly replicates."""
    suspected: Mask
    """As close as replicates often are; but so are two healthy tissues among many tumours."""
    by_name: Mask
    by_subject: Mask
    coincide: Mask
    """The ids are equal only because both cohorts count from 1."""


def same_people(first: Cohort, second: Cohort) -> SamePeople:
    """Compare two cohorts' samples by their values, genotypes, names and subjects."""
    ours, theirs = (
        levels[:, cohort.loaded.sheet.index.isin(cohort.samples)]
        for cohort, levels in zip((first, second), levels_in_common(first.loaded, second.loaded), strict=True)
    )
    likeness = _personal_parts(ours, first).T @ _personal_parts(theirs, second)
    by_name, names_coincide = _equal_ids(first.samples, second.samples, likeness)
    by_subject, subjects_coincide = _equal_ids(list(first.subjects), list(second.subjects), likeness)
    both = np.hstack([ours, theirs])
    across = np.s_[: ours.shape[1], ours.shape[1] :]
    return SamePeople(
        by_values=find_copies(both)[across],
        by_genotype=agreement(first.snps, second.snps) > ONE_PERSON,
        by_likeness=find_replicates(both, PLAIN_REPLICATE_SHARE)[across],
        suspected=find_replicates(both)[across],
        by_name=by_name,
        by_subject=by_subject,
        coincide=names_coincide | subjects_coincide,
    )


def check_independent(training: Cohort, test: Cohort) -> list[str]:
    """Raise InputError if a test cohort holds training people. Returns notes on any doubtful matches."""
    same = same_people(training, test)
    where = f"both the training cohort and the test cohort {quoted(test.name)}"
    if same.by_name.any():
        raise InputError(
            f"Samples are in {where}: "
            f"{listed(compress(test.samples, np.atleast_1d(same.by_name.any(axis=0))))}. Testing on them would "
            "flatter the model.",
            "Remove them from one sheet. If they only share a name, rename them.",
        )
    if same.by_subject.any():
        raise InputError(
            "The people who gave "
            f"{listed(compress(test.samples, np.atleast_1d(same.by_subject.any(axis=0))))} are in {where}. Testing on "
            "them would flatter the model.",
            "Remove them from one sheet. If different people share a subject id, change the ids.",
        )
    for ours, theirs in np.argwhere(same.by_values):
        raise InputError(
            f"{quoted(training.samples[ours])} in {quoted(training.name)} and {quoted(test.samples[theirs])} in "
            f"{quoted(test.name)} have the same values: one sample under two names. Testing on it would flatter the "
            "model.",
            "Remove one of them from its sheet.",
        )
    if pairs := np.argwhere(same.by_genotype).tolist():
        alike = listed(f"{training.samples[ours]} = {test.samples[theirs]}" for ours, theirs in pairs)
        raise InputError(
            f"By their SNP probes, the same people are in {where}: {alike}. Testing on them would flatter the model.",
            "Remove them from one sheet, or exclude them. "
            "For separate cultures of a cell line, say so on the Data page, or give --cell-line yes.",
        )
    notes = []
    if pairs := np.argwhere(same.suspected).tolist():
        alike = listed(f"{training.samples[ours]} ≈ {test.samples[theirs]}" for ours, theirs in pairs)
        cause = (
            f"Samples of the test cohort {quoted(test.name)} look like replicates of training samples: "
            f"{alike}. Testing "
            "on the same people would flatter the model."
        )
        are_named = np.outer(training.subjects != "", test.subjects != "")
        if (same.by_likeness & ~are_named).any():
            raise InputError(
                cause, "Remove them. If they are different people, say so in a subject column of both sheets."
            )
        notes.append(f"{cause} If they are the same, remove them.")
    note = (
        f"{quoted(training.name)} and {quoted(test.name)} both number their samples or people from 1. Those with one "
        "number are no more alike than strangers, and count as different people. If any are the same, remove them."
    )
    return [*notes, note] if same.coincide.any() else notes


def identities(cohorts: Sequence[Cohort]) -> list[Integers]:
    """A number for each sample of each cohort, shared by one person's samples in any cohort."""
    blocks = [[np.zeros((len(one.people), len(other.people)), bool) for other in cohorts] for one in cohorts]
    for number, cohort in enumerate(cohorts):
        blocks[number][number] = cohort.people[:, None] == cohort.people
        for earlier in range(number):
            same = same_people(cohorts[earlier], cohort)
            blocks[earlier][number] = (
                same.by_values | same.by_genotype | same.by_likeness | same.by_name | same.by_subject
            )
    found = connected_components(np.block(blocks).astype(np.int8), directed=False)[1]
    return np.split(found, np.cumsum([len(cohort.people) for cohort in cohorts[:-1]], dtype=int))


def _equal_ids(ours: list[str], theirs: list[str], likeness: Floats) -> tuple[Mask, Mask]:
    """The pairs whose equal ids mean one person, and those where they do not.

    Independent studies often both count 1, 2, 3. Such ids mean one person only if the values bear that out.
    """
    equal = (np.array(ours)[:, None] == np.array(theirs)) & (np.array(theirs) != "")
    stems = _counted_from_one(ours) & _counted_from_one(theirs)
    is_serial = [bool((match := SERIAL_ID.fullmatch(name)) and match[1] in stems) for name in theirs]
    coincide = equal & np.array(is_serial)
    if coincide.any() and not equal.all():
        z = (likeness[coincide] - likeness[~equal].mean()) / max(likeness[~equal].std(), 1e-12)
        if z.max() > ONE_PAIR_ALIKE or z.sum() / np.sqrt(len(z)) > ALL_PAIRS_ALIKE:
            coincide[:] = False
    return equal & ~coincide, coincide


def _counted_from_one(ids: list[str]) -> set[str]:
    """The stems, such as “P” or none, that are followed by at least two of 1, 2 and 3."""
    firsts = {(match[1], int(match[2])) for match in map(SERIAL_ID.fullmatch, ids) if match and len(match[2]) == 1}
    sizes = Counter(stem for stem, number in firsts if 1 <= number <= 3)
    return {stem for stem, size in sizes.items() if size >= 2}


def _personal_parts(levels: Floats, cohort: Cohort) -> Floats:
    """Each sample's departure from the mean of its group, as a unit vector."""
    table = pd.DataFrame(levels.T, dtype=float)
    departures = (table - table.groupby(cohort.roles).transform("mean")).fillna(0).to_numpy().T
    return np.asarray(departures / np.maximum(np.linalg.norm(departures, axis=0), 1e-12))
