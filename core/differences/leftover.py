"""The cell mix that adjusting for estimated fractions leaves behind.

Fractions are measured with error, so a model that holds them removes only part of their effect. The sites themselves
measure the mix far better than the fractions do.
"""

from dataclasses import replace

import numpy as np

from core.adjustment.terms import MAY_CONFOUND_P, Terms
from core.arrays import Floats
from core.differences.models import mean_level
from core.differences.site_tests import sites_for_noise
from core.metrics.projection import TOLERANCE
from core.study.measurements import Measurements


def with_measured_cell_mix(measured: Measurements, terms: Terms) -> Terms | None:
    """The terms, with the groups' difference in cell mix as the sites show it. None if no fraction differs.

    Each site is weighted by how it follows the fractions within the groups, where the phenotype plays no part.
    """
    cells = [each for each in terms.covariates if each.kind == "cell mix"]
    if not any(each.p < MAY_CONFOUND_P for each in cells):
        return None
    others = terms.given(each for each in terms.covariates if each not in cells)
    fractions = others.residuals(np.hstack([each.columns for each in cells]))
    differing = fractions @ np.linalg.lstsq(fractions, others.direction, rcond=TOLERANCE)[0]
    within_groups = differing - others.direction @ (others.direction.T @ differing)
    likeness = _likeness(measured, others)
    np.fill_diagonal(likeness, 0)  # nobody's own noise may set their weights
    mix = likeness @ within_groups
    if not mix.any():
        return None
    return terms.given([*terms.covariates, replace(cells[0], columns=mix / mix.std())])


def _likeness(measured: Measurements, terms: Terms) -> Floats:
    """Individuals × individuals: the products of their standardised levels, over a spread of sites."""
    levels, depth = terms.individuals.observe(measured, measured.spread_sites(sites_for_noise(terms)))
    residuals = terms.residuals(np.where(depth > 0, levels - mean_level(levels, depth)[:, None], 0).T)
    scaled = residuals / np.maximum(np.linalg.norm(residuals, axis=0), TOLERANCE)
    return np.asarray(scaled @ scaled.T)
