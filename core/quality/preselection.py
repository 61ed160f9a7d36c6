"""Whether a study's sites look as if they had been picked for differing in its own samples."""

import numpy as np
from scipy import special

from core.adjustment.terms import Terms
from core.arrays import Floats

LARGE_P = 0.5
HARDLY_ANY = 0.05
"""Half of the unchanged sites have a large p-value. So under this share, nine in ten sites would have to differ."""


def look_picked(levels: Floats, terms: Terms) -> bool:
    """Whether hardly any site has a large p-value, as when sites were picked for differing.

    `levels` is sites × individuals. They may have been picked by a test with or without the pairs and covariates.
    """
    variants = (Terms(terms.individuals, has_blocks=False), terms.given(), terms)
    p_values = (
        least_squares_p(levels, each, each.direction) for each in variants if each.direction.size and each.df > 0
    )
    return any(len(p) and np.mean(p > LARGE_P) < HARDLY_ANY for p in p_values)


def least_squares_p(levels: Floats, terms: Terms, direction: Floats) -> Floats:
    """The F test's p-value at each site that varies.

    `direction` is what is tested: an orthonormal basis that lies outside all that `terms` adjusts for.
    """
    residuals = terms.residuals(levels.T)
    total = np.square(residuals).sum(axis=0)
    varies = total > 1e-12
    explained = np.square(direction.T @ residuals).sum(axis=0)[varies] / total[varies]
    df = len(direction) - terms.nuisance.shape[1] - direction.shape[1]
    return np.asarray(special.betainc(df / 2, direction.shape[1] / 2, 1 - explained.clip(0, 1)))
