"""Matching the samples of a matrix to the rows of its sheet."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from core.errors import InputError
from core.io.delimited import repeated
from core.io.matrices.reader import Matrix
from core.io.names import sample_name
from core.phrases import listed, quoted
from core.study.columns import words


@dataclass(frozen=True)
class LoadedCohort:
    """A matrix with its sheet, before any column has been given a role."""

    name: str
    matrix: Matrix
    matrix_file: str
    sheet: pd.DataFrame
    """Indexed by the matrix's sample names, sorted; matched samples only."""
    sheet_file: str
    only_in_matrix: tuple[str, ...]
    only_in_sheet: tuple[str, ...]


def match_samples(
    name: str, matrix: Matrix, matrix_file: str, sheet: pd.DataFrame | None, sheet_file: str
) -> LoadedCohort:
    """The id column is the one that names most samples. With no sheet, every sample is kept, unlabelled."""
    if sheet is None:
        return LoadedCohort(name, matrix, matrix_file, pd.DataFrame(index=sorted(matrix.samples)), "", (), ())
    matches = {column: _pair_up(sheet[column], matrix.samples) for column in sheet.columns}
    id_column = max(matches, key=lambda column: (len(matches[column]), "sample" in words(column)))
    sample_of, ids = matches[id_column], sheet[id_column]
    if named := [name for name in matrix.text_columns if (sheet == name).any(axis=None)]:
        raise InputError(
            f"There is text among the values: {quoted(matrix.text_columns[named[0]])} in column {quoted(named[0])}.",
            "Put numbers there, or NA where they are missing.",
            file=matrix_file,
        )
    if not sample_of:
        raise _no_shared_ids(matrix, matrix_file, sheet, id_column, sheet_file)
    matched = ids.isin(sample_of)
    if twice := repeated(ids[matched]):
        raise InputError(
            f"Sample names are repeated in column {quoted(id_column)}: {listed(twice)}.",
            "Keep one row for each sample.",
            file=sheet_file,
        )
    rows = sheet[matched].drop(columns=id_column).set_axis([sample_of[each] for each in ids[matched]])
    return LoadedCohort(
        name=name,
        matrix=matrix,
        matrix_file=matrix_file,
        sheet=rows.sort_index(),
        sheet_file=sheet_file,
        only_in_matrix=tuple(sorted(set(matrix.samples) - set(rows.index))),
        only_in_sheet=tuple(sorted(each or "(a row with no id)" for each in ids[~matched])),
    )


def _pair_up(ids: Iterable[str], samples: Sequence[str]) -> dict[str, str]:
    """Sheet id to sample name: exact matches, then those that are unique apart from spelling."""
    distinct = set(ids)
    exact = distinct & set(samples)
    loose_ids, loose_samples = _by_loose_name(distinct - exact), _by_loose_name(set(samples) - exact)
    loose = {loose_ids[key]: loose_samples[key] for key in loose_ids.keys() & loose_samples.keys()}
    return {each: each for each in exact} | loose


def _by_loose_name(names: set[str]) -> dict[str, str]:
    # R turns “1-A” into “X1.A” when it reads a header; a sheet may also name a sample by its file.
    keys = {name: re.sub(r"^x(?=\d)", "", re.sub(r"\W", ".", sample_name(name).casefold())) for name in names if name}
    ambiguous = set(repeated(keys.values()))
    return {key: name for name, key in keys.items() if key not in ambiguous}


def _no_shared_ids(
    matrix: Matrix, matrix_file: str, sheet: pd.DataFrame, id_column: str, sheet_file: str
) -> InputError:
    ids, is_rounded = sheet[id_column], sheet.stack().str.fullmatch(r"\d[.,]\d+E\+\d+").any()
    if ids.isin(matrix.cpgs).any():
        return InputError(
            "The sheet's samples name the rows of this matrix, not its columns.",
            "Choose the other orientation.",
            file=matrix_file,
        )
    return InputError(
        f"No sample id is shared with {matrix_file}: the matrix has {listed(matrix.samples, 3)}, and the "
        f"sheet has {listed(ids, 3)}.",
        "One column of the sheet must hold the matrix's sample names."
        + " A spreadsheet has rounded its long ids, as in 5.7E+09: format them as text." * bool(is_rounded),
        file=sheet_file,
    )
