"""Test cohorts serve both methods, and one project reports both."""

import html

import numpy as np
import pandas as pd
import pytest

from core.pipelines.loading import add_test, set_training
from core.pipelines.places import source_at
from core.pipelines.plan import Plan
from core.project.project import Project
from core.report import detect_files
from pages.widgets.navigation import DETECT
from tests.pages_driver import open_page, text_of
from tests.support import (
    command,
    detect_project,
    detecting,
    finished,
    predict_project,
    project_of,
    run_method,
    simulated,
    source,
    summary_in,
    write_as,
    write_cohort,
    write_counts,
)

BETAS, SHEET = simulated(n_cases=8, n_controls=8, n_cpgs=600, severity=3)
NEW, NEW_SHEET = simulated("T", 6, 6, n_cpgs=600, severity=3, seed=2)
methods = pytest.mark.parametrize("method", ["predict", "detect"])


def numbered_from_one(levels, sheet):
    numbers = [str(number + 1) for number in range(len(sheet))]
    return levels.set_axis(numbers, axis=1), sheet.assign(sample=numbers, patient=numbers)


@methods
@pytest.mark.parametrize("kind", ["matrix", "counts"])
def test_independent_studies_may_both_number_their_patients_from_one(tmp_path, method, kind):
    training = write_as(kind, tmp_path / "Leeds", *numbered_from_one(BETAS, SHEET))
    test = write_as(kind, tmp_path / "York", *numbered_from_one(NEW, NEW_SHEET))
    code, _, error = run_method(method, training, "--case", "case", "--out", tmp_path / "out", test=test)
    assert code == 0, error
    assert summary_in(tmp_path / "out")["auc"]["test"][0] > 0.9
    assert set(pd.read_csv(tmp_path / "out" / "scores.csv")["cohort_name"]) == {"Leeds", "York"}


def test_a_detections_test_scores_are_those_of_its_saved_model_and_use_no_label(tmp_path):
    training = write_as("counts", tmp_path / "Leeds", BETAS, SHEET)
    found = []
    for name, sheet in (("true", NEW_SHEET), ("flipped", NEW_SHEET.replace({"case": "control", "control": "case"}))):
        folder, test = write_as("counts", tmp_path / name, NEW, sheet)
        assert command("detect", training[1], "--test", test, "--case", "case", "--out", tmp_path / "out")[0] == 0
        found.append(pd.read_csv(tmp_path / "out" / "scores.csv").query("cohort == 'test1'"))
        assert (summary_in(tmp_path / "out")["auc"]["test"][0] > 0.5) == (name == "true")
    command("score", tmp_path / "out" / "model.zip", folder, "--out", tmp_path / "new")
    alone = pd.read_csv(tmp_path / "new" / "scores.csv")
    for scores in found:
        np.testing.assert_allclose(scores["score"], alone["score"], atol=1e-6)
        assert list(scores["call"]) == list(alone["call"])


@pytest.mark.parametrize("severity", [0, 3])
def test_the_screen_and_the_download_of_a_detections_test_cohort_agree(tmp_path, severity):
    training = source(tmp_path, "Leeds", *simulated(n_cases=8, n_controls=8, n_cpgs=600, severity=severity, seed=2))
    project = finished(project_of("detect", training, source(tmp_path, "York", NEW, NEW_SHEET)))
    downloaded = detect_files.scores_table(detecting(project)).query("cohort == 'test1'")
    shown = open_page(project, "performance", **{"performance-view": "Each sample"}).dataframe[0].value
    assert list(shown["call"]) == list(downloaded["call_name"])
    calls = text_of(open_page(project, "performance", **{"performance-view": "Calls and indicators"}))
    assert ("Predictive values" in calls) == (set(downloaded["call"]) != {"cannot tell"}) == (severity > 0)


def test_both_methods_run_on_one_load_and_share_one_report(tmp_path):
    project = finished(
        predict_project(source(tmp_path, "Leeds", BETAS, SHEET), source(tmp_path, "York", NEW, NEW_SHEET))
    )
    app = open_page(project, "differences")
    assert "MS-SPCA suits a matrix" in text_of(app)
    assert {"Next: Predict a phenotype", "Detect a signal"} <= {button.label for button in app.button}
    app.switch_page(str(DETECT.page("performance"))).run()
    assert project.read_plan().methods == ("detect", "differences", "predict")
    assert command("export", finished(project).folder, "--out", tmp_path / "out")[0] == 0
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    for method in ("predict", "detect"):
        assert html.escape(summary_in(tmp_path / "out" / method)["cohorts"]["test1"]["claim"][:40]) in report
        files = [(tmp_path / f"{name}.csv", tmp_path / f"{name}_sheet.csv") for name in ("Leeds", "York")]
        run_method(method, files[0], "--case", "case", "--out", tmp_path / method, test=files[1])
        assert (tmp_path / method / "scores.csv").read_bytes() == (
            tmp_path / "out" / method / "scores.csv"
        ).read_bytes()


def test_signal_detection_is_suggested_for_counts(tmp_path):
    project = detect_project(write_counts(tmp_path / "study").parent)
    finished(project)
    assert "Next: Detect a signal" in {button.label for button in open_page(project, "differences").button}


def test_names_tell_cohorts_apart_when_their_files_do_not(tmp_path):
    project = Project.create(Plan)
    for load, folder, files in ((set_training, "Leeds 2026", (BETAS, SHEET)), (add_test, "data", (NEW, NEW_SHEET))):
        (tmp_path / folder).mkdir()
        matrix, sheet = write_cohort(tmp_path / folder, "betas", *files)
        load(project, source_at(str(matrix), str(sheet)))
    first, second = (each.name for each in project.read_plan().cohorts)
    assert (project.name, first) == ("Leeds 2026", "Leeds 2026")
    assert set(second.split(" and ")) == {"6 case", "6 control"}


def test_export_explains_what_it_cannot_do(tmp_path, file_of):
    set_training(unfinished := Project.create(Plan), source(tmp_path, "Leeds", BETAS, SHEET))
    for place, message in (
        (unfinished.folder, "The case is not named"),
        (tmp_path / "nothing", "no such folder or file"),
        (tmp_path, "missing or damaged"),
        (file_of("text").path, "not a Methylsift project"),
    ):
        code, _, error = command("export", place, "--out", tmp_path / "out")
        assert (code, message in error, (tmp_path / "out").exists()) == (2, True, False)
