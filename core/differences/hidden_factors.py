"""Surrogate variables as further covariates, for batches or a cell mix that nobody recorded."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from core.adjustment.terms import COMFORTABLE_DF, Covariate, Terms, association_p
from core.arrays import Floats
from core.differences.models import mean_level, unweighted_scale
from core.differences.tables import SiteSummary
from core.preprocessing.sva import CPGS_FOR_FIT, fit_surrogates
from core.study.measurements import Measurements
from core.validation.verdict import Verdict

MOST_FACTORS = 20
LEAST_COVERED = 0.8
FEWEST_SITES = 100


@dataclass(frozen=True)
class WithoutHidden:
    """The result with the sheet's covariates alone, to stand beside that with hidden factors."""

    p: Floats
    summary: SiteSummary
    verdict: Verdict


def find_hidden_factors(measured: Measurements, terms: Terms) -> Floats:
    """Individuals × the surrogate variables that the terms leave, and that the study can bear: the strongest first."""
    levels, depth = terms.individuals.observe(measured, measured.spread_sites(CPGS_FOR_FIT))
    is_full = (depth > 0).mean(axis=1) >= LEAST_COVERED
    levels, is_known = levels[is_full], depth[is_full] > 0
    values = unweighted_scale(measured, levels)
    values = np.where(is_known, values, mean_level(values, 1.0 * is_known)[:, None])
    most = min(terms.df - max(COMFORTABLE_DF, terms.df // 2), MOST_FACTORS)
    while most > 0 and not terms.individuals.outcome.can_bear(terms.unstratified.shape[1] + most, terms.strata):
        most -= 1
    if most <= 0 or len(values) < FEWEST_SITES or terms.aliased:
        return np.zeros((len(terms.individuals), 0))
    # What the covariates and pairs leave is turned into a smaller study that has only an intercept.
    free = linalg.null_space(terms.nuisance.T)
    turn = free @ linalg.helmert(free.shape[1] + 1)
    turned = values @ turn
    found = fit_surrogates(turned, turn.T @ terms.direction, None, 0, most=most)
    factors = turn @ found.variables(turned).T
    return np.asarray(factors / factors.std(axis=0))


def with_hidden_factors(terms: Terms, factors: Floats) -> Terms:
    """The terms, with these factors as further covariates."""
    added = (
        Covariate(
            f"hidden factor {number}", "hidden", own[:, None], association_p(terms.individuals, own[:, None], "hidden")
        )
        for number, own in enumerate(factors.T, 1)
    )
    return replace(terms, covariates=(*terms.covariates, *added)) if factors.size else terms
