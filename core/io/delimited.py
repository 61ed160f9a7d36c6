"""The shape of a delimited table: its separator, its header and its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, takewhile

from core.cells import clean, parse_number, repeated
from core.errors import InputError
from core.io.source import SourceFile, container_of
from core.io.text import open_text
from core.phrases import quoted
from core.progress import Progress, unreported

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
GEO_TABLE = "!series_matrix_table_begin"
SECTIONS = {
    GEO_TABLE: ("GEO series matrix", '^"?!series_matrix_table_end'),
    "[sample methylation profile]": ("GenomeStudio report", r'^"?\['),
    "!sample_table_begin": ("GEO sample table", "^!sample_table_end"),
    "!platform_table_begin": ("GEO platform table", "^!platform_table_end"),
    "[assay]": ("Illumina manifest", r'^"?\['),
    "[data]": ("Illumina sample sheet", r'^"?\['),
}
MOST_LINES_BEFORE_TABLE = 2000
PREVIEW_CHARACTERS = 4_000_000
PREVIEW_LINES = 60
ID_HEADING = re.compile(
    r"(?:(?:cpg|probe|target|ilmn|cg|site|sample|row|composite element|hybridization)s?[\W_]*)?"
    r"(?:ids?(?:[\W_]*ref)?|ref|names?)?",
    re.IGNORECASE,
)
END_MARK = "\x03end"


@dataclass(frozen=True)
class TextLayout:
    """The shape of a delimited table: its separator, its header and where it lies in the file."""

    form: str
    separator: str
    names: tuple[str, ...]
    header_line: int
    """The line on which the header ends, counted from 1."""
    decimal_mark: str
    preview: tuple[list[str], ...]
    """The first rows below the header."""
    end: str = ""
    """A pattern for the line that closes the table, if it is one section of the file."""
    has_row_names: bool = False
    """The header is one name short, as R's write.table leaves it. The first of `names` was added."""

    def ends_at(self, line: str) -> bool:
        """Whether this line closes the table's section."""
        return bool(self.end and re.match(self.end, line))


def is_geo_series(source: SourceFile) -> bool:
    """Whether a file begins as a GEO series matrix does."""
    if container_of(source) != "text":
        return False
    with open_text(source) as text:
        return text.stream.read(20).lstrip('"\n').startswith(("!Series_", "!Sample_"))


def find_layout(source: SourceFile) -> TextLayout:
    """Read the top of the table. Titles and comments above the header are passed over."""
    form, skipped, end = _find_section(source)
    with open_text(source) as text:
        lines = takewhile(lambda line: not (end and re.match(end, line)), islice(text.stream, skipped, None))
        preview = list(_first_lines(lines))
    separator = guess_separator(preview)
    rows = _preview_rows(preview, separator, source, skipped + 1)
    if len(rows) < 2 and form == "GEO series matrix":
        raise InputError(
            "This GEO series matrix describes its samples but holds no values.",
            "If it has IDAT files, tick “Take its IDAT files”, or add -IDAT to the accession. Otherwise take the "
            "matrix from the supplementary files on its GEO page, and use this file, or the accession, as its sample "
            "sheet.",
            file=source.name,
        )
    if not rows:
        raise InputError("The file is empty.", "Check that it is the right file.", file=source.name)
    uncommented = [cells for _, cells in rows if not cells[0].startswith("#")] or [rows[0][1]]
    width = _usual(map(len, uncommented))
    filled_width = _usual(len(without_trailing_blanks(cells)) for cells in uncommented)
    header = next((index for index, (_, cells) in enumerate(rows) if _could_be_header(cells, width, filled_width)), 0)
    body = tuple(cells for _, cells in rows[header + 1 :])
    if not body:
        raise InputError("The file has a header but no rows.", "Export the table again.", file=source.name)
    header_line = rows[header][0] + sum(cell.count("\n") for cell in rows[header][1])
    names = without_trailing_blanks(rows[header][1])
    has_row_names = len(rows[header][1]) == width - 1 and len(names) == filled_width - 1
    if has_row_names:
        if ID_HEADING.fullmatch(names[0]) and not _could_be_ids([cells[1] for cells in body if cells[1:]]):
            raise short_header(names[0], source.name, header_line)
        names = ["", *names]
    has_commas = separator != "," and any(re.fullmatch(r"-?\d+,\d+", cell) for cells in body for cell in cells[1:100])
    form = form or f"Text separated by {SEPARATORS[separator]}{', with decimal commas' * has_commas}"
    return TextLayout(form, separator, tuple(names), header_line, "," if has_commas else ".", body, end, has_row_names)


def short_header(first_name: str, file: str, line: int) -> InputError:
    """The error to raise for a header that has lost a name."""
    return InputError(
        "The header is one name short, so some names would label the wrong column.",
        f"Put back the name that was lost. If {quoted(first_name)} does head the second column, add a heading for the "
        "first.",
        file=file,
        line=line,
    )


