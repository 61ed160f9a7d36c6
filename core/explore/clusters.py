"""Clusters of people by Ward's method, and whether they stand out.

Any data give clusters. These must pass two tests. Their silhouette must beat that of Gaussian data with the same
variances (John et al. 2020). A skewed or curved continuum does that too, so there must also be a valley at some
split of the tree, by the dip test.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial import distance

from core.arrays import Floats, Integers
from core.explore.components import principal_scores
from core.metrics.dip import dip_p
from core.parallel import parallel_map
from core.progress import Progress, part, unreported

MOST_CLUSTERS = 12
PEOPLE_PER_CLUSTER = 5
"""At least, on average."""
FEWEST_IN_CLUSTER = 3
MOST_PEOPLE = 1000
ROUNDS_OF_OUTLIERS = 4
N_NULLS = 59
N_RESAMPLES = 30
RESAMPLED_SHARE = 0.8
LEVEL = 0.05
SHALLOWEST_VALLEY = 0.5
"""Of the people at the emptier side's centre. Any cut thins its border a little, as does the bound of betas."""
OUTLIER = 0


@dataclass(frozen=True)
class Clusters:
    """Each sample's cluster, with the evidence for them. Where none stand out, everyone is in cluster 1."""

    labels: Integers
    """From 1, the largest first. An outlier has 0."""
    stability: Floats
    """The share of resamplings in which each sample stayed with its cluster. NaN if it took no part."""
    is_tested: np.ndarray
    """Marks the samples that were clustered: one of each person. The others joined the nearest cluster."""
    silhouettes: pd.DataFrame
    """For each number of clusters k: the silhouette, and that of Gaussian data as null, low and high."""
    p: float = 1.0
    valley_p: float = 1.0

    @property
    def number(self) -> int:
        """How many clusters there are: 1 where none stand out."""
        return int(self.labels.max())


def find_clusters(levels: Floats, people: Integers, seed: int, progress: Progress = unreported) -> Clusters:
    """Cluster the samples by these levels, as sites × samples with no gaps."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(people))
    chosen = np.sort(shuffled[np.sort(np.unique(people[shuffled], return_index=True)[1])][:MOST_PEOPLE])
    labels, stability = np.ones(len(people), int), np.full(len(people), np.nan)
    if len(chosen) < 2 * PEOPLE_PER_CLUSTER:
        return Clusters(labels, stability, np.isin(np.arange(len(people)), chosen), pd.DataFrame())
    outliers: list[int] = []
    for attempt in range(ROUNDS_OF_OUTLIERS):
        scores = principal_scores(levels[:, chosen])[0]
        own, table, p = _best_cut(scores, rng, part(progress, attempt, ROUNDS_OF_OUTLIERS))
        is_alone = np.bincount(own)[own] < FEWEST_IN_CLUSTER
        if not is_alone.any() or (~is_alone).sum() < 2 * PEOPLE_PER_CLUSTER or attempt == ROUNDS_OF_OUTLIERS - 1:
            break
        outliers += list(chosen[is_alone])  # they would take up the components
        chosen = chosen[~is_alone]
    outliers += list(chosen[is_alone])
    chosen, scores, own = chosen[~is_alone], scores[~is_alone], own[~is_alone]
    is_tested = np.isin(np.arange(len(people)), chosen)
    valley_p = _valley_p(scores, len(np.unique(own)))
    if max(p, valley_p) > LEVEL:
        return Clusters(labels, stability, is_tested, table, p, valley_p)
    own = pd.Series(own).value_counts().index.get_indexer(pd.Index(own)) + 1
    labels = _nearest(levels, chosen, own)
    labels[chosen], labels[outliers] = own, OUTLIER
    stability[chosen] = _stability(scores, own, rng)
    return Clusters(labels, stability, is_tested, table, p, valley_p)


def _cuts(scores: Floats, sizes: Integers) -> tuple[list[Integers], Floats]:
    """Ward's clusters for each of these numbers, and their mean silhouettes."""
    distances = distance.pdist(scores)
    tree, square = hierarchy.linkage(distances, "ward"), distance.squareform(distances)
    cuts: list[Integers] = [hierarchy.fcluster(tree, size, "maxclust") - 1 for size in sizes]
    return cuts, np.array([mean_silhouette(square, each) for each in cuts])


