"""A cohort's matrix from one file or many, of levels or of counts."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from core.errors import InputError
from core.io.counts.reader import describe_layouts, read_counts
from core.io.counts.recognise import is_count_file
from core.io.delimited import repeated
from core.io.matrices.reader import Matrix, MatrixOptions, read_matrix
from core.io.names import sample_name
from core.io.source import SourceFile
from core.phrases import counted, listed
from core.progress import Progress, part, unreported
from core.study.conversion import level_matrix
from core.study.counts import align, check_sites_meet


def read_matrix_files(
    sources: Sequence[SourceFile],
    options: MatrixOptions | None = None,
    sheet_cells: Collection[str] = (),
    progress: Progress = unreported,
) -> Matrix:
    parts = [(source, part(progress, index, len(sources))) for index, source in enumerate(sources)]
    if is_count_file(sources[0]):
        names = _distinct([sample_name(source.name) for source in sources])
        counts = [read_counts(source, progress=report) for source, report in parts]
        check_sites_meet(by_name := dict(zip(names, counts, strict=True)))
        return level_matrix(align(by_name), names, describe_layouts(by_name))
    matrices = [read_matrix(source, options, sheet_cells, report) for source, report in parts]
    return matrices[0] if len(matrices) == 1 else _joined(matrices, sources)


def _joined(matrices: list[Matrix], sources: Sequence[SourceFile]) -> Matrix:
    """By CpG id, never by row."""
    samples = _distinct([sample for matrix in matrices for sample in matrix.samples])
    cpgs = pd.Index(matrices[0].cpgs)
    for matrix, source in zip(matrices, sources, strict=True):
        if matrix.are_betas != matrices[0].are_betas:
            raise InputError(
                f"Its values are on another scale than those of {sources[0].name}.",
                "Export all alike.",
                file=source.name,
            )
        cpgs = cpgs.union(pd.Index(matrix.cpgs), sort=False)
    values, start = np.full((len(cpgs), len(samples)), np.nan, np.float32), 0
    for matrix in matrices:
        values[cpgs.get_indexer(pd.Index(matrix.cpgs)), start : start + len(matrix.samples)] = matrix.values
        start += len(matrix.samples)
    notes = [
        f"{counted(len(matrices), 'file')} joined by CpG id.",
        *dict.fromkeys(note for each in matrices for note in each.notes),
    ]
    return Matrix(cpgs.to_numpy(str), tuple(samples), values, matrices[0].are_betas, tuple(notes[:12]))


def _distinct(samples: list[str]) -> list[str]:
    if twice := repeated(samples):
        raise InputError(f"Sample names are repeated among the files: {listed(twice)}.", "Rename or remove the copies.")
    return samples
