"""Signal detection from Python."""

import pytest

import methylsift
from core.report.formats import csv_bytes
from tests.api.support import BETAS, NEW, NEW_SHEET, SHEET
from tests.support import run_method, summary_in, write_as


@pytest.mark.parametrize("kind", ["matrix", "counts"])
def test_detect_gives_the_commands_tables(tmp_path, kind):
    training, test = write_as(kind, tmp_path / "a", BETAS, SHEET), write_as(kind, tmp_path / "b", NEW, NEW_SHEET)
    names = "--cohort-name", "Training", "--cohort-name", "Test 1"
    run_method(
        "detect", training, "--case", "case", "--seed", 3, *names, "--assay-files", "--out", tmp_path / "out", test=test
    )
    runs = [methylsift.detect(*training[::-1], case="case", seed=3, test=[test[::-1]])]
    if kind == "matrix":
        runs.append(methylsift.detect(SHEET, BETAS.T, case="case", seed=3, test=[(NEW_SHEET, NEW.T)]))
    for found in runs:
        assert found.verdict == summary_in(tmp_path / "out")["verdict"]
        for name, table in found.tables.items():
            assert csv_bytes(table) == (tmp_path / "out" / f"{name}.csv").read_bytes(), name


@pytest.mark.parametrize(
    ("sheet", "data", "options", "message"),
    [
        (SHEET, BETAS.rename(index=lambda name: name.replace("sim", "cg")), {}, "transpose"),
        (SHEET, BETAS.T.reset_index(), {}, "text among the values"),
        (SHEET, None, {}, "There are no data"),
        (SHEET, BETAS.T, {"settings": {"sed": 1}}, "no such setting"),
        (SHEET.assign(phenotype=["csae", *SHEET["phenotype"][1:]]), BETAS.T, {}, "“csae”"),
    ],
)
def test_bad_tables_are_explained(sheet, data, options, message):
    with pytest.raises(methylsift.InputError, match=message):
        methylsift.detect(sheet, data, case="case", **options)


def test_labels_may_be_numbers_with_gaps():
    coded = SHEET.assign(phenotype=SHEET["phenotype"].eq("case").astype(float).mask(SHEET.index == 0))
    found = methylsift.detect(coded, BETAS.T, case=1)
    assert (found.summary["groups"], len(found.scores)) == ({"case": "1", "control": "0"}, 23)


def test_numbered_samples_are_matched_by_their_ids_and_never_by_row():
    numbered = SHEET.assign(sample=range(24))
    levels = BETAS.T.reset_index(drop=True)
    shuffled = numbered.sample(frac=1, random_state=2).reset_index(drop=True).sort_values("age")
    for sheet in (shuffled, numbered.set_index("sample"), numbered.set_index("sample")["phenotype"]):
        scores = methylsift.detect(sheet, levels, case="case").scores
        assert list(scores["group"]) == list(SHEET["phenotype"][scores["sample"].astype(int)])
    with pytest.raises(methylsift.InputError, match="row numbers"):
        methylsift.detect(shuffled.rename(columns={"sample": "id"}), levels, case="case")
    with pytest.raises(ValueError, match="in different orders"):
        methylsift.MSSPCA().fit(levels, SHEET["phenotype"].sort_values())
