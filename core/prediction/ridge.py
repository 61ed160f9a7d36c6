"""Ridge regression (Hoerl and Kennard 1970) as shrunken principal components, for a response of any width."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask

SIZES = (30, 300, 3000)
"""The numbers of leading CpGs that are tried, besides all of them."""
PENALTIES = np.geomspace(0.01, 10, 7)
"""For a Gram matrix whose mean diagonal is 1."""
RANK_TOLERANCE = 1e-6
"""The scaled values are single precision."""


@dataclass(frozen=True)
class Components:
    """The principal components of some variables, learned from the `used` samples."""

    scores: Floats
    """Every sample × components, the strongest last."""
    variances: Floats
    used: Mask

    @classmethod
    def of_values(cls, z: Floats, used: Mask) -> "Components":
        """From variables × samples, by whichever side is the shorter."""
        if len(z) >= used.sum():
            return cls.of_gram(z.T @ z, used)
        centred = z - z[:, used].mean(axis=1, keepdims=True, dtype=float)
        variances, axes = _strong(centred[:, used] @ centred[:, used].T)
        return cls(centred.T @ axes, variances, used)

    @classmethod
    def of_gram(cls, gram: Floats, used: Mask) -> "Components":
        """From the products of all samples' variables."""
        centred = gram[:, used] - gram[:, used].mean(axis=1, keepdims=True, dtype=float)
        centred -= centred[used].mean(axis=0)
        variances, axes = _strong(centred[used])
        return cls(centred @ (axes / np.sqrt(variances)), variances, used)

    def slopes(self, response: Floats) -> Floats:
        """Candidates × components × columns, for the used samples' centred response.

        There is a ridge for each penalty, and last the first component alone, as in Bair and Tibshirani (2004).
        """
        shrunk = 1 / (self.variances + PENALTIES[:, None] * self.variances.sum() / self.used.sum())
        first = (np.arange(len(self.variances)) == len(self.variances) - 1) / self.variances
        return np.asarray(np.vstack([shrunk, first])[:, :, None] * (self.scores[self.used].T @ response))

    def duals(self, slopes: Floats) -> Floats:
        """Used samples × columns. The variables' weights are their values in those samples, times these."""
        return np.asarray(self.scores[self.used] / self.variances @ slopes)


def _strong(matrix: Floats) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh(matrix)
    kept = variances > RANK_TOLERANCE * max(variances[-1], 0)
    return variances[kept], axes[:, kept]
