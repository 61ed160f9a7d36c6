"""What a user's typed words stand for: a file, a folder of files, or a GEO series."""

from pathlib import Path

from core.errors import InputError
from core.io.arrays.bundles import are_raw, is_raw, raw_files_in, sample_of
from core.io.arrays.idat import is_idat
from core.io.counts.listing import files_named_in, names_files
from core.io.folders import data_files_in
from core.io.geo import ACCESSION, WITH_IDATS, fetch_idats, fetch_series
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
    if (series := WITH_IDATS.fullmatch(place)) and not path.exists():
        sheet_file = file_at(series[1], announce)
        return [
            fetch_idats(series[1], private_folder("geo"), announce("Downloading its IDAT files from GEO")),
            sheet_file,
        ]
    if is_idat(place):  # one colour stands for its pair
        pair = [
            each
            for each in sorted(path.parent.glob("*"))
            if is_idat(each.name) and sample_of(each.name) == sample_of(place)
        ]
        return list(map(SourceFile.at, pair if path in pair else [path]))
    if not path.is_dir():
        return [file_at(place, announce)]
    if sheet and names_files(read_sheet(sheet)):
        named = files_named_in(sheet, path)
        if all(file.path.is_file() for file in named) and not are_raw(named):
            return named
    if files := data_files_in(path, but=sheet):
        return files
    raise InputError(f"The folder {path} has no data files.", "Check the path.")


def source_at(data: str | None, sheet: str, announce: Announce = unannounced) -> CohortSource:
    """The sheet may be “none”. Without `data`, it names the files, which are found from its own folder.

    IDAT files may stand in its place, with their sheet among them.
    """
    if data is not None:
        sheet_file = None if sheet == "none" else file_at(sheet, announce)
        return CohortSource(files_at(data, announce, sheet_file), sheet_file)
    if is_raw(sheet) or Path(sheet).is_dir() or WITH_IDATS.fullmatch(sheet):
        if files := raw_files_in(Path(sheet)) if Path(sheet).is_dir() else files_at(sheet, announce):
            return CohortSource(files)
        raise InputError(
            "This folder has no IDAT files, and so needs a sheet.", "Give the sample sheet after it.", file=sheet
        )
    sheet_file = file_at(sheet, announce)
    if not names_files(read_sheet(sheet_file)) and (beside := raw_files_in(sheet_file.path.parent)):
        return CohortSource(beside, sheet_file)
    named = files_named_in(sheet_file, sheet_file.path.parent)
    return CohortSource(files_at(str(named[0].path)) if named[0].path.is_dir() else named, sheet_file)
