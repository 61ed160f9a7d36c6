"""Files saved in format 1, from simulated data. They are never regenerated: later versions must open them."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest

from core.project.project import Project
from core.workflow.detect import results
from core.workflow.detect.plan import DetectPlan
from core.workflow.predict import steps
from core.workflow.predict.plan import PredictPlan
from core.workflow.steps import Analysis
from tests.support import command

SAVED = Path(__file__).parent / "data" / "format_1"


@pytest.fixture
def saved(tmp_path):
    with zipfile.ZipFile(SAVED / "projects.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_a_saved_prediction_opens(saved):
    analysis = Analysis.of(Project(saved / "predict", PredictPlan))
    assert steps.study_of(analysis).training.is_case.sum() == 12
    assert len(analysis.result(steps.RANKING).table) == 30


def test_a_saved_detection_opens(saved):
    assert results.regions_table(Analysis.of(Project(saved / "detect", DetectPlan)))["shared_sites"].sum() > 0


NEW_SAMPLES = {
    "predict": ["test.csv"],
    "detect": ["counts/case05.cov", "counts/control01.cov"],
    "detect_matrix": ["array.csv"],
}


@pytest.fixture
def inputs(tmp_path):
    with zipfile.ZipFile(SAVED / "simulated_inputs.zip") as archive:
        archive.extractall(tmp_path / "inputs")
    return tmp_path / "inputs"


def assert_same_table(found, expected, **tolerance):
    expected = pd.read_csv(expected)
    pd.testing.assert_frame_equal(pd.read_csv(found)[expected.columns], expected, **tolerance)


def test_the_first_saved_model_gives_the_same_scores(tmp_path):
    assert command("score", SAVED / "model.zip", SAVED / "simulated_betas.csv", "--out", tmp_path)[0] == 0
    assert_same_table(tmp_path / "scores.csv", SAVED / "model_scores.csv", rtol=1e-9)


@pytest.mark.parametrize("kind", NEW_SAMPLES)
def test_saved_models_give_the_same_scores(tmp_path, inputs, kind):
    files = [inputs / name for name in NEW_SAMPLES[kind]]
    assert command("score", SAVED / kind / "model.zip", *files, "--out", tmp_path)[0] == 0
    assert_same_table(tmp_path / "scores.csv", SAVED / kind / "new_scores.csv", rtol=1e-9)
