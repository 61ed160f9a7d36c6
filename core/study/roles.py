"""Counts with the role of each sample."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Integers, Mask
from core.errors import InputError
from core.phrases import counted, listed, quoted
from core.study import columns
from core.study.samples import Groups, Samples, number_people

REFERENCE = "reference"


@dataclass(frozen=True)
class CountDesign:
    """The group “reference” has that role. Every other group but the case is a control."""

    phenotype: str = "group"
    case: str = ""
    subject: str = ""
    excluded: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Roles(Samples):
    groups: Groups

    @property
    def is_reference(self) -> Mask:
        return ~self.is_labelled

    @property
    def names(self) -> list[str]:
        """Each sample's role."""
        return list(map(str, np.select([self.is_case, self.is_control], ["case", "control"], REFERENCE)))

    def n_people(self, among: Mask) -> int:
        return len(np.unique(self.people[among]))

    def reference_for(self, sample: int, available: Mask) -> Integers:
        """The named reference or, without one, the controls; never the sample's own person."""
        pool = self.is_reference if self.is_reference.any() else self.is_control
        return np.flatnonzero(pool & available & (self.people != self.people[sample]))


def assign_roles(sheet: pd.DataFrame, design: CountDesign, file: str = "") -> Roles:
    """`sheet` is indexed by sample. Refuses a study in which no sample could be compared with another."""
    sheet = sheet.sort_index()
    phenotype = columns.require_column(sheet, design.phenotype, file)
    keys = sheet[phenotype].map(columns.label_key)
    left_out = dict.fromkeys(sheet.index[keys == ""], "no group")
    left_out |= dict.fromkeys(sheet.index[sheet.index.isin(design.excluded)], "excluded by you")
    sheet, keys = sheet.drop(index=list(left_out)), keys.drop(index=list(left_out))
    labels = {columns.label_key(label): label for label in columns.group_sizes(sheet[phenotype])}
    labels.pop(REFERENCE, None)
    if (case := labels.pop(columns.label_key(design.case), None)) is None:
        raise InputError(
            f"No sample in use has the group {quoted(design.case)}, or it is the reference.",
            f"Choose the case among {listed(labels.values(), 12)}." if labels else "Give each sample a group.",
            file=file,
        )
    subjects = sheet[columns.require_column(sheet, design.subject, file)] if design.subject else [""] * len(sheet)
    roles = Roles(
        sheet=sheet,
        phenotype=phenotype,
        is_case=(keys == columns.label_key(case)).to_numpy(),
        is_control=keys.isin(labels).to_numpy(),
        people=number_people([columns.label_key(subject) for subject in subjects]),
        left_out=left_out,
        groups=Groups(case, " / ".join(labels.values())),
    )
    check_comparable(roles, file)
    return roles


def check_comparable(roles: Roles, file: str) -> None:
    everyone = np.ones_like(roles.is_case)
    compared = np.flatnonzero(roles.is_labelled).tolist()
    if roles.is_control.any() and all(len(roles.reference_for(sample, everyone)) for sample in compared):
        return
    n_cases, n_controls, n_references = (
        roles.n_people(members) for members in (roles.is_case, roles.is_control, roles.is_reference)
    )
    raise InputError(
        f"Too few samples: {counted(n_cases, 'case')}, {counted(n_controls, 'control')} and "
        f"{n_references or 'no'} reference, counted as people. Natural variation is measured by comparing a "
        "control with other healthy individuals, and there is nobody to compare.",
        "Give at least 2 controls, or a control and a reference from someone else. "
        "A verdict needs 3 cases and 3 controls.",
        file=file,
    )
