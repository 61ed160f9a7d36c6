"""Samples that all have one genotype may be cultures of a cell line, and the user is asked."""

import pandas as pd
import pytest

import methylsift
from core.pipelines.snapshot import Snapshot
from tests.pages.test_questions import fault
from tests.pages_driver import open_page, text_of, widget
from tests.support import DATA, command, simulated, summary_in

FILES = DATA / "faults" / "cell_line.csv.gz", DATA / "faults" / "samples.csv"


def test_the_command_asks_and_the_settings_keep_the_answer(tmp_path):
    run = ["differences", *FILES, "--case", "case", "--out", tmp_path / "out"]
    code, _, error = command(*run)
    assert (code, "cultures of one cell line" in error, "--cell-line yes" in error) == (2, True, True)
    assert "have only 1 genotype, and count as 1 person" in command(*run, "--cell-line", "no")[1]
    assert summary_in(tmp_path / "out")["verdict"] == "too few samples"
    assert "holds for these cell lines" in command(*run, "--cell-line", "yes")[1]
    assert summary_in(tmp_path / "out")["verdict"] == "signal"
    assert "join_by_snps = false" in (tmp_path / "out" / "settings.toml").read_text("utf-8")


def test_it_is_asked_before_visits_which_the_answer_settles():
    sheet = pd.read_csv(FILES[1]).assign(day=["day 1", "day 2"] * 6)
    with pytest.raises(methylsift.InputError, match="cell line"):
        methylsift.differences(sheet, FILES[0], case="case")
    assert methylsift.differences(sheet, FILES[0], case="case", cell_line=True).verdict == "signal"
    with pytest.raises(methylsift.InputError, match="--visit none"):
        methylsift.differences(sheet, FILES[0], case="case", cell_line=False)


def test_the_data_page_asks_and_the_answer_can_be_taken_back():
    app = open_page(project := fault("cell_line", "samples", case="case"), "data")
    assert "cultures of one cell line" in text_of(app)
    widget(app.button, "Yes, each is a separate culture").click().run()
    assert "Ready to compare" in text_of(app)
    assert len(set(Snapshot.of(project).study.training.people)) == 12
    app.session_state["own-files"] = True
    joining = widget(app.run().checkbox, "Count samples with one genotype as one person")
    assert not joining.value
    joining.check()
    app.session_state["own-files"] = True
    app.run()
    assert len(set(Snapshot.of(project).study.training.people)) == 1


def test_the_question_on_visits_gives_the_values_of_those_whom_it_is_about():
    betas, sheet = simulated()
    sheet = sheet.assign(patient=sheet["sample"].replace({"S003": "S001"}).str.replace("S", "P"))
    with pytest.raises(methylsift.InputError, match=r"1 person has .* “age” \(“56”(,| and) “35”\)"):
        methylsift.differences(sheet, betas.T, case="case")
