"""What is known about samples, whatever was measured on them."""

from dataclasses import dataclass

import pandas as pd

from core.arrays import Integers, Mask


@dataclass(frozen=True)
class Groups:
    """What the user calls the two groups."""

    case: str
    control: str


@dataclass(frozen=True, kw_only=True)
class Samples:
    """Sorted by name, so that the order of a file changes no result."""

    sheet: pd.DataFrame
    """Text, indexed by sample."""
    phenotype: str | None
    is_case: Mask
    is_control: Mask
    """A sample may be neither: an unlabelled test sample, or a reference."""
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


def number_people(subjects: list[str]) -> Integers:
    """From each sample's subject. A sample that names none is a person of its own."""
    keys = [subject if subject not in ("", "-") else place for place, subject in enumerate(subjects)]
    return pd.factorize(pd.Series(keys, dtype=object))[0]
