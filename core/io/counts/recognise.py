"""Telling a count file's layout from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

from core.cells import parse_number
from core.errors import InputError
from core.io.counts import layouts
from core.io.counts.layouts import CountLayout
from core.io.delimited import guess_separator, is_geo_series, split_line, without_trailing_blanks
from core.io.probes import SITE_ID
from core.io.source import SourceFile, container_of
from core.io.text import open_text
from core.phrases import quoted
from core.study.columns import words

PREVIEW_LINES = 2000
PREVIEW_CHARACTERS = 200_000
MOST_HEADER_LINES = 100
CHROMOSOME = re.compile(r"chr\w+|\d\d?|[XY]|MT?", re.IGNORECASE)


@dataclass(frozen=True)
class Recognised:
    layout: CountLayout
    separator: str
    width: int
    header_lines: int


def split_cells(line: str, separator: str) -> list[str]:
    """Tabs and spaces are alike here: some tools switch from one to the other within a row."""
    cells = split_line(line.replace("\t", " "), " ") if separator in "\t " else split_line(line, separator)
    return without_trailing_blanks([cell.strip('"') for cell in cells])


def is_count_file(source: SourceFile) -> bool:
    """As opposed to a matrix, even if damaged: a chromosome's name comes back row after row, and an id does not."""
    if container_of(source) == "rds" or is_geo_series(source):
        return False
    with open_text(source) as text:
        lines = [line[:200] for line in text.stream.read(PREVIEW_CHARACTERS).splitlines()[:PREVIEW_LINES]]
    separator = guess_separator(lines)
    rows = [cells for line in lines if len(cells := list(filter(None, split_cells(line, separator)))) > 1]
    if any(re.match(r"chr[ _]?base", line.lstrip('"'), re.IGNORECASE) for line in lines[:MOST_HEADER_LINES]):
        return True
    is_place = re.compile(r"\d+(\.0)?|[CG]|[\d.]+e\+\d+").fullmatch
    starts = [cells[0] for cells in rows if is_place(cells[1]) and not any(map(SITE_ID.fullmatch, cells[:4]))]
    named = sum(bool(CHROMOSOME.fullmatch(start)) for start in starts)
    return len(starts) > len(rows) / 2 and (named > len(starts) / 2 or len(set(starts)) <= 0.6 * len(starts))


