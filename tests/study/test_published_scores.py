"""Published scores against their authors' values, with gaps, and as the user's own weights."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import methylsift
from core.errors import InputError
from core.io.source import SourceFile
from core.io.weights import read_weights
from tests.support import command, designed, write_cohort

TOLERANCES = {"hannum": 0.01, "horvath": 0.01, "phenoage": 0.01, "epitoc2": 0.12, "smoking": 0.01, "dunedinpace": 5e-4}


@pytest.mark.parametrize("study", ["blood_replicates", "blood_pace_5"])
def test_the_scores_are_the_published_ones_with_the_masks_on(shared, downloads, study):
    folder = shared / "data" / "ages" / study
    expected = pd.read_csv(folder / "expected.csv", index_col=0).rename(columns={"smoking_mccartney": "smoking"})
    found = methylsift.explore(folder / "betas.csv.gz", folder / "samples.csv", scores=list(expected))
    assert any("as unreliable" in note for note in found.findings)
    scores = found.scores.set_index("sample").loc[expected.index]
    for name in expected:
        # The reference takes a missing beta as 0, which moves one person's PhenoAge.
        has_gap = (name == "phenoage") & (scores[f"{name}_coverage"] < scores[f"{name}_coverage"].max())
        assert has_gap.sum() <= 1
        np.testing.assert_allclose(scores[name][~has_gap], expected[name][~has_gap], atol=TOLERANCES[name])


@pytest.fixture
def own(tmp_path):
    """A study, and a table of weights that follows age."""
    sheet, betas = designed(n_people=40)
    weights = betas.corrwith(sheet["age"]).pipe(lambda r: 20 * r[r.abs().nlargest(30).index])
    weights.rename("weight").to_csv(tmp_path / "mine.csv", index_label="cpg")
    return sheet, betas, weights, tmp_path / "mine.csv"


def test_a_gap_takes_the_cohorts_mean(own):
    sheet, betas, weights, path = own
    betas.loc[betas.index[0], weights.index[0]] = np.nan
    found = methylsift.explore(betas, sheet, scores=path).scores
    np.testing.assert_allclose(found["mine"], betas.fillna(betas.mean())[weights.index] @ weights, rtol=1e-5)
    assert found["mine_coverage"][0] == pytest.approx(1 - abs(weights.iloc[0]) / weights.abs().sum())


def test_with_much_missing_there_is_no_absolute_value_and_then_none(own):
    sheet, betas, weights, path = own
    found = methylsift.explore(betas.drop(columns=weights.index[:6]), sheet, scores=path)
    sums = betas[weights.index[6:]] @ weights[6:]
    assert found.scores["mine"].isna().all()
    np.testing.assert_allclose(found.scores["mine_relative"], sums - sums.mean(), atol=1e-4)
    assert "Groups can still be compared" in " ".join(found.findings)
    assert "mine_relative" not in methylsift.explore(betas.drop(columns=weights.index[:25]), sheet, scores=path).scores


def test_a_score_is_tested_as_a_site_is_and_is_no_covariate(own):
    sheet, betas, weights, path = own
    found = methylsift.differences(sheet[["group"]], betas, case="case", scores=path)
    sums = betas[weights.index] @ weights
    expected = stats.ttest_ind(sums[sheet["group"] == "case"], sums[sheet["group"] == "control"])
    assert found.tables["score_tests"]["p"].item() == pytest.approx(expected.pvalue, rel=1e-3)
    assert found.summary["adjusted_for"] == []


def test_a_wrong_age_reaches_quality(own):
    sheet, betas, _, path = own
    sheet.loc[youngest := sheet["age"].idxmin(), "age"] = sheet["age"].max()
    checks = methylsift.explore(betas, sheet, scores=path).tables["sample_checks"]
    assert list(checks["sample"][checks["concern"].str.contains("clock")]) == [youngest]


@pytest.mark.parametrize("outcome", [["--case", "case"], ["--phenotype", "age"]])
def test_a_score_is_a_comparator_of_predict(own, tmp_path, outcome):
    sheet, betas, _, path = own
    files = write_cohort(tmp_path, "a", betas.T, sheet.reset_index())
    code, said, _ = command("predict", *files, *outcome, "--score", path, "--out", tmp_path / "out")
    assert code == 0
    assert ("held-out correlation of: “mine” 0.9" if "age" in outcome else "held-out AUC of: “mine” 0.") in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cpg,weight\nBRCA1,1\nchr1:101,2\n", "These ids are no CpGs: “BRCA1”"),
        ("cpg,weight\nchr1:101,high\nchr1:141,2\n", "line 2: The weight “high” is no number"),
        ("cpg,weight\n(Intercept),#REF!\nchr1:141,2\n", "line 2: The weight “#REF!” is no number"),
        ("cpg,weight\n(Intercept),\nchr1:141,2\n", "line 2: A weight is missing"),
        ("weight,cpg\nhigh,chr1:101\n2,chr1:141\n", "line 2: The weight “high” is no number"),
        ("cpg,weight\nchr1:101,1\nchr1:141,2\nTotal,3\n", "These ids are no CpGs: “Total”"),
        ("cpg,weight\nchr1:101,1\nchr1:141,\n", "line 3: A weight is missing"),
        ("cpg,weight\ncg00000001,1\n", "none of the CpGs"),
        ("cpg,weight\nchr1:101,1\nchr1:101,2\n", "Ids are repeated"),
        ("cpg,a,b\nchr1:101,1,2\n", "could be in any of"),
        ("cpg,HR\nchr1:101,1.2\n", "No column holds weights"),
        ("cpg,Beta_SE,P\nchr1:101,0.2,0.01\n", "No column holds weights"),
    ],
)
def test_a_bad_table_gets_a_clear_error(own, text, message):
    sheet, betas, _, path = own
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        methylsift.explore(betas, sheet, scores=path)


@pytest.mark.parametrize("heading", ["logFC,Beta_SE", "slope,beta_mean", "log_HR,HR", "Beta,P.Value"])
def test_the_weights_are_told_from_the_other_numbers_of_a_results_table(heading, tmp_path):
    (path := tmp_path / "mine.csv").write_text(f"cpg,{heading}\ncg00000001,-2,0.5\n")
    assert read_weights(SourceFile.at(path)).weights["weight"].item() == -2


def test_a_test_of_ones_own_score_says_when_it_is_no_evidence(own):
    sheet, betas, _, path = own
    found = methylsift.differences(sheet, betas, phenotype="age", scores=path)
    assert "no evidence for “mine” if its CpGs or weights came from these people" in " ".join(found.findings)


def test_transformed_values_get_no_clock(own):
    sheet, betas, _, path = own
    with pytest.raises(InputError, match="needs betas"):
        methylsift.explore((betas - betas.mean()) / betas.std(), sheet, scores=path)
