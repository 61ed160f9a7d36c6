"""Tables and settings as files."""

import io
import json
import re
import tomllib
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import tomli_w
from pydantic import TypeAdapter, ValidationError

from core.data.source import SourceFile
from core.data.text import open_text
from core.errors import InputError
from core.scoring.model import Model
from core.scoring.model_file import model_members
from core.workflow.store import writing_to

Settings = TypeVar("Settings")

FORMULA_START = r"^(?=[=+\-@\t\r].)"


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=lambda name: re.sub(FORMULA_START, "'", name))
    for place, kind in enumerate(table.dtypes):
        if isinstance(kind, pd.StringDtype | pd.CategoricalDtype) or kind == "object":
            safe.isetitem(place, table.iloc[:, place].astype("str").replace(FORMULA_START, "'", regex=True).array)
    return safe.to_csv(index=False, lineterminator="\n").encode()


def json_bytes(content: Mapping[str, object]) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def as_plain(settings: object) -> Any:
    return TypeAdapter(type(settings)).dump_python(settings, exclude_none=True)


def toml_bytes(settings: object, **further: object) -> bytes:
    return tomli_w.dumps(as_plain(settings) | further).encode()


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(
                zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED
            )  # undated, so that runs compare equal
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


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    with writing_to(folder):
        for name, content in files.items():
            (path := folder / name).parent.mkdir(exist_ok=True)
            (partial := path.with_name(f".{path.name}.partial")).write_bytes(content)
            partial.replace(path)
