"""Results and settings as files."""

import io
import json
import tomllib
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd
import tomli_w
from pydantic import TypeAdapter, ValidationError

from core.data.source import SourceFile
from core.data.text import open_text
from core.errors import InputError
from core.scoring.model import Model
from core.scoring.model_file import model_members
from core.workflow.store import writing_to
from core.workflow.tables import csv_chunks

Settings = TypeVar("Settings")

WRITTEN = ".methylsift-files"
Files: TypeAlias = dict[str, bytes | pd.DataFrame]
"""By name. A table becomes CSV only as it is written, since a genome's can be very long."""


def json_bytes(content: Mapping[str, object]) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def as_plain(settings: object) -> Any:
    return TypeAdapter(type(settings)).dump_python(settings, exclude_none=True)


def toml_bytes(settings: object, **further: object) -> bytes:
    return tomli_w.dumps(as_plain(settings) | further).encode()


def _chunks(content: bytes | pd.DataFrame) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else csv_chunks(content)


def zip_bytes(files: Mapping[str, bytes | pd.DataFrame]) -> bytes:
    """Undated, so that runs compare equal."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, content in files.items():
            with archive.open(name, "w", force_zip64=not isinstance(content, bytes)) as member:
                member.writelines(_chunks(content))
    return buffer.getvalue()


def model_bytes(model: Model) -> bytes:
    return zip_bytes(model_members(model))


def read_toml(source: SourceFile) -> dict[str, Any]:
    with open_text(source) as text:
        try:
            return tomllib.loads(text.stream.read())
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f"This is not valid TOML: {error}.", "Start from a run's settings.toml.", file=source.name
            ) from None


def validated(kind: type[Settings], values: object, file: str) -> Settings:
    try:
        return TypeAdapter(kind).validate_python(values, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        reason = "there is no such setting" if first["type"].startswith("unexpected") else first["msg"].lower()
        raise InputError(
            f"The setting {'.'.join(map(str, first['loc']))} cannot be used: {reason}.",
            "Correct or remove it.",
            file=file,
        ) from None


def write_files(files: Mapping[str, bytes | pd.DataFrame], folder: Path) -> None:
    with writing_to(folder):
        for name, content in files.items():
            (path := folder / name).parent.mkdir(exist_ok=True)
            with (partial := path.with_name(f".{path.name}.partial")).open("wb") as file:
                file.writelines(_chunks(content))
            partial.replace(path)


def replace_results(files: Files, folder: Path) -> None:
    """Also removes what another analysis wrote here and this one does not, such as a model that no longer holds."""
    record, report = folder / WRITTEN, folder / "report.html"
    with writing_to(folder):
        earlier = set(record.read_text("utf-8").splitlines()) if record.exists() else set()
        is_same = report.exists() and report.read_bytes() == files["report.html"]
        write_files({**files, WRITTEN: "\n".join(sorted({*files, *(earlier if is_same else ())})).encode()}, folder)
        for path in [] if is_same else [*folder.glob("*"), *folder.glob("figures/*")]:
            if path.relative_to(folder).as_posix() in earlier - set(files):
                path.unlink()
