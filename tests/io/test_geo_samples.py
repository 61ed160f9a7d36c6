"""The samples that a GEO series matrix describes, above its table."""

import numpy as np

from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.sheet.numbers import read_numbers
from methylsift.tables import load_cohort
from tests.io.support import BETAS, study_of


def test_geo_characteristics_become_columns(layouts):
    sheet = read_sheet(SourceFile.at(layouts / "arrays" / "geo_series_matrix_450k_GSE41169.txt"))
    assert list(sheet["age"]) == ["32", "24", "65", "25", "32"]
    assert list(sheet["cancer type (icd-10)"]) == ["", "", "C50", "", "C50"]


def test_geo_keeps_repeated_keys_and_all_ages():
    sheet = study_of(*["geo_repeated_key_series_matrix.txt"] * 2).training.sheet
    assert list(sheet.iloc[0].drop("title")) == ["cancer study", "case", "tumour"]
    for name in ("geo_two_age_keys_series_matrix.txt", "geo_age_units_series_matrix.txt"):
        study = study_of(name, name)
        ages = study.training.ages
        assert (list(ages[:5]), np.isfinite(ages).sum()) == ([37, 61, 70, 45, 34], 16)
    assert list(read_numbers(["6 months", "2 y", "3", "x"]).values[:3]) == [0.5, 2, 3]


def test_the_real_series_describes_its_supplementary_matrix(shared, tmp_path):
    series = shared / "data" / "layouts" / "arrays" / "geo_series_matrix_emptytable_GSE218542.txt"
    BETAS.iloc[:, :3].set_axis(["SAMPLE 1", "SAMPLE 10", "SAMPLE 100"], axis=1).to_csv(tmp_path / "matrix.csv")
    sheet = load_cohort("", series, tmp_path / "matrix.csv").sheet
    assert list(sheet["sample"]) == ["GSM6751587", "GSM6751588", "GSM6751589"]
