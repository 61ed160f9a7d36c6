"""First principal components of a growing list of CpGs.

Nearly all of the grid's time is spent here. The samples' Gram matrix grows one block of CpGs at a
time, and Lanczos iteration starts from the previous size's answer.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from core.arrays import Floats, Integers

RESIDUAL_TOLERANCE = 1e-5
MOST_STEPS = 100
NUDGE = 0.05


@dataclass(frozen=True)
class Components:
    """The first component of the first n CpGs, for each size n."""

    sample_vectors: Floats
    """Sizes × samples, of unit length."""
    eigenvalues: Floats


def first_components(centred: Floats, sizes: Integers) -> Components:
    """`centred` is CpGs × samples, each row with mean 0; `sizes` ascend."""
    # Any fixed vector with no pattern will do: see `_grow`.
    patternless = np.sin(np.arange(1, centred.shape[1] + 1) ** 2).astype(np.float32)
    patternless /= np.linalg.norm(patternless)
    return Components(*_grow(np.ascontiguousarray(centred, np.float32), sizes, patternless))


def loadings(centred: Floats, sizes: Integers, components: Components) -> Floats:
    """Unit vectors over the CpGs (sizes × CpGs), zero beyond each size."""
    vectors = (components.sample_vectors @ centred.T).astype(np.float64)
    vectors *= np.arange(len(centred)) < sizes[:, None]
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


@njit(nogil=True, cache=True, fastmath=True)
def _grow(centred: Floats, sizes: Integers, patternless: Floats) -> tuple[Floats, Floats]:
    n_samples = centred.shape[1]
    gram = np.zeros((n_samples, n_samples), np.float32)
    addition = np.empty((n_samples, n_samples), np.float32)
    basis = np.empty((MOST_STEPS + 1, n_samples), np.float32)
    vectors = np.zeros((len(sizes), n_samples), np.float32)
    eigenvalues = np.zeros(len(sizes))
    for index in range(len(sizes)):
        block = centred[sizes[index - 1] if index else 0 : sizes[index]]
        np.dot(block.T, block, addition)
        for row in range(n_samples):
            _add_multiple(gram[row], 1.0, addition[row])
        # The nudge lets a component that has just overtaken the previous one be found.
        for sample in range(n_samples):
            basis[0, sample] = (vectors[index - 1, sample] if index else 0) + NUDGE * patternless[sample]
        eigenvalues[index] = _lanczos(gram, basis, vectors[index])
    return vectors, eigenvalues


@njit(nogil=True, cache=True, fastmath=True)
def _lanczos(gram: Floats, basis: Floats, eigenvector: Floats) -> float:
    """Largest eigenvalue of `gram`, starting from `basis[0]`. Adds its vector to `eigenvector`."""
    diagonal, beside, mixture = np.empty(MOST_STEPS), np.empty(MOST_STEPS), np.empty(MOST_STEPS)
    _normalise(basis[0])
    value = 0.0
    for step in range(min(MOST_STEPS, len(gram))):
        following = basis[step + 1]
        np.dot(gram, basis[step], following)
        diagonal[step] = _inner(following, basis[step])
        for earlier in range(step, -1, -1):
            _add_multiple(following, -_inner(following, basis[earlier]), basis[earlier])
        beside[step] = _normalise(following)
        value = _top_of_tridiagonal(diagonal, beside, step, value, mixture)
        if beside[step] * mixture[step] <= RESIDUAL_TOLERANCE * value:
            break
    for earlier in range(step + 1):
        _add_multiple(eigenvector, mixture[earlier], basis[earlier])
    return value


@njit(nogil=True, cache=True, error_model="numpy")
def _top_of_tridiagonal(diagonal: Floats, beside: Floats, last: int, previous: float, vector: Floats) -> float:
    """Largest eigenvalue of rows 0 to `last`, given that of one row fewer. Writes its unit vector."""
    if last == 0:
        vector[0] = 1.0
        return max(float(diagonal[0]), 0.0)
    # Newton's method on the determinant descends to the largest root from any upper bound.
    half_gap = (previous - diagonal[last]) / 2
    value = (previous - half_gap + np.sqrt(half_gap**2 + beside[last - 1] ** 2)) * (1 + 1e-9)
    for _ in range(200):
        inverse_pivot = 1 / (value - diagonal[0])
        term = slope = inverse_pivot
        for row in range(1, last + 1):
            coupling = beside[row - 1] ** 2 * inverse_pivot
            inverse_pivot = 1 / (value - diagonal[row] - coupling)
            term = (1 + coupling * term) * inverse_pivot
            slope += term
        if not slope > 0:
            break
        value -= 1 / slope
        if slope * value > 1e10:
            break
    # Upwards from the smallest entry, the recurrence is stable.
    vector[last] = squares = 1.0
    for row in range(last, 0, -1):
        below = beside[row] * vector[row + 1] if row < last else 0.0
        vector[row - 1] = ((value - diagonal[row]) * vector[row] - below) / beside[row - 1]
        squares += vector[row - 1] ** 2
    for row in range(last + 1):
        vector[row] /= np.sqrt(squares)
    return float(value)


@njit(nogil=True, cache=True, fastmath=True)
def _inner(left: Floats, right: Floats) -> float:
    total = np.float32(0)
    for index in range(len(left)):
        total += left[index] * right[index]
    return float(total)


@njit(nogil=True, cache=True, fastmath=True)
def _add_multiple(target: Floats, factor: float, source: Floats) -> None:
    single = np.float32(factor)
    for index in range(len(target)):
        target[index] += single * source[index]


@njit(nogil=True, cache=True, fastmath=True)
def _normalise(vector: Floats) -> float:
    length = np.sqrt(_inner(vector, vector))
    if length > 0:
        scale = np.float32(1 / length)
        for index in range(len(vector)):
            vector[index] *= scale
    return float(length)
