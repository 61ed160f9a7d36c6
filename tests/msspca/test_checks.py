"""Permutation, cohort comparison and genes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.msspca import validation
from core.msspca.settings import PredictSettings
from core.pipelines.gene_files import add_gene_sets, set_genes
from core.simulation.arrays import simulate_array
from tests.pages_driver import read_every_view
from tests.support import change, finished, predict_project, predicting, simulated, source


@pytest.fixture
def project(tmp_path):
    betas, sheet = simulated(n_cpgs=200)
    other_betas, other_sheet = simulated("T", n_cpgs=200, seed=2)
    hpv = np.where(sheet.groupby("phenotype").cumcount() % 2, "+", "-")
    return predict_project(
        source(tmp_path, "a", betas, sheet.assign(hpv=hpv)), source(tmp_path, "b", other_betas, other_sheet)
    )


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
    assert "Nobody is ever tested" in read_every_view(project, "cohorts")["cohorts"]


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


def test_checks_and_genes_pages(project, file_of):
    truth = simulate_array(200, np.random.default_rng(0))
    genes = pd.Series([f"G{number // 2}" for number in range(200)], truth.cpgs)
    set_genes(project, "predict", file_of(genes.to_csv(index_label="cpg", header=["gene"])))
    add_gene_sets(project, [file_of("\n".join(genes[truth.risk_effect != 0]), "risk.txt")])
    change(project, permutations=3)
    method = predicting(finished(project))
    assert method.permutation_p == 1 / 4
    assert method.permuted_aucs.max() < 0.85
    assert method.enrichment(method.ranking.top_cpgs()["t", "all"], method.genes.sets)["p"].item() < 1e-5
    assert (truth.risk_effect[method.shared_cpgs["row"][:5]] != 0).all()
    texts = read_every_view(project, "checks", "genes", "ranking")
    assert "The Brier score is" in texts["checks"]
    assert "redone 3 times" in texts["checks"]
    assert "100% of all CpGs have a gene name" in texts["genes"]


def test_the_page_says_when_a_simpler_method_wins(tmp_path):
    betas, sheet = simulated(n_cases=20, n_controls=20, n_cpgs=40, severity=0)
    project = predict_project(
        source(tmp_path, "a", betas, sheet.assign(sex=np.where(sheet["phenotype"] == "case", "F", "M")))
    )
    finished(project)
    assert (
        "A simpler method wins here: Covariates alone (AUC 1.00)"
        in read_every_view(project, "performance")["performance"]
    )


@given(st.integers(0, 999), st.integers(1, 120), st.floats(0, 1))
def test_the_permutation_test_stops_at_its_tenth_rival(monkeypatch, seed, most, observed):
    aucs = np.random.default_rng(seed).random(most)
    monkeypatch.setattr(validation, "_permuted_auc", lambda shared, index, progress: aucs[index])
    found = validation.permuted_aucs(None, PredictSettings(permutations=most), observed)
    rivals = np.flatnonzero(aucs >= observed)
    np.testing.assert_array_equal(found, aucs[: rivals[9] + 1] if len(rivals) >= 10 else aucs)
    expected = 10 / (rivals[9] + 1) if len(rivals) >= 10 else (len(rivals) + 1) / (most + 1)
    assert validation.permutation_p(found, observed) == expected
