"""Frozen dataclasses to and from a folder of JSON, .npy and Parquet. Reading runs no code."""

import json
import shutil
import sys
import tempfile
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from itertools import count
from mmap import mmap
from pathlib import Path
from types import UnionType
from typing import Any, BinaryIO, Union, get_args, get_origin, get_type_hints
from weakref import WeakSet

import numpy as np
import pandas as pd

from core.progress import checkpoint

INDEX = "value.json"
CONTAINERS = (np.ndarray, pd.DataFrame, dict, tuple)
LEAST_MAPPED_BYTES = 1 << 20
ALWAYS_MAPPED_BYTES = 1 << 28
MOST_MAPPED = 96
LOCKS_MAPPED_FILES = sys.platform == "win32"
"""Windows will not delete a mapped file, nor rename its folder, and any open page may still hold its array."""

_mapped: WeakSet[mmap] = WeakSet()


@dataclass(frozen=True)
class _Cancellable:
    """NumPy writes to anything but a real file in pieces."""

    file: BinaryIO

    def write(self, piece: bytes) -> int:
        checkpoint()
        return self.file.write(piece)


def write_value(value: object, folder: Path) -> None:
    """Write a value into a folder: arrays as .npy, tables as Parquet, and all else in value.json."""
    numbers = count()

    def encode(item: object) -> object:
        if isinstance(item, np.ndarray):
            with (folder / f"{(number := next(numbers))}.npy").open("wb") as file:
                np.save(_Cancellable(file), item, allow_pickle=False)
            return {"array": number}
        if isinstance(item, pd.DataFrame):
            item.to_parquet(folder / f"{(number := next(numbers))}.parquet")
            return {"table": number}
        if is_dataclass(item):
            return {"fields": {field.name: encode(getattr(item, field.name)) for field in fields(item)}}
        if isinstance(item, dict):
            return {"entries": {key: encode(entry) for key, entry in item.items()}}
        if isinstance(item, tuple):
            return [encode(element) for element in item]
        return item.item() if isinstance(item, np.generic) else item

    (folder / INDEX).write_text(json.dumps(encode(value)), "utf-8")


def read_value(kind: Any, folder: Path) -> Any:
    """Read back what `write_value` wrote.

    `kind` is the type that was written: the files never choose a class. Large arrays are memory-mapped.
    """

    def decode(hint: Any, item: Any) -> Any:
        if get_origin(hint) in (UnionType, Union):
            hint = _member_for(hint, item)
        shape = get_origin(hint) or hint
        match item:
            case {"array": int(number)}:
                return _read_array(folder / f"{number}.npy")
            case {"table": int(number)} if shape is pd.DataFrame:
                return pd.read_parquet(folder / f"{number}.parquet")
            case {"fields": dict(values)}:
                hints = _field_types(hint)
                return hint(**{name: decode(hints[name], value) for name, value in values.items()})
            case {"entries": dict(entries)} if shape is dict:
                return {key: decode(get_args(hint)[1], entry) for key, entry in entries.items()}
            case list() if shape is tuple:
                return tuple(decode(get_args(hint)[0], element) for element in item)
            case None:
                return None
            case str() | int() | float() if not (is_dataclass(shape) or shape in CONTAINERS):
                return item
        raise ValueError(f"not a {hint}")

    return decode(kind, json.loads((folder / INDEX).read_text("utf-8")))


def _member_for(union: Any, item: Any) -> Any:
    """Of `X | None`, X. Of several dataclasses, the one that has the item's fields."""
    members: tuple[Any, ...] = get_args(union)
    names = item.get("fields", {}).keys() if isinstance(item, dict) else None
    return next((each for each in members if names == getattr(each, "__dataclass_fields__", {}).keys()), members[0])


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind)


def _read_array(path: Path) -> Any:
    """Each mapped array keeps a file open, and macOS allows 256. So only large ones are mapped, and only so many."""
    size = path.stat().st_size
    is_costly = LOCKS_MAPPED_FILES or len(_mapped) >= MOST_MAPPED
    if size < LEAST_MAPPED_BYTES or (is_costly and size < ALWAYS_MAPPED_BYTES):
        return np.load(path, allow_pickle=False)
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    if LOCKS_MAPPED_FILES:
        # The system deletes this copy when the array is no longer used, or the process ends.
        with tempfile.TemporaryFile() as copy, path.open("rb") as original:
            shutil.copyfileobj(original, copy, LEAST_MAPPED_BYTES)
            copy.flush()
            array = np.memmap(copy, array.dtype, "r", array.offset, array.shape, "F" if np.isfortran(array) else "C")
    _mapped.add(array.base)
    return np.asarray(array)
