"""Frozen dataclasses to and from a folder of JSON, .npy and Parquet. Reading runs no code."""

import json
import re
from dataclasses import dataclass, fields, is_dataclass
from itertools import count
from pathlib import Path
from types import UnionType
from typing import Any, BinaryIO, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from core.progress import checkpoint

INDEX = "value.json"


@dataclass(frozen=True)
class _Cancellable:
    """NumPy writes to anything but a real file in pieces."""

    file: BinaryIO

    def write(self, piece: bytes) -> int:
        checkpoint()
        return self.file.write(piece)


def write_value(value: object, folder: Path) -> None:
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


def is_whole(folder: Path) -> bool:
    """Whether every file that the index names is there."""
    named = re.findall(r'\{"(?:array|table)": (\d+)\}', (folder / INDEX).read_text("utf-8", "replace"))
    return set(named) <= {path.stem for path in folder.iterdir()}


def read_value(kind: Any, folder: Path) -> Any:
    """`kind` is the type that was written: the files never choose a class. Arrays are memory-mapped."""

    def decode(hint: Any, item: Any) -> Any:
        if get_origin(hint) is UnionType:
            hint = get_args(hint)[0]  # only `X | None` is stored
        match item:
            case {"array": int(number)}:
                return np.asarray(np.load(folder / f"{number}.npy", mmap_mode="r", allow_pickle=False))
            case {"table": int(number)}:
                return pd.read_parquet(folder / f"{number}.parquet")
            case {"fields": dict(values)}:
                hints = get_type_hints(hint)
                return hint(**{name: decode(hints[name], value) for name, value in values.items()})
            case {"entries": dict(entries)}:
                return {key: decode(get_args(hint)[1], entry) for key, entry in entries.items()}
            case list():
                return tuple(decode(get_args(hint)[0], element) for element in item)
        return item

    return decode(kind, json.loads((folder / INDEX).read_text("utf-8")))
