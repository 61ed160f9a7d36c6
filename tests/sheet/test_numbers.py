"""Numbers as people write them in a sheet."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.sheet.numbers import read_dates, read_numbers

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([">40", "<0.5", ">= 3", "90+", "~7", "ca. 8", "40-50", "85 or older"], [40, 0.5, 3, 90, 7, 8, 45, 85]),
        (["n.d.", "#DIV/0!", "", "NA", "27-Jan", "2b", "inf", "50-40", "3"], [NAN] * 8 + [3]),
        (["27.1 kg/m2", "30kg/m²", "25", "31,5 kg/m^2"], [27.1, 30, 25, 31.5]),
        (["80 kg", "75 kg", "100 lb", "7 mg/dL"], [80, 75, 45.359237, NAN]),
        (["45", "50", "6 months", "61 years old"], [45, 50, 0.5, 61]),
        (["45", "50", "52.1 months"], [45, 50, NAN]),
        (["1.8m", "1.7", "1.6"], [1.8, 1.7, 1.6]),
        (["6 months", "7 months", "8"], [6, 7, 8]),
        (["age: 40", "age=41", "'42", "43*", "44 (est.)", "$45", "−3", "1e2"], [40, 41, 42, 43, 44, 45, -3, 100]),
        (["45%", "50", "55"], [45, 50, 55]),
        (["45%", "0.5"], [0.45, 0.5]),
        (["1,234", "987", "2,050", "12 500", "1'100"], [1234, 987, 2050, 12500, 1100]),
        (["1,234", "2", "3,125"], [1.234, 2, 3.125]),
        (["1,234.5", "987.25"], [1234.5, 987.25]),
        (["1.234,5", "987,25"], [1234.5, 987.25]),
        (["1.234", "0.987", "27.1"], [1.234, 0.987, 27.1]),
    ],
)
def test_cells_are_read_as_a_person_would(cells, expected):
    np.testing.assert_allclose(read_numbers(cells).values, expected)


def test_the_name_can_give_the_unit():
    assert list(read_numbers(["6", "9", "2 years"], "os_months").values) == [6, 9, 24]
    assert list(read_numbers(["6", "9", "42m", "18 months", "7"], "age").values) == [6, 9, 3.5, 1.5, 7]


@given(st.lists(st.floats(-1e4, 1e4), min_size=1), st.sampled_from(["", " kg", "ng/ml"]), st.sampled_from(".,"))
def test_a_unit_or_a_decimal_comma_changes_no_number(values, unit, mark):
    cells = [f"{value:.2f}".replace(".", mark) + unit for value in values]
    np.testing.assert_allclose(read_numbers(cells).values, values, atol=0.00501)


@given(st.lists(st.text("0123456789.,-+e<>=% 'kgy:()²٣", max_size=12), max_size=6))
def test_any_text_gives_a_finite_number_or_none(cells):
    assert not np.isinf(read_numbers(cells).values).any()


def test_dates_are_read_only_in_a_format_that_cannot_be_mistaken():
    assert list(read_dates(pd.Series(["2020-01-01", "2021-01-01"]))) == [2020, 2021]
    assert read_dates(pd.Series(["13/01/2020", "01/02/2020"])) == pytest.approx([2020 + 12 / 366, 2020 + 31 / 366])
    assert read_dates(pd.Series(["03/01/2020", "01/02/2020"])) is None


@pytest.mark.parametrize("name", ["drinks_per_day", "drinks/week", "HAMD_week_12", "pain 3 months"])
def test_a_rate_or_a_time_point_in_the_name_is_no_unit(name):
    assert read_numbers(["1", "2"], name).unit == read_numbers(["1", "2"]).unit != read_numbers(["1"], "os_days").unit
