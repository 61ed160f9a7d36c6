"""Saying what a file is, before it is part of any project."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError
from core.io.counts.reader import counts_table, describe_counts, read_counts
from core.io.counts.recognise import is_count_file
from core.io.delimited import is_geo_series
from core.io.matrices.files import read_matrix_files
from core.io.matrices.reader import Matrix, MatrixOptions
from core.io.probes import mostly_site_ids
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.phrases import counted, listed
from core.progress import Progress
from core.study.columns import propose_age, propose_phenotype, propose_subject


@dataclass(frozen=True)
class Understood:
    notes: list[str]
    table: pd.DataFrame


def understand(sources: Sequence[SourceFile], layout: str, options: MatrixOptions, progress: Progress) -> Understood:
    first = sources[0]
    if len(sources) == 1 and (layout or is_count_file(first)):
        counts = read_counts(first, layout, progress)
        return Understood(describe_counts(counts), counts_table(counts))
    if len(sources) == 1 and options == MatrixOptions() and (sheet := _as_sheet(first)) is not None:
        return Understood(_describe_sheet(sheet), sheet)
    matrix = read_matrix_files(sources, options, progress=progress)
    notes = describe_matrix(matrix)
    return Understood(
        notes + _describe_sheet(read_sheet(first)) if is_geo_series(first) else notes, matrix_table(matrix)
    )


def describe_matrix(matrix: Matrix) -> list[str]:
    size = f"{counted(len(matrix.cpgs), 'CpG')} × {counted(len(matrix.samples), 'sample')}"
    return [f"A matrix of {size}, with {counted(int(np.isnan(matrix.values).sum()), 'missing value')}.", *matrix.notes]


def matrix_table(matrix: Matrix, rows: slice = slice(None)) -> pd.DataFrame:
    index = pd.Index(matrix.cpgs[rows], name="cpg")
    return pd.DataFrame(matrix.values[rows], index, list(matrix.samples)).reset_index(allow_duplicates=True)


def _as_sheet(source: SourceFile) -> pd.DataFrame | None:
    """A small table that names a phenotype or a chip, and no CpGs."""
    if is_geo_series(source) or source.path.stat().st_size > 5_000_000:
        return None
    try:
        sheet = read_sheet(source)
    except InputError:
        return None
    lists_cpgs = mostly_site_ids(list(sheet.columns)) or any(
        mostly_site_ids(sheet[name][:100]) for name in sheet.columns[:20]
    )
    return sheet if not lists_cpgs and (propose_phenotype(sheet) or "chip and position" in sheet) else None


def _describe_sheet(sheet: pd.DataFrame) -> list[str]:
    roles = {"Phenotype": propose_phenotype(sheet), "Age": propose_age(sheet), "Subject": propose_subject(sheet)}
    return [
        f"A sample sheet of {counted(len(sheet), 'sample')}, with the columns {listed(sheet.columns, 30)}.",
        " ".join(f"{role} column: {listed([name]) if name else 'none found'}." for role, name in roles.items()),
    ]
