"""Exporting, duplicating and importing a project, with just the results that hold for it."""

import errno
import os
import shutil
import tempfile
from pathlib import Path
from typing import IO, Any

import pandas as pd

from core.errors import InputError, MethylsiftError
from core.pipelines.annotation import Downloaded
from core.pipelines.plan import Plan, StudyProject
from core.pipelines.snapshot import GeneSets, Snapshot
from core.project.archive import copy_into, new_project_folder, unpack, write_archive
from core.project.project import FORMAT_VERSION, MANIFEST, Project, read_manifest
from core.project.store import writing_to
from core.study.counts import SampleCounts
from core.study.genes import Annotation
from core.study.matrix import Matrix

DATA_TYPES: dict[str, Any] = {
    "matrix": Matrix,
    "counts": SampleCounts,
    "sheet": pd.DataFrame,
    "genes": pd.DataFrame,
    "annotation": Annotation,
    "sets": GeneSets,
    "downloaded": Downloaded,
    "masks": pd.DataFrame,
    "cells": pd.DataFrame,
}


def export_project(project: StudyProject) -> bytes:
    """It is packed on disk, and read only for the browser, which is served from memory."""
    with writing_to(project.folder), tempfile.TemporaryFile(dir=project.folder) as file:
        write_archive(project, Snapshot.of(project).finished(), file)
        file.seek(0)
        return file.read()


def duplicate_project(project: StudyProject, name: str = "") -> StudyProject:
    with new_project_folder() as (scratch, final):
        copy_into(scratch, project, Snapshot.of(project).finished())
        Project(scratch, Plan).rename(name or f"{project.name} (copy)")
    return Project(final, Plan)


def import_project(file: IO[bytes], name: str) -> StudyProject:
    with new_project_folder() as (scratch, final):
        unpack_project(file, name, scratch)
    return Project(final, Plan)


def saved_project(place: Path, scratch: Path) -> StudyProject:
    """From a folder or an archive. One that would have to be migrated, or is read-only, is opened as a copy."""
    if not place.exists():
        raise InputError(
            "There is no such folder or file.", "Give a project's folder, or its exported archive.", file=str(place)
        )
    if place.is_file():
        with place.open("rb") as file:
            return unpack_project(file, place.name, scratch)
    if read_manifest(place)["format"] == FORMAT_VERSION and os.access(place, os.W_OK):
        return Project(place, Plan)
    for path in filter(Path.is_file, (place / MANIFEST, *place.glob("data/*/*"), *place.glob("results/*/*"))):
        (copy := scratch / path.relative_to(place)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return Project.open(Plan, scratch)


def unpack_project(file: IO[bytes], name: str, folder: Path) -> StudyProject:
    """Every part is opened now, so that no page meets a damaged one later."""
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
    except Exception as error:  # zipfile and the readers of its members raise errors of many types
        is_explained = isinstance(error, MethylsiftError) and not error.__cause__
        if is_explained or isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOSPC:
            raise
        raise InputError("This is not a Methylsift project, or it is damaged.", "Export it again.", file=name) from None
    return project
