"""A project on disk: its name, and a plan that lists its data and settings."""

import json
import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar, cast

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from core import VERSION
from core.errors import ProjectError
from core.phrases import numbered
from core.project.home import private_folder, projects_folder
from core.project.migrations import todays_plan
from core.project.store import Store, writing_to
from core.scratch import OWNER_ONLY, when_free

FORMAT_VERSION = 5
MANIFEST = "project.json"


class HasData(Protocol):
    """What a project needs of its plan."""

    def stored_keys(self) -> set[str]:
        """The entries of the data store that the plan refers to."""


AnyPlan = TypeVar("AnyPlan", bound=HasData)


@dataclass(frozen=True)
class Listing:
    """A project as the list shows it: its id, its name and when it last changed."""

    id: str
    name: str
    changed: datetime


@dataclass(frozen=True)
class Project(Generic[AnyPlan]):
    """A folder that holds a named plan, its data and its results."""

    folder: Path
    plan_type: type[AnyPlan]

    @classmethod
    def create(cls, plan_type: type[AnyPlan], folder: Path | None = None) -> "Project[AnyPlan]":
        """An empty project. It is not listed until it has a name, which its first data give it."""
        project = cls(folder or private_folder("projects") / secrets.token_hex(6), plan_type)
        with writing_to(project.folder.parent):
            project.folder.mkdir(OWNER_ONLY, exist_ok=True)
        project._write("", plan_type())
        return project

    @classmethod
    def open(cls, plan_type: type[AnyPlan], folder: Path) -> "Project[AnyPlan]":
        """The project in a folder, brought up to date first if an earlier version saved it."""
        project = cls(folder, plan_type)
        if not is_current(read_manifest(folder)):
            with project.lock():
                project._migrate()
        return project

    @classmethod
    def find(cls, plan_type: type[AnyPlan], project_id: str) -> "Project[AnyPlan] | None":
        """The project with this id, or None. The id is checked, since it may come from an address bar."""
        folder = projects_folder() / project_id
        exists = re.fullmatch(r"[0-9a-f]{12}", project_id) and (folder / MANIFEST).is_file()
        return cls.open(plan_type, folder) if exists else None

    @property
    def id(self) -> str:
        """The name of its folder."""
        return self.folder.name

    @property
    def exists(self) -> bool:
        """Whether its manifest is still on disk."""
        return (self.folder / MANIFEST).is_file()

    @property
    def name(self) -> str:
        """The project's name as now saved; empty until it has data."""
        return str(read_manifest(self.folder)["name"])

    @property
    def data(self) -> Store:
        """The store of the user's files, as they were read."""
        return Store(self.folder / "data")

    @property
    def results(self) -> Store:
        """The store of the steps' results."""
        return Store(self.folder / "results")

    def read_plan(self) -> AnyPlan:
        """The plan as it is now on disk."""
        return self.parse_plan(read_manifest(self.folder)["plan"])

    def parse_plan(self, plain: object) -> AnyPlan:
        """A plan from plain data. Raises ProjectError if they do not make one."""
        try:
            return cast(AnyPlan, _adapter(self.plan_type).validate_python(plain))
        except ValidationError as error:
            raise _damaged(self.folder) from error

    def change(
        self, edit: Callable[[AnyPlan], AnyPlan], *, name_if_new: Callable[[AnyPlan], str] = lambda _: ""
    ) -> None:
        """Saves the edited plan. If `edit` raises, the project stays as it was."""
        with self.lock():
            try:
                plan = edit(self.read_plan())
                self._write(self.name or self._unused(name_if_new(plan)), plan)
            finally:
                self.data.discard(set(self.data.keys("*")) - self.read_plan().stored_keys())

    def rename(self, name: str) -> None:
        """Save a new name. A blank one changes nothing."""
        with self.lock():
            self._write(name.strip() or self.name, self.read_plan())

    def lock(self) -> FileLock:
        """The file lock under which the project is changed or copied."""
        return FileLock(self.folder / ".lock")

    def _unused(self, name: str) -> str:
        """A second project of one name says when it was begun."""
        taken = {each.name for each in list_projects()} if self.folder.parent == projects_folder() else set()
        return numbered(f"{name}, begun {datetime.now():%d %b %H:%M}", taken) if name in taken else name

    def _migrate(self) -> None:
        manifest = read_manifest(self.folder)
        if is_current(manifest):  # another tab came first
            return
        try:
            plan = _adapter(self.plan_type).validate_python(todays_plan(manifest, self.data, self.results))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise _damaged(self.folder) from error
        self._write(manifest["name"], plan)
        if manifest["format"] == 1:
            self.results.discard(self.results.keys("*"))  # some were wrong, and none is under today's keys

    def _write(self, name: str, plan: AnyPlan) -> None:
        manifest = {
            "format": FORMAT_VERSION,
            "version": VERSION,
            "name": name,
            "plan": _adapter(self.plan_type).dump_python(plan, mode="json"),
        }
        scratch = self.folder / f".{MANIFEST}"
        with writing_to(self.folder):
            with scratch.open("w", encoding="utf-8") as file:
                json.dump(manifest, file, indent=2, ensure_ascii=False)
                file.flush()
                os.fsync(file.fileno())
            when_free(partial(scratch.replace, self.folder / MANIFEST))


@cache
def _adapter(plan_type: type[AnyPlan]) -> TypeAdapter[AnyPlan]:
    return TypeAdapter(plan_type)


def list_projects(folder: Path | None = None) -> list[Listing]:
    """The projects that have a name, the most recently changed first."""
    listings = []
    for path in (folder or projects_folder()).glob(f"[!.]*/{MANIFEST}"):
        with suppress(ProjectError):  # one bad folder must not hide the others
            if name := read_manifest(path.parent)["name"]:
                listings.append(Listing(path.parent.name, name, datetime.fromtimestamp(path.stat().st_mtime)))
    return sorted(listings, key=lambda listing: listing.changed, reverse=True)


def is_current(manifest: dict[str, Any]) -> bool:
    """Whether this very version of Methylsift saved the manifest, in the current format."""
    return bool((manifest["format"], manifest.get("version")) == (FORMAT_VERSION, VERSION))


def read_manifest(folder: Path) -> dict[str, Any]:
    """The contents of project.json. Raises ProjectError if it is missing, damaged or of a later format."""
    try:
        match manifest := json.loads(when_free(partial((folder / MANIFEST).read_text, "utf-8"))):
            case {"format": int(version)} if version > FORMAT_VERSION:
                raise ProjectError("A later version of Methylsift saved this project.", "Upgrade to open it.")
            case {"format": 1 | 2 | 3 | 4 | 5, "name": str(), "plan": dict()}:
                return dict(manifest)
        raise ValueError("not a manifest")
    except (OSError, ValueError, RecursionError) as error:
        raise _damaged(folder) from error


def _damaged(folder: Path) -> ProjectError:
    return ProjectError(
        f"The project's file {folder / MANIFEST} is missing or damaged.",
        "Restore it from a backup, or load the files into a new project.",
    )
