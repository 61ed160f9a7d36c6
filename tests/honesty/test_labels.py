"""Labels stay with their samples."""

import codecs
import re

import pandas as pd
import pytest

from core.io.source import SourceFile
from core.pipelines.loading import CohortSource, add_count_files, add_test
from core.pipelines.snapshot import Snapshot
from tests.pages_driver import open_page, text_of, widget
from tests.support import (
    command,
    finished,
    predict_project,
    project_of,
    simulated,
    source,
    summary_in,
    write_as,
    write_cohort,
)

BETAS, SHEET = simulated(severity=3)
NEW, NEW_SHEET = simulated("T", severity=3, seed=2)


@pytest.mark.parametrize("heading", ["ID_REF", "cpg", "Probe ID", "marker", ""])
@pytest.mark.parametrize("lost", ["S003,", "S003,S004,"])
def test_a_header_that_lost_a_name_is_refused(file_of, heading, lost):
    text = BETAS.rename(index=lambda name: name.replace("sim", "cg")).to_csv(index_label=heading).replace(lost, "")
    code, _, error = command("read", file_of(text).path)
    assert code == 2
    assert "header" in error or "no sample name" in error


def test_a_sheet_whose_header_lost_a_name_is_refused(file_of):
    text = SHEET.to_csv(index=False).replace("phenotype,", "").replace("batch\n", "status\n")
    matrix = file_of(BETAS.to_csv(), "betas.csv").path
    assert (
        "one name short" in command("predict", matrix, file_of(text).path, "--case", "case", "--out", matrix.parent)[2]
    )


def test_tables_from_r_still_read(file_of):
    with_row_names = BETAS.to_csv(sep=" ", index_label=False, na_rep="NA")
    with_row_numbers = BETAS.reset_index().to_csv(sep=" ", index_label=False, na_rep="NA")
    for text in (with_row_names, with_row_numbers):
        assert "120 CpGs × 24 samples" in command("read", file_of(text).path)[1]


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("BMI≥30", "utf-8"),
        ("Aβ+", "utf-8"),
        ("Aβ+", "utf-8-sig"),
        ("Aβ+", "utf-16"),
        ("Müller", "cp1252"),
        ("µ", "utf-8"),
    ],
)
def test_short_sheets_keep_their_letters(file_of, label, encoding):
    sheet = file_of(codecs.encode(f"sample,group\nS01,{label}\nS02,other\n", encoding))
    assert f" {label}\n" in command("read", sheet.path)[1]


def test_a_test_label_follows_its_group_when_the_case_is_swapped_on_the_page(tmp_path):
    test = source(tmp_path, "test", NEW, NEW_SHEET.replace({"case": "Tumor", "control": "Normal"}))
    project = predict_project(source(tmp_path, "train", BETAS, SHEET), test)
    app = open_page(project, "data")
    widget(app.multiselect, "Test labels that also mean case").select("Tumor").run()
    widget(app.multiselect, "Test labels that also mean control").select("Normal").run()
    widget(app.selectbox, "Which group is the case?").select("control").run()
    assert widget(app.multiselect, "Test labels that also mean case").value == ["Normal"]
    assert re.search(
        r"“control” against “case” in column “phenotype” is (0\.9|1\.0)",
        text_of(open_page(finished(project), "performance")),
    )


def test_a_test_label_follows_its_group_when_an_option_swaps_the_case(tmp_path):
    training = write_cohort(tmp_path, "train", BETAS, SHEET)
    test = write_cohort(tmp_path, "test", NEW, NEW_SHEET.replace({"case": "Tumor", "control": "Normal"}))
    (settings := tmp_path / "mine.toml").write_text(
        '[design]\ncase="case"\ntest_cases=["Tumor"]\ntest_controls=["Normal"]'
    )
    for case in ("case", "control"):
        command("predict", *training, "--test", *test, "--settings", settings, "--case", case, "--out", tmp_path / case)
        assert summary_in(tmp_path / case)["auc"]["test"][0] > 0.9


def smokers_and_patients():
    yes_no = {"case": "yes", "control": "no"}
    training = SHEET.replace(yes_no).rename(columns={"phenotype": "smoker"})
    smokes = NEW_SHEET["phenotype"].replace(yes_no)
    return training, pd.DataFrame({"sample": NEW_SHEET["sample"], "disease": sorted(smokes), "smokes": smokes})


