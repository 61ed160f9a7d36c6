"""The Data page shows every guess about the sheet, and asks what it cannot tell."""

import pandas as pd

from core.pipelines import loading
from core.pipelines.plan import Plan
from core.pipelines.snapshot import Snapshot
from core.project.project import Project
from tests.pages_driver import open_page, text_of, widget
from tests.support import DATA, change, finished, simulated, source, source_at

FAULTS = DATA / "faults"


def loaded(files, **design):
    loading.set_training(project := Project.create(Plan), files)
    change(project, design)
    return project


def fault(matrix, sheet, **design):
    return loaded(source_at("Simulated", FAULTS / f"{matrix}.csv.gz", FAULTS / f"{sheet}.csv"), **design)


def test_the_table_gives_each_columns_type_role_range_and_odd_cells():
    app = open_page(project := fault("confounded", "covariate_code", case="case"), "data")
    columns, cells = (each.value for each in app.dataframe[:2])
    assert columns[["column", "type", "role", "cells"]].to_numpy().tolist() == [
        ["group", "category", "outcome", ""],
        ["age", "number", "covariate", "888.0"],
    ]
    assert (columns["values"][0], columns["values"][1].endswith("1 missing")) == ("case (30), control (30)", True)
    assert cells.to_numpy().tolist() == [["age", "S1", "888.0", "missing: far from all other values"]]
    widget(app.checkbox, "The extreme values of `age` are true").check().run()
    assert Snapshot.of(project).study.training.variables["age"].max() == 888


def test_visits_are_asked_about_and_the_answer_can_be_taken_back():
    project = fault("trial", "trial_samples", case="drug")
    assert "Answer this on the Data page" in text_of(open_page(project, "differences"))
    assert not Snapshot.of(project).why_not(), "Quality needs no answer"
    app = open_page(project, "data")
    assert ("would be averaged" in text_of(app), "--visit" in text_of(app)) == (True, False)
    widget(app.button, "Average them").click().run()
    assert "Ready to compare" in text_of(app)
    next(box for box in app.checkbox if box.label.startswith("Average")).uncheck().run()
    widget(app.button, "Use only `post`").click().run()
    assert "Ready to compare" in text_of(app)
    assert set(Snapshot.of(project).study.training.sheet["visit"]) == {"post"}


def test_an_answer_does_not_outlive_its_phenotype():
    project = fault("survival", "survival_samples", phenotype="os_months", compares="trait")
    widget(open_page(project, "data").button, "No time is censored: test it as a number").click().run()
    assert not Snapshot.of(project).why_not_ready
    assert change(project, {"phenotype": "os_event"}).design.event == ""


def test_picked_cpgs_are_asked_about_under_the_verdict():
    app = open_page(finished(fault("top_of_noise", "top_of_noise_samples", case="case")), "differences")
    app.radio[0].set_value("here").run()
    assert "were chosen on these same samples.\nSuch CpGs" in text_of(open_page_again(app))


def open_page_again(app):
    """Once the verdict has been worked out in the background."""
    for _ in range(100):
        if "Such CpGs" in text_of(app.run()):
            break
    return app


def test_ticks_made_while_studying_age_leave_the_defaults_of_another_phenotype(tmp_path):
    betas, sheet = simulated()
    sheet = sheet.assign(smoking=["never", "current", "former"] * 8, bmi=pd.Series(range(24)) * 7 % 24 + 18.5)
    project = loaded(source(tmp_path, "a", betas, sheet), phenotype="age", compares="trait")
    app = open_page(project, "data")
    widget(app.multiselect, "Other columns to adjust for").select("bmi").run()
    widget(app.checkbox, "`batch`").uncheck().run()
    widget(app.selectbox, "Phenotype column").select("phenotype").run()
    widget(app.selectbox, "Which group is the case?").select("case").run()
    assert Snapshot.of(project).study.covariates_of(0) == ["age", "smoking", "bmi"]
