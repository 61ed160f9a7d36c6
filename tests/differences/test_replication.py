import numpy as np
import pandas as pd
from scipy import stats

import methylsift
from core.differences.replication import CohortTests, pooled
from tests.support import command, designed, summary_in, write_designed

FIRST = designed(effect=1, truth=1, seed=1)


def test_a_test_cohort_is_analysed_as_if_alone_and_changes_nothing():
    sheet, betas = designed(effect=1, truth=1, seed=2)
    second = sheet.drop(columns="age"), betas.iloc[:, 50:]
    found = methylsift.differences(*FIRST, case="case", test=[second])
    alone = methylsift.differences(*second, case="case").sites.set_index("site").reindex(found.sites["site"])
    np.testing.assert_allclose(found.sites[["test1_difference", "test1_p"]], alone[["difference", "p"]])
    assert list(found.sites["pooled_p"].isna()) == list(alone["p"].isna())
    pd.testing.assert_series_equal(found.sites["p"], methylsift.differences(*FIRST, case="case").sites["p"])
    (summary,) = found.summary["replication"]
    assert (summary["adjusted_for"], summary["replicated"] >= 0.8 * summary["sites"] > 0) == (["plate"], True)


def test_nothing_replicates_in_a_cohort_with_no_effect_or_the_opposite_one():
    others = [designed(effect=effect, truth=1, seed=seed) for effect, seed in ((0, 2), (-1, 3))]
    null, opposite = methylsift.differences(*FIRST, case="case", test=others).summary["replication"]
    assert max(null["replicated"], opposite["replicated"], opposite["same_direction"] - 1) <= 1


def test_a_cohort_that_cannot_be_tested_says_why():
    sheet, betas = designed(effect=1, truth=1, seed=2)
    others = [(sheet[:4], betas), (sheet[4:].assign(plate=sheet["group"]), betas)]
    reasons = [
        each["why_not_tested"]
        for each in methylsift.differences(*FIRST, case="case", test=others).summary["replication"]
    ]
    assert ("too small" in reasons[0], "goes exactly with “plate”" in reasons[1]) == (True, True)


def cohort_of(values):
    found = stats.ttest_1samp(values, 0, axis=1)
    return CohortTests(values.mean(axis=1), stats.sem(values, axis=1), found.pvalue, found.df[0], values.shape[1])


def test_large_cohorts_are_pooled_by_inverse_variance_and_small_ones_keep_their_error_rate():
    rng = np.random.default_rng(0)
    large = [cohort_of(rng.normal(0.05, sd, (200, 2000))) for sd in (1, 2)]
    weights = np.array([each.se**-2 for each in large])
    mean = (weights * [each.difference for each in large]).sum(axis=0) / weights.sum(axis=0)
    found = pooled(large, np.arange(200), has_direction=True)
    np.testing.assert_allclose(stats.norm.isf(found["p"] / 2), np.abs(mean) * weights.sum(axis=0) ** 0.5, atol=0.05)
    small = pooled([cohort_of(rng.normal(size=(50_000, 5))) for _ in range(2)], np.arange(50_000), has_direction=True)
    assert np.mean(small["p"] < 0.01) < 0.0125


def test_the_command_replicates_survival_and_draws_it(tmp_path):
    design = {"n_people": 60, "share_with_event": 0.6, "effect": 1, "truth": 1}
    first, second = (write_designed(tmp_path, f"s{seed}", seed=seed, **design) for seed in (1, 2))
    options = ["--phenotype", "time", "--event", "event", "--test", *second, "--figures", "svg"]
    assert command("differences", *first, *options, "--out", out := tmp_path / "out")[0] == 0
    assert summary_in(out)["replication"][0]["replicated"] > 0
    assert {"replication_test1.svg", "sites_forest.svg"} <= {path.name for path in (out / "figures").iterdir()}


def test_a_joint_test_replicates_only_in_the_same_pattern():
    first, same, opposite = (
        designed(n_people=24, n_groups=3, effect=effect, truth=1, seed=seed)
        for seed, effect in enumerate((1.5, 1.5, -1.5))
    )
    found = [
        each["replicated"] / each["sites"]
        for each in methylsift.differences(*first, test=[same, opposite]).summary["replication"]
    ]
    assert (found[0] > 0.7, found[1] < 0.1) == (True, True)


def test_two_groups_are_not_replicated_by_two_others():
    sheet, betas = designed(n_groups=3, effect=1, truth=1, seed=2)
    other = sheet.replace({"B": "D"})[sheet["group"] != "A"], betas
    found = methylsift.differences(*designed(n_groups=3, effect=1, truth=1, seed=1), drop=["A"], test=[other])
    assert found.sites["test1_p"].isna().all()
