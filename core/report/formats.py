"""Results as bytes: CSV, workbook, JSON and zip. Users' text stays text in each."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import row_blocks
from core.parallel import streamed_map
from core.progress import checkpoint
from core.saved_models.model import Model
from core.saved_models.model_file import model_members

FORMULA_START = r"(?s)^([=+\-@\t\r].)"
CELLS_AT_ONCE = 1_000_000
WORKBOOK_ROWS = 100_000
LONGEST_TITLE = 31
Files: TypeAlias = dict[str, bytes | pd.DataFrame]
"""By name. A table becomes CSV or Parquet only as it is written, since a genome's can be very long."""


def csv_chunks(table: pd.DataFrame, separator: str = ",") -> Iterator[bytes]:
    """A table as CSV: the header, and then blocks of rows.

    Arrow turns numbers into text ten times faster than pandas, but its own writer would quote every name.
    """
    yield _lines([_cells(pd.Series([str(name)])) for name in table.columns], separator)
    blocks = (table.iloc[rows] for rows in row_blocks(len(table), CELLS_AT_ONCE // max(table.shape[1], 20) + 1))
    yield from streamed_map(lambda block: _lines([_cells(column) for _, column in block.items()], separator), blocks)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A table as one CSV file, without its index."""
    return b"".join(csv_chunks(table))


def _cells(column: "pd.Series[str]") -> pa.Array:
    if pd.api.types.is_any_real_numeric_dtype(column):
        return pa.array(column).cast(pa.string()).fill_null("")
    places, distinct = column.factorize()
    # Text that a spreadsheet would run as a formula gets a leading apostrophe.
    texts = pc.replace_substring_regex(pa.array(distinct.astype(str)).cast(pa.string()), FORMULA_START, r"'\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    safe = pc.if_else(pc.match_substring_regex(texts, r'[",\r\n]'), quoted, texts)
    return safe.take(pa.array(places, mask=places < 0)).fill_null("")


def _lines(columns: list[pa.Array], separator: str) -> bytes:
    if not columns:
        return b"\n"
    lines = pc.binary_join_element_wise(*columns, separator)
    lines = lines.combine_chunks() if isinstance(lines, pa.ChunkedArray) else lines
    return bytes(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer()) + b"\n"


def workbook_bytes(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """An Excel workbook with a worksheet for each table.

    A table too long for a spreadsheet's comfort is cut, and its worksheet's name says so.
    """
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        for name, table in tables.items():
            sheet = book.add_worksheet(
                (f"{name} (first {WORKBOOK_ROWS})" if len(table) > WORKBOOK_ROWS else name)[:LONGEST_TITLE]
            )
            # Left to itself, XlsxWriter makes formulas and links of text that looks like them.
            sheet.add_write_handler(str, type(sheet).write_string)
            sheet.freeze_panes(1, 0)
            shown = table.head(WORKBOOK_ROWS).astype(object)
            for number, row in enumerate([list(shown.columns), *shown.where(shown.notna(), None).to_numpy()]):
                checkpoint()
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def json_bytes(content: Mapping[str, object]) -> bytes:
    """Indented JSON in UTF-8. A NaN raises ValueError."""
    return (json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def write_file(name: str, content: bytes | pd.DataFrame, file: IO[bytes]) -> None:
    """Write bytes as they are, and a table as CSV or, if the name says so, as Parquet."""
    if isinstance(content, bytes):
        file.write(content)
    elif name.endswith(".parquet"):
        content.to_parquet(file, index=False)
    else:
        file.writelines(csv_chunks(content))


def write_zip(files: Mapping[str, bytes | pd.DataFrame], file: IO[bytes]) -> None:
    """Write the files as a zip. Its members are undated, so that runs compare equal."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            with archive.open(name, "w", force_zip64=not isinstance(content, bytes)) as member:
                write_file(name, content, member)


def zip_bytes(files: Mapping[str, bytes | pd.DataFrame]) -> bytes:
    """The files as a zip in memory."""
    write_zip(files, buffer := io.BytesIO())
    return buffer.getvalue()


def model_bytes(model: Model) -> bytes:
    """The contents of a model.zip."""
    return zip_bytes(model_members(model))
