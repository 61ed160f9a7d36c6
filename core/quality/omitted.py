"""Columns of the sheet that could confound the result, and are not adjusted for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from core.adjustment.terms import MOSTLY_ALONE, MOSTLY_UNKNOWN, Covariate, Terms, covariate_of
from core.arrays import Floats
from core.metrics.projection import basis_of
from core.quality.preselection import least_squares_p
from core.sheet import columns
from core.sheet.column_types import is_number
from core.study.covariates import candidates
from core.study.study import Cohort

LEVEL = 0.05
COMPONENTS = 10
NEARLY_SEPARATES = 0.5
"""A column that explains this share of the phenotype varies too little within the groups to be cleared there."""
SAME_ORDER = 0.99
NOT_A_LINE = "it is in the model as a straight line, and its effect is not one"
ODD_CELLS = "the cells that hold no exact number go with the phenotype and the methylation"
NORMAL_TISSUE = frozenset(["normal", "control", "healthy", "adjacent", "benign", "tumour", "tumor", "cancer"])


@dataclass(frozen=True)
class Omitted:
    """A possible confounder that the model does not wholly adjust for."""

    column: str
    reason: str
    """Why a chosen covariate is not in the model. Empty for one that was not chosen."""
    is_batch: bool = False
    is_aliased: bool = False
    """It goes exactly with the phenotype, so its effect on methylation cannot be told apart."""


def find_omitted(levels: Floats, terms: Terms, cohort: Cohort) -> tuple[Omitted, ...]:
    """Find the possible confounders that the terms leave out. `levels` is sites × individuals.

    They are the columns that differ between the groups and go with the methylation, and chosen ones that could not be
    judged.
    """
    found = []
    ranks = stats.rankdata(levels, axis=1)
    for name in dict.fromkeys([*terms.dropped, *candidates(cohort.variables, cohort.outcome.columns)]):
        reason = terms.dropped.get(name, "")
        if name in terms.names:
            if is_number(cohort.variables[name]) and _confounds(ranks, terms, cohort.variables[name].rank()):
                found.append(Omitted(name, NOT_A_LINE))
            elif _odd_cells_confound(ranks, terms, cohort, name):
                found.append(Omitted(name, ODD_CELLS))
            continue
        if name in (each.name for each in terms.aliased) or _is_in_other_units(cohort, name):
            continue
        covariate = covariate_of(terms.individuals, cohort.variables, name, cohort.column_roles.get(name, ""))
        is_batch = covariate.kind == "batch"
        if reason in (MOSTLY_UNKNOWN, MOSTLY_ALONE) and cohort.variables[name].count():
            found.append(Omitted(name, reason, is_batch))
        elif covariate.p < LEVEL and not covariate.is_mostly_unknown and _is_aliased(terms, covariate):
            if not _restates_phenotype(cohort, name):
                found.append(Omitted(name, reason, is_batch, is_aliased=True))
        elif _may_be_cause(ranks, terms, covariate) or _odd_cells_confound(ranks, terms, cohort, name):
            found.append(Omitted(name, reason, is_batch))
    return tuple(found)


def _is_aliased(terms: Terms, covariate: Covariate) -> bool:
    return bool(terms.given([*terms.covariates, covariate]).direction.shape[1] < terms.direction.shape[1])


def _may_be_cause(ranks: Floats, terms: Terms, covariate: Covariate) -> bool:
    if covariate.p >= LEVEL or covariate.is_mostly_unknown:
        return False
    wider = terms.given([*terms.covariates, covariate])
    left = np.square(wider.residuals(terms.direction)).sum() / max(terms.direction.shape[1], 1)
    if left < NEARLY_SEPARATES and wider.df > 0 and not _any_differs(ranks, wider, wider.direction):
        return _any_differs(ranks, terms, terms.direction) or _goes_with_levels(ranks, terms, covariate)
    return _goes_with_levels(ranks, terms, covariate)


def _odd_cells_confound(ranks: Floats, terms: Terms, cohort: Cohort, name: str) -> bool:
    """Text often stands for the highest values, as “obese” and “>40” do, and the numbers that are left differ less."""
    is_odd = cohort.variables.index.to_series(name=name).isin(cohort.odd_cells[name])
    return bool(is_odd.any()) and _confounds(ranks, terms, is_odd.astype(float))


def _confounds(ranks: Floats, terms: Terms, values: "pd.Series[float]") -> bool:
    """Whether what the model leaves of `values` goes with both the phenotype and the methylation."""
    covariate = covariate_of(terms.individuals, values.to_frame(), str(values.name))
    if not terms.direction.size or terms.df < 1:
        return False
    differs = (least_squares_p(terms.columns_of(covariate).T, terms, terms.direction) < LEVEL).any()
    return bool(differs) and _goes_with_levels(ranks, terms, covariate)


def _is_in_other_units(cohort: Cohort, name: str) -> bool:
    """As a time in months is beside that in days."""
    values = cohort.variables[name]
    if cohort.outcome.names or not is_number(values) or values.nunique() < 2:
        return False
    return bool(abs(values.corr(pd.Series(cohort.outcome.values, values.index), "spearman")) > SAME_ORDER)


def _restates_phenotype(cohort: Cohort, name: str) -> bool:
    """As “diagnosis” does beside “group”."""
    pairs = cohort.sheet[[name, cohort.phenotype or name]].map(str.casefold).to_numpy()
    is_spelt_alike = all(own in label or label in own for own, label in pairs) and all(len(own) > 2 for own, _ in pairs)
    named = set(columns.words(name))
    is_of_disease = named & {"type", "tissue"} and NORMAL_TISSUE & set(columns.words(" ".join(pairs[:, 0])))
    is_named = is_of_disease or named & set(columns.PHENOTYPE_WORDS)
    return bool((is_spelt_alike or is_named) and not columns.is_smoking(name) and not columns.is_batch(name))


def _goes_with_levels(ranks: Floats, terms: Terms, covariate: Covariate) -> bool:
    """Within the groups, since whatever differs between them goes with any true effect.

    Single sites show a narrow effect, and the main components a broad one. Ranks keep one odd sample from counting.
    """
    phenotype = Covariate("", "", terms.tested, 0)
    within = terms.given([*terms.covariates, phenotype])
    direction = basis_of(within.residuals(within.columns_of(covariate)))
    if not direction.size or len(direction) <= within.nuisance.shape[1] + direction.shape[1]:
        return bool(direction.size)  # too few people to rule it out
    residuals = within.residuals(ranks.T)
    components = np.linalg.eigh(residuals @ residuals.T)[1][:, -COMPONENTS:].T
    return any(_any_differs(each, within, direction) for each in (ranks, components))


def _any_differs(values: Floats, terms: Terms, direction: Floats) -> bool:
    p = least_squares_p(values, terms, direction) if direction.size else np.zeros(0)
    return bool(len(p) and stats.false_discovery_control(p).min() < LEVEL / 2)
