import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn.metrics import balanced_accuracy_score

from core.metrics.measures import Z, balanced_accuracy, concordance, concordances, correlation

SEEDS = st.integers(0, 10**6)


@given(SEEDS)
def test_r_and_its_interval_are_scipys(seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, 25))
    found, expected = correlation(x, x + noise, 25, 1), stats.pearsonr(x, x + noise)
    assert (found.value, found.low, found.high) == pytest.approx((expected.statistic, *expected.confidence_interval()))


@given(SEEDS)
def test_balanced_accuracy_is_scikit_learns(seed):
    groups = np.repeat([0, 1, 2], [3, 8, 20])
    calls = np.random.default_rng(seed).integers(0, 3, len(groups))
    found = balanced_accuracy(calls == groups, groups, len(groups), 1)
    assert found.value == pytest.approx(balanced_accuracy_score(groups, calls))


def test_the_interval_of_balanced_accuracy_covers_the_truth():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [6, 12, 30])
    recalls = np.array([0.6, 0.8, 0.95])
    found = [balanced_accuracy(rng.random(48) < recalls[groups], groups, 48, 1) for _ in range(1000)]
    assert 0.93 < np.mean([each.low <= recalls.mean() <= each.high for each in found]) < 0.99


def test_harrells_c_and_its_error_are_rs():
    """R: i <- 0:39; concordance(Surv((i * 7) %% 13, i %% 3 > 0) ~ I((i * 5) %% 11 - (i * 7) %% 13), reverse = TRUE)"""
    i = np.arange(40)
    times, events = 1.0 * (i * 7 % 13), i % 3 > 0
    scores = i * 5 % 11 - times
    found = concordance(scores, times, events, 1)
    se = (special.logit(found.high) - special.logit(found.value)) / Z * found.value * (1 - found.value)
    assert (found.value, se) == pytest.approx((0.9092742, 0.03524926), rel=1e-5)
    assert concordances(np.array([scores, -scores]), times, events) == pytest.approx([found.value, 1 - found.value])
