"""Users' files as a project keeps them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import pandas as pd
from pydantic import Field

from core.digests import digest, file_digest
from core.errors import InputError
from core.io.names import without_folders
from core.io.source import SourceFile
from core.parallel import parallel_map
from core.phrases import counted, numbered
from core.project.store import Store
from core.sheet import columns


@dataclass(frozen=True)
class Original:
    """A file as it came, so that it can be read again in another way."""

    name: str
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    path: str
    """Empty for an upload, of which the project keeps a copy, and in a project that came from someone else."""
    is_held: bool = True
    """False where no copy may be kept, since it would still hold any samples that are removed."""

    @property
    def key(self) -> str:
        """Where the data store has its copy, if it has one."""
        return f"upload-{self.sha256}"

    def source(self, data: Store) -> SourceFile:
        """The file to read again: at its path, or the project's copy. Raises InputError if it has neither."""
        if not self.path and not data.has(self.key):
            raise InputError(
                "This project holds the values as they were first read, but not the original file.",
                "Load the file anew to read it in another way.",
                file=self.name,
            )
        return SourceFile(Path(self.path) if self.path else data.file(self.key), self.name, is_upload=not self.path)


@dataclass(frozen=True)
class StoredFile:
    """Content in the data store, with the files that it was read from."""

    key: Annotated[str, Field(pattern=r"^[a-z]+-[0-9a-f]+$")]
    """Where the data store has the content, as it was understood."""
    originals: tuple[Original, ...]
    """None for a sheet that was typed or edited in the app."""

    @property
    def name(self) -> str:
        """What messages call it: its first file's name, and how many more there are."""
        if not self.originals:
            return "The table of samples"
        first, *others = self.originals
        return f"{first.name} and {counted(len(others), 'more file')}" if others else first.name

    @property
    def keys(self) -> set[str]:
        """The store's keys of its content and of any copies of its originals."""
        return {self.key, *(original.key for original in self.originals if original.is_held)}


def keep(
    data: Store, kind: str, content: object, sources: Sequence[SourceFile], *, with_copy: bool = True
) -> StoredFile:
    """Store content under its digest, and record its source files. With `with_copy`, uploads are copied too."""

    def save_content() -> str:
        data.save(key := f"{kind}-{digest(content)}", content)
        return key

    tasks: list[Callable[[], str]] = [save_content, *(partial(file_digest, source.path) for source in sources)]
    key, *digests = parallel_map(lambda task: task(), tasks)
    originals = []
    for source, sha256 in zip(sources, digests, strict=True):
        path = "" if source.is_upload else str(source.path.absolute())
        originals.append(Original(source.name, sha256, path, with_copy))
        if source.is_upload and with_copy:
            data.save_file(originals[-1].key, source.path)
    return StoredFile(key, tuple(originals))


def store_sheet(data: Store, sheet: pd.DataFrame, source: SourceFile | None = None) -> StoredFile:
    """Store a sheet, with no copy of its file. Columns of files lose the folders of this computer."""
    of_files = (name for name in sheet.columns if {"file", "filename", "path", "basename"} & set(columns.words(name)))
    sheet = sheet.assign(**{name: without_folders(list(sheet[name])) for name in of_files})
    return keep(data, "sheet", sheet, [source] if source else [], with_copy=False)


def with_ids(sheet: pd.DataFrame) -> pd.DataFrame:
    """A sheet as a file would have it, with its index of samples as the first column."""
    return sheet.reset_index(names=numbered("sample", sheet.columns))
