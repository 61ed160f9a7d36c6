"""Exporting, duplicating and importing a project, with just the results that hold for it."""

import errno
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import IO, Any

import pandas as pd

from core.annotation.genes import GeneModels
from core.errors import InputError, MethylsiftError
from core.phrases import numbered
from core.pipelines.annotation import Downloaded
from core.pipelines.plan import Plan, StudyProject
from core.pipelines.private_parts import Private, remove_private
from core.pipelines.snapshot import GeneSets, Snapshot
from core.project.archive import copy_into, new_project_folder, unpack, write_archive
from core.project.project import MANIFEST, Project, is_current, list_projects, read_manifest
from core.project.store import Store, writing_to
from core.scratch import scratch_folder
from core.study.counts import SampleCounts
from core.study.matrix import Matrix
from core.study.published_scores import ScoreTable

DATA_TYPES: dict[str, Any] = {
    "matrix": Matrix,
    "counts": SampleCounts,
    "sheet": pd.DataFrame,
    "genes": pd.DataFrame,
    "annotation": GeneModels,
    "sets": GeneSets,
    "downloaded": Downloaded,
    "masks": pd.DataFrame,
    "cells": pd.DataFrame,
    "features": pd.DataFrame,
    "weights": ScoreTable,
}


def export_project(project: StudyProject, leave_out: Collection[Private] = ()) -> bytes:
    """A project as the bytes of an archive, without the private parts in `leave_out`.

    It is packed on disk, and read only for the browser, which is served from memory.
    """
    with writing_to(project.folder), scratch_folder(project.folder) as scratch:
        if leave_out:
            copy_into(scratch / "copy", project, Snapshot.of(project).finished())
            remove_private(project := Project(scratch / "copy", Plan), leave_out)
        with (scratch / "archive").open("wb") as file:
            write_archive(project, Snapshot.of(project).finished(), file)
        return (scratch / "archive").read_bytes()


def duplicate_project(project: StudyProject, name: str = "") -> StudyProject:
    """Copy a project and its current results into a new folder, under a name that is not in use."""
    with new_project_folder() as (scratch, final):
        copy_into(scratch, project, Snapshot.of(project).finished())
        Project(scratch, Plan).rename(numbered(name or f"{project.name} (copy)", _names_in_use()))
    return Project(final, Plan)


def import_project(file: IO[bytes], name: str) -> StudyProject:
    """Unpack an archive as a new project. It keeps its name, unless a project here has that."""
    with new_project_folder() as (scratch, final):
        project = unpack_project(file, name, scratch)
        if project.name in (taken := _names_in_use()):
            project.rename(numbered(f"{project.name} (imported)", taken))
    return Project(final, Plan)


def _names_in_use() -> set[str]:
    return {each.name for each in list_projects()}


def saved_project(place: Path, scratch: Path) -> StudyProject:
    """Open a project from a folder or an archive.

    One that would have to be migrated, or is read-only, is opened as a copy in `scratch`.
    """
    if not place.exists():
        raise InputError(
            "There is no such folder or file.", "Give a project's folder, or its exported archive.", file=str(place)
        )
    if place.is_file():
        with place.open("rb") as file:
            return unpack_project(file, place.name, scratch)
    if is_current(read_manifest(place)) and os.access(place, os.W_OK):
        return Project(place, Plan)
    for path in filter(Path.is_file, (place / MANIFEST, *place.glob("data/*/*"), *place.glob("results/*/*"))):
        (copy := scratch / path.relative_to(place)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return Project.open(Plan, scratch)


def unpack_project(file: IO[bytes], name: str, folder: Path) -> StudyProject:
    """Unpack an archive into a folder. Raises InputError unless it is a sound project.

    Every part is opened now, so that no page meets a damaged one later.
    """
    try:
        unpack(file, name, folder)
        project = Project.open(Plan, folder)
        snapshot = Snapshot(project, project.read_plan())
        if any(
            project.data.open(each.key, DATA_TYPES[each.key.partition("-")[0]]) is None for each in snapshot.plan.files
        ):
            raise ValueError
        for key, each in snapshot.finished().items():
            project.results.open(key, each.result_type)
        for entry in folder.glob("scored-*/*"):
            Store(entry.parent).open(entry.name, pd.DataFrame)
    except Exception as error:  # zipfile and the readers of its members raise errors of many types
        is_explained = isinstance(error, MethylsiftError) and not error.__cause__
        if is_explained or isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOSPC:
            raise
        raise InputError("This is not a Methylsift project, or it is damaged.", "Export it again.", file=name) from None
    return project
