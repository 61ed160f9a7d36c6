"""Users' files as a project keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

import pandas as pd
from pydantic import Field

from core.errors import InputError
from core.io.geo import ACCESSION, fetch_series
from core.io.matrices.files import read_matrix_files
from core.io.matrices.reader import Matrix, MatrixOptions
from core.io.names import data_files_in, sample_name
from core.io.source import SourceFile
from core.phrases import counted
from core.project.project import private_folder
from core.project.store import Store, digest, file_digest
from core.workflow.steps import Announce

SAMPLE_DATA = Path(__file__).resolve().parents[2] / "sample_data"


@dataclass(frozen=True)
class Original:
    """A file as it came, so that it can be read again in another way."""

    name: str
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    path: str
    """Empty for an upload, of which the project keeps a copy, and in a project that came from someone else."""
    is_held: bool = field(default=True, repr=False)
    """False once samples have been removed from what it held."""

    @property
    def key(self) -> str:
        return f"upload-{self.sha256}"

    def source(self, data: Store) -> SourceFile:
        if not self.path and not data.has(self.key):
            raise InputError(
                "This project holds the values as they were first read, but not the original file.",
                "Load the file anew to read it in another way.",
                file=self.name,
            )
        return SourceFile(Path(self.path) if self.path else data.file(self.key), self.name, is_upload=not self.path)


@dataclass(frozen=True)
class StoredFile:
    key: Annotated[str, Field(pattern=r"^[a-z]+-[0-9a-f]+$")]
    """Where the data store has the content, as it was understood."""
    originals: tuple[Original, ...]

    @property
    def name(self) -> str:
        first, *others = self.originals
        return f"{first.name} and {counted(len(others), 'more file')}" if others else first.name

    @property
    def keys(self) -> set[str]:
        return {self.key, *(original.key for original in self.originals if original.is_held)}


def keep(data: Store, key: str, content: object, sources: Sequence[SourceFile]) -> StoredFile:
    data.save(key, content)
    originals = []
    for source in sources:
        originals.append(
            Original(source.name, file_digest(source.path), "" if source.is_upload else str(source.path.absolute()))
        )
        if source.is_upload:
            data.save_file(originals[-1].key, source.path)
    return StoredFile(key, tuple(originals))


def store_matrix(
    data: Store, sources: Sequence[SourceFile], reading: MatrixOptions, sheet: pd.DataFrame | None, announce: Announce
) -> StoredFile:
    title = f"Reading {sources[0].name if len(sources) == 1 else counted(len(sources), 'file')}"
    matrix = read_matrix_files(
        sources, reading, () if sheet is None else set(sheet.to_numpy().ravel()), announce(title)
    )
    return keep(data, f"matrix-{digest(matrix.cpgs, matrix.samples, matrix.values, matrix.notes)}", matrix, sources)


def only_samples(data: Store, file: StoredFile, samples: Sequence[str]) -> StoredFile:
    """A matrix without its other columns. The copy of an upload goes too, since it holds them."""
    whole = data.load(file.key, Matrix)
    matrix = replace(whole, samples=tuple(samples), values=whole.values[:, list(map(whole.samples.index, samples))])
    data.save(key := f"matrix-{digest(matrix.cpgs, matrix.samples, matrix.values, matrix.notes)}", matrix)
    gone = set(whole.samples) - set(samples)
    originals = [replace(each, path="", is_held=False) for each in file.originals if sample_name(each.name) not in gone]
    return StoredFile(key, tuple(originals))


def files_at(place: str, announce: Announce, but: SourceFile | None = None) -> list[SourceFile]:
    """What a user's typed words stand for: a file, a folder of files, or a GEO series."""
    path = Path(place)
    if path.is_dir():
        if files := data_files_in(path, but):
            return files
        raise InputError(f"The folder {path} has no data files.", "Check the path.")
    return [file_at(place, announce)]


def file_at(place: str, announce: Announce) -> SourceFile:
    if ACCESSION.fullmatch(place) and not Path(place).exists():
        return fetch_series(place, private_folder("geo"), announce(f"Downloading {place.upper()} from GEO"))
    return SourceFile.at(place)
