"""What a model keeps of its training cohort, to tell whether new samples are like it. It holds nobody's levels."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist

from core.arrays import Floats, Integers, Mask, Strings
from core.parallel import parallel_map

FEWEST_SITES = 50
"""With a value in the sample, for any of these checks."""
MOST_COMPONENTS = 10
PEOPLE_PER_COMPONENT = 3
"""With as many components as people, the components would span every training sample's levels."""
SITES_PER_NUMBER = 10
"""For each component, and each number of a sketch."""
FOLDS = 10
SKETCH_SIZES = (8, 32)
FALSE_MATCH = 1e-7
"""The chance that one sketch matches a stranger who is as near as that sample's nearest neighbour in training."""
WIDEST_MATCH = 1 / 3
"""Of the distance to that neighbour."""
NARROWEST_MATCH = 1 / 6
"""For a sample with no gaps, and over two decimals."""


@dataclass(frozen=True)
class Subspace:
    """A cohort's main patterns of variation."""

    means: Floats
    scales: Floats
    """Each site's SD plus the median SD."""
    loadings: Floats
    """Sites × components."""

    def residuals(self, values: Floats) -> Floats:
        """What the components leave of each sample (sites × samples), fitted to that sample's own sites alone."""
        left = (values - self.means[:, None]) / self.scales[:, None]
        for own in left.T:
            known = ~np.isnan(own)
            own[known] -= self.loadings[known] @ np.linalg.lstsq(self.loadings[known], own[known])[0]
        return left


@dataclass(frozen=True)
class TrainingProfile:
    """The whole model's panel of sites, as the training cohort has it. Methods take sites × samples."""

    ids: Strings
    components: Subspace
    deviations: Floats
    """Each site's mean absolute difference from its mean."""
    farthest: float
    """The largest of the training samples' `distances`."""
    residual_squares: Floats
    """Each site's mean squared residual in held-out training samples."""
    usual_residual: float
    """Their median, on the scale of `_relative_residuals`. 0 if it could not be measured."""
    sketches: Floats
    """A few sums of each training sample's residuals, with arbitrary signs. The rows are in no sample's order."""
    radii: Floats
    """Each sketched sample's distance to the nearest other person."""

    def distances(self, values: Floats) -> Floats:
        """Each sample's mean absolute difference from the training means, over that of training at the same sites."""
        return _relative(np.abs(values - self.components.means[:, None]), self.deviations)

    def unlikeness(self, values: Floats) -> Floats:
        """Each sample's root-mean-square residual, over the held-out training median. NaN with too few sites."""
        found = _relative_residuals(self.components.residuals(values), self.residual_squares, self.components)
        return found / (self.usual_residual or np.nan)

    def are_copies(self, values: Floats) -> Mask:
        """Whether each sample matches the sketch of a training sample."""
        if not len(self.sketches):
            return np.zeros(values.shape[1], bool)
        sketches = np.nan_to_num(self.components.residuals(values)).T @ self._signs
        size = self.sketches.shape[1]
        widest = min(WIDEST_MATCH, np.sqrt(stats.chi2.ppf(FALSE_MATCH, size) / size))
        # Gaps move a copy's sketch by about the root of their share.
        tolerances = np.minimum(NARROWEST_MATCH + np.sqrt(np.isnan(values).mean(axis=0)), widest)
        is_coarse = (np.nan_to_num(np.abs(values - values.round(2))) < 1e-6).all(axis=0)
        tolerances[is_coarse] = widest
        matches = cdist(sketches, self.sketches) < np.outer(tolerances, self.radii)
        return np.asarray(matches.any(axis=1) & _has_enough(values))

    @cached_property
    def _signs(self) -> Floats:
        return _signs_of(self.ids, self.sketches.shape[1])


