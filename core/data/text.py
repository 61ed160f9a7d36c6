"""Opening a user's text file, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from core.errors import InputError

GZIP_MARK = b"\x1f\x8b"
BYTES_FOR_ENCODING = 1 << 20
BLOCK_CHARACTERS = 1 << 23
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


@dataclass(frozen=True)
class SourceFile:
    """Where a file is, and what the user calls it: an upload is stored under a name of our own."""

    path: Path
    name: str

    @classmethod
    def at(cls, path: str | Path) -> "SourceFile":
        return cls(Path(path), Path(path).name or str(path))


@dataclass(frozen=True)
class OpenText:
    stream: TextIO
    share_read: Callable[[], float]

    def blocks(self, skipped_lines: int) -> Iterator[tuple[int, str]]:
        """Whole lines, some megabytes at a time, each block with the number of its first line."""
        line = 1 + len(list(islice(self.stream, skipped_lines)))
        while block := self.stream.read(BLOCK_CHARACTERS) + self.stream.readline():
            yield line, block
            line += block.count("\n")


@contextmanager
def open_text(source: SourceFile) -> Iterator[OpenText]:
    """Any failure to read, even midway, becomes an InputError."""
    try:
        with source.path.open("rb") as raw:
            size = source.path.stat().st_size
            unpacked = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MARK) else raw
            guess = from_bytes(unpacked.read(BYTES_FOR_ENCODING), cp_isolation=ENCODINGS).best()
            if guess is None:
                raise UnicodeError
            unpacked.seek(0)
            with io.TextIOWrapper(unpacked, "utf_8_sig" if guess.encoding == "utf_8" else guess.encoding) as text:
                yield OpenText(text, lambda: raw.tell() / max(size, 1))
    except FileNotFoundError:
        raise InputError(f"There is no file at {source.path}.", "Check the path.", file=source.name) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(
            "The compressed file is cut short or damaged.", "Download or copy it again.", file=source.name
        ) from None
    except UnicodeError:
        raise InputError(
            "This is not a plain text file.",
            "Save it as CSV (in Excel: File, Save As, CSV UTF-8) and load that.",
            file=source.name,
        ) from None
    except OSError as error:
        raise InputError(
            f"It cannot be read ({error.strerror}).",
            "Give the path of a file that you can open.",
            file=source.name,
        ) from None
