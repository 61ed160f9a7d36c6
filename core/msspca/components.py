"""First principal components of a growing list of CpGs.

Nearly all of the grid's time is spent here. The samples' Gram matrix grows one block of CpGs at a
time, and Lanczos iteration starts from the previous size's answer.
"""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from core.arrays import Floats, Integers, row_blocks

RESIDUAL_TOLERANCE = 1e-5
MOST_STEPS = 100
NUDGE = 0.05
ORDERS_AT_ONCE = 16
LANES = 16
"""Rows are padded to a multiple of this, so that loops over them vectorise with no remainder."""


@dataclass(frozen=True)
class Components:
    """The first component of the first n CpGs, for each size n."""

    scores: Floats
    """Sizes × samples: the Gram matrix times its unit eigenvector, which is √λ times each sample's raw score."""
    eigenvalues: Floats


def padded(centred: Floats) -> Floats:
    wide = np.zeros((len(centred), -(-centred.shape[1] // LANES) * LANES), np.float32)
    wide[:, : centred.shape[1]] = centred
    return wide


def first_components(centred: Floats, sizes: Integers) -> Components:
    """`centred` is CpGs × samples, each row with mean 0; `sizes` ascend."""
    n_samples = centred.shape[1]
    found = components_of_orders(padded(centred), np.arange(len(centred))[None], sizes, n_samples)
    return Components(found.scores[0, :, :n_samples], found.eigenvalues[0])


def components_of_orders(centred: Floats, orders: Integers, sizes: Integers, n_used: int) -> Components:
    """For each row of `orders`, which lists rows of the `padded` matrix.

    Only the first `n_used` samples shape the components; the others are projected on them.
    """
    width = centred.shape[1]
    # Any fixed vector with no pattern will do: see `_grow`.
    patternless = np.sin(np.arange(1, width + 1) ** 2) * (np.arange(width) < n_used)
    nudge = (NUDGE * patternless / np.linalg.norm(patternless)).astype(np.float32)
    found = Components(np.empty((len(orders), len(sizes), width), np.float32), np.empty((len(orders), len(sizes))))
    # Made here because allocating inside the kernels would double the time that they take to compile.
    most_added = int(np.diff(sizes, prepend=0).max())
    block, gram, basis = (_aligned_zeros(rows, width) for rows in (most_added + 4, width, MOST_STEPS + 1))
    space = block, gram, basis, np.empty((3, MOST_STEPS))
    for some in row_blocks(len(orders), ORDERS_AT_ONCE):
        rows = np.ascontiguousarray(orders[some])
        _grow(centred, rows, sizes, n_used, nudge, *space, found.scores[some], found.eigenvalues[some])
    return found


def _aligned_zeros(n_rows: int, width: int) -> Floats:
    """Vector loads that straddle two cache lines are a third slower."""
    space = np.zeros(n_rows * width + LANES, np.float32)
    start = -space.ctypes.data % space[:LANES].nbytes // space.itemsize
    return space[start : start + n_rows * width].reshape(n_rows, width)


def loadings(centred: Floats, sizes: Integers, components: Components) -> Floats:
    """Unit vectors over the CpGs (sizes × CpGs), zero beyond each size."""
    vectors = (components.scores @ centred.T).astype(np.float64)
    vectors *= np.arange(len(centred)) < sizes[:, None]
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _grow(
    centred: Floats,
    orders: Integers,
    sizes: Integers,
    n_used: int,
    nudge: Floats,
    block: Floats,
    gram: Floats,
    basis: Floats,
    tridiagonal: Floats,
    scores: Floats,
    eigenvalues: Floats,
) -> None:
    width = len(gram)
    for order in range(len(orders)):
        start = 0
        for row in range(width):
            for sample in range(width):
                gram[row, sample] = 0
        for index in range(len(sizes)):
            n_added = sizes[index] - start
            for place in range(n_added + 4):
                row, counts = (orders[order, start + place], np.float32(1)) if place < n_added else (0, np.float32(0))
                for sample in range(width):
                    block[place, sample] = counts * centred[row, sample]
            _add_products(gram, n_used, block, n_added)
            # The nudge lets a component that has just overtaken the previous one be found.
            for sample in range(width):
                basis[0, sample] = nudge[sample] + (basis[0, sample] if index else np.float32(0))
            eigenvalues[order, index] = _lanczos(gram, n_used, basis, tridiagonal)
            _multiply(gram, n_used, basis, 0)
            for sample in range(width):
                scores[order, index, sample] = basis[1, sample]
            start = sizes[index]


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _lanczos(gram: Floats, n_used: int, basis: Floats, tridiagonal: Floats) -> float:
    """The largest eigenvalue, starting from `basis[0]`, which then holds its unit vector.

    The basis loses orthogonality only as that vector converges, so it is never restored.
    """
    width, value = len(gram), 0.0
    length = _normalise(basis, 0)
    for step in range(MOST_STEPS):
        _multiply(gram, n_used, basis, step)
        along = np.float32(0)
        for sample in range(width):
            along += basis[step + 1, sample] * basis[step, sample]
        before, back = (step - 1, length) if step else (0, np.float32(0))
        for sample in range(width):
            rest = basis[step + 1, sample] - along * basis[step, sample] - back * basis[before, sample]
            basis[step + 1, sample] = rest if sample < n_used else np.float32(0)
        length = _normalise(basis, step + 1)
        tridiagonal[0, step], tridiagonal[1, step] = along, length
        value = _top_of_tridiagonal(tridiagonal, step, value)
        if length * tridiagonal[2, step] <= RESIDUAL_TOLERANCE * value:
            break
    for earlier in range(step + 1):
        share = np.float32(tridiagonal[2, earlier] - (earlier == 0))
        for sample in range(width):
            basis[0, sample] += share * basis[earlier, sample]
    _normalise(basis, 0)
    return value


@njit(nogil=True, cache=True, fastmath=True)
def _add_products(gram: Floats, n_used: int, block: Floats, n_added: int) -> None:
    """gram += block' block, two rows by five CpGs at a time. On matrices this small it is much faster than BLAS.

    Only the part from the diagonal's lanes rightwards is kept; `_multiply` mirrors it.
    """
    for row in range(0, n_used, 2):
        first = np.uint64(row // LANES * LANES)  # unsigned, or the check for negative indices stops vectorisation
        for k in range(0, n_added, 5):
            a0, a1, a2, a3, a4 = (
                block[k, row],
                block[k + 1, row],
                block[k + 2, row],
                block[k + 3, row],
                block[k + 4, row],
            )
            below = row + 1
            b0, b1, b2 = block[k, below], block[k + 1, below], block[k + 2, below]
            b3, b4 = block[k + 3, below], block[k + 4, below]
            for s in range(first, np.uint64(len(gram))):
                x0, x1, x2, x3, x4 = block[k, s], block[k + 1, s], block[k + 2, s], block[k + 3, s], block[k + 4, s]
                gram[row, s] += a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3 + a4 * x4
                gram[below, s] += b0 * x0 + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4


@njit(nogil=True, cache=True, fastmath=True)
def _multiply(gram: Floats, n_used: int, basis: Floats, step: int) -> None:
    """The next row of `basis` becomes the Gram matrix times this one, which is 0 beyond the used samples."""
    width = np.uint64(len(gram))
    for sample in range(width):
        basis[step + 1, sample] = 0
    for row in range(0, n_used, 4):
        first = np.uint64(row // LANES * LANES)
        a, b, c, d = basis[step, row], basis[step, row + 1], basis[step, row + 2], basis[step, row + 3]
        for s in range(first, width):
            basis[step + 1, s] += a * gram[row, s] + b * gram[row + 1, s] + c * gram[row + 2, s] + d * gram[row + 3, s]
        a = b = c = d = np.float32(0)
        for s in range(first + np.uint64(LANES), width):
            x = basis[step, s]
            a, b = a + x * gram[row, s], b + x * gram[row + 1, s]
            c, d = c + x * gram[row + 2, s], d + x * gram[row + 3, s]
        basis[step + 1, row] += a
        basis[step + 1, row + 1] += b
        basis[step + 1, row + 2] += c
        basis[step + 1, row + 3] += d


@njit(nogil=True, cache=True, error_model="numpy")
def _top_of_tridiagonal(tridiagonal: Floats, last: int, previous: float) -> float:
    """Largest eigenvalue of rows 0 to `last`, given that of one row fewer. Writes its unit vector."""
    diagonal, beside, vector = tridiagonal[0], tridiagonal[1], tridiagonal[2]
    if last == 0:
        vector[0] = 1.0
        return max(float(diagonal[0]), 0.0)
    # Newton's method on the determinant descends to the largest root from any upper bound.
    half_gap = (previous - diagonal[last]) / 2
    value = (previous - half_gap + math.sqrt(half_gap**2 + beside[last - 1] ** 2)) * (1 + 1e-9)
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
        vector[row] *= 1 / math.sqrt(squares)
    return float(value)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _normalise(basis: Floats, row: int) -> np.float32:
    squares = np.float32(0)
    for sample in range(basis.shape[1]):
        squares += basis[row, sample] * basis[row, sample]
    length = np.float32(math.sqrt(squares))
    scale = np.float32(1 / length if length > 0 else 0)
    for sample in range(basis.shape[1]):
        basis[row, sample] *= scale
    return length
