"""Surrogate variables: hidden factors, such as batches, that touch many CpGs at once.

Iteratively reweighted SVA (Leek and Storey 2008) with the count of Buja and Eyuboglu (1992), frozen as in
Parker et al. (2014). Unlike the paper we fit it on training samples only: fitted with everyone's labels, it
makes pure noise look predictable.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special, stats

from core.arrays import Floats, Integers, Mask, evenly_spaced, row_blocks
from core.study.window import Values

CPGS_FOR_FIT = 30_000
CPGS_FOR_COUNT = 3000
PERMUTATIONS = 20
COUNT_LEVEL = 0.1
ROUNDS = 5
LEAST_RESIDUAL_DF = 3


@dataclass(frozen=True)
class Surrogates:
    """Fitted surrogate variables, and their effect on each CpG.

    A sample's variables are projection' (x - centre) over `rows`: no label and no other sample is needed.
    """

    rows: Integers
    centre: Floats
    projection: Floats
    effects: Floats
    """CpGs × variables."""

    def variables(self, filled: Values) -> Floats:
        """Each sample's surrogate variables, as variables × samples."""
        return np.asarray(self.projection.T @ (filled[self.rows] - self.centre[:, None]))

    def remove(self, filled: Values) -> Floats:
        """A copy of the values (CpGs × samples) with the variables' effects subtracted."""
        variables = self.variables(filled)
        adjusted = np.empty(filled.shape, np.float32)
        for block in row_blocks(len(filled)):
            adjusted[block] = filled[block] - self.effects[block] @ variables
        return adjusted


def fit_surrogates(
    filled: Values, response: Mask | Floats, ages: Floats | None, seed: int, count: int | None = None
) -> Surrogates:
    """Fit surrogate variables to training values (CpGs × samples, with no gaps).

    Phenotype and age are protected. `count` replaces the permutation test's.
    """
    covariates = [ages] if ages is not None and np.ptp(ages) > 0 else []
    design = np.column_stack([np.ones(len(response)), response, *covariates]).astype(np.float64)
    rows = evenly_spaced(len(filled), CPGS_FOR_FIT)
    centre = filled[rows].mean(axis=1, dtype=np.float64)
    centred = filled[rows] - centre[:, None]
    residuals = _residuals(centred, design)
    if count is None:
        count = count_surrogates(
            residuals[evenly_spaced(len(rows), CPGS_FOR_COUNT)], design, np.random.default_rng(seed)
        )
    count = max(min(count, len(design) - design.shape[1] - LEAST_RESIDUAL_DF), 0)
    projection = np.zeros((len(rows), 0))
    variables = _leading_vectors(residuals, count)
    for _ in range(ROUNDS if count else 0):
        hidden = np.column_stack([design[:, 0], variables])
        left_by_hidden, left_by_all = (
            _residual_squares(centred, each) for each in (hidden, np.column_stack([design, variables]))
        )
        df_hidden = len(design) - 1 - count
        df_all = len(design) - design.shape[1] - count
        follows_design = 1 - local_fdr(_f_test(left_by_hidden, left_by_all, design.shape[1] - 1, df_all))
        follows_hidden = 1 - local_fdr(_f_test((centred**2).sum(axis=1), left_by_hidden, count, df_hidden))
        weights = (follows_hidden * (1 - follows_design))[:, None]
        variables = _leading_vectors(weighted := centred * weights, count)
        loadings = weighted @ variables
        projection = weights * loadings / np.maximum((loadings**2).sum(axis=0), 1e-300)
    solver = np.linalg.pinv(np.column_stack([design, centred.T @ projection]))[design.shape[1] :].T
    effects = np.concatenate([filled[block] @ solver for block in row_blocks(len(filled))])
    return Surrogates(rows, centre, projection, effects)


def count_surrogates(residuals: Floats, design: Floats, rng: np.random.Generator) -> int:
    """How many leading components explain more than they do once each CpG's samples are shuffled."""

    def shares(values: Floats) -> Floats:
        gram = _residuals(_residuals((values.T @ values).astype(np.float64), design).T, design)
        variances = np.linalg.eigvalsh(gram)[::-1][: len(design) - design.shape[1]]
        return np.asarray(variances / max(variances.sum(), 1e-300))

    single = residuals.astype(np.float32)
    shuffled = np.array([shares(rng.permuted(single, axis=1)) for _ in range(PERMUTATIONS)])
    return int(np.sum(np.maximum.accumulate((shuffled >= shares(single)).mean(axis=0)) <= COUNT_LEVEL))


def local_fdr(p: Floats) -> Floats:
    """The chance that each test is null, from a kernel density of the probits of the p-values."""
    x = special.ndtri(p.clip(1e-8, 1 - 1e-8))
    spread = min(x.std(ddof=1), stats.iqr(x) / 1.34) or x.std() or 1.0
    bandwidth = 1.5 * 0.9 * spread * len(x) ** -0.2
    counts, edges = np.histogram(x, 2048, (x.min() - 4 * bandwidth, x.max() + 4 * bandwidth), density=True)
    smooth = ndimage.gaussian_filter1d(counts, bandwidth / (edges[1] - edges[0]), mode="constant")
    density = np.interp(x, (edges[1:] + edges[:-1]) / 2, smooth)
    rates = np.minimum(min(np.mean(p >= 0.8) / 0.2, 1) * stats.norm.pdf(x) / density, 1)
    return np.asarray(np.sort(rates)[np.argsort(np.argsort(p, kind="stable"))])  # never falling as p rises


def _residuals(values: Floats, design: Floats) -> Floats:
    return np.asarray(values - values @ np.linalg.pinv(design).T @ design.T)


def _residual_squares(values: Floats, design: Floats) -> Floats:
    explained = values @ np.linalg.qr(design)[0]
    return np.asarray(np.maximum(np.einsum("ij,ij->i", values, values) - (explained**2).sum(axis=1), 1e-30))


def _f_test(reduced: Floats, full: Floats, df_added: int, df_left: int) -> Floats:
    return np.asarray(special.fdtrc(df_added, df_left, np.maximum(reduced - full, 0) / df_added / (full / df_left)))


def _leading_vectors(values: Floats, count: int) -> Floats:
    return np.asarray(np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :count])
