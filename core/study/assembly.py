"""From loaded files and the user's design to a study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Mask
from core.errors import InputError
from core.study import columns
from core.study.checks import TOO_EMPTY, check_no_copies, check_scale, levels_in_common, too_empty
from core.study.design import Design, exclusion_names, name_groups
from core.study.identity import check_independent
from core.study.likeness import join_replicates
from core.study.samples import REFERENCE, Groups, number_people
from core.study.study import Cohort, LoadedCohort, Study


def assemble_study(loaded: Sequence[LoadedCohort], design: Design) -> Study:
    """The training cohort comes first. Raises InputError for anything that would make any analysis dishonest."""
    training = loaded[0]
    in_use = training.sheet[~training.sheet.index.isin(design.excluded)]
    case, controls = name_groups(in_use, design, training.sheet_file)
    for name in filter(None, (design.subject, *(design.adjust or ()))):
        columns.require_column(training.sheet, name, training.sheet_file)
    cohorts = tuple(_assemble(loaded, number, design, case, controls) for number in range(len(loaded)))
    notes = [note for test in cohorts[1:] for note in check_independent(cohorts[0], test)]
    return Study(cohorts, design, tuple(notes))


def _assemble(everyone: Sequence[LoadedCohort], number: int, design: Design, case: str, controls: list[str]) -> Cohort:
    loaded = everyone[number]
    sheet = loaded.sheet
    phenotype = design.phenotype_column(number, sheet, loaded.sheet_file)
    labels = (sheet[phenotype] if phenotype else pd.Series("", sheet.index)).map(columns.label_key)
    if design.compares == "trait" and phenotype:
        labels = labels.where(np.isfinite(columns.as_numbers(labels)), "")
    has_roles = design.compares == "two groups"
    is_case = _has_label(labels, [case, *(design.test_cases if number else ())]) & has_roles
    is_control = _has_label(labels, [*controls, *(design.test_controls if number else ())]) & ~is_case & has_roles
    is_reference = _has_label(labels, [REFERENCE]) & ~is_case & ~is_control & has_roles
    ours, levels = levels_in_common(everyone[0], loaded)
    applies = {
        "in neither group": ~(is_case | is_control | is_reference) & (number == 0) & has_roles,
        "no phenotype": (labels == "").to_numpy() & (number == 0),
        # Sequencing always leaves many gaps, so there Quality flags the nearly empty samples for the user.
        TOO_EMPTY: too_empty(levels, ours) & (not loaded.has_reads),
        "excluded by you": exclusion_names([each.sheet for each in everyone], number).isin(design.excluded),
    }
    left_out = {sample: reason for reason, samples in applies.items() for sample in sheet.index[samples]}
    kept = ~sheet.index.isin(left_out)
    if not kept.any():
        raise InputError(
            f"No sample is left ({'; '.join(sorted(set(left_out.values())))}).",
            "Load data with values at the training cohort's sites, or bring samples back.",
            file=loaded.data_file,
        )
    subjects = _subjects(loaded, design, everyone[0])[kept]
    check_scale(loaded, list(subjects.index), everyone[0])
    if number == 0:
        check_no_copies(levels[:, kept], subjects)
    return Cohort(
        loaded=loaded,
        sheet=sheet[kept],
        phenotype=phenotype,
        groups=Groups(case, " / ".join(controls)),
        is_case=is_case[kept],
        is_control=is_control[kept],
        is_reference=is_reference[kept],
        people=join_replicates(levels[:, kept], number_people(list(subjects)), (subjects != "").to_numpy()),
        subjects=subjects,
        left_out=left_out,
        compares=design.compares,
    )


def _has_label(labels: "pd.Series[str]", wanted: list[str]) -> Mask:
    return labels.isin(map(columns.label_key, wanted)).to_numpy()


def _subjects(loaded: LoadedCohort, design: Design, training: LoadedCohort) -> "pd.Series[str]":
    """A test sheet may name its subjects though the training sheet has no such column."""
    is_turned_off = not design.subject and columns.propose_subject(training.sheet)
    column = columns.find_column(loaded.sheet, design.subject) or columns.propose_subject(loaded.sheet)
    if is_turned_off or not column:
        return pd.Series("", loaded.sheet.index, dtype=str)
    return loaded.sheet[column].map(columns.label_key).replace("-", "")
