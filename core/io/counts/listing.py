"""Which count files to read, and what is known about each one's sample."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.errors import InputError
from core.io.delimited import repeated
from core.io.names import base_name, data_files_in, sample_name
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.phrases import listed, quoted
from core.study import columns


@dataclass(frozen=True)
class Listed:
    sample: str
    file: SourceFile
    cells: dict[str, str]
    """The sheet's other columns."""


def list_files(files: Sequence[SourceFile], sheet: SourceFile | None) -> list[Listed]:
    """Loose files, such as uploads. Those that the sheet does not name are kept, with no group."""
    if sheet is None:
        names = [sample_name(file.name) for file in files]
        rows = zip(names, files, groups_by_name(names), strict=True)
        return _checked([Listed(name, file, {"group": group}) for name, file, group in rows])
    found, unused = [], list(files)
    for sample, wanted, cells in _sheet_rows(sheet):
        matches = [file for file in files if file.name == wanted]
        matches = matches or [file for file in files if base_name(wanted) == base_name(file.name)]
        matches = matches or [
            file for file in files if sample_name(wanted).casefold() == sample_name(file.name).casefold()
        ]
        if len(matches) != 1:
            raise InputError(
                f"The sample {quoted(sample)} needs the file {quoted(wanted)}, and {len(matches) or 'no'} such "
                "files were given.",
                "Give exactly one such file, or remove the row.",
                file=sheet.name,
            )
        found.append(Listed(sample, matches[0], cells))
        unused = [file for file in unused if file != matches[0]]
    return _checked(found + [Listed(sample_name(file.name), file, {}) for file in unused], sheet.name)


def files_named_in(sheet: SourceFile, folder: Path) -> list[SourceFile]:
    """Each once: the rows of a sheet may all name one matrix."""
    return list(dict.fromkeys(_locate(folder, wanted) for _, wanted, _ in _sheet_rows(sheet)))


def _locate(folder: Path, wanted: str) -> SourceFile:
    path = folder / wanted.replace("\\", "/")
    if not path.exists():
        alike = [
            file
            for file in data_files_in(folder)
            if sample_name(file.name).casefold() == sample_name(wanted).casefold()
        ]
        if len(alike) == 1 and wanted == base_name(wanted):
            return alike[0]
    return SourceFile(path, wanted)


def _sheet_rows(source: SourceFile) -> list[tuple[str, str, dict[str, str]]]:
    """Each row's sample, file and other cells. Either of the first two can stand in for the other."""
    sheet = read_sheet(source)
    file_column = _named(sheet, {"file", "filename", "path", "filepath"})
    sample_column = _named(sheet, {"sample", "sampleid", "samplename", "id", "name"})
    if not (key_column := file_column or sample_column):
        raise InputError(
            f"The columns are {listed(sheet.columns, 12)}.",
            "The sheet needs the columns sample, file and group.",
            file=source.name,
        )
    rows = []
    for _, row in sheet.iterrows():
        sample = (sample_column and row[sample_column]) or sample_name(row[key_column])
        if not row[key_column]:
            raise InputError(
                f"The row {listed(filter(None, row))} names no file.", "Complete or remove it.", file=source.name
            )
        cells = {str(name): cell for name, cell in row.items() if name not in (file_column, sample_column)}
        rows.append((sample, row[key_column], cells))
    return rows


def _named(sheet: pd.DataFrame, names: set[str]) -> str | None:
    candidates = [column for column in sheet.columns if "".join(columns.words(column)) in names]
    return min(candidates, key=lambda column: "sample" not in column.casefold(), default=None)


def groups_by_name(samples: list[str]) -> list[str]:
    """“AML_1” and “AML_2” suggest the group AML. The user sees the guess in a table."""
    stems = [re.sub(r"[-_. ]*(rep)?\d+$", "", sample) for sample in samples]
    sizes = Counter(stems)
    return stems if len(sizes) > 1 and min(sizes.values()) > 1 else [""] * len(samples)


def _checked(found: list[Listed], file: str = "") -> list[Listed]:
    if twice := repeated(each.sample for each in found):
        raise InputError(f"Sample names are repeated: {listed(twice)}.", "Give each sample its own name.", file=file)
    return found
