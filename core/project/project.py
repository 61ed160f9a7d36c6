"""A project on disk: its name, and a plan that lists its data and settings."""

import json
import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from filelock import FileLock
from platformdirs import user_data_path
from pydantic import TypeAdapter, ValidationError

from core.errors import ProjectError
from core.phrases import numbered
from core.project.store import Store, writing_to
from core.scratch import OWNER_ONLY, sweep

FORMAT_VERSION = 1
MANIFEST = "project.json"


class AnyPlan(Protocol):
    kind: ClassVar[str]

    def stored_keys(self) -> set[str]:
        """The entries of the data store that the plan refers to."""


Plan = TypeVar("Plan", bound=AnyPlan)


@dataclass(frozen=True)
class Listing:
    id: str
    kind: str
    name: str
    changed: datetime


@dataclass(frozen=True)
class Project(Generic[Plan]):
    folder: Path
    plan_type: type[Plan]

    @classmethod
    def create(cls, plan_type: type[Plan], folder: Path | None = None) -> "Project[Plan]":
        """An empty project. It is not listed until it has a name, which its first data give it."""
        project = cls(folder or private_folder("projects") / secrets.token_hex(6), plan_type)
        with writing_to(project.folder.parent):
            project.folder.mkdir(OWNER_ONLY, exist_ok=True)
        project._write("", plan_type())
        return project

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def exists(self) -> bool:
        return (self.folder / MANIFEST).is_file()

    @property
    def name(self) -> str:
        return str(read_manifest(self.folder)["name"])

    @property
    def data(self) -> Store:
        return Store(self.folder / "data")

    @property
    def results(self) -> Store:
        return Store(self.folder / "results")

    def read_plan(self) -> Plan:
        try:
            return TypeAdapter(self.plan_type).validate_python(read_manifest(self.folder)["plan"])
        except ValidationError as error:
            raise _damaged(self.folder) from error

    def change(self, edit: Callable[[Plan], Plan], *, name_if_new: str = "") -> None:
        """Save the edited plan. If `edit` raises, the project stays as it was."""
        with self.lock():
            try:
                self._write(self.name or self._unused(name_if_new), edit(self.read_plan()))
            finally:
                self.data.discard(set(self.data.keys("*")) - self.read_plan().stored_keys())

    def rename(self, name: str) -> None:
        with self.lock():
            self._write(name.strip() or self.name, self.read_plan())

    def lock(self) -> FileLock:
        return FileLock(self.folder / ".lock")

    def _unused(self, name: str) -> str:
        is_listed = self.folder.parent == projects_folder()
        return numbered(name, {listing.name for listing in list_projects()}) if is_listed else name

    def _write(self, name: str, plan: Plan) -> None:
        manifest = {
            "format": FORMAT_VERSION,
            "kind": plan.kind,
            "name": name,
            "plan": TypeAdapter(self.plan_type).dump_python(plan, mode="json"),
        }
        scratch = self.folder / f".{MANIFEST}"
        with writing_to(self.folder):
            with scratch.open("w", encoding="utf-8") as file:
                json.dump(manifest, file, indent=2, ensure_ascii=False)
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(self.folder / MANIFEST)


def home_folder() -> Path:
    home = os.environ.get("METHYLSIFT_HOME")
    return Path(home).expanduser().absolute() if home else user_data_path("Methylsift", False)


def private_folder(name: str) -> Path:
    """A folder in the data directory that only its owner can read, even if it was made otherwise."""
    folder = home_folder() / name
    with writing_to(folder.parent.parent):
        folder.parent.mkdir(OWNER_ONLY, exist_ok=True)
        folder.mkdir(OWNER_ONLY, exist_ok=True)
    with suppress(PermissionError):  # some network drives have no modes
        folder.chmod(OWNER_ONLY)
    return folder


def tidy_home() -> None:
    """Makes the data private, and deletes what killed processes have left there."""
    for folder in map(private_folder, ("projects", "geo", "models")):
        for each in (folder, *folder.glob("[!.]*/"), *folder.glob("[!.]*/[!.]*/")):
            sweep(each)


def projects_folder() -> Path:
    return home_folder() / "projects"


def find_project(project_id: str, plan_type: type[Plan]) -> Project[Plan] | None:
    """None unless such a project of this kind exists. The id may come from an address bar."""
    folder = projects_folder() / project_id
    if not re.fullmatch(r"[0-9a-f]{12}", project_id) or not (folder / MANIFEST).is_file():
        return None
    return Project(folder, plan_type) if read_manifest(folder)["kind"] == plan_type.kind else None


def list_projects() -> list[Listing]:
    """Most recently changed first."""
    listings = []
    for path in projects_folder().glob(f"[!.]*/{MANIFEST}"):
        try:
            manifest = read_manifest(path.parent)
        except ProjectError:
            continue  # one bad folder must not hide the others
        if manifest["name"]:
            changed = datetime.fromtimestamp(path.stat().st_mtime)
            listings.append(Listing(path.parent.name, manifest["kind"], manifest["name"], changed))
    return sorted(listings, key=lambda listing: listing.changed, reverse=True)


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
    except (OSError, ValueError, RecursionError) as error:
        raise _damaged(folder) from error
    match manifest:
        case {"format": int(version)} if version > FORMAT_VERSION:
            raise ProjectError("A later version of Methylsift saved this project.", "Upgrade to open it.")
        case {"format": 1, "kind": str(), "name": str(), "plan": dict()}:
            return dict(manifest)
    raise _damaged(folder) from ValueError("not a manifest")


def _damaged(folder: Path) -> ProjectError:
    return ProjectError(
        f"The project's file {folder / MANIFEST} is missing or damaged.",
        "Restore it from a backup, or load the files into a new project.",
    )
