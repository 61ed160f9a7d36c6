import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import distance
from sklearn.metrics import adjusted_rand_score, silhouette_score

from core.explore.clusters import find_clusters, mean_silhouette
from core.simulation.continua import simulate_continuum


@given(st.integers(0, 10**6))
def test_the_silhouette_is_scikit_learns(seed):
    points, labels = np.random.default_rng(seed).normal(size=(12, 3)), np.array([0] * 6 + [1] * 5 + [2])
    assert mean_silhouette(distance.cdist(points, points), labels) == pytest.approx(silhouette_score(points, labels))


@pytest.mark.parametrize("design", [{"shape": "very skewed"}, {"shape": "skewed", "n_outliers": 2}])
def test_a_continuum_is_seldom_called_clusters(design):
    studies = (simulate_continuum(seed, 30, **design, n_sites=200)[0] for seed in range(20))
    assert sum(find_clusters(each, np.arange(30), 0).number > 1 for each in studies) <= 3


def test_true_clusters_are_found_beside_outliers():
    studies = [simulate_continuum(seed, 50, n_clusters=3, separation=3, n_outliers=2) for seed in range(5)]
    matches = [
        adjusted_rand_score(truth[2:], find_clusters(each, np.arange(50), 0).labels[2:]) for each, truth in studies
    ]
    assert np.median(matches) > 0.9


def test_replicates_are_no_clusters():
    levels = simulate_continuum(0, 12)[0].repeat(6, axis=1)
    levels += np.random.default_rng(0).normal(0, 0.01, levels.shape)
    assert find_clusters(levels, np.arange(72), 0).number > 1
    assert find_clusters(levels, np.arange(72) // 6, 0).number == 1
