"""The matrix products of the grid. With BLAS in their place, the grid takes twice as long.

Rows are padded to whole lanes. Of a Gram matrix, only the part from the diagonal's lanes rightwards is kept.
"""

from numba import njit

from core.arrays import Floats, Integers
from core.msspca.lanes import LANES, add_product, load, spread, store, summed

ROWS_IN_TILE = 6
"""As many as the registers of AVX2 and of NEON can hold."""


@njit(nogil=True, cache=True)
def add_to_gram(gram: Floats, n_used: int, centred: Floats, rows: Integers, block: Floats) -> None:
    """gram += z' z, for these rows z. `gram` has a tile's spare rows, and `block` spare columns."""
    width = gram.shape[1]
    for k in range(len(rows)):
        for s in range(0, width, LANES):
            store(block, k, s, load(centred, rows[k], s))
    for row in range(0, n_used, ROWS_IN_TILE):
        for s in range(row // LANES * LANES, width, LANES):
            a, b, c = load(gram, row, s), load(gram, row + 1, s), load(gram, row + 2, s)
            d, e, f = load(gram, row + 3, s), load(gram, row + 4, s), load(gram, row + 5, s)
            for k in range(len(rows)):
                x = load(block, k, s)
                a, b = add_product(a, spread(block[k, row]), x), add_product(b, spread(block[k, row + 1]), x)
                c, d = add_product(c, spread(block[k, row + 2]), x), add_product(d, spread(block[k, row + 3]), x)
                e, f = add_product(e, spread(block[k, row + 4]), x), add_product(f, spread(block[k, row + 5]), x)
            store(gram, row, s, a)
            store(gram, row + 1, s, b)
            store(gram, row + 2, s, c)
            store(gram, row + 3, s, d)
            store(gram, row + 4, s, e)
            store(gram, row + 5, s, f)


@njit(nogil=True, cache=True)
def times_gram(gram: Floats, n_used: int, basis: Floats, step: int) -> None:
    """basis[step + 1] += gram basis[step]. Each entry beyond the diagonal's lanes serves for its mirror image too."""
    for row in range(0, n_used, 4):
        first = row // LANES * LANES
        a, b = spread(basis[step, row]), spread(basis[step, row + 1])
        c, d = spread(basis[step, row + 2]), spread(basis[step, row + 3])
        x = dot_a = dot_b = dot_c = dot_d = spread(0.0)
        for s in range(first, gram.shape[1], LANES):
            if s > first:
                x = load(basis, step, s)
            at_a, at_b = load(gram, row, s), load(gram, row + 1, s)
            at_c, at_d = load(gram, row + 2, s), load(gram, row + 3, s)
            total = add_product(add_product(load(basis, step + 1, s), a, at_a), b, at_b)
            store(basis, step + 1, s, add_product(add_product(total, c, at_c), d, at_d))
            dot_a, dot_b = add_product(dot_a, x, at_a), add_product(dot_b, x, at_b)
            dot_c, dot_d = add_product(dot_c, x, at_c), add_product(dot_d, x, at_d)
        basis[step + 1, row] += summed(dot_a)
        basis[step + 1, row + 1] += summed(dot_b)
        basis[step + 1, row + 2] += summed(dot_c)
        basis[step + 1, row + 3] += summed(dot_d)


@njit(nogil=True, cache=True)
def times_cpgs(centred: Floats, rows: Integers, basis: Floats, step: int) -> None:
    """basis[step + 1] += z' z basis[step], for these rows z. A row is used twice while it is in the cache."""
    last = len(rows) - 1
    for k in range(0, len(rows), 4):
        row_a, row_b, row_c, row_d = rows[k], rows[min(k + 1, last)], rows[min(k + 2, last)], rows[min(k + 3, last)]
        a = b = c = d = spread(0.0)
        for s in range(0, centred.shape[1], LANES):
            x = load(basis, step, s)
            a, b = add_product(a, x, load(centred, row_a, s)), add_product(b, x, load(centred, row_b, s))
            c, d = add_product(c, x, load(centred, row_c, s)), add_product(d, x, load(centred, row_d, s))
        a, b = spread(summed(a)), spread(summed(b) * (k + 1 <= last))
        c, d = spread(summed(c) * (k + 2 <= last)), spread(summed(d) * (k + 3 <= last))
        for s in range(0, centred.shape[1], LANES):
            total = add_product(load(basis, step + 1, s), a, load(centred, row_a, s))
            total = add_product(add_product(total, b, load(centred, row_b, s)), c, load(centred, row_c, s))
            store(basis, step + 1, s, add_product(total, d, load(centred, row_d, s)))
