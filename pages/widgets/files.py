"""Choosing files, by upload or by a path on this computer."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.data.text import SourceFile
from core.workflow.store import writing_to

UPLOAD, PATH = "Upload", "Path on this computer"


def ask_way(key: str) -> str:
    return st.radio("Where are the files?", (UPLOAD, PATH), key=key, horizontal=True, label_visibility="collapsed",
                    persist_state="session")  # fmt: skip


def typed_path(text: str) -> Path:
    """Windows puts quotation marks around a copied path."""
    return Path(os.path.expanduser(text.strip().strip("\"'")))  # noqa: PTH111 (Path's own raises on ~typo)


@contextmanager
def on_disk(choices: Sequence[UploadedFile | str], project_folder: Path) -> Iterator[list[SourceFile]]:
    """Uploads last until the block ends. Their names never choose where they are written."""
    with tempfile.TemporaryDirectory(prefix=".upload", dir=project_folder) as scratch:
        sources = []
        for number, choice in enumerate(choices):
            if isinstance(choice, str):
                sources.append(SourceFile.at(typed_path(choice)))
                continue
            path = Path(scratch) / str(number)
            with writing_to(path.parent):
                path.write_bytes(choice.getbuffer())
            sources.append(SourceFile(path, choice.name))
        yield sources
