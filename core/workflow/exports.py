"""Results and settings as files."""

import io
import json
import math
import re
import tomllib
import zipfile
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

import pandas as pd
import tomli_w
from pydantic import TypeAdapter, ValidationError

from core.errors import InputError
from core.io import limits
from core.io.source import SourceFile
from core.io.text import open_text
from core.report.spreadsheets import csv_chunks
from core.saved_models.model import Model
from core.saved_models.model_file import model_members

Settings = TypeVar("Settings")

DEEPEST_SETTING = 5
ENDLESS_KEY = re.compile(r"(?:\.[^.,=\n]*+){100}")
Files: TypeAlias = dict[str, bytes | pd.DataFrame]
"""By name. A table becomes CSV only as it is written, since a genome's can be very long."""


def json_bytes(content: Mapping[str, object]) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def as_plain(settings: object) -> Any:
    return TypeAdapter(type(settings)).dump_python(settings, exclude_none=True)


def toml_bytes(settings: object, **further: object) -> bytes:
    return tomli_w.dumps(as_plain(settings) | further).encode()


def chunks_of(content: bytes | pd.DataFrame) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else csv_chunks(content)


def zip_bytes(files: Mapping[str, bytes | pd.DataFrame]) -> bytes:
    """Undated, so that runs compare equal."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, content in files.items():
            with archive.open(name, "w", force_zip64=not isinstance(content, bytes)) as member:
                member.writelines(chunks_of(content))
    return buffer.getvalue()


def model_bytes(model: Model) -> bytes:
    return zip_bytes(model_members(model))


def read_toml(source: SourceFile) -> dict[str, Any]:
    with open_text(source) as text:
        content = text.stream.read(limits.SETTINGS_CHARACTERS + 1)
    limits.check(len(content), limits.SETTINGS_CHARACTERS, "characters", source.name)
    try:
        if ENDLESS_KEY.search(content):  # the parser's time grows with the square of a key's parts
            raise RecursionError
        settings = tomllib.loads(content)
        _check_plausible(settings, (), source.name)
    except RecursionError:
        cause = "Its settings are nested far too deeply."
    except ValueError as error:
        cause = f"This is not valid TOML: {str(error)[:200]}."
    else:
        return settings
    raise InputError(cause, "Start from a run's settings.toml.", file=source.name)


def _check_plausible(value: object, place: tuple[str, ...], file: str) -> None:
    """TOML's integers have 64 bits, though Python reads any."""
    if len(place) > DEEPEST_SETTING:
        raise RecursionError
    if isinstance(value, dict | list):
        for name, entry in value.items() if isinstance(value, dict) else enumerate(value):
            _check_plausible(entry, (*place, str(name)), file)
    elif (isinstance(value, int) and abs(value) >= 2**63) or (isinstance(value, float) and not math.isfinite(value)):
        raise _unusable(place, "the number is out of all range", file)
    elif isinstance(value, str) and len(value) > limits.SETTING_LETTERS:
        raise _unusable(place, f"it has over {limits.SETTING_LETTERS:,} characters", file)


def _unusable(place: Iterable[object], reason: str, file: str) -> InputError:
    name = ".".join(map(str, place))[:100]
    return InputError(f"The setting {name} cannot be used: {reason}.", "Correct or remove it.", file=file)


def validated(kind: type[Settings], values: object, file: str) -> Settings:
    try:
        return TypeAdapter(kind).validate_python(values, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        reason = "there is no such setting" if first["type"].startswith("unexpected") else first["msg"].lower()
        raise _unusable(first["loc"], reason, file) from None
