"""Files saved in earlier formats, from simulated data. They are never regenerated: later versions must open them."""

import json
import shutil
import tomllib
import zipfile

import numpy as np
import pandas as pd
import pytest

from core.pipelines.plan import Plan
from core.pipelines.snapshot import Snapshot
from core.project.project import Project, list_projects
from core.project.score_book import book_of_saved_model, model_id, saved_models
from core.report.score_notes import new_sample_cautions
from core.report.story import all_figures
from tests.pages_driver import open_page, read_every_view, text_of, widget
from tests.support import DATA, command, detecting, finished, folder_contents, predicting, summary_in

SAVED = DATA / "format_1"
NEW_SAMPLES = {
    "predict": ["test.csv"],
    "detect": ["counts/case05.cov", "counts/control01.cov"],
    "detect_matrix": ["array.csv"],
}
RUNS = {
    "predict": ["predict", "train.csv", "train_sheet.csv", "--test", "test.csv", "test_sheet.csv"],
    "detect": ["detect", "counts/samples.csv"],
    "detect_matrix": ["detect", "array_sheet.csv", "--matrix", "array.csv"],
}
FORMAT_3 = DATA / "format_3"
FORMAT_2 = DATA / "format_2"


@pytest.fixture
def saved(tmp_path):
    with zipfile.ZipFile(SAVED / "projects.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_a_saved_prediction_opens(saved):
    method = predicting(Project.open(Plan, saved / "predict"))
    assert (method.training.is_case.sum(), len(method.ranking.table)) == (12, 30)


def test_a_saved_detection_opens(saved):
    assert detecting(Project.open(Plan, saved / "detect")).site_summary.n_significant > 0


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


def flat(settings):
    """With one [reading] as a list of one, as it is now written."""
    reading = settings["reading"]
    settings = settings | {"reading": reading if isinstance(reading, list) else [reading]}
    return pd.json_normalize(settings).iloc[0].to_dict()


def assert_as_saved(out, kind):
    found, expected = (pd.read_csv(each / "scores.csv") for each in (out, SAVED / kind))
    # Format 1 rounded a detection's betas to four decimals, which can change the last site of a fold's signature.
    scores = found["selected_score" if kind == "predict" else "score"]
    np.testing.assert_allclose(scores, expected["score"], atol=1e-3 if kind == "detect_matrix" else 1e-5)
    unchanged = ["cohort", "sample", "group", *(() if kind == "predict" else ["call"])]
    assert found[unchanged].equals(expected[unchanged])
    before, after = (flat(tomllib.loads((each / "settings.toml").read_text("utf-8"))) for each in (SAVED / kind, out))
    assert {name: after.get(name) for name in before} == before
    assert summary_in(out)["verdict"] == summary_in(SAVED / kind).get("verdict", "inconclusive")
    assert ("very few CpGs" in summary_in(out)["reason"]) == (kind == "predict")


@pytest.mark.parametrize("form", ["archive", "folder"])
@pytest.mark.parametrize("kind", RUNS)
def test_a_saved_project_gives_its_results_with_no_original_file(tmp_path, kind, form):
    place = SAVED / kind / "project.methylsift.zip"
    if form == "folder":
        shutil.unpack_archive(place, place := tmp_path / "project")
    before = folder_contents(tmp_path / "project")
    code, _, error = command("export", place, "--out", tmp_path / "out")
    assert code == 0, error
    assert_as_saved(tmp_path / "out", kind)
    assert (tmp_path / "out" / "genes.csv").exists() == (kind == "detect")
    assert folder_contents(tmp_path / "project") == before


@pytest.mark.parametrize("kind", RUNS)
def test_a_saved_project_opens_in_the_app_where_it_lies(home, kind):
    shutil.unpack_archive(SAVED / kind / "project.methylsift.zip", home / "projects" / "0123456789ab")
    (listing,) = list_projects()
    project = finished(Project.find(Plan, listing.id))
    snapshot = Snapshot.of(project)
    assert project.name.startswith("Simulated")
    assert "excluded by you" in read_every_view(project, "data", "performance", "figures")["data"]
    assert set(snapshot.settings.look.panels.figures or ()) <= set(all_figures(snapshot))
    assert bool(snapshot.genes.sets) == (kind != "detect_matrix")
    assert (snapshot.genes.of_probes is not None) == (kind == "predict")


def test_saved_detections_keep_their_pooled_controls_but_never_a_misspelt_case(tmp_path, inputs):
    shutil.unpack_archive(SAVED / "detect" / "project.methylsift.zip", tmp_path / "project")
    assert set(Project.open(Plan, tmp_path / "project").read_plan().settings.design.controls) == {"control", "healthy"}
    sheet = inputs / "counts" / "samples.csv"
    sheet.write_text(sheet.read_text("utf-8").replace("healthy", "csae"), "utf-8")
    code, _, error = command(
        "detect", sheet, "--settings", SAVED / "detect" / "settings.toml", "--out", tmp_path / "out"
    )
    assert (code, "“csae”" in error) == (2, True)


@pytest.mark.parametrize("kind", RUNS)
def test_saved_settings_replay(tmp_path, inputs, monkeypatch, kind):
    monkeypatch.chdir(inputs)
    code, _, error = command(*RUNS[kind], "--settings", SAVED / kind / "settings.toml", "--out", tmp_path / "out")
    assert code == 0, error
    assert_as_saved(tmp_path / "out", kind)


def test_a_project_of_format_2_keeps_its_settings_and_scores(tmp_path):
    assert command("export", FORMAT_2 / "project.methylsift.zip", "--out", tmp_path)[0] == 0
    before, after = (flat(tomllib.loads((each / "settings.toml").read_text("utf-8"))) for each in (FORMAT_2, tmp_path))
    assert {name: after.get(name) for name in before} == before
    found, expected = (pd.read_csv(each / "scores.csv")[["sample", "score"]] for each in (tmp_path, FORMAT_2))
    pd.testing.assert_frame_equal(found, expected, atol=1e-4)


def test_a_project_of_format_3_keeps_its_settings_scores_and_comparison(tmp_path):
    code, printed, _ = command("export", FORMAT_3 / "project.methylsift.zip", "--out", tmp_path)
    assert (code, "results were from Methylsift 0.3" in printed) == (0, True)
    before, after = (flat(tomllib.loads((each / "settings.toml").read_text("utf-8"))) for each in (FORMAT_3, tmp_path))
    assert {name: after.get(name) for name in before} == before
    found, expected = (pd.read_csv(each / "scores.csv")[["sample", "score"]] for each in (tmp_path, FORMAT_3))
    pd.testing.assert_frame_equal(found, expected, atol=1e-4)
    found, expected = (pd.read_csv(each / "cohort_aucs.csv")["auc"] for each in (tmp_path, FORMAT_3))
    pd.testing.assert_series_equal(found, expected)


def test_a_project_of_format_4_keeps_its_settings_and_sites(tmp_path):
    saved = DATA / "format_4"
    code, printed, _ = command("export", saved / "project.methylsift.zip", "--out", tmp_path)
    assert (code, "results were from Methylsift 0.4.0" in printed) == (0, True)
    before, after = (flat(tomllib.loads((each / "settings.toml").read_text("utf-8"))) for each in (saved, tmp_path))
    assert {name: after.get(name) for name in before} == before
    expected = pd.read_csv(saved / "differences.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "differences.csv")[expected.columns], expected, rtol=1e-4)


def test_a_comparison_of_cohorts_in_format_1_is_exported(tmp_path):
    shutil.unpack_archive(SAVED / "predict" / "project.methylsift.zip", place := tmp_path / "project")
    shutil.copytree(next(place.glob("results/ranking-*")), place / "results" / "cohorts-0a")  # as format 1 named it
    assert command("export", place, "--out", tmp_path / "out")[0] == 0
    assert len(pd.read_csv(tmp_path / "out" / "cohort_aucs.csv")) == 2


def test_an_upgrade_is_announced_until_it_has_been_read(home):
    shutil.unpack_archive(FORMAT_3 / "project.methylsift.zip", folder := home / "projects" / "0123456789ab")
    app = open_page(project := Project.find(Plan, folder.name), "data")
    assert "may differ from those that you noted" in text_of(app)
    (changes,) = (each.value for each in app.markdown if "Results of 0.3 that may have been wrong" in each.value)
    assert "Results of 0.2" not in changes
    widget(app.button, "I have read this").click().run()
    assert "may differ" not in text_of(app) + text_of(open_page(project, "quality"))
    manifest = json.loads((folder / "project.json").read_text("utf-8"))
    (folder / "project.json").write_text(json.dumps(manifest | {"version": "0.3.9"}))
    assert Project.find(Plan, folder.name).read_plan().upgraded_from == "0.3.9"


@pytest.mark.parametrize("name", ["predict_model", "predict_panel_5", "detect_model", "detect_panel_5"])
def test_models_of_format_2_score_as_they_did(tmp_path, name):
    """They were saved from simulated data, and are never regenerated."""
    assert command("score", FORMAT_2 / f"{name}.zip", FORMAT_2 / "simulated_betas.csv", "--out", tmp_path)[0] == 0
    expected = pd.read_csv(FORMAT_2 / f"{name}_scores.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "scores.csv").iloc[:, : expected.shape[1]], expected, rtol=1e-9
    )


def test_a_model_of_format_2_in_the_home_folder_keeps_its_scores(home):
    shutil.unpack_archive(FORMAT_2 / "home.zip", home)
    ((key, saved),) = saved_models().items()
    earlier = book_of_saved_model(key).of(saved.model)
    assert (key, new_sample_cautions(earlier)) == (f"model-{model_id(saved.model)}", [])
    values = pd.read_csv(FORMAT_2 / "simulated_betas.csv", index_col=0).loc[saved.model.all_ids].to_numpy()
    np.testing.assert_allclose(saved.model.score(values)["score"], earlier["score"], atol=1e-5)