def recognise(source: SourceFile, layout_id: str = "") -> Recognised:
    """`layout_id` overrides our guess."""
    with open_text(source) as text:
        lines = [line.rstrip("\n")[: PREVIEW_CHARACTERS // 100] for line in islice(text.stream, PREVIEW_LINES)]
    candidates = [_named(layout_id)] if layout_id else list(layouts.LAYOUTS.values())
    separator = guess_separator(lines)
    split = [split_cells(line, separator) for line in lines]
    for number, cells in enumerate(split[:MOST_HEADER_LINES]):
        fitting = [layout for layout in candidates if layout.fits(cells)]
        rows = list(filter(None, split[number:]))
        if fitting and not lines[number].startswith("#") and len(cells) == Counter(map(len, rows)).most_common(1)[0][0]:
            _check_nothing_is_passed_over(lines[:number], source)
            rows = [row for row in rows if fitting[0].fits(row)]
            return Recognised(_choose(fitting, split[:number], rows, source), separator, len(cells), number)
    if not any(line.strip() for line in lines):
        raise InputError("The file is empty.", "Check that it is the right file.", file=source.name)
    raise InputError(
        f"This is not {candidates[0].title if layout_id else 'a count file that we know'}: it begins "
        f"{quoted(next(line for line in lines if line.strip()))}.",
        "A Bismark coverage file has six columns: chromosome, start, end, percent, methylated, unmethylated.",
        file=source.name,
    )


def _named(layout_id: str) -> CountLayout:
    if layout_id not in layouts.LAYOUTS:
        raise InputError(f"There is no layout {quoted(layout_id)}.", f"Choose among {', '.join(layouts.LAYOUTS)}.")
    return layouts.LAYOUTS[layout_id]


def _check_nothing_is_passed_over(lines: list[str], source: SourceFile) -> None:
    """A damaged first row must not be mistaken for a title: it has a cell that is just a number."""
    for line, text in enumerate(lines, 1):
        cells = split_line(text, guess_separator([text]))
        n_numbers = sum(bool(re.fullmatch(r"[\d.]+", cell.strip())) for cell in cells)
        if (n_numbers >= 2 or re.search(r"\t\s*\d", text)) and not text.startswith(("#", "track")):
            raise InputError(
                f"The row {quoted(' '.join(cells))} is not laid out like the others.",
                "Mend or remove it.",
                file=source.name,
                line=line,
            )


def _choose(
    fitting: list[CountLayout], header: list[list[str]], rows: list[list[str]], source: SourceFile
) -> CountLayout:
    if len(fitting) == 1:
        return fitting[0]
    return _among_six_columns(header, rows) if layouts.BISMARK in fitting else _among_four(header, rows, source)


def _among_six_columns(header: list[list[str]], rows: list[list[str]]) -> CountLayout:
    """Five tools write the same six columns, and the wrong choice moves every site by one base."""
    starts, ends = ([parse_number(row[column]) or 0 for row in rows] for column in (1, 2))
    span = Counter(end - start for start, end in zip(starts, ends, strict=True)).most_common(1)[0][0]
    if span <= 0:
        return layouts.BISMARK
    if span > 1:
        return layouts.MERGED_ZERO
    if any(cells[:1] == ["track"] for cells in header):
        return layouts.METHYLDACKEL
    six_decimals = all(re.fullmatch(r"\d+\.\d{6}", row[3]) for row in rows)
    has_neighbours = any(second - first == 1 for first, second in pairwise(starts))
    return layouts.BISMARK_MERGED if six_decimals and not has_neighbours else layouts.BISMARK_ZERO


def _among_four(header: list[list[str]], rows: list[list[str]], source: SourceFile) -> CountLayout:
    names = next((cells for cells in reversed(header) if len(cells) == 4 and cells[0] != "track"), None)
    numbers = [[parse_number(cell) or 0 for cell in row[1:]] for row in rows]
    if all(0 <= end - start <= 2 for start, end, _ in numbers):
        raise InputError(
            "This bedGraph holds levels but no read counts.",
            "Load the .cov file that Bismark writes beside it, or run MethylDackel extract with its default output.",
            file=source.name,
        )
    if names:
        roles = tuple(_count_role(name) for name in names[2:])
        by_roles = {
            ("total", "methylated"): layouts.DSS,
            ("methylated", "total"): layouts.METHYLATED_TOTAL,
            ("methylated", "unmethylated"): layouts.METHYLATED_UNMETHYLATED,
        }
        if roles in by_roles:
            return by_roles[roles[0], roles[1]]
        raise InputError(
            f"The columns {quoted(names[2])} and {quoted(names[3])} are not named like read counts.",
            "Name them “methylated” and “total”.",
            file=source.name,
        )
    if len(rows) >= MOST_HEADER_LINES and all(fourth <= third for _, third, fourth in numbers):
        return layouts.DSS
    raise InputError(
        "With four columns and no header, the two counts could be in either order.",
        "Add a header such as “chrom pos methylated total”, or choose the layout.",
        file=source.name,
    )


def _count_role(name: str) -> str:
    spelt = "".join(words(name))
    if re.fullmatch(r"n|total\w*|cov\w*|depth", spelt):
        return "total"
    if re.fullmatch(r"u|uc|unmeth\w*|numts", spelt):
        return "unmethylated"
    return "methylated" if re.fullmatch(r"x|m|mc|meth\w*|numcs", spelt) else ""
