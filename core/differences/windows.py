"""Each person's mean level over a set of sites, and the test of such means."""

import numpy as np

from core.adjustment.terms import Terms
from core.arrays import Floats, Integers
from core.differences.hazards import hazard_test
from core.differences.models import SiteModel, fit_model, mean_level
from core.differences.site_tests import SiteTest
from core.study.measurements import Measurements, Reads


def parts_of_means(measured: Measurements, model: SiteModel, rows: Integers) -> tuple[Floats, Floats]:
    """What is summed over a window's sites.

    First each person's weighted departure from the site's level, their weight and their depth: 3 × sites × individuals.
    Then each site's level, and whether it has one: 2 × sites.
    """
    levels, depth = model.terms.individuals.observe(measured, rows)
    weights = model.weights(levels, depth)
    usual = mean_level(levels, weights)
    return np.array([weights * (levels - usual[:, None]), weights, depth]), np.array([usual, depth.any(axis=1)])


def window_means(measured: Measurements, of_people: Floats, of_sites: Floats) -> tuple[Floats, Floats]:
    """Levels and depths (windows × individuals), from those sums. Departures make uneven coverage count for nothing."""
    departures, weights, depth = of_people
    level, n_sites = of_sites
    covered = depth > 0.5
    levels = covered * (departures / np.where(covered, weights, 1) + (level / np.maximum(n_sites, 1))[:, None])
    return levels.clip(0, 1) if measured.are_betas else levels, depth if isinstance(measured, Reads) else 1.0 * covered


def window_test(measured: Measurements, terms: Terms, levels: Floats, depth: Floats) -> SiteTest:
    """The test of windows like these, whose noise it learns from them."""
    return hazard_test(measured, terms) or fit_model(measured, terms, levels, depth, of_windows=True)
