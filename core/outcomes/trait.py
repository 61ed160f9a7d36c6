"""A number, such as an age or a dose."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.errors import InputError
from core.outcomes.outcome import Labels, Outcome, OutcomeName, Wording
from core.phrases import listed, quoted
from core.sheet import columns
from core.sheet.column_types import Column, ColumnType, type_columns


@dataclass(frozen=True, eq=False)
class Trait(Outcome):
    """A numeric outcome, whose effect is a slope. Everyone who has a value is in one group."""

    name: ClassVar[OutcomeName] = "trait"
    offer = "No case: it is a number"
    column_type = "number"

    @classmethod
    def suits(cls, cells: "pd.Series[str]", given: ColumnType | None) -> int:
        """1 if the column has over two distinct values and is mainly numbers, and otherwise 0."""
        if given == "category" or len(columns.group_sizes(cells)) <= 2:
            return 0
        column = as_number(cells)
        return int(column.values.nunique() > len(set(column.unread.values())))

    @classmethod
    def check(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        """Raise InputError unless the cells hold at least two distinct numbers."""
        if as_number(sheet[column]).values.nunique() < 2:
            raise InputError(
                f"Column {quoted(column)} holds {listed(columns.group_sizes(sheet[column]))}: no numbers to test.",
                "Choose another column, or compare its groups.",
                file=file,
            )
        return labels

    @classmethod
    def read(cls, sheet: pd.DataFrame, column: Column | None, labels: Labels) -> Self:
        return cls(column.values.to_numpy(float), (), column.name) if column else cls(np.full(len(sheet), np.nan))

    def describe(self) -> str:
        return f"a number in the column {quoted(self.column)}" if self.column else "no labels"

    @property
    def wording(self) -> Wording:
        return Wording(
            claim=f"Levels change with {quoted(self.column)}",
            axis=f"Change in level for a unit of {self.column}",
            up=f"rises with {self.column}",
            down=f"falls with {self.column}",
            about_sites="The slope is the change in level for one unit of the trait. It, its 95% confidence interval "
            "(CI), p and q adjust for any covariates and pairs.",
            directions=f"Methylation rises with {quoted(self.column)} at {{up}} of them, and falls at {{down}}.",
            least="A change in level under {size} for a unit of it",
            size="slope",
            titles={"difference": "Slope", "sites_up": "Sites rising", "sites_down": "Sites falling"},
        )

    @cached_property
    def groups(self) -> Mask:
        return self.is_known[None]

    @property
    def group_names(self) -> list[str]:
        return []

    @property
    def response(self) -> Floats:
        """The trait itself, as rows × 1."""
        return self.values[:, None]

    @property
    def strata(self) -> Floats:
        """Each row's fifth of the values."""
        return np.asarray(np.searchsorted(np.quantile(self.values, [0.2, 0.4, 0.6, 0.8]), self.values), float)

    def unusable(self) -> dict[str, Mask]:
        return {"its phenotype is no number, or is extreme": ~self.is_known}

    def parts(self) -> dict[str, Mask]:
        return {"everyone": np.ones(len(self.values), bool)}

    def sides(self) -> dict[str, Mask]:
        """Those below and above the median."""
        is_high = (self.values > np.median(self.values)) | (self.values == self.values.max())
        cut = self.values[~is_high].max()
        return {f"{self.column} ≤ {cut:g}": ~is_high, f"{self.column} > {cut:g}": is_high}

    def mean_columns(self, means: Floats) -> dict[str, Floats]:
        return {"mean": means[:, 0]}


def as_number(cells: "pd.Series[str]") -> Column:
    """A column of cells, typed as a number."""
    (column,) = type_columns(cells.to_frame(), {str(cells.name): "number"}).values()
    return column
