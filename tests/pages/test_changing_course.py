"""Going back and changing things leaves nothing behind that no longer holds."""

import threading
import tomllib

import pytest
from streamlit.testing.v1 import AppTest

from core.figures.look import Look, Panels
from core.msspca import validation
from core.pipelines.edits import edit_cells
from core.pipelines.loading import set_training
from core.pipelines.snapshot import Snapshot
from core.project.jobs import latest_job, start_job
from core.project.trash import delete_project
from core.report import predict_charts
from core.report.bundle import result_files
from tests.pages_driver import open_page, text_of, widget
from tests.support import change, command, detect_project, finished, predict_project, simulated, source, write_counts

NAMED = Look(font_size=9, case_name="Carcinoma", control_name="Healthy")
UNNAMED = Look(font_size=9)


def test_names_of_the_groups_go_when_a_prediction_compares_others(tmp_path):
    project = predict_project(training := source(tmp_path, "train", *simulated()))
    change(project, look=NAMED)
    assert change(project, {"excluded": ("S001",), "age": ""}).look == NAMED
    assert change(project, {"case": "control"}).look == UNNAMED
    change(project, look=NAMED)
    set_training(project, training)
    assert project.read_plan().settings.look == UNNAMED


def test_names_and_a_cutoff_by_hand_go_when_a_detection_compares_others(tmp_path):
    project = detect_project(write_counts(tmp_path / "study").parent)
    change(project, look=NAMED, cutoff=5.0)
    assert "set by hand" in text_of(open_page(finished(project), "dmps"))
    edit_cells(project, 0, {"control01": {"group": "benign"}})
    assert (project.read_plan().settings.look, project.read_plan().settings.cutoff) == (NAMED, 5.0)
    pooled = change(project, {"controls": ("benign", "control")})
    assert (pooled.look, pooled.cutoff) == (UNNAMED, None)
    change(project, look=NAMED, cutoff=5.0)
    swapped = change(project, {"case": "control", "controls": ("case",)})
    assert (swapped.look, swapped.cutoff) == (UNNAMED, None)


def test_names_in_a_settings_file_go_when_an_option_names_another_case(tmp_path):
    sheet = write_counts(tmp_path / "study", n_sites=300)
    (settings := tmp_path / "mine.toml").write_text('design.case = "case"\nlook.case_name = "Carcinoma"\n')
    for case, name in (("case", "Carcinoma"), ("control", "")):
        assert command("detect", sheet, "--settings", settings, "--case", case, "--out", tmp_path)[0] == 0
        assert tomllib.loads((tmp_path / "settings.toml").read_text())["look"]["case_name"] == name


def test_cancelling_the_permutation_test_turns_it_off(tmp_path):
    project = finished(predict_project(source(tmp_path, "train", *simulated(n_cpgs=30))))
    change(project, permutations=9999)
    app = open_page(project, "checks", **{"checks-view": "Permutation test"})
    assert "out of date" not in text_of(app)
    (job := latest_job(project.folder)).cancel()
    job.wait()
    open_page(project, "checks", **{"checks-view": "Permutation test"})
    assert project.read_plan().settings.permutations == 0


def test_chosen_panels_join_the_figures(tmp_path, monkeypatch):
    project = finished(predict_project(source(tmp_path, "train", *simulated(n_cpgs=30))))
    change(project, look=Look(panels=Panels(("train_roc", "test1_roc", "cpgs_volcano"))))
    monkeypatch.setitem(vars(predict_charts.CHECKS), "charts", [])  # to be quick
    drawn = result_files(Snapshot.of(project), ["svg"])["figures/panels.svg"].decode()
    assert [f">{letter}</text>" in drawn for letter in "ABC"] == [True, True, False]


def test_projects_of_one_name_are_told_apart_and_a_deleted_one_is_missed(tmp_path):
    first, second = (predict_project(source(tmp_path, "train", *simulated())) for _ in range(2))
    assert (first.name, second.name[:13]) == ("train", "train, begun ")
    app = open_page(second, "data")
    assert "has been deleted" not in text_of(app)
    delete_project(second.id)
    assert "has been deleted" in text_of(app.run())


@pytest.mark.parametrize(("asked", "run"), [(2, 2), (50, 10)])
def test_cancelling_a_permutation_test_keeps_the_finished_one(tmp_path, monkeypatch, asked, run):
    project = predict_project(source(tmp_path, "train", *simulated(n_cpgs=30)))
    change(project, permutations=asked)
    with monkeypatch.context() as patch:
        patch.setattr(validation, "_permuted_auc", lambda *_: 1.0)  # each rivals the true labels, so it stops at ten
        change(finished(project), permutations=9999)
    open_page(project, "checks", **{"checks-view": "Permutation test"})
    (job := latest_job(project.folder)).cancel()
    job.wait()
    assert f"redone {run} times" in text_of(open_page(project, "checks", **{"checks-view": "Permutation test"}))


def test_exclusions_outlast_replacing_a_cohort_and_cleared_choices_are_named(tmp_path):
    betas, sheet = simulated(n_cpgs=30)
    project = predict_project(source(tmp_path, "train", betas, sheet), excluded=["S001", "S002"])
    change(project, shortlist_accuracy=0.6)
    app = open_page(project, "data")
    set_training(project, source(tmp_path, "mended", betas.drop(columns="S002"), sheet))
    assert "cleared: the shortlist threshold and the exclusion of “S002”" in text_of(app.run())
    assert "excluded by you: “S001”" in text_of(widget(app.selectbox, "Which group is the case?").select("case").run())


def test_edits_made_in_two_tabs_at_once_are_both_kept(tmp_path):
    project = finished(predict_project(source(tmp_path, "train", *simulated(n_cpgs=30))))
    first, second, third = (open_page(project, stem) for stem in ("quality", "quality", "grid"))
    first.multiselect[0].select("S001").run()
    assert "changed in another tab" in text_of(second.multiselect[0].select("S002").run())
    widget(third.number_input, "Random seed").set_value(7).run()
    settings = project.read_plan().settings
    assert (settings.design.excluded, settings.seed) == (("S001", "S002"), 7)


def test_a_view_that_waits_for_other_work_says_so(tmp_path):
    project = predict_project(source(tmp_path, "train", *simulated(n_cpgs=30)))
    released = threading.Event()
    job = start_job(project.folder, "other", lambda announce: released.wait(60))
    page = AppTest.from_function(waiting_page, args=(project,), default_timeout=60).run()
    released.set()
    job.wait()
    assert "waiting for the work below" in page.info[0].value


def waiting_page(project):
    from core.msspca.method import MsSpca
    from core.pipelines.snapshot import Snapshot
    from pages.widgets import work

    work.require(Snapshot.of(project).method(MsSpca), MsSpca.grid)
