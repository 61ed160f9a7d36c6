"""Duplicating, deleting, exporting and importing whole projects."""

import io
import re
import secrets
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from core.data import limits
from core.errors import InputError, ProjectError
from core.workflow.codec import INDEX, is_whole
from core.workflow.jobs import latest_job
from core.workflow.methods import METHODS
from core.workflow.project import MANIFEST, Project, projects_folder, read_manifest
from core.workflow.report.bundle import DOWNLOAD
from core.workflow.store import writing_to

MEMBER = re.compile(rf"{re.escape(MANIFEST)}|(data|results)/[a-z_]+-[0-9a-f]+/(file|value\.json|[0-9]+\.(npy|parquet))")
"""Every path that a project has. Nothing else is exported or unpacked, so no member can lead outside."""


def members(project: Project[Any]) -> list[str]:
    paths = (path.relative_to(project.folder).as_posix() for path in sorted(project.folder.rglob("*")))
    return [path for path in paths if MEMBER.fullmatch(path) and not path.startswith(f"results/{DOWNLOAD.name}-")]


def export_project(project: Project[Any]) -> bytes:
    buffer = io.BytesIO()
    with project.lock(), zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for member in members(project):
            archive.write(project.folder / member, member)
    return buffer.getvalue()


def duplicate_project(project: Project[Any]) -> Project[Any]:
    with project.lock(), _new_folder() as (scratch, final):
        for member in members(project):
            (scratch / member).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(project.folder / member, scratch / member)
        Project(scratch, project.plan_type).rename(f"{project.name} (copy)")
    return Project(final, project.plan_type)


def import_project(file: IO[bytes], name: str) -> Project[Any]:
    refusal = InputError("This is not a Methylsift project, or it is damaged.", "Export it again.", file=name)
    with _new_folder() as (scratch, final):
        try:
            with zipfile.ZipFile(file) as archive:
                entries = archive.infolist()
                if not all(MEMBER.fullmatch(entry.filename) for entry in entries) or MANIFEST not in archive.namelist():
                    raise refusal
                limits.check(
                    sum(entry.file_size for entry in entries),
                    shutil.disk_usage(scratch).free,
                    "bytes when unpacked",
                    name,
                    "Free some disk space.",
                )
                archive.extractall(scratch)
            plan_type = METHODS[read_manifest(scratch)["kind"]].plan_type
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError):
            raise refusal from None
        project = Project(scratch, plan_type)
        needed = (key for key in project.read_plan().stored_keys() if not key.startswith("upload"))
        entries_whole = (is_whole(index.parent) for index in scratch.glob(f"*/*/{INDEX}"))
        if not all(map(project.data.has, needed)) or not all(entries_whole):
            raise refusal
    return Project(final, plan_type)


def delete_project(project: Project[Any]) -> None:
    if job := latest_job(project.folder):
        job.cancel()
        job.wait()
    try:
        # Renamed first, so that a half-deleted project is never listed.
        shutil.rmtree(project.folder.rename(project.folder.with_name(f".deleted-{project.id}")), ignore_errors=True)
    except OSError as error:
        raise ProjectError(
            f"The project could not be deleted ({error.strerror}).", "Restart the app, and try again."
        ) from error


@contextmanager
def _new_folder() -> Iterator[tuple[Path, Path]]:
    """A folder to fill, and the name that it takes if that succeeds."""
    final = projects_folder() / secrets.token_hex(6)
    with writing_to(final.parent), tempfile.TemporaryDirectory(prefix=".", dir=final.parent) as scratch:
        (folder := Path(scratch) / "project").mkdir()
        yield folder, final
        folder.rename(final)
