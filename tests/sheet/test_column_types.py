"""A column's contents give its type, and its name settles only what they leave open."""

import numpy as np
import pandas as pd
import pytest

from core.sheet.column_types import type_column

DECIMALS = list(np.linspace(20, 40, 48).round(1))
WHOLE = [20 + number % 19 for number in range(48)]
EIGHT = list(range(1, 9)) * 6


def typed(name, cells, *given):
    return type_column(name, pd.Series(cells).astype(str).rename(index="S{}".format), *given)


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        *((name, cells, "number") for name in ("donor_weight", "lab_value", "run_time") for cells in (DECIMALS, WHOLE)),
        ("patient_id_score", WHOLE, "number"),
        ("bmi", [">40", "n.d.", "#DIV/0!", *DECIMALS], "number"),
        ("bmi", DECIMALS[:4], "number"),
        ("age", [30, 40] * 3, "number"),
        ("pack_years", EIGHT, "number"),
        ("collected", [f"2020-01-{day:02d}" for day in range(1, 29)], "number"),
        ("batch", EIGHT, "category"),
        ("ward", EIGHT, "category"),
        ("plate_number", WHOLE, "category"),
        ("barcode", [200144450000 + number for number in WHOLE], "category"),
        ("dose", ["0 mg", "10 mg", "20 mg"] * 4, "category"),
        ("age", ["<40", "40-49", "50-59", "60+"] * 4, "category"),
        ("stage", ["1a", "1b", "2a", "2b", "3a", "3b", "4"] * 3, "category"),
        ("donor", WHOLE, "person"),
        ("patientID", [f"P{number}" for number in WHOLE], "person"),
        ("notes", ["ok", "ok", "ok", "call back"], "free text"),
        ("title", [f"blood of {number}" for number in range(9)], "free text"),
    ],
)
def test_types(name, cells, expected):
    assert typed(name, cells).type == expected


def test_every_cell_that_is_not_taken_as_it_stands_is_kept():
    column = typed("bmi", [">40", "n.d.", "888", "NA", *DECIMALS])
    assert (column.interpreted, column.unread, column.extreme) == ({"S0": ">40"}, {"S1": "n.d."}, {"S2": "888"})
    assert (column.values["S0"], column.values.count(), column.ambiguity) == (40, 49, "")


@pytest.mark.parametrize(
    "cells", [["never"] * 20 + DECIMALS, list(range(1, 16)) * 4, [f"{n} ft {n % 7} in" for n in range(30)]]
)
def test_a_column_with_two_readings_is_ambiguous_until_its_type_is_given(cells):
    assert ("“x”" in typed("x", cells).ambiguity, typed("x", cells, "category").ambiguity) == (True, "")


def test_spellings_of_one_level_are_one_level():
    assert typed("sex", ["Male", "m", "MALE", "F", "woman", "#N/A"]).values.nunique() == 2
    assert typed("plate", ["Plate 1", "plate_1", "plate1", "Plate 11", "plate-11", "#REF!"]).values.nunique() == 2
    assert typed("batch", ["1", "1.0", "01", "1-1", "11", "+", "-"]).values.nunique() == 5


@pytest.mark.parametrize("form", ["%Y/%m/%d", "%d %b %Y", "%m/%d/%y", "%Y%m%d", "%Y-%m-%dT%H:%M:%SZ"])
def test_dates_are_the_same_numbers_in_any_form(form):
    dates = pd.Series(pd.date_range("1965-01-13", periods=12, freq="400D"))
    plain, other = (type_column("drawn", dates.dt.strftime(each)).values for each in ("%Y-%m-%d", form))
    assert list(other) == pytest.approx(list(plain), abs=0.003)
    assert plain[0] == pytest.approx(1965.033, abs=0.001)


def test_commas_that_nothing_settles_are_named_and_wide_digits_are_read():
    assert len(type_column("weight", pd.Series(["2,636", "3,009", "3,317", "4,100"])).interpreted) == 4
    assert type_column("bmi", pd.Series(["\uff12\uff19.9", "28.8", "23.9"])).values[0] == 29.9


def test_a_dose_without_its_zero_is_not_the_whole_number():
    assert list(typed("arm", ["BPA .1", "BPA 0.1", "BPA 1", "BPA.1"]).values.cat.codes) == [0, 0, 1, 1]
