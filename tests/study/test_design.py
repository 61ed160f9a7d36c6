"""Which columns of the sheet, and which labels, play which role."""

import pandas as pd
import pytest

from core.study.design import propose_age, propose_design


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Sample_Group", "Age (years)", "patientID"], ["Sample_Group", "Age (years)", "patientID"]),
        (["age_group", "disease state", "stage", "patient_age", "Donor"], ["disease state", "patient_age", "Donor"]),
        (["group", "phenotype", "age_z", "patient_sex"], ["phenotype", "age_z", None]),
        (["colour", "storage"], [None, None, None]),
    ],
)
def test_columns_are_proposed_by_name(names, expected):
    sheet = pd.DataFrame({name: ["young"] if name == "age_group" else ["41"] for name in names})
    design = propose_design(sheet)
    assert [design.phenotype or None, design.age or None, design.subject or None] == expected


@pytest.mark.parametrize(
    ("right", "wrong", "wrong_has_gaps"),
    [
        ("age_at_death", "age_at_diagnosis", True),
        ("age_at_death", "Horvath_age", False),
        ("age_first_visit", "age_quit_smoking", False),
        ("age_at_initial_pathologic_diagnosis", "age_began_smoking_in_years", False),
        ("age_at_initial_pathologic_diagnosis", "age_death", False),
        ("age_at_sampling", "age_dx", False),
    ],
)
def test_of_two_ages_that_at_sampling_is_proposed(right, wrong, wrong_has_gaps):
    ages = pd.Series(range(40, 60), dtype=float)
    assert propose_age(pd.DataFrame({wrong: ages.mask((ages > 52) & wrong_has_gaps), right: ages})) == right
