"""Which columns of the sheet go with the phenotype, or with the main components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Floats, Integers, Mask
from core.evaluation.folds import averaging_matrix, number_individuals
from core.study import columns
from core.study.samples import Samples

SHUFFLES = 1999
CONFOUNDED_P = 0.01


@dataclass(frozen=True)
class Imbalance:
    """A column whose levels hold cases and controls in shares that chance does not explain."""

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
    for column in cohort.sheet.columns:
        is_measurement = columns.is_measurement(cohort.sheet, column)
        values = columns.as_numbers(cohort.sheet[column]) if is_measurement else _levels(cohort.sheet[column])
        known = ~np.isnan(values) if is_measurement else values >= 0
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


def find_imbalances(cohort: Samples, seed: int) -> tuple[Imbalance, ...]:
    """A chi-squared test by shuffling people's labels, which holds even for chips of a few samples."""
    found = []
    for column in cohort.sheet.columns:
        levels = _levels(cohort.sheet[column])
        known = (levels >= 0) & cohort.is_labelled
        if column == cohort.phenotype or columns.is_measurement(cohort.sheet, column) or not known.any():
            continue
        _, levels = np.unique(levels[known], return_inverse=True)
        is_case = cohort.is_case[known]
        if (p := _shuffled_p(levels, is_case, cohort.people[known], seed)) < CONFOUNDED_P:
            sizes = np.bincount(levels)
            cases = np.bincount(levels, is_case)
            one_group = int(np.sum((cases == 0) | (cases == sizes)))
            found.append(Imbalance(column, columns.is_batch(column), len(sizes), one_group, p))
    return tuple(found)


def _shuffled_p(levels: Integers, is_case: Mask, people: Integers, seed: int) -> float:
    """A person's replicates keep one label between them, and weigh as one sample."""
    individuals = number_individuals(people, is_case)
    weights = 1 / np.bincount(individuals)[individuals]
    sizes = np.bincount(levels, weights)
    own_labels = np.bincount(individuals, is_case) > 0

    def unevenness(labels: Mask) -> float:
        return float(np.sum(np.bincount(levels, weights * labels[individuals]) ** 2 / sizes))

    rng = np.random.default_rng(seed)
    observed = unevenness(own_labels)
    as_uneven = sum(unevenness(rng.permutation(own_labels)) >= observed - 1e-9 for _ in range(SHUFFLES))
    return (as_uneven + 1) / (SHUFFLES + 1)


def _levels(cells: "pd.Series[str]") -> Integers:
    """A number for each distinct label, and -1 for a missing one."""
    keys = cells.map(columns.label_key)
    return pd.factorize(keys.where(keys != ""))[0]
