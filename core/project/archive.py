"""Whole projects: packing, unpacking, copying and deleting them."""

import io
import json
import re
import secrets
import shutil
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from core.io import limits
from core.io.names import without_folders
from core.project.home import private_folder
from core.project.project import MANIFEST, Project, read_manifest
from core.project.store import writing_to
from core.scratch import OWNER_ONLY, scratch_folder, when_free

ENTRY = r"(data|results)/[a-z_]+-[0-9a-f]+|scored-[a-z]*/[0-9a-f]+-[0-9a-f]+"
MEMBER = re.compile(rf"{re.escape(MANIFEST)}|({ENTRY})/(file|value\.json|[0-9]+\.(npy|parquet))")
"""Every path that an export has. Nothing else is unpacked, so no member can lead outside."""


def members(project: Project[Any], results: Collection[str]) -> list[str]:
    """The paths that a copy needs: the data, new samples' scores, and the results that are named.

    Other results may hold removed samples.
    """
    entries = [*(f"data/{key}" for key in project.read_plan().stored_keys()), *(f"results/{key}" for key in results)]
    entries += [path.relative_to(project.folder).as_posix() for path in project.folder.glob("scored-*/[!.]*")]
    paths = (path for entry in entries for path in (project.folder / entry).glob("*"))
    return sorted(path.relative_to(project.folder).as_posix() for path in paths)


def write_archive(project: Project[Any], results: Collection[str], file: IO[bytes]) -> None:
    """Zip a project with the named results. The paths of this computer are left out."""
    with project.lock(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, _manifest_without_paths(project.folder))
        for member in members(project, results):
            archive.write(project.folder / member, member)


def copy_into(folder: Path, project: Project[Any], results: Collection[str], *, with_manifest: bool = True) -> None:
    """Copy a project's manifest, data and scores, and the named results, into a folder."""
    with project.lock():
        for member in ([MANIFEST] if with_manifest else []) + members(project, results):
            (folder / member).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(project.folder / member, folder / member)


def _manifest_without_paths(folder: Path) -> str:
    originals: list[dict[str, Any]] = []

    def note(fields: dict[str, Any]) -> dict[str, Any]:
        if fields.keys() >= {"name", "sha256", "path"}:
            originals.append(fields)
        return fields

    manifest = json.loads(json.dumps(read_manifest(folder)), object_hook=note)
    for original, name in zip(originals, without_folders([each["name"] for each in originals]), strict=True):
        original.update(name=name, path="")
    return json.dumps(manifest, indent=2, ensure_ascii=False)


def unpack(file: IO[bytes], name: str, folder: Path) -> None:
    """Extract an archive within the limits on size. Raises ValueError for any member that an export would not have."""
    packed = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
        limits.check(len(entries), limits.ARCHIVE_MEMBERS, "members", name)
        unpacked = sum(entry.file_size for entry in entries)
        limits.check_unpacked(unpacked, packed, limits.TEXT_BYTES, name)
        limits.check(unpacked, shutil.disk_usage(folder).free, "bytes when unpacked", name, "Free some disk space.")
        if not all(MEMBER.fullmatch(entry.filename) for entry in entries):
            raise ValueError
        archive.extractall(folder)
    (folder / MANIFEST).write_text(_manifest_without_paths(folder), "utf-8")  # they are another computer's


@contextmanager
def new_project_folder() -> Iterator[tuple[Path, Path]]:
    """A folder to fill, and the name that it takes if that succeeds."""
    final = private_folder("projects") / secrets.token_hex(6)
    with writing_to(final.parent), scratch_folder(final.parent) as scratch:
        (folder := scratch / "project").mkdir(OWNER_ONLY)
        yield folder, final
        when_free(partial(folder.rename, final))
