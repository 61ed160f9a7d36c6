"""What is known about samples, whatever was measured on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.arrays import Integers, Mask
from core.outcomes.outcome import Outcome
from core.outcomes.two_groups import REFERENCE, Groups, TwoGroups
from core.sheet.column_types import Role


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples:
    """A cohort's samples and their outcome. They are sorted by name, so that the order of a file changes no result."""

    sheet: pd.DataFrame
    """Text as it was written, indexed by sample."""
    variables: pd.DataFrame
    """The sheet's numbers as floats and its categories as categoricals. Ids and free text are not here."""
    column_roles: Mapping[str, Role] = field(default_factory=dict)
    outcome: Outcome
    people: Integers
    """Equal for samples from one person."""
    left_out: dict[str, str]
    """The reason for each sample that was loaded but is not here."""

    @property
    def samples(self) -> list[str]:
        """The samples' names, in order."""
        return list(self.sheet.index)

    @property
    def phenotype(self) -> str | None:
        """The sheet's main column of the outcome."""
        return self.outcome.column

    @property
    def is_labelled(self) -> Mask:
        """Marks the samples whose outcome is known."""
        return self.outcome.is_known

    @property
    def roles(self) -> list[str]:
        """Each sample's “case”, “control” or “reference”. Empty where it has no such role."""
        return self.outcome.roles

    def with_roles(self, names: Iterable[str]) -> dict[str, Role]:
        """These variables, each with its role."""
        return {name: self.column_roles.get(name, "") for name in names}

    def n_people(self, among: Mask) -> int:
        """How many people gave these samples."""
        return len(np.unique(self.people[among]))

    # MS-SPCA and signal detection are for two groups, and use the rest.

    @property
    def two_groups(self) -> TwoGroups:
        """The outcome, which must be one of cases and controls."""
        assert isinstance(self.outcome, TwoGroups)
        return self.outcome

    @property
    def groups(self) -> Groups:
        """What the user calls the cases and the controls. Both names are empty for any other outcome."""
        return Groups(*self.outcome.names[::-1]) if isinstance(self.outcome, TwoGroups) else Groups("", "")

    @property
    def is_case(self) -> Mask:
        """Marks the cases."""
        return self.two_groups.is_case

    @property
    def is_control(self) -> Mask:
        """Marks the controls."""
        return self.two_groups.is_control

    @property
    def is_reference(self) -> Mask:
        """Marks the reference samples. Only an outcome of two groups has any."""
        return np.asarray(np.array(self.roles) == REFERENCE)

    def reference_for(self, sample: int, available: Mask | bool = True) -> Integers:
        """The samples that one is compared with: the references or, with none, the controls; never its own person's."""
        references = self.two_groups.is_reference
        pool = references if references.any() else self.is_control
        return np.flatnonzero(pool & available & (self.people != self.people[sample]))

    @property
    def can_be_compared(self) -> bool:
        """Whether there are cases and controls, and each of them has somebody else for a reference."""
        has_reference = all(len(self.reference_for(sample)) for sample in np.flatnonzero(self.is_labelled).tolist())
        return self.outcome.varies and has_reference


def number_people(subjects: list[str]) -> Integers:
    """A person's number for each sample, from its subject. A sample that names none is a person of its own."""
    keys = [subject or place for place, subject in enumerate(subjects)]
    return pd.factorize(pd.Series(keys, dtype=object))[0]
