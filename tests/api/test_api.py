"""The Python API, against the command and against scikit-learn's own checks."""

import doctest

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info, threadpool_limits

import methylsift
from core.report.formats import csv_bytes
from tests.support import ROOT, run_method, simulated, summary_in, write_as, write_cohort

BETAS, SHEET = simulated(n_cpgs=300, severity=2.5)
NEW, NEW_SHEET = simulated("T", n_cpgs=300, severity=2.5, seed=2)


def test_the_manuals_examples_run(monkeypatch, home):
    monkeypatch.chdir(ROOT)
    found = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False, encoding="utf-8")
    assert (found.failed, found.attempted > 20, home.exists()) == (0, True, False)


@parametrize_with_checks([methylsift.MSSPCA()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_the_classifier_gives_the_commands_selected_and_frozen_scores(tmp_path):
    training, test = write_cohort(tmp_path, "a", BETAS, SHEET), write_cohort(tmp_path, "b", NEW, NEW_SHEET)
    run_method("predict", training, "--case", "case", "--out", tmp_path / "out", test=test)
    shuffled = np.random.default_rng(0).permutation(BETAS.index)
    betas, new = (methylsift.read(files[0])[shuffled] for files in (training, test))
    model = methylsift.MSSPCA().fit(betas, SHEET["phenotype"] == "case", ages=SHEET["age"])
    selected = pd.read_csv(tmp_path / "out" / "scores.csv").query("cohort == 'test1'")["score"]
    np.testing.assert_allclose(model.score_cohort(new), selected, atol=1e-5)
    frozen = methylsift.load_model(tmp_path / "out" / "model.zip").score(new)["score"]
    np.testing.assert_allclose(model.decision_function(new), frozen, atol=1e-4)


def test_groups_hold_a_persons_samples_out_together():
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(12), 3)
    noise = rng.normal(size=(12, 100))[people] + rng.normal(0, 0.05, (36, 100))
    apart, together = (methylsift.MSSPCA().fit(noise, people % 2, groups).grid_ for groups in (None, people))
    assert together["cv_accuracy"].mean() < 0.6 < 0.7 < apart["cv_accuracy"].mean()


@pytest.mark.parametrize("kind", ["matrix", "counts"])
def test_detect_gives_the_commands_tables(tmp_path, kind):
    training, test = write_as(kind, tmp_path / "a", BETAS, SHEET), write_as(kind, tmp_path / "b", NEW, NEW_SHEET)
    names = "--cohort-name", "train", "--cohort-name", "test1"
    run_method("detect", training, "--case", "case", "--seed", 3, *names, "--out", tmp_path / "out", test=test)
    runs = [methylsift.detect(*training[::-1], case="case", seed=3, test=[test[::-1]])]
    if kind == "matrix":
        runs.append(methylsift.detect(SHEET, BETAS.T, case="case", seed=3, test=[(NEW_SHEET, NEW.T)]))
    for found in runs:
        assert found.verdict == summary_in(tmp_path / "out")["verdict"]
        for name, table in found.tables.items():
            assert csv_bytes(table) == (tmp_path / "out" / f"{name}.csv").read_bytes(), name


def test_the_callers_tables_and_blas_threads_stay_as_they_were():
    percents = BETAS.T.astype(np.float32) * 100
    before = percents.copy()
    methylsift.MSSPCA().fit(percents, SHEET["phenotype"])  # loads every BLAS that is used
    with threadpool_limits(2, "blas"):
        threads = threadpool_info()
        methylsift.MSSPCA().fit(percents, SHEET["phenotype"]).predict(percents)
        methylsift.detect(SHEET, percents, case="case")
        assert threadpool_info() == threads
    assert percents.equals(before)


@pytest.mark.parametrize(
    ("sheet", "data", "options", "message"),
    [
        (SHEET, BETAS.rename(index=lambda name: name.replace("sim", "cg")), {}, "transpose"),
        (SHEET, BETAS.T.reset_index(), {}, "text among the values"),
        (SHEET, None, {}, "There are no data"),
        (SHEET, BETAS.T, {"settings": {"sed": 1}}, "no such setting"),
        (SHEET.assign(phenotype=["csae", *SHEET["phenotype"][1:]]), BETAS.T, {}, "“csae”"),
    ],
)
def test_bad_tables_are_explained(sheet, data, options, message):
    with pytest.raises(methylsift.InputError, match=message):
        methylsift.detect(sheet, data, case="case", **options)


def test_labels_may_be_numbers_with_gaps():
    coded = SHEET.assign(phenotype=SHEET["phenotype"].eq("case").astype(float).mask(SHEET.index == 0))
    found = methylsift.detect(coded, BETAS.T, case=1)
    assert (found.summary["groups"], len(found.scores)) == ({"case": "1", "control": "0"}, 23)
