"""Reading a sample sheet. Every cell stays text, so that ids such as 001 survive."""

from itertools import islice

import pandas as pd

from core.data.table import find_layout, repeated, split_rows, without_trailing_blanks
from core.data.text import SourceFile, open_text
from core.errors import InputError
from core.phrases import listed

MOST_ROWS = 100_000


def read_sheet(source: SourceFile) -> pd.DataFrame:
    layout = find_layout(source)
    names = [name or f"column {index}" for index, name in enumerate(layout.names, 1)]
    if twice := repeated(names):
        raise InputError(
            f"Column names are repeated: {listed(twice)}.",
            "Give each column its own name.",
            file=source.name,
            line=layout.header_line,
        )
    rows = []
    with open_text(source) as text:
        body = islice(text.stream, layout.header_line, None)
        for line, cells in split_rows(body, layout.separator, source, layout.header_line + 1):
            _check_row(cells, len(names), source, line)
            rows.append((cells + [""] * len(names))[: len(names)])
    return pd.DataFrame(rows, columns=names, dtype=str)


def _check_row(cells: list[str], width: int, source: SourceFile, line: int) -> None:
    if line > MOST_ROWS:
        raise InputError(
            f"A sample sheet may have at most {MOST_ROWS:,} rows.",
            "Check that the matrix and the sheet are not swapped.",
            file=source.name,
        )
    if len(without_trailing_blanks(cells)) > width:
        raise InputError(
            f"The row has {len(cells)} cells, but the header has {width}.",
            "Name every column, and put quotation marks around any cell that holds the separator.",
            file=source.name,
            line=line,
        )
