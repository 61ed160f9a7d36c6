"""The shape of a delimited table: its separator, its header and its cells."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from core.data.text import SourceFile, open_text
from core.errors import InputError

SEPARATORS = ("\t", ";", ",", "|", " ")
PREVIEW_LINES = 60
MISSING_CODES = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "–", "—", ".", "?"])
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[+-]?inf", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Layout:
    separator: str
    names: tuple[str, ...]
    header_line: int
    """The line on which the header ends, counted from 1."""
    decimal_mark: str


def find_layout(source: SourceFile) -> Layout:
    """Read the top of the file. Titles and comments above the header are passed over."""
    with open_text(source) as text:
        preview = list(islice(text.stream, PREVIEW_LINES))
    separator = max(SEPARATORS, key=lambda candidate: _fit(preview, candidate))
    rows = list(split_rows(preview, separator, source, strict=False))
    if not rows:
        raise InputError("The file is empty.", "Check that it is the right file.", file=source.name)
    width = _usual(len(cells) for _, cells in rows)
    filled_width = _usual(len(without_trailing_blanks(cells)) for _, cells in rows)
    header = next((index for index, (_, cells) in enumerate(rows) if _could_be_header(cells, width, filled_width)), 0)
    body = [cells for _, cells in rows[header + 1 :]]
    if not body:
        raise InputError("The file has a header but no rows.", "Export the table again.", file=source.name)
    header_line, names = rows[header][0], without_trailing_blanks(rows[header][1])
    if len(rows[header][1]) == width - 1 and len(names) == filled_width - 1:
        names = ["", *names]  # R's write.table gives the row names no heading
    has_commas = any(re.fullmatch(r"-?\d+,\d+", cell) for cells in body for cell in cells[1:])
    return Layout(separator, tuple(names), header_line, "," if has_commas and separator != "," else ".")


def split_rows(
    lines: Iterable[str], separator: str, source: SourceFile, first_line: int = 1, *, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, as its line number and its trimmed cells."""
    # Runs of spaces line up columns; they do not mark empty cells.
    trimmed = (line.strip() if separator == " " else line for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cleaned := [clean(cell) for cell in cells]):
                yield first_line - 1 + reader.line_num, cleaned
    except csv.Error:
        if strict:
            raise InputError(
                "A cell runs on without end, probably from a quotation mark that is never closed.",
                "Remove the stray mark.",
                file=source.name,
                line=first_line - 1 + reader.line_num,
            ) from None


def clean(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip().strip("\ufeff\u200b\x1a")


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING_CODES


def parse_number(cell: str) -> float | None:
    """The number in a trimmed cell, as people write it; NaN if it is missing, None if it is text."""
    if is_missing(cell):
        return float("nan")
    digits = cell.removesuffix("%").rstrip().replace(",", ".").replace("−", "-")
    if not NUMBER.fullmatch(digits):
        return None
    return float(digits) / 100 if cell.endswith("%") else float(digits)


def without_trailing_blanks(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times > 1]


def _fit(lines: list[str], separator: str) -> bool:
    """Whether the separator splits most lines. SEPARATORS lists the least ambiguous first."""
    filled = [line for line in lines if line.strip() and not line.startswith("#")]
    return sum(separator in line for line in filled) > len(filled) / 2


def _usual(widths: Iterable[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width))


def _could_be_header(cells: list[str], width: int, filled_width: int) -> bool:
    reach = len(without_trailing_blanks(cells))
    is_comment = cells[0].startswith("#") and len(cells) != width
    return not is_comment and reach >= max(min(filled_width, 2), filled_width - 1)
