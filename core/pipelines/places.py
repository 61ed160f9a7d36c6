"""What a user's typed words stand for: a file, a folder of files, or a GEO series."""

from pathlib import Path

from core.errors import InputError
from core.io.counts.listing import files_named_in, names_files
from core.io.folders import data_files_in
from core.io.geo import ACCESSION, fetch_series
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.pipelines.loading import CohortSource
from core.progress import Announce, unannounced
from core.project.home import private_folder


def file_at(place: str, announce: Announce = unannounced) -> SourceFile:
    if ACCESSION.fullmatch(place) and not Path(place).exists():
        return fetch_series(place, private_folder("geo"), announce(f"Downloading {place.upper()} from GEO"))
    return SourceFile.at(place)


def files_at(place: str, announce: Announce = unannounced, sheet: SourceFile | None = None) -> list[SourceFile]:
    """In a folder, the files that the sheet names if they are all there, and otherwise every data file."""
    path = Path(place)
    if not path.is_dir():
        return [file_at(place, announce)]
    if sheet and names_files(read_sheet(sheet)):
        named = files_named_in(sheet, path)
        if all(file.path.is_file() for file in named):
            return named
    if files := data_files_in(path, but=sheet):
        return files
    raise InputError(f"The folder {path} has no data files.", "Check the path.")


def source_at(data: str | None, sheet: str, announce: Announce = unannounced) -> CohortSource:
    """The sheet may be “none”. Without `data`, it names the files, which are found from its own folder."""
    if data is not None:
        sheet_file = None if sheet == "none" else file_at(sheet, announce)
        return CohortSource(files_at(data, announce, sheet_file), sheet_file)
    sheet_file = file_at(sheet, announce)
    named = files_named_in(sheet_file, sheet_file.path.parent)
    return CohortSource(files_at(str(named[0].path)) if named[0].path.is_dir() else named, sheet_file)
