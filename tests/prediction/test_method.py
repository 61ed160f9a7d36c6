"""Predicting several groups, a number or survival: honesty, and the command's files."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import methylsift
from core.errors import InputError
from tests.prediction.support import OUTCOMES, predictor, ridge_of, words_of
from tests.support import command, designed, summary_in, write_cohort, write_designed

METRICS = {"groups": "balanced_accuracy", "number": "r", "survival": "c_index"}
COLUMNS = {
    "groups": ["call", "probability_A", "probability_B", "probability_C"],
    "number": ["predicted", "low", "high"],
    "survival": ["score", "risk_group", "survival"],
}


@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_command_its_saved_model_and_an_assay(tmp_path, kind):
    design, options = OUTCOMES[kind]
    design = design | {"n_people": 120, "n_sites": 1000}  # so that the verdict is no matter of luck
    training, test = (write_designed(tmp_path, f"c{seed}", **design, effect=1.5, truth=0, seed=seed) for seed in (1, 2))
    out = tmp_path / "out"
    assert command("predict", *training, "--test", *test, *words_of(options), "--out", out)[0] == 0
    summary, scores = summary_in(out), pd.read_csv(out / "scores.csv").query("cohort == 'test1'")
    assert (summary["verdict"], summary["metric"]["name"]) == ("signal", METRICS[kind])
    assert min(summary["metric"]["nested_cv"], *summary["metric"]["test"]) > 0.6
    assert {"first_component", "covariates", "covariates_and_score"} <= set(summary["comparators"])

    betas = methylsift.read(test[0])
    alone = methylsift.load_model(out / "model.zip").score(betas.iloc[[3]])
    expected = scores[COLUMNS[kind]].iloc[[3]].reset_index(drop=True)
    pd.testing.assert_frame_equal(alone[COLUMNS[kind]], expected, check_dtype=False, atol=1e-3)
    noise = pd.DataFrame(np.random.default_rng(0).random((1, betas.shape[1])), ["noise"], betas.columns)
    assert list(methylsift.load_model(out / "model.zip").score(noise)["call"]) == ["cannot tell"]


@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_persons_label_never_touches_their_score(kind, monkeypatch):
    design, options = OUTCOMES[kind]
    sheet, betas = designed(**design, effect=0.5)
    first = ridge_of(sheet, betas, **options)
    folds = first.folds
    labels = [options.get("phenotype", "group"), *(["event"] if "event" in options else [])]
    held_out = first.training.sheet.index[folds[0]]
    sheet.loc[held_out, labels] = np.roll(sheet.loc[held_out, labels].to_numpy(), 1, axis=0)
    monkeypatch.setattr(type(first), "folds", folds)
    before, after = (each.nested.outputs for each in (first, ridge_of(sheet, betas, **options)))
    for name in before:
        np.testing.assert_allclose(before[name][folds[0], 0], after[name][folds[0], 0])
    assert not np.allclose(before["score"][folds[1]], after["score"][folds[1]])


def test_on_noise_the_risk_groups_survive_alike_and_get_no_call():
    differences, calls = [], []
    for seed in range(20):
        method = predictor("survival", n_sites=100, seed=seed)
        sides = method.table(0).groupby("risk_group")
        curves = (stats.CensoredData.right_censored(own["time"], own["event"] == 0) for _, own in sides)
        differences.append(stats.logrank(*curves).statistic)
        calls.append(method.scores(0)["risk_group"].notna().any())
    assert abs(np.mean(differences)) < 0.8
    assert sum(calls) <= 3


def test_prediction_intervals_hold_95_percent_of_held_out_people():
    tables = pd.concat([predictor("number", n_sites=100, seed=seed).table(0) for seed in range(10)])
    assert 0.92 < tables["true"].between(tables["low"], tables["high"]).mean() < 0.985


def test_probabilities_are_as_often_right_as_they_say():
    tables = pd.concat([predictor("groups", n_sites=200, effect=0.4, seed=seed).table(0) for seed in range(12)])
    assert tables["score"].mean() == pytest.approx((tables["likeliest"] == tables["group"]).mean(), abs=0.07)


def test_a_group_from_one_batch_alone_is_named_and_never_called():
    sheet, betas = designed(n_people=45, n_groups=3, effect=2)
    method = ridge_of(sheet.assign(plate=sheet["plate"].mask(sheet["group"] == "C", "own")), betas)
    assert method.confounded_groups == ["C"]
    assert "C" not in set(method.scores(0)["call"])


def test_a_test_cohort_may_lack_a_group_and_hold_a_new_one(tmp_path):
    training = write_designed(tmp_path, "a", n_people=45, n_groups=3, effect=2, truth=0, seed=1)
    sheet, betas = designed(n_people=30, n_groups=3, effect=2, truth=0, seed=2)
    test = write_cohort(tmp_path, "b", betas.T, sheet.replace({"group": {"B": "new"}}).reset_index())
    code, said, _ = command("predict", *training, "--test", *test, "--out", tmp_path / "out")
    assert code == 0
    assert "It has no “B”" in said
    assert "Training never saw “new”" in said
    assert summary_in(tmp_path / "out")["cohorts"][1]["people_scored"] == 20


def test_a_small_group_is_named_and_can_be_dropped_or_merged():
    sheet, betas = designed(n_people=45, n_groups=3)
    sheet.loc[sheet.index[:3], "group"] = "rare"
    with pytest.raises(InputError, match="“rare” has 3 people"):
        ridge_of(sheet, betas).check()
    for into, n_people in (("", 42), ("A", 45)):
        method = ridge_of(sheet, betas, settings={"design": {"merged": [["rare", into]]}})
        assert (method.training.outcome.group_names, len(method.training.people)) == (["A", "B", "C"], n_people)
