"""The view of a study that kernels take: two groups, and one matrix of levels on the CpGs that all cohorts list."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.outcomes.two_groups import TwoGroups
from core.study.cohort_levels import CohortLevels, cohort_levels
from core.study.matrix import Matrix
from core.study.study import Study


@dataclass(frozen=True, kw_only=True, eq=False)
class Contrast(CohortLevels):
    """The levels of a cohort of two groups."""

    @classmethod
    def of_values(cls, values: Floats, is_case: Mask, people: Integers, ages: Floats) -> "Contrast":
        """Build a contrast from levels (CpGs × samples) that belong to no study."""
        sheet = pd.DataFrame(index=[f"s{column:03d}" for column in range(len(is_case))])
        return cls(
            cpgs=np.char.zfill(np.arange(len(values)).astype(str), 8),
            values=values.astype(np.float32, copy=False),
            ages=ages,
            sheet=sheet,
            variables=sheet,
            outcome=TwoGroups.of(is_case),
            people=people,
            left_out={},
        )


@lru_cache(maxsize=2)
def contrasts_of(study: Study, matrices: tuple[Matrix, ...]) -> tuple[Contrast, ...]:
    """A contrast for each cohort, from its levels. The training cohort's reference samples play no part."""
    return cohort_levels(Contrast, study, matrices)
