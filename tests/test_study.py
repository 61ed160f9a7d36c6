"""Awkward and bad studies. A refusal names its cause and leaves the project as it was."""

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.report.bundle import result_files
from core.report.spreadsheets import csv_bytes
from core.workflow.predict import claims, steps
from core.workflow.predict.plan import add_test, load_cohort, set_training
from core.workflow.steps import Analysis
from tests.support import folder_contents, predict_project, simulated, source

BETAS, SHEET = simulated()
TEST_BETAS, TEST_SHEET = simulated("T", seed=2)
PEOPLE = [f"p{number}" for number in range(24)]


def study_from(tmp_path, betas=BETAS, sheet=SHEET, **design):
    return steps.study_of(Analysis.of(predict_project(source(tmp_path, "train", betas, sheet), **design)))


BAD_TRAINING = {
    "one class": (BETAS, SHEET.assign(phenotype="case"), "only one class, “case”"),
    "too few samples": (BETAS.iloc[:, :7], SHEET, "Too few samples.*at least 5 people"),
    "too few people": (BETAS, SHEET.assign(patient=SHEET["phenotype"]), "12 samples from 1 person"),
    "no shared ids": (BETAS.add_prefix("GSM", axis=1), SHEET, "No sample id is shared.*“GSMS001”.*“S001”"),
    "repeated in the sheet": (BETAS, pd.concat([SHEET, SHEET[:1]]), "repeated in column “sample”: “S001”"),
    "repeated in the matrix": (BETAS.rename(columns={"S002": "S001"}), SHEET, "repeated in the header: “S001”"),
    "text": (BETAS.assign(S003="low"), SHEET, "text among the values: “low” in column “S003”"),
    "one sample twice": (BETAS.assign(S002=BETAS["S001"]), SHEET, "“S001”.*“S002”.*same values"),
    "one sample in percent": (BETAS.assign(S004=BETAS["S004"] * 100), SHEET, "Most values are betas.*“S004”"),
    "-999 for missing": (BETAS.fillna(-999), SHEET, "-999"),
    "few CpGs": (BETAS[:4], SHEET, "only 4 CpGs"),
}
BAD_TESTS = {
    "no shared CpGs": (TEST_BETAS.add_prefix("x", axis=0), TEST_SHEET, "share no CpGs"),
    "same name": (TEST_BETAS.rename(columns={"T001": "S001"}), TEST_SHEET.replace("T001", "S001"), "in both.*“S001”"),
    "same values": (TEST_BETAS.assign(T005=BETAS["S009"].round(3)), TEST_SHEET, "“S009”.*“T005”.*same values"),
    "same person": (TEST_BETAS, TEST_SHEET.assign(donor=["p3", *"abcdefghijklmnopqrstuvw"]), "gave “T001”"),
    "transformed": (TEST_BETAS - 0.5, TEST_SHEET, "one holds betas and the other transformed values"),
    "no values": (TEST_BETAS * np.nan, TEST_SHEET, "No sample is left"),
}


@pytest.mark.parametrize(
    ("load", "betas", "sheet", "message"),
    [pytest.param(set_training, *case, id=name) for name, case in BAD_TRAINING.items()]
    + [pytest.param(add_test, *case, id=f"test: {name}") for name, case in BAD_TESTS.items()],
)
def test_bad_input_is_refused_and_changes_nothing(tmp_path, load, betas, sheet, message):
    project = predict_project(source(tmp_path, "good", BETAS, SHEET.assign(patient=PEOPLE)))
    before = folder_contents(project.folder)
    with pytest.raises(InputError, match=message):
        load(project, source(tmp_path, "bad", betas, sheet))
    assert folder_contents(project.folder) == before


@pytest.mark.parametrize(
    ("sheet", "design", "message"),
    [
        (SHEET, {"case": "tumour"}, "No sample has the label “tumour”.*“case” and “control”"),
        (SHEET, {"age": "years"}, "no column “years”"),
        (SHEET, {"subject": "who"}, "no column “who”"),
        (SHEET, {"controls": ["case"]}, "both case and control"),
        (SHEET.rename(columns={"phenotype": "colour"}), {}, "--phenotype"),
        (SHEET.assign(age=[">89", *SHEET["age"][1:]]), {}, "age of “S001”.*“>89”"),
        (SHEET.assign(phenotype=["contrl", *SHEET["phenotype"][1:]]), {}, "“contrl” and “control”.*--control"),
    ],
)
def test_bad_design_is_refused(tmp_path, sheet, design, message):
    with pytest.raises(InputError, match=message):
        study_from(tmp_path, sheet=sheet, **design)


