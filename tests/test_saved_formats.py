"""Files saved in format 1, from simulated data. They are never regenerated: later versions must open them."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest

from core.workflow.detect import results
from core.workflow.detect.plan import DetectPlan
from core.workflow.predict import steps
from core.workflow.predict.plan import PredictPlan
from core.workflow.project import Project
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


def test_a_saved_model_scores(tmp_path):
    assert command("score", SAVED / "model.zip", SAVED / "simulated_betas.csv", "--out", tmp_path)[0] == 0
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert len(scores) == 24
    assert scores["score"].nunique() > 1
