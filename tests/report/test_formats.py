"""Tables as files."""

import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from core.report.formats import csv_bytes


@given(
    st.lists(
        st.tuples(
            st.text('ab ,"\n\r样').map(lambda text: text.lstrip("\r")),
            st.floats(allow_nan=False),
            st.booleans(),
            st.integers(-9, 9),
        )
    )
)
def test_tables_are_read_back_by_the_csv_module(rows):
    table = pd.DataFrame(rows, columns=['a "name", too', "x", "flag", "n"])
    header, *lines = csv.reader(io.StringIO(csv_bytes(table).decode(), newline=""))
    assert header == list(table.columns)
    assert [(text, float(x), flag == "True", int(n)) for text, x, flag, n in lines] == rows


def test_missing_cells_are_empty():
    assert csv_bytes(pd.DataFrame({"a": ["x", None], "b": [np.nan, 0.5]})) == b"a,b\nx,\n,0.5\n"
