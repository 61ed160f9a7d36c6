"""Cox's model at each site or window, with the covariates as terms and the batches as strata."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.adjustment.terms import Terms
from core.arrays import Floats
from core.differences.estimates import Estimates
from core.differences.intervals import NORMAL_DF
from core.differences.models import mean_level, unweighted_scale
from core.metrics.cox import CoxModel
from core.metrics.survival_curves import proportional_hazards_p
from core.outcomes.survival import EVENTS_PER_TERM, Survival
from core.study.measurements import Measurements

LARGEST_SE = 5
"""Of the log hazard ratio for one SD. Beyond it, a few people are separated from the rest, and nothing is estimated."""


@dataclass(frozen=True, eq=False)
class HazardTest:
    """The test of a site's M-value: Wald's or the likelihood ratio's, whichever gives the larger p-value.

    Wald's is too bold where one sample is extreme, and the likelihood ratio's where events are few.
    """

    measured: Measurements
    terms: Terms
    outcome: Survival

    @cached_property
    def model(self) -> CoxModel:
        """The model with no site."""
        return self.outcome.cox_model(self.terms.unstratified, self.terms.strata)

    def estimate(self, levels: Floats, depth: Floats) -> Estimates:
        """Each site's p-value, and its log hazard ratio for one SD. The statistic is Wald's z."""
        values = unweighted_scale(self.measured, levels)
        is_known = depth > 0
        found = self.model.with_each(values, is_known)
        squares = np.square(values - mean_level(values, 1.0 * is_known)[:, None]) * is_known
        sd = np.sqrt(squares.sum(axis=1) / np.maximum(is_known.sum(axis=1) - 1, 1))
        z = found.coefficient / found.se
        p = np.maximum(special.erfc(np.sqrt(np.minimum(z**2, found.likelihood_ratio) / 2)), np.finfo(float).tiny)
        has_events = np.count_nonzero(is_known[:, self.outcome.events], axis=1) >= EVENTS_PER_TERM
        df = np.full(len(p), NORMAL_DF)
        estimates = Estimates(p, found.coefficient * sd, found.se * sd, df, found.coefficient, z)
        return estimates.where(has_events & (estimates.se < LARGEST_SE))

    def test(self, levels: Floats, depth: Floats) -> Floats:
        """Each site's p-value."""
        return self.estimate(levels, depth).p

    def effects(self, levels: Floats, depth: Floats) -> Floats:
        """Each site's log hazard ratio for one SD."""
        return self.estimate(levels, depth).difference

    def changes_over_time(self, levels: Floats) -> float:
        """The p-value for a hazard ratio that is not constant, at one site. Its levels are NaN where missing."""
        known = ~np.isnan(levels)
        columns = np.column_stack([self.model.columns, unweighted_scale(self.measured, levels)])
        model = self.outcome.subset(known).cox_model(columns[known], self.model.strata[known])
        return proportional_hazards_p(model)


def hazard_test(measured: Measurements, terms: Terms) -> HazardTest | None:
    """The test of these terms, if their outcome is a time to an event."""
    outcome = terms.individuals.outcome
    return HazardTest(measured, terms, outcome) if isinstance(outcome, Survival) else None
