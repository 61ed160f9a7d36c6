"""Refusing studies whose results would be wrong or flattering."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Strings, evenly_spaced, row_blocks
from core.errors import InputError
from core.io.matching import LoadedCohort
from core.phrases import counted, listed, quoted
from core.study.contrast import Cohort, Study
from core.study.likeness import CPGS_COMPARED, find_copies
from core.study.window import Values

FEWEST_PEOPLE_PER_GROUP = 5
BETA_RANGE = (-0.5, 1.5)
"""Wider than 0 to 1, because batch correction pushes some betas past the ends."""


def check_group_sizes(study: Study, file: str) -> None:
    cohort = study.training
    for label, members in ((study.groups.case, cohort.is_case), (study.groups.control, cohort.is_control)):
        n_people = len(np.unique(cohort.people[members]))
        if n_people < FEWEST_PEOPLE_PER_GROUP:
            left_out = f" ({counted(len(cohort.left_out), 'sample')} left out)" if cohort.left_out else ""
            raise InputError(
                f"Too few samples: the group {quoted(label)} has {counted(int(members.sum()), 'sample')} from "
                f"{counted(n_people, 'person', 'people')}{left_out}.",
                f"Cross-validation needs at least {FEWEST_PEOPLE_PER_GROUP} people in each group. "
                + ("Check the subject column." if n_people < members.sum() else "Add more, or exclude fewer."),
                file=file,
            )


def check_scales(cohorts: Sequence[Cohort], loaded: Sequence[LoadedCohort]) -> None:
    for cohort, source in zip(cohorts, loaded, strict=True):
        if source.matrix.are_betas != loaded[0].matrix.are_betas:
            raise InputError(
                "Of this and the training cohort, one holds betas and the other transformed values.",
                "Export all cohorts on one scale or, if we misread it, choose the scale by hand.",
                file=source.matrix_file,
            )
        if source.matrix.are_betas:
            check_betas(cohort.values, cohort.cpgs, cohort.samples, source.matrix_file)


def check_betas(matrix: Values, cpgs: Strings, samples: Sequence[str], file: str) -> None:
    low, high = BETA_RANGE
    for block in row_blocks(len(cpgs)):
        values = matrix[block]
        if (stray := (values < low) | (values > high)).any():
            row, column = np.unravel_index(np.argmax(stray), stray.shape)
            raise InputError(
                f"Most values are betas between 0 and 1, but {quoted(samples[int(column)])} has "
                f"{values[row, column]:g} in row {quoted(cpgs[block][row])}.",
                "Put every sample on one scale, and write NA for a missing value.",
                file=file,
            )


def check_no_sample_twice(cohorts: Sequence[Cohort], subjects: Sequence[Mapping[str, str]]) -> None:
    """A model must not be tested on what it was trained on: not by name, by person or by content."""
    training = cohorts[0]
    trained_on = {subjects[0][sample] for sample in training.samples if sample in subjects[0]}
    for test, subject_of in zip(cohorts[1:], subjects[1:], strict=True):
        where = f"both the training cohort and the test cohort {quoted(test.name)}"
        if same := sorted(set(training.samples) & set(test.samples)):
            raise InputError(
                f"Samples are in {where}: {listed(same)}. Testing on them would flatter the model.",
                "Remove them from one sheet. If they only share a name, rename them.",
            )
        if same := [sample for sample in test.samples if subject_of.get(sample) in trained_on]:
            raise InputError(
                f"The people who gave {listed(same)} are in {where}. Testing on them would flatter the model.",
                "Remove them from one sheet. If different people share a subject id, change the ids.",
            )
    _check_no_copies(cohorts)


def _check_no_copies(cohorts: Sequence[Cohort]) -> None:
    rows = evenly_spaced(len(cohorts[0].cpgs), CPGS_COMPARED)
    copies = find_copies(np.hstack([cohort.values[rows] for cohort in cohorts]))
    owners = [(cohort, index) for cohort in cohorts for index in range(len(cohort.samples))]
    for first, second in np.argwhere(np.triu(copies, 1)):
        (cohort, index), (other, other_index) = owners[first], owners[second]
        same_person = cohort is other and cohort.named_people[index] == cohort.named_people[other_index]
        if cohort is cohorts[0] and not same_person:
            raise InputError(
                f"{quoted(cohort.samples[index])} in {quoted(cohort.name)} and "
                f"{quoted(other.samples[other_index])} in {quoted(other.name)} have the same values: one "
                "sample under two names. Testing on it would flatter the model.",
                "Remove one of them from its sheet.",
            )
