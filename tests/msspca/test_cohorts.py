"""Training on each cohort and testing on every other (Tables 3 and 6 of Wilhelm 2014)."""

from tests.pages_driver import read_every_view
from tests.support import change, finished, predict_project, predicting, simulated, source


def test_cohort_table_repeats_the_main_result_and_tests_on_nobody_trained_on(project):
    change(project, split_by="hpv")
    method = predicting(project)
    found = method.cohort_comparison
    table = found.auc_table(method.study).set_index(["training", "test"])
    assert table.loc[("a", "b"), "auc"] == method.comparisons[1]["selected"].roc.auc
    assert table.loc[("a", "b"), "evora_auc"] == method.comparisons[1]["evora"].roc.auc
    assert table.loc[("a, hpv: +", "a, hpv: -"), "samples"] == 12
    assert not {("a", "a, hpv: +"), ("a, hpv: +", "a")} & set(table.index)
    assert (
        found.overlap_table(method.study).query("first == 'a' and test == 't' and direction == 'all'")["p"].item()
        < 0.01
    )
    assert "Nobody is ever tested" in read_every_view(finished(project), "cohorts")["cohorts"]


def test_people_shared_by_two_test_cohorts_are_dropped_from_the_test(tmp_path):
    betas, sheet = simulated("T", n_cpgs=60, seed=2)
    other_betas, other_sheet = simulated("U", n_cpgs=60, seed=3)
    sources = [
        source(tmp_path, "a", *simulated(n_cpgs=60)),
        source(tmp_path, "b", betas, sheet),
        source(tmp_path, "c", other_betas.assign(U001=betas["T005"]), other_sheet),
    ]
    method = predicting(predict_project(*sources))
    table = method.cohort_comparison.auc_table(method.study).set_index(["training", "test"])
    assert (table.loc[("b", "c"), "samples"], table.loc[("a", "c"), "samples"]) == (23, 24)
