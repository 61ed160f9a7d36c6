"""The choices of Differences."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from core.arrays import Mask
from core.metrics.qvalues import SIGNIFICANT_Q
from core.study.design import StudySettings

FeatureKind: TypeAlias = Literal["promoters", "tiles"]


@dataclass(frozen=True)
class Thresholds:
    """What counts as significant. They change no p-value, q-value or verdict."""

    q: float = SIGNIFICANT_Q
    min_difference: float = 0.0

    def passes(self, q: ArrayLike, difference: ArrayLike) -> Mask:
        """Marks the significant ones."""
        return np.asarray((np.asarray(q) < self.q) & ~(np.abs(difference) < self.min_difference))

    def in_words(self, size: str = "difference") -> str:
        """As in “q < 0.05 and a difference of at least 0.1”."""
        return f"q < {self.q:g}" + (f" and a {size} of at least {self.min_difference:g}" if self.min_difference else "")


@dataclass(frozen=True)
class DifferencesSettings(StudySettings):
    """The settings of Differences."""

    q: Annotated[float, Field(gt=0, lt=1)] = Thresholds.q
    min_difference: Annotated[float, Field(ge=0, allow_inf_nan=False)] = Thresholds.min_difference
    hidden_factors: bool = False
    features: tuple[FeatureKind, ...] = ()
    """The user's own BED files are tested besides."""
