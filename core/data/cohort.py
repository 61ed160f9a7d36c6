"""Samples ready for analysis."""

from dataclasses import dataclass

import pandas as pd

from core.arrays import Floats, Integers, Mask, Strings


@dataclass(frozen=True)
class Groups:
    """What the user calls the two groups."""

    case: str
    control: str


@dataclass(frozen=True)
class Cohort:
    """CpGs and samples are sorted by id, so that the order of a file changes no result."""

    name: str
    cpgs: Strings
    values: Floats
    """CpGs × samples; NaN where missing."""
    sheet: pd.DataFrame
    """Text, indexed by sample."""
    phenotype: str | None
    is_case: Mask
    is_control: Mask
    """A test sample may be neither case nor control."""
    ages: Floats
    people: Integers
    """Equal for samples from one person."""
    left_out: dict[str, str]
    """The reason for each sample that was loaded but is not here."""

    @property
    def samples(self) -> list[str]:
        return list(self.sheet.index)

    @property
    def is_labelled(self) -> Mask:
        return self.is_case | self.is_control


@dataclass(frozen=True)
class Study:
    """A training cohort and its test cohorts, on the CpGs that all of them list."""

    training: Cohort
    tests: tuple[Cohort, ...]
    groups: Groups

    @property
    def cohorts(self) -> tuple[Cohort, ...]:
        return (self.training, *self.tests)
