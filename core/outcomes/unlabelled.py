"""No outcome at all, as before the user has said what to compare."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.outcomes.outcome import Labels, Outcome, Wording
from core.sheet.column_types import Column


@dataclass(frozen=True, eq=False)
class Unlabelled(Outcome):
    """Everyone is in one group. It is enough for Quality and Explore."""

    name = "none"

    @classmethod
    def check(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        return labels

    @classmethod
    def read(cls, sheet: pd.DataFrame, column: Column | None, labels: Labels) -> Self:
        return cls(np.zeros(len(sheet)), ("everyone",))

    def describe(self) -> str:
        return "no outcome"

    @property
    def comparison(self) -> str:
        return "explore the samples, with no outcome"

    @property
    def wording(self) -> Wording:
        return Wording(claim="", axis="", up="", down="", about_sites="")
