"""A fold is ranked once, however many steps read it, and never for other labels."""

from dataclasses import replace

import numpy as np

from core.msspca import leading
from core.msspca.settings import PredictSettings
from core.outcomes.two_groups import TwoGroups
from tests.support import cohort_of, command, simulated, write_cohort


def test_no_fold_is_ranked_twice(tmp_path, monkeypatch):
    ranked = []
    gather = leading.gather_evidence

    def counting(training, used):
        ranked.append(training.filled[:5].tobytes() + used.tobytes())
        return gather(training, used)

    monkeypatch.setattr(leading, "gather_evidence", counting)
    files = write_cohort(tmp_path, "train", *simulated(n_cases=15, n_controls=15, n_cpgs=120))
    assert command("predict", *files, "--case", "case", "--out", tmp_path / "out")[0] == 0
    assert len(ranked) == len(set(ranked)) > 5 * 10


def test_other_labels_on_the_same_window_are_ranked_anew():
    rng = np.random.default_rng(0)
    is_case, everyone = np.arange(20) < 10, np.ones(20, bool)
    values = rng.random((50, 20))
    cohort = cohort_of(values, is_case).subset(everyone)
    first = leading.leading_in(PredictSettings().prepare(cohort), everyone)
    other = rng.permutation(is_case)
    again = leading.leading_in(PredictSettings().prepare(replace(cohort, outcome=TwoGroups.of(other))), everyone)
    fresh = leading.leading_in(PredictSettings().prepare(cohort_of(values, other)), everyone)
    np.testing.assert_array_equal(again.of_orders, fresh.of_orders)
    assert not np.array_equal(first.by_t, again.by_t)
