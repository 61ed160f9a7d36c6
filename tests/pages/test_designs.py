"""Survival, visits, contrasts, features, replication and thresholds, by their pages."""

from core.differences.method import DifferentialMethylation
from core.pipelines.loading import add_test, set_training
from core.pipelines.plan import Plan
from core.pipelines.snapshot import Snapshot
from core.project.project import Project
from tests.pages_driver import open_page, read_every_view, text_of, widget
from tests.support import change, designed, source, source_at, write_designed


def loaded(folder, **design):
    set_training(project := Project.create(Plan), source_at("A", *write_designed(folder, seed=1, truth=1, **design)))
    return project


def finished(project):
    method = Snapshot.of(project).method(DifferentialMethylation)
    method.run(method.main_steps)
    return project


def test_two_picks_lead_from_a_sheet_with_times_to_survival_curves(tmp_path):
    project = loaded(tmp_path, n_people=60, share_with_event=0.6, effect=1)
    app = open_page(project, "data")
    widget(app.selectbox, "Phenotype column").select("time").run()
    widget(app.selectbox, "What does it hold?").select_index(0).run()
    assert "the time in “time”, where an event means that “event” is “1”" in text_of(app)
    assert "test of proportional hazards" in read_every_view(finished(project), "quality", "differences")["differences"]
    app = open_page(project, "data")
    widget(app.selectbox, "What does it hold?").select_index(1).run()
    assert "looks like a time of follow-up" in text_of(app)


def test_the_question_on_visits_leads_to_each_persons_change(tmp_path):
    project = loaded(tmp_path, n_people=16, n_visits=3, effect=1.5)
    change(project, {"case": "case"})
    app = open_page(project, "data")
    widget(app.button, "Compare each person's change").click().run()
    assert "on each person's change from “week 0” to “week 12” and “week 24”" in text_of(app)
    assert (
        "The change from “week 0” differs with “group”"
        in read_every_view(finished(project), "quality", "differences")["differences"]
    )


def test_thresholds_tiles_and_a_test_cohort(tmp_path):
    project = loaded(tmp_path, effect=1)
    change(project, {"case": "case"}, features=("tiles",))
    add_test(project, source_at("B", *write_designed(tmp_path, "b", seed=2, truth=1, effect=1)))
    assert "change the same way" in read_every_view(finished(project), "differences")["differences"]
    app = open_page(
        project, "differences", **{"differences-view": "Features", "features-view": "Test promoters, tiles or your own"}
    )
    assert "of 80 tiles reach q < 0.05" in text_of(app)
    widget(app.number_input, "Least difference").set_value(0.9).run()
    assert project.read_plan().settings.min_difference == 0.9
    text = text_of(open_page(finished(project), "differences"))
    assert "No site reaches q < 0.05 and a difference of at least 0.9" in text


def test_contrasts_that_a_batch_rules_out_are_named_and_not_offered(tmp_path):
    sheet, betas = designed(n_people=45, n_groups=3, effect=2)
    sheet["plate"] = sheet["plate"].mask(sheet["group"] == "A", "own")
    project = Project.create(Plan)
    set_training(project, source(tmp_path, "A", betas.T, sheet.reset_index()))
    change(project, {"compares": "all groups"})
    assert "and 3 more could not be tested" in read_every_view(finished(project), "differences")["differences"]


def test_an_open_question_leads_from_the_report_back_to_data(tmp_path):
    project = loaded(tmp_path, n_people=16, n_visits=2)
    change(project, {"case": "case"})
    text = text_of(open_page(project, "figures"))
    assert ("Answer this on the Data page" in text, "--visit" in text) == (True, False)