def test_every_sample_left_out_is_listed_with_its_reason(tmp_path):
    sheet = SHEET.replace("S001", "ghost").assign(phenotype=["case", "", "other", *SHEET["phenotype"][3:]])
    betas = BETAS.assign(S004=BETAS["S004"].where(np.arange(120) < 30))
    project = predict_project(source(tmp_path, "a", betas, sheet), controls=["control"], excluded=["S005"])
    analysis = Analysis.of(project)
    cohort = steps.study_of(analysis).training
    assert cohort.samples == list(SHEET["sample"][5:])
    assert sorted(claims.sample_notes(load_cohort(project.data, analysis.plan.cohorts[0]), cohort)) == [
        "1 sample left out, excluded by you: “S005”.",
        "1 sample left out, in neither group: “S003”.",
        "1 sample left out, in the matrix but not the sheet: “S001”.",
        "1 sample left out, in the sheet but not the matrix: “ghost”.",
        "1 sample left out, no phenotype: “S002”.",
        "1 sample left out, over half of its values are missing: “S004”.",
    ]


def test_spelling_of_labels_and_ids_does_not_matter(tmp_path):
    names = [f"{number}-A" for number in range(10, 34)]
    sheet = SHEET.assign(
        sample=names, phenotype=SHEET["phenotype"].mask(SHEET.index % 3 == 0, SHEET["phenotype"].str.upper())
    )
    study = study_from(
        tmp_path, BETAS.set_axis([f"X{name.replace('-', '.')}" for name in names], axis=1), sheet, case="Case"
    )
    assert list(study.training.is_case) == list(SHEET["phenotype"] == "case")


def test_other_test_labels_count_only_when_the_user_says_so(tmp_path):
    sources = (
        source(tmp_path, "a", BETAS, SHEET),
        source(tmp_path, "b", TEST_BETAS, TEST_SHEET.replace("case", "cancer")),
    )
    counts = [
        steps.study_of(Analysis.of(predict_project(*sources, test_cases=labels))).tests[0].is_case.sum()
        for labels in ([], ["cancer"])
    ]
    assert counts == [0, 12]


def results_of(tmp_path, betas, sheet):
    files = result_files(Analysis.of(predict_project(source(tmp_path, "train", betas, sheet))))
    return {name: csv_bytes(content) for name, content in files.items() if name.endswith(".csv")}


def test_order_of_rows_and_columns_changes_no_result(tmp_path):
    shuffled = BETAS.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    assert results_of(tmp_path, shuffled, SHEET[::-1].iloc[:, ::-1]) == results_of(tmp_path, BETAS, SHEET)


def test_constant_cpgs_and_missing_ages_just_work(tmp_path):
    with_constants = pd.concat([BETAS, pd.DataFrame(0.5, ["flat1", "flat2"], BETAS.columns)])
    gappy = SHEET["age"].mask(SHEET.index < 4)
    filled = results_of(tmp_path, BETAS, SHEET.assign(age=gappy.fillna(gappy.mean())))
    found = results_of(tmp_path, with_constants, SHEET.assign(age=gappy))
    assert (found["cpgs.csv"], found["models.csv"]) == (filled["cpgs.csv"], filled["models.csv"])


def test_the_smallest_study_runs_without_any_age(tmp_path):
    betas, sheet = simulated(n_cases=5, n_controls=5, n_cpgs=10)
    assert results_of(tmp_path, betas, sheet.assign(age="NA"))["models.csv"].count(b"\n") == 1 + 48


def test_undeclared_replicates_count_as_one_person(tmp_path):
    again = (BETAS + np.random.default_rng(0).normal(0, 0.015, BETAS.shape)).clip(0, 1).add_suffix("b", axis=1)
    sheet = pd.concat([SHEET, SHEET.assign(sample=SHEET["sample"] + "b")])
    assert list(study_from(tmp_path, BETAS.join(again), sheet).training.people) == list(np.repeat(range(24), 2))
    assert len(set(study_from(tmp_path).training.people)) == 24