def fit_profile(ids: Strings, values: Floats, people: Integers) -> TrainingProfile:
    """Fit a profile to the training samples' values (sites × samples, NaN where missing). Labels play no part."""
    values = values.astype(np.float64)
    persons, person = np.unique(people, return_inverse=True)
    n_components = min(MOST_COMPONENTS, len(persons) // PEOPLE_PER_COMPONENT, len(ids) // SITES_PER_NUMBER)
    components = _fit_components(values, n_components)
    differences = np.abs(values - components.means[:, None])
    deviations = _site_means(differences)
    held_out = np.full(values.shape, np.nan)

    def hold_out(fold: int) -> None:
        own = person % FOLDS == fold
        held_out[:, own] = _fit_components(values[:, ~own], n_components).residuals(values[:, own])

    parallel_map(hold_out, range(min(FOLDS, len(persons))))
    squares = _site_means(held_out**2)
    measured = _relative_residuals(held_out, squares, components)
    usual = float(np.nanmedian(measured)) if np.isfinite(measured).any() else 0.0
    farthest = float(_relative(differences, deviations).max())
    sketches, radii = _sketch(ids, np.nan_to_num(components.residuals(values)).T, person)
    return TrainingProfile(ids, components, deviations, farthest, squares, usual, sketches, radii)


def _fit_components(values: Floats, n_components: int) -> Subspace:
    means = _site_means(values)
    spreads = np.sqrt(_site_means((values - means[:, None]) ** 2))
    scales = spreads + (np.median(spreads[spreads > 0]) if spreads.any() else 1)
    z = np.nan_to_num((values - means[:, None]) / scales[:, None])
    # Each sample weighs alike, or an outlier would get a component to itself, and that would be its levels.
    z /= np.maximum(np.linalg.norm(z, axis=0), 1e-12)
    strongest = np.linalg.eigh(z.T @ z)[1][:, ::-1][:, :n_components]
    return Subspace(means, scales, np.linalg.qr(z @ strongest)[0])


def _sketch(ids: Strings, residuals: Floats, person: Integers) -> tuple[Floats, Floats]:
    """The sketches and their radii. There are none of so few sites that they would give the levels away.

    They are of the residuals (samples × sites), so they say nothing of where a sample lies along the components.
    """
    size = min(SKETCH_SIZES[1], len(ids) // SITES_PER_NUMBER)
    if size < SKETCH_SIZES[0]:
        return np.zeros((0, 0)), np.zeros(0)
    radii = np.where(person[:, None] == person, np.inf, cdist(residuals, residuals)).min(axis=1)
    sketches = residuals @ _signs_of(ids, size)
    order = np.argsort(sketches[:, 0])
    return sketches[order], radii[order]


def _signs_of(ids: Strings, size: int) -> Floats:
    """Sites × sums, scaled to keep distances. They come from a hash of each id, which no library's version changes."""
    hashes = b"".join(hashlib.sha256(each.encode()).digest() for each in ids)
    bits = np.unpackbits(np.frombuffer(hashes, np.uint8).reshape(len(ids), -1), axis=1)[:, :size]
    return np.asarray((2.0 * bits - 1) / np.sqrt(size))


def _relative_residuals(residuals: Floats, squares: Floats, components: Subspace) -> Floats:
    """Root mean squares, over those expected at the same sites. The fewer the sites, the more the fit takes out."""
    n_known = np.maximum((~np.isnan(residuals)).sum(axis=0), FEWEST_SITES)
    share_left = 1 - components.loadings.shape[1] / n_known
    return np.where(_has_enough(residuals), np.sqrt(_relative(residuals**2, squares) / share_left), np.nan)


def _relative(found: Floats, expected: Floats) -> Floats:
    """Each sample's sum, over the sum that is expected at the sites that it has."""
    return np.asarray(np.nansum(found, axis=0) / np.maximum(expected @ ~np.isnan(found), 1e-12))


def _has_enough(values: Floats) -> Mask:
    return np.asarray((~np.isnan(values)).sum(axis=0) >= FEWEST_SITES)


def _site_means(values: Floats) -> Floats:
    return np.asarray(np.nansum(values, axis=1) / np.maximum((~np.isnan(values)).sum(axis=1), 1))
