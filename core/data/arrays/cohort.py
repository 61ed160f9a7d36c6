"""Arrays ready for analysis."""

from dataclasses import dataclass

from core.arrays import Floats, Integers, Strings
from core.data.samples import Groups, Samples


@dataclass(frozen=True, kw_only=True)
class Cohort(Samples):
    name: str
    cpgs: Strings
    """Sorted."""
    values: Floats
    """CpGs × samples; NaN where missing."""
    ages: Floats
    named_people: Integers
    """As the sheet has it. Without a subject column, `people` also joins samples that look like replicates."""


@dataclass(frozen=True)
class Study:
    """A training cohort and its test cohorts, on the CpGs that all of them list."""

    training: Cohort
    tests: tuple[Cohort, ...]
    groups: Groups

    @property
    def cohorts(self) -> tuple[Cohort, ...]:
        return (self.training, *self.tests)
