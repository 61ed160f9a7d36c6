"""What a user's typed words stand for: a file, a folder of files, or a GEO series."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from core.errors import InputError
from core.io.arrays.bundles import MOST_SHEET_BYTES, are_raw, is_raw, manifests_among, raw_files_in, sample_of
from core.io.arrays.idat import is_idat
from core.io.counts.listing import files_named_in, names_files
from core.io.folders import data_files_in
from core.io.geo import ACCESSION, WITH_IDATS, fetch_idats, fetch_series
from core.io.names import SHEET_IN_FOLDER
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.pipelines.loading import CohortSource
from core.progress import Announce, unannounced
from core.project.home import private_folder


def file_at(place: str, announce: Announce = unannounced) -> SourceFile:
    """The file at a path or, for a GEO accession, the downloaded series."""
    if ACCESSION.fullmatch(place) and not Path(place).exists():
        return fetch_series(place, private_folder("geo"), announce(f"Downloading {place.upper()} from GEO"))
    return SourceFile.at(place)


def files_at(place: str, announce: Announce = unannounced, sheet: SourceFile | None = None) -> list[SourceFile]:
    """The data files at a path or a GEO accession.

    In a folder, they are the files that the sheet names if those are all there, and otherwise every data file. Where it
    holds both IDAT files and a matrix, the matrix is taken only with a sheet that names no IDAT files.
    """
    path = Path(place)
    if (series := WITH_IDATS.fullmatch(place)) and not path.exists():
        sheet_file = file_at(series[1], announce)
        progress = announce("Downloading its IDAT files from GEO")
        return [*fetch_idats(series[1], sheet_file, private_folder("geo"), progress), sheet_file]
    if is_idat(place):
        return _with_other_colours([SourceFile.at(path)])
    if not path.is_dir():
        return [file_at(place, announce)]
    if sheet and names_files(read_sheet(sheet)):
        named = files_named_in(sheet, path)
        if all(file.path.is_file() for file in named) and not are_raw(named):
            return named
        if are_raw(named) and (scans := _scans_in(path)):
            return scans
    if not sheet and any(is_idat(each.name) for each in raw_files_in(path)):
        return _scans_in(path)
    if files := data_files_in(path, but=sheet):
        return files
    raise InputError(f"The folder {path} has no data files.", "Check the path.")


def source_at(data: str | None, sheet: str, announce: Announce = unannounced) -> CohortSource:
    """Find a cohort's data files and sheet from what the user typed.

    The sheet may be “none”. Without `data`, it names the files, which are found from its own folder.

    IDAT files may stand in its place, with their sheet among them.
    """
    if data is not None:
        sheet_file = None if sheet == "none" else file_at(sheet, announce)
        return CohortSource(files_at(data, announce, sheet_file), sheet_file)
    if is_raw(sheet) or Path(sheet).is_dir() or WITH_IDATS.fullmatch(sheet):
        if files := _scans_in(Path(sheet)) if Path(sheet).is_dir() else files_at(sheet, announce):
            return CohortSource(files)
        raise InputError(
            "This folder has no IDAT files, and so needs a sheet.", "Give the sample sheet after it.", file=sheet
        )
    sheet_file = file_at(sheet, announce)
    if not names_files(read_sheet(sheet_file)) and (beside := _scans_in(sheet_file.path.parent)):
        return CohortSource(beside, sheet_file)
    named = files_named_in(sheet_file, sheet_file.path.parent)
    if named[0].path.is_dir():
        return CohortSource(files_at(str(named[0].path), sheet=sheet_file), sheet_file)
    if all(is_idat(each.name) for each in named):
        return CohortSource(_named_scans(named, sheet_file.path.parent), sheet_file)
    return CohortSource(named, sheet_file)


def with_any_sheet(place: str) -> tuple[str | None, str]:
    """The data and the sheet for `source_at`, from a sheet that names files, or data with any sheet inside."""
    path = Path(place)
    if (path / SHEET_IN_FOLDER).is_file():
        return place, str(path / SHEET_IN_FOLDER)
    if path.is_file() and not is_raw(place) and path.stat().st_size <= MOST_SHEET_BYTES:
        with suppress(InputError):  # it is data, then
            if names_files(read_sheet(SourceFile.at(path))):
                return None, place
    return place, "none"


def _scans_in(folder: Path) -> list[SourceFile]:
    """The folder's IDAT files and the tables beside them. The first carries the names of any matrices there."""
    raw = raw_files_in(folder)
    with suppress(InputError):  # a fault in a file that is not read stops nothing
        if raw and not are_raw(matrices := data_files_in(folder)):
            return [replace(raw[0], passed_over=tuple(each.name for each in matrices)), *raw[1:]]
    return raw


def _named_scans(named: Sequence[SourceFile], folder: Path) -> list[SourceFile]:
    """The IDAT files that a sheet names, and any manifest in its folder. They may lie deeper, or be gzipped."""
    beside = raw_files_in(folder)
    wanted = {sample_of(each.name) for each in named if not each.path.is_file()}
    elsewhere = [each for each in beside if is_idat(each.name) and sample_of(each.name) in wanted]
    found = _with_other_colours([each for each in named if each.path.is_file()]) + elsewhere
    return [*(found or named), *manifests_among(beside)]


def _with_other_colours(files: Sequence[SourceFile]) -> list[SourceFile]:
    """One colour stands for its pair."""
    wanted = {(each.path.parent, sample_of(each.name)) for each in files}
    beside = (path for folder in {folder for folder, _ in wanted} for path in folder.glob("*") if is_idat(path.name))
    paths = {path for path in beside if (path.parent, sample_of(path.name)) in wanted}
    return list(map(SourceFile.at, sorted(paths | {each.path for each in files})))
