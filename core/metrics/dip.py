"""A test of whether some values have more than one mode."""

from functools import cache

import numpy as np

from core.arrays import Floats

DENSITIES = np.geomspace(0.1, 50, 20)
"""The heights at which a density is cut, over a range of 1."""
NULL_SIZES = (5, 6, 8, 10, 14, 20, 30, 50, 100, 300)
N_NULLS = 1999


def excess_mass(values: Floats) -> Floats:
    """How much more mass two intervals hold above some density than one can, along the last axis.

    It is twice Hartigan's dip, less a term in the number of values (Müller and Sawitzki 1991).
    """
    ordered = np.sort(values, axis=-1)
    places = (ordered - ordered[..., :1]) / np.maximum(np.ptp(ordered, axis=-1, keepdims=True), 1e-300)
    n = places.shape[-1]
    found = np.zeros(places.shape[:-1])
    for density in DENSITIES:
        mass = np.arange(n) / n - density * places
        before = np.maximum.accumulate(mass - np.minimum.accumulate(mass, axis=-1), axis=-1)
        back = mass[..., ::-1]
        after = np.maximum.accumulate(np.maximum.accumulate(back, axis=-1) - back, axis=-1)[..., ::-1]
        found = np.maximum(found, (before[..., :-1] + after[..., 1:]).max(axis=-1) - before[..., -1])
    return found


def dip_p(values: Floats) -> float:
    """The p-value against uniform values, which of all that have one mode dip the most (Hartigan and Hartigan 1985)."""
    if len(values) < NULL_SIZES[0]:
        return 1.0
    size = next((each for each in NULL_SIZES if each >= len(values)), NULL_SIZES[-1])
    return (1 + int(np.sum(_nulls(size) >= np.sqrt(len(values)) * excess_mass(values)))) / (N_NULLS + 1)


@cache
def _nulls(size: int) -> Floats:
    """Times the root of the size, the statistic hardly depends on it."""
    return np.asarray(np.sqrt(size) * excess_mass(np.random.default_rng(0).random((N_NULLS, size))))
