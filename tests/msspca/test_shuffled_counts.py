"""The counts of significant CpGs under permuted labels."""

import numpy as np

from core.msspca.shuffled_counts import shuffled_counts
from core.msspca.training import prepare_training


def test_a_true_difference_is_not_counted_as_chance_where_only_some_cases_have_a_matched_control():
    rng = np.random.default_rng(0)
    people = np.r_[np.arange(45), np.arange(11)]
    is_case = np.arange(56) < 45
    values = 0.4 + 0.03 * rng.normal(size=(500, 45))[:, people] + 0.03 * rng.normal(size=(500, 56))
    values[:250] += 0.3 * is_case
    found = shuffled_counts(prepare_training(values, is_case, np.full(56, np.nan)), people)
    assert found.median.loc["all", "t"] == 0
