"""A column that tells whose samples belong together, though its name does not say so."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Floats, Integers
from core.sheet.column_types import Column, is_number
from core.study.checks import levels_in_common
from core.study.likeness import closest_others
from core.study.study import Cohort

FEWEST_PEOPLE = 6
MOST_SAMPLES_EACH = 12
"""On average. A column with fewer values, or more samples to each, is likelier a subtype or a batch."""
CHANCE = 1e-4


@lru_cache(maxsize=2)
def likely_subject_column(cohort: Cohort) -> str | None:
    """The column whose value most samples share with their closest sample, if they share it with any. Else None."""
    ids = {
        each.name: np.asarray(pd.factorize(each.values[cohort.samples])[0])
        for each in sorted(cohort.columns.values(), key=_has_decimals)  # a weight tells people apart as their id does
        if each.name not in cohort.outcome.columns and _may_be_ids(each, cohort)
    }
    chances = {name: _chances(own, cohort.people) for name, own in ids.items()}
    if not any(own.any() for own in chances.values()):
        return None
    in_use = cohort.loaded.sheet.index.isin(cohort.samples)
    levels = levels_in_common(cohort.loaded, cohort.loaded)[1].compress(in_use, axis=1)
    if (closest := closest_others(levels, cohort.people)) is None:
        return None

    def p_value(name: str) -> float:
        shares = chances[name] > 0
        n_alike = np.sum((ids[name] == ids[name][closest])[shares])
        if n_alike <= shares.sum() / 2:
            return 1.0
        # Two samples are mostly each other's closest, and so count once.
        return float(stats.binom.sf(n_alike // 2 - 1, shares.sum() // 2, chances[name][shares].mean()))

    best = min(ids, key=p_value)
    return best if p_value(best) < CHANCE else None


def _may_be_ids(column: Column, cohort: Cohort) -> bool:
    values = column.values[cohort.samples].dropna()
    return not column.role and values.nunique() >= max(FEWEST_PEOPLE, len(values) / MOST_SAMPLES_EACH)


def _has_decimals(column: Column) -> bool:
    return is_number(column.values) and bool((column.values % 1).any())


def _chances(ids: Integers, people: Integers) -> Floats:
    """For each sample, the share of other people's samples that have its id."""
    table = pd.DataFrame({"id": ids, "person": people})
    of_id, of_person, of_both = (
        table.groupby(by)["id"].transform("size").to_numpy() for by in ("id", "person", ["id", "person"])
    )
    return np.asarray((ids >= 0) * (of_id - of_both) / np.maximum(len(ids) - of_person, 1))