def _could_be_ids(cells: list[str]) -> bool:
    numbers = [parse_number(cell) for cell in cells]
    return not repeated(cells) and not any(number is not None and number % 1 for number in numbers)


def guess_separator(lines: Sequence[str]) -> str:
    """The separator of any kind of table. Of those that split most lines: a tab, else the most regular, else spaces."""
    filled = [line for line in lines if line.strip() and not line.startswith("#")]
    candidates = [each for each in SEPARATORS if sum(each in line for line in filled) > len(filled) / 2]
    marks = [each for each in candidates if each != " "]
    if "\t" in candidates or not marks:
        return next(iter(candidates), "\t")
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in filled]

    def regularity(mark: str) -> int:
        return max(Counter(line.count(mark) for line in unquoted if mark in line).values(), default=0)

    return max(marks, key=regularity)


def split_line(line: str, separator: str) -> list[str]:
    """The trimmed cells of one line, for files that are read a line at a time."""
    text = line.strip() if separator == " " else line.rstrip("\r\n")
    cells = (
        next(csv.reader([text], delimiter=separator, skipinitialspace=True)) if '"' in text else text.split(separator)
    )
    return [clean(cell) for cell in cells if cell or separator != " "]


def body_rows(
    source: SourceFile, layout: TextLayout, progress: Progress = unreported, places: Sequence[int] = ()
) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header, with their line numbers. With `places`, just those cells of each."""
    with open_text(source) as text:
        body = takewhile(lambda line: not layout.ends_at(line), islice(text.stream, layout.header_line, None))
        rows = split_rows(body, layout.separator, source, layout.header_line + 1, long_cells=True, places=places)
        for line, cells in rows:
            if line % 20_000 == 0:
                progress(text.share_read())
            yield line, cells


def _find_section(source: SourceFile) -> tuple[str, int, str]:
    """For files made of sections: the form's name, the lines before the table, and the pattern that ends it."""
    with open_text(source) as text:
        for number, line in enumerate(islice(text.stream, MOST_LINES_BEFORE_TABLE), 1):
            start = line[:40].lstrip('"').casefold()
            if number == 1 and not start.startswith(("!", "^", "[", "illumina")):
                break
            for mark, (form, end) in SECTIONS.items():
                if start.startswith(mark):
                    return form, number, end
    if is_geo_series(source):
        raise InputError("This GEO file stops before its table.", "Download it again.", file=source.name)
    return "", 0, ""


def _first_lines(lines: Iterable[str]) -> Iterator[str]:
    """Fewer of them when they are very long. Comments do not count."""
    n_characters = 0
    n_rows = 0
    for line in islice(lines, MOST_LINES_BEFORE_TABLE):
        yield line
        n_characters += len(line)
        n_rows += not line.startswith("#")
        if n_rows == PREVIEW_LINES or (n_characters > PREVIEW_CHARACTERS and n_rows >= 4):
            return


def split_rows(
    lines: Iterable[str],
    separator: str,
    source: SourceFile,
    first_line: int = 1,
    *,
    long_cells: bool = False,
    places: Sequence[int] = (),
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, as its line number and its trimmed cells.

    With `long_cells`, a quoted cell may hold line breaks. Even so its quotation mark must be closed, or it
    would swallow the rest of the table. With `places`, only those cells are kept, and are empty if a row lacks them.
    """
    # Runs of spaces line up columns; they do not mark empty cells.
    trimmed = (line.strip() if separator == " " else line for line in lines)
    reader = csv.reader(chain(trimmed, [END_MARK]), delimiter=separator, skipinitialspace=True)
    line = first_line
    with suppress(csv.Error):
        for cells in reader:
            if cells == [END_MARK]:
                return
            if (cells and cells[-1].endswith(END_MARK)) or (first_line + reader.line_num > line + 1 and not long_cells):
                break
            kept = [cells[place] if place < len(cells) else "" for place in places] or cells
            if any(cleaned := [clean(cell) for cell in kept]):
                yield line, cleaned
            line = first_line + reader.line_num
    raise InputError("A quotation mark is never closed.", "Remove the stray mark.", file=source.name, line=line)


def _preview_rows(lines: list[str], separator: str, source: SourceFile, first_line: int) -> list[tuple[int, list[str]]]:
    """As far as they can be split; whoever reads the whole table reports the fault."""
    rows = []
    try:
        for row in split_rows(lines, separator, source, first_line, long_cells=True):
            rows.append(row)
    except InputError:
        if len(rows) < 2:
            raise
    return rows


def without_trailing_blanks(cells: list[str]) -> list[str]:
    """A row without the empty cells at its end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _usual(widths: Iterable[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width))


def _could_be_header(cells: list[str], width: int, filled_width: int) -> bool:
    reach = len(without_trailing_blanks(cells))
    is_comment = cells[0].startswith("#") and len(cells) != width
    return not is_comment and reach >= max(min(filled_width, 2), filled_width - 1)
