"""The user's own tables about sites: a list of those to mask, and the betas of pure cell types."""

import re

import numpy as np
import pandas as pd

from core.errors import InputError
from core.io.annotation import LAST_BASE
from core.io.matrices.reader import read_matrix
from core.io.names import sample_name
from core.io.probes import DESIGN_SUFFIX, PROBE
from core.io.source import SourceFile
from core.io.text import open_text
from core.io.workbook import with_worksheet
from core.phrases import quoted
from core.study.matrix import MatrixOptions

PROBE_ID = re.compile(rf"({PROBE})(?:{DESIGN_SUFFIX})?", re.IGNORECASE)
PLACE = re.compile(r"([^\s:,;]+)(?:[:\s,;]+(\d{1,10}))(?:([-\s,;]+)(\d{1,10}))?(?:[\s,;].*)?")
MOST_CELL_TYPES = 50


def read_mask_list(source: SourceFile) -> pd.DataFrame:
    """A line begins with a probe's id, a position (chr1:10497, or VCF), or a stretch (chr1:100-200, or BED)."""
    rows: list[tuple[str, str, int, int]] = []
    with open_text(with_worksheet(source, of_cpgs=True)) as text:
        lines = ((number, line.replace('"', "").strip().lstrip(",;")) for number, line in enumerate(text.stream, 1))
        filled = ((number, line) for number, line in lines if line and not line.startswith(("#", "track", "browser")))
        for number, line in filled:
            if probe := PROBE_ID.fullmatch(re.split(r"[\s,;]", line)[0]):
                rows.append((probe[1], "", 0, 0))
            elif (place := PLACE.fullmatch(line)) and int(place[4] or place[2]) <= LAST_BASE:
                is_bed = bool(place[4]) and place[3] != "-" and place[2] != place[4]
                rows.append(("", place[1], int(place[2]) + is_bed, max(int(place[2]), int(place[4] or 0))))
            elif rows:  # or it is a heading
                raise InputError(
                    f"{quoted(line[:40])} is neither a probe's id nor a position.",
                    "Mend or remove that line.",
                    file=source.name,
                    line=number,
                )
    if not rows:
        raise InputError(
            "It lists no probe and no position.", "Begin each line as in cg00000292 or chr1:10497.", file=source.name
        )
    return pd.DataFrame(rows, columns=["cpg", "chrom", "start", "end"])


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
