"""Duplicating, deleting, exporting and importing whole projects."""

import errno
import io
import json
import re
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

from core.errors import InputError, MethylsiftError, ProjectError
from core.io import limits
from core.io.annotation import Annotation
from core.io.counts.reader import SampleCounts
from core.io.matrices.reader import Matrix
from core.io.names import without_folders
from core.project.jobs import latest_job
from core.project.project import MANIFEST, Project, private_folder, read_manifest
from core.project.store import Store, writing_to
from core.scratch import OWNER_ONLY, delete_folder, scratch_folder
from core.workflow.methods import METHODS, method_of
from core.workflow.steps import Analysis, Step

MEMBER = re.compile(rf"{re.escape(MANIFEST)}|(data|results)/[a-z_]+-[0-9a-f]+/(file|value\.json|[0-9]+\.(npy|parquet))")
"""Every path that an export has. Nothing else is unpacked, so no member can lead outside."""
DATA_TYPES: dict[str, Any] = {
    "matrix": Matrix,
    "counts": SampleCounts,
    "sheet": pd.DataFrame,
    "genes": pd.DataFrame,
    "annotation": Annotation,
    "sets": dict[str, tuple[str, ...]],
}


def current_results(project: Project[Any]) -> dict[str, Step[Any, Any]]:
    analysis = Analysis.of(project)
    method = method_of(analysis)
    try:
        return analysis.finished([*method.steps, *method.further_steps]) if analysis.plan.is_ready else {}
    except InputError:
        return {}  # the study is refused as it stands


def discard_outdated_results(project: Project[Any]) -> None:
    """After samples are removed: earlier results hold their reads, names and scores."""
    with project.lock():
        project.results.discard(set(project.results.keys("*")) - set(current_results(project)))


def members(project: Project[Any]) -> list[str]:
    """The data in use, and only the results that hold for them."""
    entries = [f"data/{key}" for key in project.read_plan().stored_keys()]
    entries += [f"results/{key}" for key in current_results(project)]
    paths = (path for entry in entries for path in (project.folder / entry).glob("*"))
    return [MANIFEST, *sorted(path.relative_to(project.folder).as_posix() for path in paths)]


def export_project(project: Project[Any]) -> bytes:
    buffer = io.BytesIO()
    with project.lock(), zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        manifest, *others = members(project)
        archive.writestr(manifest, _manifest_without_paths(project.folder))
        for member in others:
            archive.write(project.folder / member, member)
    return buffer.getvalue()


def _manifest_without_paths(folder: Path) -> str:
    originals: list[dict[str, Any]] = []

    def note(fields: dict[str, Any]) -> dict[str, Any]:
        if fields.keys() >= {"name", "sha256", "path"}:
            originals.append(fields)
        elif isinstance(fields.get("file"), str):  # a cell of the sheet
            fields["file"] = without_folders([fields["file"]])[0]
        return fields

    manifest = json.loads(json.dumps(read_manifest(folder)), object_hook=note)
    for original, name in zip(originals, without_folders([each["name"] for each in originals]), strict=True):
        original.update(name=name, path="")
    return json.dumps(manifest, indent=2, ensure_ascii=False)


def duplicate_project(project: Project[Any], name: str = "") -> Project[Any]:
    with project.lock(), _new_folder() as (scratch, final):
        for member in members(project):
            (scratch / member).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(project.folder / member, scratch / member)
        Project(scratch, project.plan_type).rename(name or f"{project.name} (copy)")
    return Project(final, project.plan_type)


def import_project(file: IO[bytes], name: str) -> Project[Any]:
    refusal = InputError("This is not a Methylsift project, or it is damaged.", "Export it again.", file=name)
    with _new_folder() as (scratch, final):
        try:
            _unpack(file, name, scratch)
            plan_type = METHODS[read_manifest(scratch)["kind"]].plan_type
            (scratch / MANIFEST).write_text(_manifest_without_paths(scratch), "utf-8")  # another computer's
            _open_everything(Project(scratch, plan_type))
        except Exception as error:  # zipfile and the readers of its members raise errors of many types
            is_explained = isinstance(error, MethylsiftError) and not error.__cause__
            if is_explained or isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOSPC:
                raise
            raise refusal from None
    return Project(final, plan_type)


def _unpack(file: IO[bytes], name: str, folder: Path) -> None:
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


def _open_everything(project: Project[Any]) -> None:
    """Raises if any part is damaged, so that no page meets it later."""
    for key in project.read_plan().stored_keys():
        if (kind := DATA_TYPES.get(key.partition("-")[0])) and project.data.open(key, kind) is None:
            raise ValueError
    for key, step in current_results(project).items():
        project.results.open(key, step.result_type)


def delete_project(project: Project[Any]) -> None:
    if job := latest_job(project.folder):
        job.cancel()
        job.wait()
    try:
        delete_folder(project.folder)
        for others in map(Store, project.folder.parent.glob("*/results")):
            others.discard(others.keys("transfer"))  # they may hold this project's samples
    except OSError as error:
        raise ProjectError(
            f"The project could not be deleted ({error.strerror}).", "Restart the app, and try again."
        ) from error


@contextmanager
def _new_folder() -> Iterator[tuple[Path, Path]]:
    """A folder to fill, and the name that it takes if that succeeds."""
    final = private_folder("projects") / secrets.token_hex(6)
    with writing_to(final.parent), scratch_folder(final.parent) as scratch:
        (folder := scratch / "project").mkdir(OWNER_ONLY)
        yield folder, final
        folder.rename(final)
