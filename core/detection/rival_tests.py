"""The tests that Sanchez et al. set against signal detection. A table is [m₁ u₁; m₂ u₂]: reference, then sample."""

from collections.abc import Callable

import numpy as np
from scipy import special, stats

from core.arrays import Floats, Integers, row_blocks

RMST_DRAWS = (99, 1900)
"""A first look, then many more for tables that may be significant."""
LOG_DISPERSIONS = np.linspace(-5, np.log(0.99), 25)
USUAL_PRIOR = (-3.0, 1.0)


def each_distinct(test: Callable[[Integers], Floats], tables: Integers) -> Floats:
    """Runs the test once for each distinct row of m₁, u₁, m₂, u₂."""
    distinct, places = np.unique(tables, axis=0, return_inverse=True)
    by_size = np.argsort(distinct.sum(axis=1), kind="stable")
    p = np.empty(len(distinct))
    for block in row_blocks(len(distinct), 256):
        p[by_size[block]] = test(distinct[by_size[block]])
    return np.asarray(p[places.ravel()])


def fisher_p(tables: Integers) -> Floats:
    """Two-sided: the chance of any table with these margins that is no more likely."""
    m1, u1, m2, u2 = tables.T[:, :, None]
    lowest = np.maximum(m1 - u2, 0)
    highest = np.minimum(m1 + u1, m1 + m2)
    support = lowest + np.arange((highest - lowest).max() + 1)
    cells = np.minimum(support, highest) - m1
    logs = -sum(special.gammaln(count + sign * cells + 1) for count, sign in ((m1, 1), (u1, -1), (m2, -1), (u2, 1)))
    chances = special.softmax(np.where(support <= highest, logs, -np.inf), axis=1)
    observed = np.take_along_axis(chances, m1 - lowest, axis=1)
    return np.asarray(np.minimum((chances * (chances <= observed * (1 + 1e-7))).sum(axis=1), 1))


def rmst_p(tables: Integers, rng: np.random.Generator) -> Floats:
    """The root-mean-square test, by drawing tables under independence. Ties count, and so does the table itself."""
    total = tables.sum(axis=1)
    first = (tables[:, 0] + tables[:, 1]) / total
    methylated = (tables[:, 0] + tables[:, 2]) / total
    shares = np.column_stack([row * column for row in (first, 1 - first) for column in (methylated, 1 - methylated)])
    as_far = np.ones(len(tables))
    n_drawn = np.ones(len(tables))
    open_rows = np.arange(len(tables))
    for count in RMST_DRAWS:
        drawn = rng.multinomial(total[open_rows], shares[open_rows], (count, len(open_rows)))
        as_far[open_rows] += (_departure(drawn) >= _departure(tables[open_rows])).sum(axis=0)
        n_drawn[open_rows] += count
        open_rows = open_rows[as_far[open_rows] <= 10]
    return as_far / n_drawn


def _departure(tables: Integers) -> Integers:
    """All four cells miss their expectation by |ad - bc| / N, so this orders tables as the statistic does."""
    return np.asarray(np.abs(tables[..., 0] * tables[..., 3] - tables[..., 1] * tables[..., 2]))


def dispersion_prior(methylated: Floats, total: Floats) -> tuple[float, float]:
    """The centre and spread of the log dispersion, from well-covered sites (individuals × sites)."""
    deep = (total > 10).all(axis=0)
    if len(total) < 2 or deep.sum() < 50:
        return USUAL_PRIOR
    levels = methylated[:, deep] / total[:, deep]
    mean = levels.mean(axis=0)
    variance = levels.var(axis=0, ddof=1)
    logs = np.log(variance[variance > 0] / (mean * (1 - mean))[variance > 0])
    return (float(np.median(logs)), max(float(stats.iqr(logs)) / 1.39, 0.1)) if len(logs) else USUAL_PRIOR


def shrunken_dispersions(methylated: Floats, total: Floats, prior: tuple[float, float]) -> Floats:
    """Each site's most probable beta-binomial dispersion under a lognormal prior (Feng et al. 2014)."""
    level = _group_level(methylated, total)
    posteriors = []
    for log in LOG_DISPERSIONS:
        a, b = (share * (np.exp(-log) - 1) for share in (level, 1 - level))
        likelihood = (special.betaln(methylated + a, total - methylated + b) - special.betaln(a, b)).sum(axis=0)
        posteriors.append(likelihood - ((log - prior[0]) / prior[1]) ** 2 / 2)
    return np.asarray(np.exp(LOG_DISPERSIONS[np.argmax(posteriors, axis=0)]))


def wald_z(first: tuple[Floats, Floats, Floats], second: tuple[Floats, Floats, Floats]) -> Floats:
    """The unsmoothed Wald statistic of DSS. Each group is its methylated reads, total reads and dispersions."""
    levels = []
    variance = 0.0
    for methylated, total, dispersion in (first, second):
        levels.append(level := _group_level(methylated, total))
        variance += level * (1 - level) * (total * (1 + (total - 1) * dispersion)).sum(axis=0) / total.sum(axis=0) ** 2
    return np.asarray((levels[0] - levels[1]) / np.sqrt(variance))


def _group_level(methylated: Floats, total: Floats) -> Floats:
    """Half a read of each kind keeps the variance above 0."""
    return np.asarray((methylated.sum(axis=0) + 0.5) / (total.sum(axis=0) + 1))
