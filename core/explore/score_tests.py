"""Published scores as tables: each sample's values, and each score's test against the outcome."""

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.differences.intervals import interval
from core.differences.site_tests import compare_sites
from core.metrics.projection import basis_of
from core.quality.clocks import follows_age
from core.quality.examination import Examination
from core.study.matrix import Matrix
from core.study.measurements import Levels
from core.study.study import Cohort
from core.validation.covariates import covariate_columns

FEWEST_DF = 3


def scores_by_sample(cohort: Cohort) -> pd.DataFrame:
    """A row for each sample, with each score's value, coverage and, for a clock, acceleration.

    A score that has no absolute value is empty under its name, and has a column that ends in _relative.
    """
    table = pd.DataFrame({"sample": cohort.samples})
    further = {}
    for name, score in cohort.scores.items():
        values = score.values(cohort.ages)
        table[name] = values if score.is_absolute else np.nan
        further[f"{name}_coverage"] = score.own_coverage
        if score.is_usable and not score.is_absolute:
            further[f"{name}_relative"] = values
        is_clock = score.table.is_clock or follows_age(values, cohort.ages)
        if is_clock and np.isfinite(residuals := acceleration(values, cohort)).any():
            further[f"{name}_acceleration"] = residuals
    return table.assign(**further)


def acceleration(values: Floats, cohort: Cohort) -> Floats:
    """What age and the covariates leave of a clock. With too few people for those, what age alone leaves."""
    known = np.isfinite(values + cohort.ages)
    residuals = np.full(len(values), np.nan)
    variables = cohort.variables[known]
    for names in (cohort.covariates, ()) if cohort.n_people(known) > FEWEST_DF + 1 else ():
        others = covariate_columns(variables, variables[:0], names)
        basis = basis_of(
            np.column_stack([np.ones(known.sum()), cohort.ages[known], *([] if others is None else [others])])
        )
        if cohort.n_people(known) - basis.shape[1] >= FEWEST_DF:
            residuals[known] = values[known] - basis @ (basis.T @ values[known])
            break
    return residuals


def compare_scores(examined: Examination) -> pd.DataFrame:
    """Each usable score's test against the outcome, by the model of the sites. q corrects for the number of scores.

    It is empty without an outcome that can be tested.
    """
    cohort = examined.cohort
    values = cohort.score_values
    can_be_tested = cohort.outcome.varies and cohort.outcome.has_enough(cohort.people) and not cohort.outcome_is_made
    if values.empty or not can_be_tested or examined.terms.aliased:
        return pd.DataFrame()
    matrix = Matrix(values.columns.to_numpy(str), tuple(cohort.samples), values.to_numpy().T.copy(), False, ())
    tests = compare_sites(Levels(matrix, cohort.samples), examined.terms)
    low, high = interval(tests.difference, tests.se, tests.p, max(tests.df, 1))
    columns = {"difference": tests.difference, "low": low, "high": high, "p": tests.p, "q": tests.q}
    table = pd.DataFrame(columns | {"crude_p": tests.crude_p}, matrix.sites.probes).loc[values.columns]
    return table.assign(**cohort.outcome.effect_columns(table)).reset_index(names="score_name")
