"""Three or more groups, compared all at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.errors import InputError
from core.outcomes.outcome import Labels, Outcome, Wording, cells_of, sizes_in_words
from core.outcomes.trait import Trait
from core.phrases import joined, listed, quoted
from core.sheet import columns
from core.sheet.column_types import MOST_NUMERIC_LEVELS, Column, ColumnType, level_key

MOST_GROUPS_IN_PAIRS = 12


@dataclass(frozen=True, eq=False)
class SeveralGroups(Outcome):
    """An outcome of three or more groups, with none as the case. The groups are numbered in alphabetical order."""

    name = "all groups"
    offer = "No case: compare all groups at once"

    @classmethod
    def suits(cls, cells: "pd.Series[str]", given: ColumnType | None) -> int:
        """2 if the column holds three or more groups, and otherwise 0.

        A few numbers that repeat are likelier groups than a trait.
        """
        sizes = sizes_of_groups(cells)
        may_be_groups = given != "number" and len(sizes) <= MOST_NUMERIC_LEVELS and min(sizes.values(), default=0) > 1
        return 2 if len(sizes) > 2 and (may_be_groups or not Trait.suits(cells, given)) else 0

    @classmethod
    def check(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        """Raise InputError if any group has only one sample."""
        known = set(map(level_key, sheet[column]))
        for label in (each for pair in labels.merged for each in pair if each and level_key(each) not in known):
            raise InputError(
                f"No sample has the label {quoted(label)} in column {quoted(column)}.",
                f"Choose among {listed(sizes_of_groups(sheet[column]), 12)}.",
                file=file,
            )
        if lone := [label for label, size in sizes_of_groups(_merged(sheet[column], labels)).items() if size < 2]:
            raise InputError(
                f"In column {quoted(column)}, only one sample has the label {listed(lone)}.",
                "Mend a misspelt label, leave that sample out, or merge its group into another (--drop GROUP or "
                "--merge GROUP=OTHER on the command line). To compare two groups, name the case.",
                file=file,
            )
        return labels

    @classmethod
    def read(cls, sheet: pd.DataFrame, column: Column | None, labels: Labels) -> Self:
        cells = _merged(cells_of(sheet, column), labels)
        names = tuple(sizes_of_groups(cells))
        numbers = {level_key(name): number for number, name in enumerate(names)}
        values = np.array([numbers.get(level_key(cell), np.nan) for cell in cells], float)
        return cls(values, names, column.name if column else None)

    def is_comparable(self, other: Self) -> bool:
        return list(map(level_key, self.group_names)) == list(map(level_key, other.group_names))

    def unusable(self) -> dict[str, Mask]:
        return {"its group was left out by you": ~self.is_known}

    def describe(self) -> str:
        if not self.column:
            return "no labels"
        return f"{joined(sizes_in_words(self.group_names, self.groups))} in the column {quoted(self.column)}"

    @property
    def comparison(self) -> str:
        return f"compare the {len(self.groups)} groups of {quoted(self.column)}: all at once, and then one by one"

    @property
    def contrasts(self) -> dict[str, Floats]:
        """Each group against the mean of the others' means, and each pair if the groups are not too many."""
        names = self.group_names
        if len(names) < 3:
            return {}
        each = np.eye(len(names))
        found = {
            f"{name} − the rest": own - (1 - own) / (len(names) - 1) for name, own in zip(names, each, strict=True)
        }
        pairs = combinations(range(len(names)), 2) if len(names) <= MOST_GROUPS_IN_PAIRS else ()
        found |= {f"{names[second]} − {names[first]}": each[second] - each[first] for first, second in pairs}
        return {name: weights[1:] for name, weights in found.items()}  # the response has no column for the first

    @property
    def wording(self) -> Wording:
        return Wording(
            claim=f"The groups of {quoted(self.column)} differ",
            axis="Highest group's level minus the lowest's",
            up="differs",
            down="differs",
            about_sites="The means and their range, the highest minus the lowest, are as measured. Only p and q allow "
            "for any covariates and pairs.",
            size="range",
            titles={"difference": "Range of the means"} | {f"mean_{name}": f"Mean, {name}" for name in self.names},
        )


def sizes_of_groups(cells: Iterable[str]) -> dict[str, int]:
    """The size of each group, with spellings such as “Lum A” and “LumA” joined."""
    return columns.group_sizes(cells, level_key)


def _merged(cells: "pd.Series[str]", labels: Labels) -> "pd.Series[str]":
    for label, other in labels.merged * len(labels.merged):  # a group may join one that is merged itself
        cells = cells.mask(cells.map(level_key) == level_key(label), other)
    return cells
