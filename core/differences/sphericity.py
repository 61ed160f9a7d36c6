"""The correction of Greenhouse and Geisser (1959), for a test of three or more visits at once.

The F test assumes that any two of a person's visits are equally alike. Where people drift, near visits are more alike
than far ones, and its p-values are too small.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.adjustment.terms import Terms
from core.arrays import Floats, Mask

LEAST_DEPARTURE = 0.01
"""How much more unequal the visits' variances must be than by chance, over all sites, for any to be corrected."""


@dataclass(frozen=True)
class Sphericity:
    """How the visits usually vary together within a person."""

    terms: Terms
    usual: Floats
    """Visits × visits, with a trace of 1."""

    def corrected(self, p: Floats, residuals: Floats, tested_df: Floats, df: Floats, own_share: Floats) -> Floats:
        """The p-values with both degrees of freedom scaled by each site's ε.

        `own_share` is how much of a site's moderated variance is its own. The rest has the usual covariance.
        """
        own = own_share[:, None, None]
        shapes = own * _shapes(residuals, self.terms) + (1 - own) * self.usual
        # A site may look spherical by chance, and far tails follow the largest variance. So the usual one is a floor.
        unevenness = np.maximum(np.square(shapes).sum(axis=(1, 2)), np.linalg.eigvalsh(self.usual)[-1])
        epsilon = np.minimum(1 / ((len(self.usual) - 1) * unevenness), 1)
        halves = df / 2, tested_df / 2
        share_left = special.betaincinv(*halves, p)
        return np.asarray(np.maximum(p, special.betainc(epsilon * halves[0], epsilon * halves[1], share_left)))


def fit_sphericity(residuals: Floats, is_usable: Mask, terms: Terms) -> Sphericity | None:
    """The usual covariance of the residuals (sites × individuals). None if the F test's assumption holds."""
    shapes = _shapes(residuals[is_usable], terms)
    rank = shapes.shape[1] - 1
    each_df = max(terms.df - max(np.sum(terms.blocks == 0) - 1, 0), 1) / rank
    by_chance = (each_df + rank + 1) / (each_df * rank + 2)  # exact for a Wishart matrix
    if not len(shapes) or np.square(shapes).sum(axis=(1, 2)).mean() < (1 + LEAST_DEPARTURE) * by_chance:
        return None
    return Sphericity(terms, shapes.mean(axis=0))


def _shapes(residuals: Floats, terms: Terms) -> Floats:
    """Sites × visits × visits: each site's sums of products over people, with a trace of 1."""
    visits = terms.repeated_measures
    assert visits is not None
    table = np.zeros((len(residuals), visits.max() + 1, terms.n_blocks + 1))
    table[:, visits, terms.blocks] = residuals
    products = table[..., 1:] @ table[..., 1:].transpose(0, 2, 1)  # whoever was seen once says nothing of it
    return np.asarray(products / np.maximum(np.trace(products, axis1=1, axis2=2), 1e-300)[:, None, None])