def mean_silhouette(distances: Floats, labels: Integers) -> float:
    """Rousseeuw's (1987), for labels from 0. scikit-learn's checks of its input would take most of the time."""
    sizes = np.bincount(labels)
    if len(sizes) < 2:
        return 0.0
    rows = np.arange(len(labels))
    sums = distances @ np.eye(len(sizes))[labels]
    within = sums[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    sums[rows, labels] = np.inf
    between = (sums / sizes).min(axis=1)
    return float(np.mean((sizes[labels] > 1) * (between - within) / np.maximum(np.maximum(between, within), 1e-300)))


def _best_cut(scores: Floats, rng: np.random.Generator, progress: Progress) -> tuple[Integers, pd.DataFrame, float]:
    """The clusters whose silhouette is furthest above the null's, all silhouettes, and a p-value for the search."""
    sizes = np.arange(2, min(MOST_CLUSTERS, len(scores) // PEOPLE_PER_CLUSTER) + 1)
    cuts, found = _cuts(scores, sizes)
    draws = rng.normal(size=(N_NULLS, *scores.shape)) * scores.std(axis=0)
    nulls = np.array(parallel_map(lambda each: _cuts(each, sizes)[1], list(draws), progress))
    together = np.vstack([found, nulls])
    excess = ((together - together.mean(axis=0)) / np.maximum(together.std(axis=0), 1e-12)).max(axis=1)
    low, high = np.quantile(nulls, [0.025, 0.975], axis=0)
    table = pd.DataFrame({"k": sizes, "silhouette": found, "null": nulls.mean(axis=0), "low": low, "high": high})
    return cuts[int(np.argmax(found - nulls.mean(axis=0)))], table, float(np.mean(excess >= excess[0]))


def _valley_p(scores: Floats, n_clusters: int) -> float:
    """The p-value for a dip between the two sides of any split of Ward's tree, down to so many clusters.

    The first split gets half of the level, and the others share the rest.
    """
    splits = hierarchy.to_tree(hierarchy.linkage(scores, "ward"), rd=True)[1][::-1][: n_clusters - 1]
    found = [1.0]
    for number, split in enumerate(splits):
        left, right = (scores[side.pre_order()] for side in (split.get_left(), split.get_right()) if side)
        line = right.mean(axis=0) - left.mean(axis=0)
        places = (np.vstack([left, right]) - left.mean(axis=0)) @ line / max(line @ line, 1e-300)
        start, middle, end = np.histogram(places, [-0.25, 0.25, 0.75, 1.25])[0]
        if middle < SHALLOWEST_VALLEY * min(start, end):
            found.append(dip_p(places) * 2 * (len(splits) - 1 if number else 1))
    return min(found)


def _nearest(levels: Floats, chosen: Integers, labels: Integers) -> Integers:
    centres = pd.DataFrame(levels[:, chosen].T).groupby(labels).mean().to_numpy()
    return np.asarray(distance.cdist(levels.T, centres).argmin(axis=1) + 1)


def _stability(scores: Floats, labels: Integers, rng: np.random.Generator) -> Floats:
    """How often each person is in a cluster that is mostly their own, when a fifth of the people are left out."""
    stayed, drawn = np.zeros((2, len(labels)))
    for _ in range(N_RESAMPLES):
        some = rng.choice(len(labels), round(RESAMPLED_SHARE * len(labels)), replace=False)
        again = hierarchy.fcluster(hierarchy.linkage(scores[some], "ward"), labels.max(), "maxclust")
        shared = np.zeros((again.max() + 1, labels.max() + 1))
        np.add.at(shared, (again, labels[some]), 1)
        stayed[some] += shared.argmax(axis=1)[again] == labels[some]
        drawn[some] += 1
    return np.asarray(stayed / np.maximum(drawn, 1))
