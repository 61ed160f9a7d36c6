"""The most variable sites, and their principal components."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers, largest_first, row_slices
from core.parallel import parallel_map
from core.progress import Progress
from core.study.measurements import Measurements, Reads

N_SITES = 2000
MOST_COMPONENTS = 20
LEAST_KNOWN = 0.8
"""A site needs values in this share of the samples, unless too few sites have that."""
VALUES_AT_ONCE = 1 << 20
PERPLEXITY = 30


@dataclass(frozen=True)
class VariableSites:
    """The most variable sites, the most variable first."""

    rows: Integers
    levels: Floats
    """Sites × samples; NaN where missing."""

    @property
    def filled(self) -> Floats:
        """The levels, with each gap at its site's mean."""
        return np.where(np.isnan(self.levels), np.nanmean(self.levels, axis=1, keepdims=True), self.levels)


def most_variable(measured: Measurements, progress: Progress) -> VariableSites:
    """Find the sites whose levels vary most, in one pass. The noise of few reads does not count."""
    everyone = measured.everyone
    variances, shares = np.zeros((2, len(measured)), np.float32)

    def measure(block: slice) -> None:
        levels = measured.levels(everyone, block)
        is_missing = np.isnan(levels)
        n_known = len(levels) - is_missing.sum(axis=0)
        levels[is_missing] = 0
        means = levels.sum(axis=0) / np.maximum(n_known, 1)
        levels -= means
        levels[is_missing] = 0
        variances[block] = np.einsum("ij,ij->j", levels, levels) / np.maximum(n_known - 1, 1)
        shares[block] = n_known / len(levels)
        if isinstance(measured, Reads):
            depths = measured.at(everyone, block)[1]
            noise = ((depths > 0) / np.maximum(depths, 1)).sum(axis=0) / np.maximum(n_known, 1)
            variances[block] -= means * (1 - means) * noise

    parallel_map(measure, row_slices(len(measured), max(VALUES_AT_ONCE // len(everyone), 1)), progress)
    least = min(LEAST_KNOWN, shares[largest_first(shares, N_SITES)[-1]])
    usable = np.flatnonzero((shares >= least - 1e-6) & (shares > 0))
    rows = usable[largest_first(variances[usable], N_SITES)]
    return VariableSites(rows, np.ascontiguousarray(measured.levels(everyone, rows).T, np.float32))


def principal_scores(levels: Floats) -> tuple[Floats, Floats]:
    """Samples × the leading components of these sites × samples, and each one's share of the variance.

    There are a third as many as samples, from 2 to 20.
    """
    centred = levels - levels.mean(axis=1, keepdims=True, dtype=float)
    n_sites, n_samples = centred.shape
    count = int(np.clip(n_samples // 3, 2, MOST_COMPONENTS))
    variances, axes = np.linalg.eigh(centred @ centred.T if n_sites < n_samples else centred.T @ centred)
    total = variances.sum() or 1
    variances, axes = variances[::-1][:count].clip(0), axes[:, ::-1][:, :count]
    scores = centred.T @ axes if n_sites < n_samples else axes * np.sqrt(variances)
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(len(variances))])
    lacking = count - len(variances)
    return np.pad(scores, ((0, 0), (0, lacking))), np.pad(variances / total, (0, lacking))


def tsne(scores: Floats, seed: int) -> Floats:
    """Samples × two coordinates, by t-SNE of the components (van der Maaten and Hinton 2008)."""
    from sklearn.manifold import TSNE  # slow to import

    perplexity = float(np.clip(len(scores) / 6, 2, PERPLEXITY))
    return np.asarray(TSNE(perplexity=perplexity, max_iter=500, random_state=seed % 2**32).fit_transform(scores), float)
