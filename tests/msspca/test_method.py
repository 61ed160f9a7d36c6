"""MS-SPCA on a study in memory: the final score, its validation and its models."""

import numpy as np
import pandas as pd
import pytest

from core.msspca.method import MsSpca
from core.pipelines.gene_files import add_gene_sets, set_genes
from core.simulation.arrays import simulate_array
from tests.pages_driver import read_every_view
from tests.support import ARRAY_STUDIES, array_files, change, command, finished, kept_project, predicting, summary_in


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


@pytest.mark.parametrize(
    ("study", "case"),
    [
        pytest.param(study, case, marks=() if study in ("blood_ra_100", "cervix_cin3_farkas") else pytest.mark.long)
        for study, case in ARRAY_STUDIES.items()
    ],
)
def test_every_study_by_command_and_by_page(shared, tmp_path, study, case):
    matrix, sheet = array_files(shared, study)
    code, printed, _ = command("predict", matrix, sheet, "--case", case, "--keep-project", "--out", tmp_path)
    assert code == 0
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert set(scores["sample"]) == set(pd.read_csv(sheet)["sample"])
    assert "look like replicates" not in printed
    assert np.isfinite(scores["score"]).all()
    assert summary_in(tmp_path)["auc"]["nested_cv"] > 0.5
    assert set(pd.read_csv(tmp_path / "selection.csv")["cohort"]) == {f"fold{number}" for number in range(1, 6)}
    assert ("is confounded with the phenotype" in printed) == (study == "blood_ra_100")

    predicting(project := finished(kept_project())).run([MsSpca.adjusted])
    texts = read_every_view(project)
    assert "In nested cross-validation" in texts["performance"]
    assert "was ranked on" in texts["selection"]
    assert ("“chip” is confounded" in texts["quality"]) == (study == "blood_ra_100")
    assert ("The cause may be “chip”" in texts["performance"]) == (study == "blood_ra_100")
