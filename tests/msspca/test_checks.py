"""Calibration, permutation, cohort comparison and genes."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics

from core.differences.enrichment import enrichment
from core.errors import InputError
from core.evaluation import calibration
from core.evaluation.folds import shuffle_labels
from core.evaluation.indicators import indicators
from core.io.gene_lists import read_gene_sets, read_probe_genes
from core.io.source import SourceFile
from core.pipelines.gene_files import add_gene_sets, set_genes
from core.simulation.arrays import simulate_array
from tests.pages_driver import read_every_view
from tests.support import change, finished, predict_project, predicting, simulated, source


def test_calibration_recovers_the_true_curve_and_metrics_match_scikit_learn():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=5000).round(2)
    is_case = rng.random(5000) < special.expit(2 * scores - 1)
    fitted = calibration.fit_calibration(scores, is_case, np.arange(len(scores)))
    assert (fitted.slope, fitted.intercept) == pytest.approx((2, -1), abs=0.12)
    probabilities = fitted.probability(scores)
    assert calibration.brier_score(probabilities, is_case) == pytest.approx(
        metrics.brier_score_loss(is_case, probabilities)
    )
    curve = calibration.calibration_curve(probabilities, is_case, np.arange(len(scores)))
    np.testing.assert_allclose(curve["observed"], curve["predicted"], atol=0.05)
    average = calibration.average_precision(calibration.precision_recall(scores, is_case))
    assert average == pytest.approx(metrics.average_precision_score(is_case, scores))
    assert calibration.fit_calibration(-scores, is_case, np.arange(len(scores))).slope == 0


def test_predictive_values_and_net_benefit_by_hand():
    is_case, calls = np.arange(110) < 10, (np.arange(110) > 0) & (np.arange(110) < 15)  # 9 of 10, and 5 of 100
    values = calibration.predictive_values(indicators(calls, is_case, np.arange(110)), 0.01)["value"]
    assert list(values) == pytest.approx([0.009 / (0.009 + 0.0495), 0.9405 / (0.9405 + 0.001)])
    benefit = calibration.net_benefit(calls.astype(float), is_case).set_index("threshold").loc[0.2]
    assert list(benefit) == pytest.approx([(9 - 5 / 4) / 110, (10 - 100 / 4) / 110])


def test_shuffling_moves_whole_people():
    people, is_case = np.repeat(np.arange(12), 2), np.array([True] * 8 + [False] * 8 + [True, False] * 4)
    shuffles = np.array([shuffle_labels(is_case, people, np.random.default_rng(seed)) for seed in range(50)])
    assert (shuffles[:, :16:2] == shuffles[:, 1:16:2]).all()
    assert (shuffles[:, 16::2] != shuffles[:, 17::2]).all()
    assert (shuffles.sum(axis=1) == 12).all()
    assert (shuffles.std(axis=0) > 0).all()


def test_enrichment_is_hypergeometric_for_equal_genes_and_is_not_fooled_by_long_ones():
    genes = [f"G{number}" for number in range(2000)]
    table = enrichment(
        genes[:100], pd.Series(3, genes), {"set": [gene.lower() for gene in genes[80:180]] + ["unmeasured"]}
    )
    assert list(table.loc[0, ["measured", "hits", "p"]]) == [
        100,
        20,
        pytest.approx(stats.hypergeom.sf(19, 2000, 100, 100)),
    ]
    sites = pd.Series(np.where(np.arange(2000) < 200, 20, 2), genes)
    draws = (np.random.default_rng(seed).choice(np.repeat(genes, sites), 200, replace=False) for seed in range(40))
    p = [enrichment(set(hits), sites, {"long genes": genes[:200]})["p"].item() for hits in draws]
    assert np.mean(np.array(p) < 0.05) <= 0.1
    assert 0.3 < np.mean(p) < 0.75


def test_gene_files(file_of, shared):
    manifest = (
        "Illumina, Inc.\n[Heading]\n[Assay]\nIlmnID,Name,UCSC_RefGene_Name\n"
        "cg000001_TC21,cg000001,A;A;B\ncg000002_BC11,cg000002,\n"
    )
    assert read_probe_genes(file_of(manifest + "[Controls]\n1,x,y,z\n")).to_numpy().tolist() == [
        ["cg000001", "A"],
        ["cg000001", "B"],
    ]
    table = read_probe_genes(SourceFile.at(shared / "data" / "annotation" / "probe_gene_27k.csv.gz"))
    assert table.set_index("cpg").loc["cg00000292", "gene"] == "ATP2A1"
    assert read_gene_sets(file_of("one\tabout\tA\tB\ntwo\t\tC\t\n", "sets.gmt")) == {"one": ("A", "B"), "two": ("C",)}
    for content in ("Gene,score\r\nTP53,1\r\n\r\nGATA4,2\r\n", "TP53, GATA4"):
        assert read_gene_sets(file_of(content, "mine.txt")) == {"mine": ("TP53", "GATA4")}
    with pytest.raises(InputError, match="holds gene names"):
        read_probe_genes(file_of("cpg,chr\ncg000001,1\n"))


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
    assert table.loc[("a", "b"), "auc"] == method.outcomes[1].performance.roc.auc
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


@pytest.mark.parametrize("table", ["gene,chr\nTP53,17\nSOD1,21\n", "cpg,gene\n,TP53\n,SOD1\n"])
def test_a_gene_table_without_probes_is_refused(table, file_of):
    with pytest.raises(InputError, match="both a probe and a gene"):
        read_probe_genes(file_of(table))
