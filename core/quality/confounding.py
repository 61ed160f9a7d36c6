"""Which columns of the sheet go with the phenotype, or with the main components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from core.adjustment.individuals import Individuals
from core.adjustment.terms import covariate_of
from core.arrays import Floats
from core.metrics.people import averaging_matrix, number_individuals
from core.sheet.column_types import is_number
from core.study.samples import Samples

CONFOUNDED_P = 0.01


@dataclass(frozen=True)
class Imbalance:
    """A column that goes with the phenotype more than chance explains. One of numbers has no levels."""

    column: str
    is_batch: bool
    n_levels: int
    n_one_group: int
    p: float


def associations(scores: Floats, cohort: Samples) -> pd.DataFrame:
    """An F test of each component on each covariate: regression for numbers, analysis of variance else.

    A person's samples that agree in the covariate are averaged first.
    """
    rows = []
    for column, variable in cohort.variables.items():
        is_measurement = is_number(variable)
        values = (variable if is_measurement else variable.cat.codes).to_numpy(float)
        known = variable.notna().to_numpy()
        if not known.any():
            continue
        values = values[known]
        average = averaging_matrix(number_individuals(cohort.people[known], values)).T
        terms = np.vander(values - values.mean(), 2) if is_measurement else values[:, None] == np.unique(values)
        n_individuals = len(average)
        n_terms = terms.shape[1]
        if not 2 <= n_terms <= n_individuals / 2:
            continue
        design = average @ terms
        centred = average @ scores[known]
        centred -= centred.mean(axis=0)
        fitted = design @ np.linalg.lstsq(design, centred)[0]
        explained = (fitted**2).sum(axis=0) / np.maximum((centred**2).sum(axis=0), 1e-300)
        p = stats.beta.sf(explained, (n_terms - 1) / 2, (n_individuals - n_terms) / 2)
        rows += [(column, index + 1, *pair) for index, pair in enumerate(zip(explained, p, strict=True))]
    return pd.DataFrame(rows, columns=["covariate", "component", "explained", "p"])


def find_imbalances(cohort: Samples) -> tuple[Imbalance, ...]:
    """The columns of the sheet that go with the phenotype at p < 0.01, by a permutation test on people."""
    if not cohort.outcome.varies:
        return ()
    individuals = Individuals.of_cohort(cohort)
    found = []
    for name in cohort.variables.columns.drop(list(cohort.outcome.columns), errors="ignore"):
        covariate = covariate_of(individuals, cohort.variables, name, cohort.column_roles.get(name, ""))
        if covariate.p < CONFOUNDED_P:
            n_groups = np.count_nonzero(individuals.groups @ (covariate.columns > 0.5), axis=0)
            n_groups = n_groups[n_groups > 0] if covariate.columns.shape[1] > 1 else n_groups[:0]
            n_one_group = int(np.sum(n_groups == 1)) if len(individuals.groups) > 1 and not covariate.is_pooled else 0
            found.append(Imbalance(name, covariate.kind == "batch", len(n_groups), n_one_group, covariate.p))
    return tuple(found)
