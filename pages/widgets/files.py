"""Choosing files: by upload, by a path on this computer, or from GEO."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.errors import InputError
from core.io.arrays import packages
from core.io.arrays.bundles import are_raw, is_raw, raw_files_in
from core.io.arrays.recognition import likely_arrays
from core.io.counts.recognise import top_of
from core.io.folders import samples_among
from core.io.geo import ACCESSION, PAPER_SERIES, WITH_IDATS
from core.io.names import SHEET_IN_FOLDER
from core.io.source import SourceFile
from core.phrases import joined
from core.pipelines.places import file_at, files_at
from core.progress import Announce, unannounced
from core.project.store import writing_to
from core.scratch import scratch_folder
from pages.widgets.text import caution

UPLOAD = "Upload"
PATH = "Path on this computer"
GEO = "GEO accession"
ATTEMPTS = "load_attempts"


@dataclass(frozen=True)
class Chosen:
    """What the user gave for the data and for the sheet: uploads, or typed words."""

    data: Sequence[UploadedFile] | str
    sheet: UploadedFile | str | None
    from_geo: bool = False
    are_samples: bool = False
    may_download: bool = False
    """The annotation that IDAT files need."""

    @property
    def are_raw(self) -> bool:
        if not isinstance(self.data, str):
            return any(is_raw(upload.name) for upload in self.data)
        is_folder = bool(self.data) and os.path.isdir(self.data)  # noqa: PTH112 (Path's own raises on odd text)
        return bool(
            is_raw(self.data) or WITH_IDATS.fullmatch(self.data) or (is_folder and raw_files_in(Path(self.data)))
        )

    def header(self) -> list[str]:
        """The headings of the first data file, which is taken for a table of counts."""
        if self.from_geo or not self.data or ACCESSION.fullmatch(str(self.data)):
            raise InputError("There is no count file to look at.", "Choose the files first.")
        first = self.data if isinstance(self.data, str) else self.data[:1]
        with Chosen(first, None).on_disk(None, unannounced) as (sources, _):
            return top_of(sources[0]).names

    @contextmanager
    def on_disk(
        self, project_folder: Path | None, announce: Announce
    ) -> Iterator[tuple[list[SourceFile], SourceFile | None]]:
        """The data files and the sheet. The names of uploads never choose where they are written."""
        if self.from_geo and not ACCESSION.fullmatch(str(self.data).removesuffix("-IDAT")):
            raise InputError(f"“{self.data}” is not the accession of a GEO series.", "Type one such as GSE30758.")
        with scratch_folder(project_folder) as scratch:

            def saved(upload: UploadedFile, number: int) -> SourceFile:
                with writing_to(scratch):
                    (path := scratch / str(number)).write_bytes(upload.getbuffer())
                return SourceFile(path, upload.name, is_upload=True)

            sheet = None
            if self.sheet:
                sheet = file_at(self.sheet, announce) if isinstance(self.sheet, str) else saved(self.sheet, 0)
            elif isinstance(self.data, str) and Path(self.data, SHEET_IN_FOLDER).is_file():
                sheet = SourceFile.at(Path(self.data, SHEET_IN_FOLDER))
            if isinstance(self.data, str):
                sources = files_at(self.data, announce, sheet)
            else:
                uploads = [saved(upload, number) for number, upload in enumerate(self.data, 1)]
                sources = samples_among(uploads) if self.are_samples else uploads
            for array in likely_arrays(sources) if self.may_download and are_raw(sources) else ():
                for name in packages.with_companions(array):
                    packages.get(name, announce)
            yield sources, sheet


def choose_files(role: str, key: str, data: tuple[str, str], sheet: tuple[str, str] | None) -> Chosen:
    """`data` and `sheet` are each a label and its help. A new `key` empties the form and frees its uploads."""
    way = st.radio("Where are the files?", (UPLOAD, PATH, GEO), key=f"{role}-way", horizontal=True,
                   label_visibility="collapsed", persist_state="session")  # fmt: skip
    if way == UPLOAD:
        key += str(st.session_state.get(ATTEMPTS, 0))
    data_key = f"{role}-data-{way}-{key}"
    sheet_key = f"{role}-sheet-{way}-{key}"
    if way == GEO:
        accession = st.selectbox(
            "GEO series",
            list(PAPER_SERIES),
            None,
            lambda each: f"{each}: {PAPER_SERIES[each]}" if each in PAPER_SERIES else each,
            key=data_key,
            placeholder="Type an accession, or pick one of the MS-SPCA paper's four",
            accept_new_options=True,
        )
        st.caption(
            "Loading downloads the series and its sample sheet from NCBI, and keeps a copy. Nothing else is sent."
        )
        with_idats = st.checkbox("Take its IDAT files", key=f"{role}-idats", help="They can come to gigabytes.")
        typed = (accession or "").strip().upper()
        return Chosen(f"{typed.removesuffix('-IDAT')}-IDAT" if typed and with_idats else typed, None, from_geo=True)
    left, right = st.columns(2)
    if way == UPLOAD:
        uploads = left.file_uploader(data[0], accept_multiple_files=True, key=data_key, help=data[1])
        among_them = next(
            (upload for upload in uploads if upload.name == SHEET_IN_FOLDER and uploads[1:] and sheet), None
        )
        given = right.file_uploader(sheet[0], key=sheet_key, help=sheet[1]) if sheet else None
        return Chosen([upload for upload in uploads if upload is not among_them], given or among_them, are_samples=True)
    return Chosen(
        _typed(left.text_input(data[0], key=data_key, help=data[1], placeholder="A file, or a folder of files")),
        _typed(right.text_input(sheet[0], key=sheet_key, help=sheet[1], placeholder="A file")) if sheet else None,
    )


def load_pressed(label: str, chosen: Chosen, key: str | None = None, *, is_primary: bool = True) -> bool:
    """Uploads are emptied on a press: left in place, a refused file would be loaded again beside its mended copy."""
    if not st.button(label, key, type="primary" if is_primary else "secondary"):
        return False
    if not chosen.data:
        caution("Choose the files first.")
        return False
    st.session_state[ATTEMPTS] = st.session_state.get(ATTEMPTS, 0) + 1
    return True


def ready_to_load(label: str, chosen: Chosen, key: str) -> Chosen | None:
    """None until a button is pressed. For IDAT files, a second one first downloads their array's annotation."""
    if not chosen.are_raw:
        return chosen if load_pressed(label, chosen, key) else None
    has_any = any(map(packages.is_here, packages.ARRAYS))
    with st.container(horizontal=True):
        downloads = load_pressed(
            f"Get the annotation, and {label.lower()}", chosen, f"get-{key}", is_primary=not has_any
        )
        loads = load_pressed(label, chosen, key, is_primary=has_any)
    hosts = joined(packages.hosts_of(packages.ARRAYS | packages.GENOMES | packages.TISSUES))
    st.caption(
        f"IDAT files need their array's annotation, which is downloaded once from {hosts}. None of your data is sent."
    )
    return replace(chosen, may_download=downloads) if downloads or loads else None


def _typed(text: str) -> str:
    """Windows puts quotation marks around a copied path."""
    return os.path.expanduser(text.strip().strip("\"'"))  # noqa: PTH111 (Path's own raises on ~typo)
