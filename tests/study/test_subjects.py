"""People are found under any heading, or each one's samples would give away the other's outcome."""

import numpy as np
import pandas as pd
import pytest

import methylsift
from core.pipelines.snapshot import Snapshot
from core.sheet.columns import propose_subject
from tests.pages.test_questions import loaded
from tests.pages_driver import open_page, text_of, widget
from tests.support import source


def twice_each(likeness=0.3, seed=0, n_each=2):
    """Sixty simulated samples. A person's are too little alike to pass for replicates."""
    rng = np.random.default_rng(seed)
    owners = np.arange(60) // n_each
    noise = likeness**0.5 * rng.normal(size=(30, 400))[owners] + (1 - likeness) ** 0.5 * rng.normal(size=(60, 400))
    names = pd.Index([f"S{each}" for each in range(60)], name="sample")
    sheet = pd.DataFrame({"group": np.where(owners % 2, "case", "control"), "study_no": 1001 + 7 * owners}, names)
    return sheet, pd.DataFrame(0.5 + 0.05 * noise, names, [f"cg{each:08d}" for each in range(400)])


@pytest.mark.parametrize("name", ["bcr_patient_barcode", "USUBJID", "SUBJID", "subj", "Proband", "patient_num"])
def test_the_usual_headings_need_no_question(name):
    assert propose_subject(pd.DataFrame(columns=["age", name])) == name


@pytest.mark.parametrize("prefix", ["", "X-"])
def test_any_other_is_asked_about_and_either_answer_stands(prefix):
    sheet, betas = twice_each()
    sheet["study_no"] = prefix + sheet["study_no"].astype(str)
    with pytest.raises(methylsift.InputError, match=r"Are they from one person\?.*--subject study_no"):
        methylsift.differences(sheet, betas, case="case")
    for answer, n_people in (("study_no", 30), ("none", 60)):
        assert set(methylsift.differences(sheet, betas, case="case", subject=answer).sites["n"]) == {n_people}


def test_ids_with_decimals_and_many_samples_each_are_asked_about_too():
    sheet, betas = twice_each(n_each=10)
    sheet["study_no"] = 1 + sheet["study_no"] % 1000 / 100
    with pytest.raises(methylsift.InputError, match="--subject study_no"):
        methylsift.differences(sheet, betas, case="case")


def test_values_that_unlike_samples_share_raise_no_question():
    for seed in range(10):
        assert set(methylsift.differences(*twice_each(0, seed), case="case").sites["n"]) == {60}


@pytest.mark.parametrize(("answer", "n_people"), [("Yes, from one person", 30), ("No, from different people", 60)])
def test_the_data_page_asks(answer, n_people, tmp_path):
    sheet, betas = twice_each()
    app = open_page(project := loaded(source(tmp_path, "Simulated", betas.T, sheet.reset_index()), case="case"), "data")
    widget(app.button, answer).click().run()
    assert "Ready to compare" in text_of(app)
    assert len(set(Snapshot.of(project).study.training.people)) == n_people
