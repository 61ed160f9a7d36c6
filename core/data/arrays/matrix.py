"""Reading a matrix of methylation values, with CpGs in rows and samples in columns."""

import io
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core.arrays import Floats, Strings
from core.data.table import (
    Layout,
    clean,
    find_layout,
    parse_number,
    repeated,
    split_rows,
    without_trailing_blanks,
)
from core.data.text import SourceFile, open_text
from core.errors import InputError
from core.phrases import counted, listed, quoted
from core.progress import Progress, unreported

LARGEST_VALUE = 1e30
"""Beyond this, a number is some program's code for a missing value."""
MOST_SAMPLES = 20_000


@dataclass(frozen=True)
class Matrix:
    cpgs: Strings
    samples: tuple[str, ...]
    values: Floats
    """CpGs × samples, in the file's order; NaN where missing."""


def read_matrix(source: SourceFile, progress: Progress = unreported) -> Matrix:
    layout = find_layout(source)
    samples = layout.names[1:]
    _check_sample_names(samples, source, layout.header_line)
    cpgs: list[str] = []
    blocks: list[Floats] = []
    with open_text(source) as text:
        for line, block in text.blocks(layout.header_line):
            ids, values = _parse_tidy(block, layout) or _parse_cell_by_cell(block.split("\n"), layout, source, line)
            cpgs += ids
            blocks.append(np.where(np.abs(values) < LARGEST_VALUE, values, np.nan).astype(np.float32))
            progress(text.share_read())
    if twice := repeated(cpgs):
        raise InputError(
            f"CpG ids are repeated in the first column: {listed(twice)}.",
            "Keep one row for each CpG, with its id first.",
            file=source.name,
        )
    return Matrix(np.array(cpgs, dtype=str), samples, np.concatenate(blocks))


def _check_sample_names(samples: tuple[str, ...], source: SourceFile, line: int) -> None:
    if not samples:
        cause = "The table has only one column."
        remedy = "A matrix needs CpG ids in its first column, then one column for each sample."
    elif len(samples) > MOST_SAMPLES:
        cause = f"The table has {len(samples):,} columns, and at most {MOST_SAMPLES:,} samples can be read."
        remedy = "Put CpGs in rows and samples in columns."
    elif "" in samples:
        cause = f"Column {samples.index('') + 2} has no sample name."
        remedy = "Name it or remove it."
    elif twice := repeated(samples):
        cause = f"Sample names are repeated in the header: {listed(twice)}."
        remedy = "Give each column its own name, or remove the copies."
    else:
        return
    raise InputError(cause, remedy, file=source.name, line=line)


def _parse_tidy(block: str, layout: Layout) -> tuple[list[str], Floats] | None:
    """The fast way. None if anything in the block needs a closer look."""
    columns = [str(index) for index in range(len(layout.names))]
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO(block.encode()),
            pyarrow.csv.ReadOptions(column_names=columns, block_size=4 * len(block)),
            pyarrow.csv.ParseOptions(delimiter=layout.separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(columns, pa.float64()) | {"0": pa.string()},
                null_values=["", "NA", "NaN", "null"],
                decimal_point=layout.decimal_mark,
            ),
        )
    except pa.ArrowInvalid:
        return None
    ids = [clean(cpg) for cpg in table["0"].to_pylist()]
    if not all(ids) or any('"' in cpg for cpg in ids):
        return None
    return ids, np.column_stack([column.to_numpy() for column in table.columns[1:]])


def _parse_cell_by_cell(
    lines: list[str], layout: Layout, source: SourceFile, first_line: int
) -> tuple[list[str], Floats]:
    """Allows stray spaces, blank rows and other spellings, and names the line of anything else."""
    width = len(layout.names)
    ids, rows = [], []
    for line, cells in split_rows(lines, layout.separator, source, first_line):
        if len(cells) < width or len(without_trailing_blanks(cells)) > width:
            raise InputError(
                f"The row {quoted(cells[0])} has {counted(len(cells) - 1, 'value')}, but the header names "
                f"{counted(width - 1, 'sample')}.",
                "Mend or remove the row. If it is the last one, the file may be cut short: copy it again.",
                file=source.name,
                line=line,
            )
        if not cells[0]:
            raise InputError("The row has no CpG id.", "Name it or remove it.", file=source.name, line=line)
        numbers = [parse_number(cell) for cell in cells[1:width]]
        if None in numbers:
            column = numbers.index(None) + 1
            raise InputError(
                f"There is text among the values: {quoted(cells[column])} in column "
                f"{quoted(layout.names[column])}, row {quoted(cells[0])}.",
                "Put a number there, or NA if it is missing. Remove columns that are not samples.",
                file=source.name,
                line=line,
            )
        ids.append(cells[0])
        rows.append(np.array(numbers, float))
    return ids, np.array(rows).reshape(-1, width - 1)
