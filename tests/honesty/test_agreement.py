"""No two numbers about a score may contradict each other."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import methylsift
from core.msspca.ranking import rank_cpgs
from core.msspca.training import prepare_training
from core.report.predict_notes import counts_note, counts_table
from tests.pages_driver import open_page, text_of
from tests.support import (
    command,
    finished,
    predict_project,
    predicting,
    run_method,
    simulated,
    source,
    summary_in,
    write_cohort,
)


@pytest.mark.parametrize("method", ["predict", "detect"])
def test_with_no_signal_there_is_no_call_and_every_interval_includes_chance(tmp_path, method):
    betas, sheet = simulated(n_cases=14, n_controls=14, severity=0)
    files = write_cohort(tmp_path, "a", betas, sheet)
    code, said, _ = run_method(method, files, "--case", "case", "--assay-files", "--out", tmp_path / "out")
    assert (code, summary_in(tmp_path / "out")["verdict"]) == (0, "no signal")
    scores, performance, panel = (
        pd.read_csv(tmp_path / "out" / f"{name}.csv") for name in ("scores", "performance", "panel")
    )
    assert set(scores["call"]) == {"cannot tell"}
    assert scores["reason"].notna().all()
    assert scores.filter(["probability"]).isna().all(axis=None)
    assert not performance["indicator"].str.contains("Sensitivity|Brier|Calibration").any()
    for areas in (performance.query("indicator == 'AUC'"), panel):
        assert areas["low"].max() <= 0.5 <= areas["high"].min()
    assert "A sample is called" not in said + (tmp_path / "out" / "report.html").read_text("utf-8")


def test_separated_groups_get_a_reason_in_place_of_an_odds_ratio_and_a_valid_model_no_refusal(tmp_path):
    files = write_cohort(tmp_path, "a", *simulated(severity=12))
    assert command("predict", *files, "--case", "case", "--assay-files", "--out", tmp_path / "out")[0] == 0
    rows = pd.read_csv(tmp_path / "out" / "performance.csv").set_index("indicator")
    assert rows.loc["AUC", "value"].iloc[0] == 1
    odds = rows[rows.index.str.startswith("Odds")]
    assert odds[["value", "low", "high"]].isna().all(axis=None)
    assert list(odds["note"].str.startswith("cannot be estimated")) == [True, True]
    assert "cannot be estimated" in (tmp_path / "out" / "report.html").read_text("utf-8")
    with zipfile.ZipFile(tmp_path / "out" / "panel_5.zip") as archive:
        validation = json.loads(archive.read("model.json"))["validation"]
    assert (validation["beats_chance"], validation["refusal"]) == (True, "")


def test_the_pages_give_each_cohort_its_own_assay_and_name_one_auc_to_report(tmp_path):
    cohorts = source(tmp_path, "a", *simulated(severity=4)), source(tmp_path, "b", *simulated("T", severity=0, seed=2))
    project = predict_project(*cohorts)
    method = predicting(finished(project))
    trained, tested = next(each.areas for each in method.assays if each.size == 5)
    shown = text_of(open_page(project, "performance", **{"performance-view": "A small assay"}))
    assert f"test cohort “b” is {tested.auc:.2f}" in shown
    assert f"is {trained.auc:.2f}" not in shown
    shown = text_of(open_page(project, "selection", **{"selection-view": "AUC by rank"}))
    assert "to report is that of the final score" in shown


def test_an_auc_on_a_minority_says_where_the_rest_went_and_makes_no_call():
    rng = np.random.default_rng(0)
    is_case = np.arange(30) % 2 == 0
    levels = rng.normal(0.2, 0.01, (30, 300))
    levels[is_case, :16] += 0.5
    # Each of 16 people has a quarter of the sites that differ, and a score takes five.
    levels[14:, :16] = np.where((np.arange(16)[:, None] // 2 + np.arange(16)) % 4 == 0, levels[14:, :16], np.nan)
    betas = pd.DataFrame(levels.T, [f"sim{n}" for n in range(300)], [f"S{n:02d}" for n in range(30)])
    sheet = pd.DataFrame({"sample": betas.columns, "phenotype": np.where(is_case, "case", "control")})
    found = methylsift.detect(sheet, betas.T, case="case", settings={"tv_cut": 0.2})
    held_out = found.summary["held_out"]
    assert 0 < held_out["people_scored"] < held_out["people_unscored"] == len(held_out["unscored_samples"])
    assert f"{held_out['people_scored']} of 30 people" in found.summary["claim"]
    assert set(found.scores["call"]) == {"cannot tell"}
    assert "too few sites" in found.scores.set_index("sample")["reason"][held_out["unscored_samples"][0]]


def test_shuffled_labels_show_that_levenes_test_finds_cpgs_in_sparse_noise():
    rng = np.random.default_rng(0)
    values = rng.beta(2, 5, (2000, 36))
    values[:1000] *= rng.random((1000, 36)) < 0.08
    values[1000:1100, :12] += 0.5
    ranking = rank_cpgs(prepare_training(values, np.arange(36) < 12, np.full(36, np.nan)), np.arange(2000).astype(str))
    counts = counts_table(ranking).query("direction == 'all'").set_index("test")
    assert counts.loc["t", "significant"] >= 100 > 10 * counts.loc["t", "shuffled_median"]
    assert counts.loc["levene", "shuffled_median"] > counts.loc["levene", "significant"] / 2 > 20
    assert f"t-test {counts.loc['t', 'significant']} ({counts.loc['t', 'shuffled_highest']})" in counts_note(ranking)
