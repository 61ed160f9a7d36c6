"""The user's own tables about sites: a list of those to mask, and the betas of pure cell types."""

import re

import numpy as np
import pandas as pd

from core.cells import parse_position
from core.errors import InputError
from core.io.delimited import PREVIEW_LINES, guess_separator, split_line
from core.io.gene_lists import letters_of
from core.io.matrices.reader import read_matrix
from core.io.names import sample_name
from core.io.probe_table import CHROMOSOME_COLUMNS, POSITION_COLUMNS
from core.io.probes import DESIGN_SUFFIX, PROBE
from core.io.source import SourceFile
from core.io.text import open_text
from core.io.workbook import with_worksheet
from core.phrases import quoted
from core.study.matrix import MatrixOptions

PROBE_ID = re.compile(rf"({PROBE})(?:{DESIGN_SUFFIX})?", re.IGNORECASE)
NUMBER = r"(\d{1,3}(?:,\d{3})+(?!\d)|\d{1,10})"
PLACE = re.compile(rf'"?([^\s:,;"]+):{NUMBER}(?:-{NUMBER})?')
"""As a genome browser writes it."""
END_COLUMNS = ("end", "chromend", "stop")
MOST_CELL_TYPES = 50
Row = tuple[str, str, int, int]


def read_mask_list(source: SourceFile) -> pd.DataFrame:
    """A line has a probe's id, a position (chr1:10497, or VCF), or a stretch (chr1:100-200, or BED)."""
    rows: list[Row] = []
    with open_text(with_worksheet(source, of_cpgs=True)) as text:
        lines = [(number, line.strip()) for number, line in enumerate(text.stream, 1)]
    lines = [
        (number, line) for number, line in lines if line.strip(",;") and not line.startswith(("#", "track", "browser"))
    ]
    separator = guess_separator([line for _, line in lines[:PREVIEW_LINES]] or [""])
    places: tuple[int, int, int | None] = 0, 1, 2
    for number, line in lines:
        cells = split_line(line, separator)
        if row := _site_in(line, cells, places):
            rows.append(row)
        elif rows or (places != (0, 1, 2) and cells[1:]):
            cause = f"{quoted(line[:40])} is neither a probe's id nor a position."
            raise InputError(cause, "Mend or remove that line.", file=source.name, line=number)
        else:  # a title, or the header
            spelt = list(map(letters_of, cells))
            chrom, pos, end = (
                next((spelt.index(name) for name in names if name in spelt), None)
                for names in (CHROMOSOME_COLUMNS, POSITION_COLUMNS, END_COLUMNS)
            )
            places = places if chrom is None or pos is None else (chrom, pos, end)
    if not rows:
        raise InputError(
            "It lists no probe and no position.", "Write each as in cg00000292 or chr1:10497.", file=source.name
        )
    return pd.DataFrame(rows, columns=["cpg", "chrom", "start", "end"])


def _site_in(line: str, cells: list[str], places: tuple[int, int, int | None]) -> Row | None:
    """`places` are the columns of the chromosome, the start and any end. With an end, the start counts from 0."""
    if place := PLACE.match(line):
        return "", place[1], parse_position(place[2]), max(map(parse_position, [place[2], place[3] or ""]))
    # An rs number beside a position names a variant, which is seldom a probe.
    probes = [found[1] for word in re.split(r"[\s,;]", " ".join(cells)) if (found := PROBE_ID.fullmatch(word))]
    chromosome, start, end = ("" if place is None or place >= len(cells) else cells[place] for place in places)
    first, last = parse_position(start), parse_position(end)
    is_placed = chromosome and not PROBE_ID.fullmatch(chromosome) and (first or (start == "0" and last))
    if probes and not (is_placed and probes[0].startswith("rs")):
        return probes[0], "", 0, 0
    return ("", chromosome, first + (last > first), max(first, last)) if is_placed else None


def read_cell_table(source: SourceFile) -> pd.DataFrame:
    """Sites × cell types."""
    matrix = read_matrix(source, MatrixOptions())
    # The reader names a column headed “beta” after its file. Here that is a cell type.
    names = ["beta" if name == sample_name(source.name) else name for name in matrix.samples]
    table = pd.DataFrame(matrix.values.astype(float), pd.Index(matrix.cpgs, name="cpg"), names).dropna()
    n_types = table.shape[1]
    if not (
        matrix.are_betas
        and 2 <= n_types <= MOST_CELL_TYPES
        and np.linalg.matrix_rank(table.to_numpy()) == n_types < len(table)
    ):
        raise InputError(
            "This is no table of cell types.",
            f"Give betas with a row for each CpG, and a column for each of 2 to {MOST_CELL_TYPES} cell types.",
            file=source.name,
        )
    return table
