"""Opening a user's file as text. A worksheet is served as tab-separated text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from charset_normalizer import from_bytes

from core.data.source import SourceFile, container_of, open_bytes
from core.data.workbook import worksheet_text
from core.errors import InputError

BLOCK_CHARACTERS = 1 << 23
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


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
    if container_of(source) == "workbook":
        stream = io.StringIO(text := worksheet_text(source))
        yield OpenText(stream, lambda: stream.tell() / max(len(text), 1))
        return
    not_text = InputError(
        "This is not a plain text file.",
        "Save it as CSV (in Excel: Save As, CSV UTF-8) and load that.",
        file=source.name,
    )
    with open_bytes(source) as (content, share_read):
        if (guess := from_bytes(content.peek(), cp_isolation=ENCODINGS).best()) is None:
            raise not_text
        try:
            yield OpenText(
                io.TextIOWrapper(content, "utf_8_sig" if guess.encoding == "utf_8" else guess.encoding), share_read
            )
        except UnicodeError:
            raise not_text from None
