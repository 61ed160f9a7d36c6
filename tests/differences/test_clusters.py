import numpy as np
from scipy import special, stats

from core.differences.clusters import combined_p, weighted_q


def test_combined_p_values_of_overlapping_windows_hold_in_the_tail():
    n = 100_000
    sites = np.random.default_rng(0).normal(size=(n, 10))
    windows = [(0, 3), (2, 3), (4, 3), (6, 3), (7, 3), (0, 6), (3, 6), (4, 6), (0, 10)]
    z = np.column_stack([sites[:, first : first + size].sum(axis=1) / size**0.5 for first, size in windows])
    p = combined_p(
        2 * special.ndtr(-np.abs(z)).ravel(), np.tile([size for _, size in windows], n), np.repeat(np.arange(n), 9), n
    )
    assert (np.abs((p < 0.002).mean(axis=1) / 0.002 - 1) < 0.25).all()


def test_with_nothing_to_find_q_is_benjamini_and_hochbergs():
    p = np.linspace(0.01, 1, 200)
    np.testing.assert_allclose(weighted_q(np.tile(p, (3, 1)), p / 2)[1], stats.false_discovery_control(p))


def test_weights_find_more_and_keep_the_false_discovery_rate():
    rng = np.random.default_rng(0)
    found = np.zeros(3)
    for _ in range(30):
        levels = rng.beta(0.4, 0.4, 3000)
        is_true = (np.abs(levels - 0.5) < 0.2) & (rng.random(3000) < 0.2)
        p = 2 * special.ndtr(-np.abs(rng.normal(3 * is_true)))
        hits = weighted_q(np.tile(p, (3, 1)), levels)[1] < 0.05
        found += hits[is_true].sum(), hits[~is_true].sum(), (stats.false_discovery_control(p) < 0.05)[is_true].sum()
    assert (found[0] > 1.15 * found[2], found[1] / found[:2].sum() < 0.06) == (True, True)
