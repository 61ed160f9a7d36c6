"""The rows of a matrix file, as ids and numbers."""

import io
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core.arrays import Floats
from core.cells import clean, parse_number
from core.errors import InputError
from core.io.delimited import Layout, split_rows, without_trailing_blanks
from core.io.matrices.columns import Columns
from core.io.source import SourceFile
from core.io.text import open_text
from core.phrases import counted, quoted
from core.progress import Progress

MOST_COLUMNS_FOR_ARROW = 20_000
TINY_P = re.compile(r"<(?=\d+(\.\d+)?e-\d)", re.IGNORECASE)


def read_body(
    source: SourceFile, layout: Layout, columns: Columns, progress: Progress
) -> Iterator[tuple[list[str], Floats]]:
    """Blocks of ids, with the numeric columns' values."""
    with open_text(source) as text:
        for line, block in text.blocks(layout.header_line):
            end = layout.end and re.search(layout.end, block, re.MULTILINE)
            rows = block[: end.start()] if end else block
            yield _parse_tidy(rows, layout, columns) or _parse_cell_by_cell(rows, layout, columns, source, line)
            progress(text.share_read())
            if end:
                return
    if layout.form == "GEO series matrix":
        raise InputError("The table has no end mark, so the file is cut short.", "Download it again.", file=source.name)


def _parse_tidy(block: str, layout: Layout, columns: Columns) -> tuple[list[str], Floats] | None:
    """The fast way. None if anything in the block needs a closer look."""
    if len(layout.names) > MOST_COLUMNS_FOR_ARROW:
        return None
    n_blank = max(len(layout.preview[0]) - len(layout.names), 0)
    numeric = list(map(str, columns.numeric))
    blank = [f"blank{index}" for index in range(n_blank)]
    types = {str(columns.ids): pa.string()} | dict.fromkeys(numeric, pa.float64()) | dict.fromkeys(blank, pa.null())
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO((TINY_P.sub("", block) if columns.detection else block).encode()),
            pyarrow.csv.ReadOptions(column_names=[*map(str, range(len(layout.names))), *blank]),
            pyarrow.csv.ParseOptions(delimiter=layout.separator),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=["", "NA", "NaN", "null", "NULL"],
                decimal_point=layout.decimal_mark,
            ),
        )
    except pa.ArrowInvalid:
        return None
    ids = [clean(each) for each in table[str(columns.ids)].to_pylist()]
    if not all(ids) or any('"' in each or "\n" in each for each in ids):
        return None
    return ids, np.array([table[name].to_numpy() for name in numeric]).T


def _parse_cell_by_cell(
    block: str, layout: Layout, columns: Columns, source: SourceFile, first_line: int
) -> tuple[list[str], Floats]:
    """Allows stray spaces, blank rows and other spellings, and names the line of anything else."""
    width = len(layout.names)
    numeric = columns.numeric
    detection = set(columns.detection.values())
    ids = []
    rows = []
    for line, cells in split_rows(block.split("\n"), layout.separator, source, first_line):
        name = cells[min(columns.ids, len(cells) - 1)]
        if len(cells) <= max(numeric[-1], columns.ids) or len(without_trailing_blanks(cells)) > width:
            raise InputError(
                f"The row {quoted(name)} has {counted(len(cells), 'cell')}, but the header has {width}.",
                "Mend or remove the row. If it is the last one, the file may be cut short: copy it again.",
                file=source.name,
                line=line,
            )
        if not name:
            raise InputError("The row has no id.", "Name it or remove it.", file=source.name, line=line)
        numbers = [
            parse_number(cells[index].removeprefix("<") if index in detection else cells[index]) for index in numeric
        ]
        if None in numbers:
            column = numeric[numbers.index(None)]
            raise InputError(
                f"There is text among the values: {quoted(cells[column])} in column "
                f"{quoted(layout.names[column])}, row {quoted(name)}.",
                "Put a number there, or NA if it is missing.",
                file=source.name,
                line=line,
            )
        ids.append(name)
        rows.append(np.array(numbers, float))
    return ids, np.array(rows).reshape(-1, len(numeric))
