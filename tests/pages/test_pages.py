"""The pages, clicked through without a browser."""

from core.msspca.method import MsSpca
from tests.pages_driver import open_page, read_every_view, text_of, widget
from tests.support import (
    finished,
    predict_project,
    predicting,
    simulated,
    source,
)


def test_pages_work_with_one_unlabelled_test_sample_and_no_ages(tmp_path):
    betas, sheet = simulated("T", 1, 0)
    training_betas, training_sheet = simulated()
    sources = (
        source(tmp_path, "train", training_betas, training_sheet.drop(columns="age")),
        source(tmp_path, "new", betas, sheet[["sample"]]),
    )
    project = finished(predict_project(*sources))
    assert "takes at least three samples" in read_every_view(project)["selection"]
    for stem, expected in (("quality", "at least three samples"), ("performance", "Accuracy cannot be measured")):
        assert expected in text_of(open_page(project, stem).selectbox[0].select_index(1).run())


def test_a_column_that_a_method_cannot_use_is_explained_wherever_it_matters(tmp_path):
    project = predict_project(source(tmp_path, "train", *simulated()))
    assert "not a number" in text_of(widget(open_page(project, "data").selectbox, "Age column").select("batch").run())
    assert "not a number" in text_of(open_page(project, "ranking"))


def test_renaming_a_cohort_keeps_every_result_and_refuses_a_name_in_use(tmp_path):
    sources = source(tmp_path, "train", *simulated()), source(tmp_path, "test", *simulated("T", seed=2))
    project = finished(predict_project(*sources))
    predicting(project).run([MsSpca.cohort_comparison])

    def rename(old, new):
        app = open_page(project, "data")
        return text_of(next(field for field in app.text_input if field.value == old).set_value(new).run())

    assert "Another cohort is called “test”" in rename("train", "test")
    assert "Site 1: 24 samples" in rename("train", "Site 1")
    assert "Site 2: 24 samples" in rename("test", "Site 2")
    assert not predicting(project).pending([*predicting(project).main_steps, MsSpca.cohort_comparison])
    assert "In “Site 2”" in text_of(open_page(finished(project), "performance"))


def test_a_stale_tab_does_not_write_its_old_settings_back(tmp_path):
    project = finished(predict_project(source(tmp_path, "train", *simulated())))
    stale, fresh = open_page(project, "grid"), open_page(project, "grid")
    fresh.checkbox[0].check().run()
    fresh.number_input[0].set_value(0.5).run()
    stale.run()
    assert project.read_plan().settings.shortlist_accuracy == stale.number_input[0].value == 0.5
    fresh.checkbox[0].uncheck().run()
    assert project.read_plan().settings.shortlist_accuracy is None
