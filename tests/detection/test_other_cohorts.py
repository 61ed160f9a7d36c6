"""The training cohort's cutoff and site classifier, applied unchanged to a test cohort."""

import numpy as np
import pandas as pd
import pytest

from core.report import detect_files
from tests.pages_driver import open_page, text_of
from tests.pipelines.support import BETAS, NEW, NEW_SHEET, SHEET
from tests.support import command, detecting, finished, project_of, simulated, source, summary_in, write_as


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
    calls = text_of(open_page(project, "performance", **{"performance-view": "Calls"}))
    assert ("Predictive values" in calls) == (set(downloaded["call"]) != {"cannot tell"}) == (severity > 0)
