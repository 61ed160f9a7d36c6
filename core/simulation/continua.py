"""Simulated samples that vary along hidden factors, with or without clusters among them."""

from typing import Literal

import numpy as np
from scipy import special

from core.arrays import Floats, Integers

Shape = Literal["normal", "skewed", "very skewed", "uniform", "heavy tails"]
SHARE_MOVED = 0.2


def simulate_continuum(
    seed: int,
    n_people: int = 60,
    shape: Shape = "normal",
    *,
    n_factors: int = 3,
    n_outliers: int = 0,
    n_clusters: int = 1,
    separation: float = 1.0,
    n_sites: int = 600,
) -> tuple[Floats, Integers]:
    """Betas as sites × people, and each one's true cluster. Each cause moves a fifth of the sites.

    `separation` is a cluster's effect, in SDs of the strongest factor.
    """
    rng = np.random.default_rng(seed)
    size = n_factors, n_people
    factors = {
        "normal": rng.normal(size=size),
        "skewed": rng.exponential(size=size) - 1,
        "very skewed": (rng.lognormal(size=size) - 1.65) / 2,
        "uniform": rng.uniform(-1.7, 1.7, size),
        "heavy tails": rng.standard_t(3, size) / 1.7,
    }[shape] / np.arange(1, n_factors + 1)[:, None]
    clusters = np.arange(n_people) % n_clusters
    members = separation * (np.arange(n_clusters)[:, None] == clusters) * (n_clusters > 1)
    causes = np.vstack([factors, members, 5 * np.eye(n_outliers, n_people)])
    loadings = rng.normal(size=(n_sites, len(causes))) * (rng.random((n_sites, len(causes))) < SHARE_MOVED)
    logits = rng.normal(0, 1.5, (n_sites, 1)) + loadings @ causes + 0.3 * rng.normal(size=(n_sites, n_people))
    return special.expit(logits), clusters