def test_the_command_asks_which_column_a_test_sheet_is_judged_on(tmp_path):
    training, test = smokers_and_patients()
    files = *write_cohort(tmp_path, "train", BETAS, training), "--test", *write_cohort(tmp_path, "test", NEW, test)
    arguments = "predict", *files, "--phenotype", "smoker", "--case", "yes", "--out", tmp_path / "out"
    code, _, error = command(*arguments)
    assert (code, "has no column “smoker”" in error) == (2, True)
    assert re.search(r"in column “smokes” is (0\.9|1\.0)", command(*arguments, "--test-phenotype", "smokes")[1])
    command(*arguments, "--test-phenotype", "none")
    assert summary_in(tmp_path / "out")["auc"]["test"] == [None]


def test_the_page_asks_which_column_a_test_sheet_is_judged_on(tmp_path):
    training, test = smokers_and_patients()
    project = predict_project(source(tmp_path, "train", BETAS, training), case="yes", phenotype="smoker")
    add_test(project, source(tmp_path, "test", NEW, test))
    app = open_page(project, "data")
    assert "This sheet has no column “smoker”" in text_of(app)
    assert "no labels" in text_of(app)
    widget(app.selectbox, "Which column holds this cohort's labels?").select("smokes").run()
    assert "12 “yes” and 12 “no”, by the column “smokes”" in text_of(app)


def test_scores_are_in_the_users_words(tmp_path, file_of):
    names = {"case": "tumour", "control": "normal"}
    training = write_cohort(tmp_path, "Leeds", BETAS, SHEET.replace(names))
    command("predict", *training, "--case", "tumour", "--out", tmp_path / "out")
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    assert set(scores["cohort_name"]) == {"Leeds"}
    assert scores["group_name"].equals(scores["group"].replace(names))
    assert scores["call_name"].equals(scores["call"].replace(names))

    files = [file_of(NEW[name].to_csv(index_label="ID_REF", header=["VALUE"]), f"{name}.csv").path for name in NEW][:3]
    command("score", tmp_path / "out" / "model.zip", *files, "--out", tmp_path / "new")
    new = pd.read_csv(tmp_path / "new" / "scores.csv")
    assert list(new["sample"]) == ["T001", "T002", "T003"]
    assert set(new["probability_of"]) == {"tumour"}


def test_row_numbers_are_never_taken_for_the_ids_of_numbered_samples(tmp_path, file_of):
    numbers = [str(number) for number in range(1, 25)]
    matrix = file_of(BETAS.set_axis(numbers, axis=1).to_csv(), "betas.csv").path
    rows = SHEET.assign(sample=numbers).sample(frac=1, random_state=0).set_axis(numbers)
    arguments = "--matrix", matrix, "--case", "case", "--out", tmp_path / "out"
    code, _, error = command("detect", file_of(rows.rename(columns={"sample": "id"}).to_csv()).path, *arguments)
    assert (code, "in different orders" in error) == (2, True)
    assert command("detect", file_of(rows.replace({"sample": {"7": "77"}}).to_csv()).path, *arguments)[0] == 0
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    assert list(scores["group"]) == list(SHEET["phenotype"][scores["sample"] - 1])


def test_added_count_files_keep_their_rows_of_either_sheet(tmp_path):
    folder, sheet = write_as("counts", tmp_path / "study", BETAS, SHEET)
    files = [SourceFile.at(folder / f"{sample}.cov") for sample in SHEET["sample"]]
    SHEET[:22].to_csv(sheet, index=False)
    project = project_of("detect", CohortSource(files[:20], SourceFile.at(sheet)))
    add_count_files(project, CohortSource(files[20:22]))
    SHEET[22:].rename(columns=str.upper).to_csv(sheet, index=False)
    add_count_files(project, CohortSource(files[22:], SourceFile.at(sheet)))
    assert (
        Snapshot.of(project).study.training.sheet.to_numpy().tolist()
        == SHEET.iloc[:, 1:].astype(str).to_numpy().tolist()
    )
