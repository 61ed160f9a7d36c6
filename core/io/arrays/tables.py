"""An array's probes, from the downloaded tables of Zhou et al. or from Illumina's own manifest."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from core.arrays import Mask, Strings
from core.errors import InputError
from core.io.arrays.manifest_layout import whole_layout
from core.io.arrays.packages import files_of
from core.io.delimited import body_rows, guess_separator, split_line
from core.io.gene_lists import letters_of
from core.io.probes import DESIGN_SUFFIX
from core.io.source import SourceFile, container_of
from core.io.text import open_text
from core.preprocessing.manifest import Manifest
from core.study.sites import is_among

RECORD_HEADER = 17
"""Eight bytes of signature, one for the kind of record, and eight for the number of rows."""
ISLAND_PARTS = {"Island": "island", "Shore": "shore", "Shelf": "shelf", "OpenSea": "open sea"}
MANIFEST_COLUMNS = ("IlmnID", "AddressA_ID", "AddressB_ID", "Color_Channel", "CHR")
CHARACTERS_LOOKED_AT = 5000


@contextmanager
def _reading(file: SourceFile) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, KeyError, zlib.error):
        raise InputError(
            "This annotation is damaged.", f"Delete {file.path}, and get it again.", file=file.name
        ) from None


def _table(file: SourceFile, separator: str = "\t") -> pd.DataFrame:
    with _reading(file):
        return pd.read_csv(file.path, sep=separator, engine="pyarrow")


def _flags(array: str, role: str, n_rows: int) -> dict[str, Mask]:
    """A file of named records, each with a bit for every probe."""
    files = files_of(array)
    with _reading(files[role]):
        names = [line.split("\t")[0] for line in files[f"{role} index"].path.read_text("utf-8").splitlines()]
        records = np.frombuffer(gzip.decompress(files[role].path.read_bytes()), np.uint8).reshape(
            len(names), RECORD_HEADER + -(-n_rows // 8)
        )
        wanted = (
            (name, record) for name, record in zip(names, records, strict=True) if name in (*ISLAND_PARTS, "M_general")
        )
        return {
            name: np.unpackbits(record[RECORD_HEADER:], count=n_rows, bitorder="little") > 0 for name, record in wanted
        }


def probe_ids(array: str) -> "pd.Series[str]":
    """An array's probe ids, without any design suffix."""
    return _table(files_of(array)["probes"])["Probe_ID"].str.replace(DESIGN_SUFFIX + "$", "", regex=True)


def probe_table(array: str) -> pd.DataFrame:
    """An array's CpGs as a table of cpg, chrom, pos (from 1), island and unreliable.

    A CpG is unreliable if any of its replicate probes is.
    """
    ids = probe_ids(array)
    places = _table(files_of(array)["positions"])
    is_placed = places["CpG_chrm"].fillna("*").str.startswith("chr")
    parts = _flags(array, "islands", len(ids))
    table = pd.DataFrame(
        {
            "cpg": ids,
            "chrom": places["CpG_chrm"].where(is_placed, ""),
            "pos": (places["CpG_beg"] + 1.0).where(is_placed),
            "island": np.select(list(parts.values()), [ISLAND_PARTS[name] for name in parts], ""),
            "unreliable": is_among(ids, ids[_flags(array, "masks", len(ids))["M_general"]]),
        }
    )
    return table[~ids.str.startswith("ctl")].sort_values("unreliable", kind="stable").drop_duplicates("cpg")


def downloaded_manifest(array: str) -> Manifest:
    """An array's manifest, from its downloaded tables."""
    files = files_of(array)
    rows = _table(files["probes"])
    is_probe = ~rows["Probe_ID"].str.startswith("ctl").to_numpy()
    controls = pd.DataFrame({"address": rows["U"][~is_probe], "type": "", "name": ""})
    if "controls" in files:
        controls = _table(files["controls"], ",").iloc[:, [0, 1, 3]].set_axis(list(controls.columns), axis=1)
    probes = rows[is_probe]
    return Manifest(
        array,
        probes["Probe_ID"].to_numpy(str),
        probes["U"].fillna(0).to_numpy(np.int64),
        probes["M"].fillna(0).to_numpy(np.int64),
        (probes["col"] == "R").to_numpy(),
        _sex_chromosomes(_table(files["positions"])["CpG_chrm"][is_probe]),
        controls,
    )


def is_illumina_manifest(source: SourceFile) -> bool:
    """Whether a file's first lines have the headings IlmnID and AddressA_ID."""
    if container_of(source) != "text":
        return False
    with open_text(source) as text:
        start = letters_of(text.stream.read(CHARACTERS_LOOKED_AT))
    return all(letters_of(name) in start for name in MANIFEST_COLUMNS[:2])


def illumina_manifest(source: SourceFile) -> Manifest:
    """Read Illumina's own manifest. Raises InputError if it is cut short or lacks a column."""
    layout = whole_layout(source)
    spelt = list(map(letters_of, layout.names))
    if lacking := [name for name in MANIFEST_COLUMNS[:-1] if letters_of(name) not in spelt]:
        raise InputError(
            f"This manifest has no column {lacking[0]}.", "Give Illumina's file as it came.", file=source.name
        )
    places = [spelt.index(name) if name in spelt else len(spelt) for name in map(letters_of, MANIFEST_COLUMNS)]
    rows = (cells for _, cells in body_rows(source, layout, places=places))
    table = pd.DataFrame(rows, columns=list(MANIFEST_COLUMNS), dtype=str)
    table = table[table["IlmnID"] != ""]
    first, second = (
        pd.to_numeric(table[name], errors="coerce").fillna(0).to_numpy(np.int64) for name in MANIFEST_COLUMNS[1:3]
    )
    is_red = (table["Color_Channel"].str.casefold() == "red").to_numpy()
    return Manifest(
        source.name,
        table["IlmnID"].to_numpy(str),
        first,
        second,
        is_red,
        _sex_chromosomes(table["CHR"]),
        _controls_of(source),
    )


def _controls_of(source: SourceFile) -> pd.DataFrame:
    """They follow the probes, as address, type, colour and name."""
    with open_text(source) as text:
        lines = iter(text.stream)
        any(line.lstrip('"').startswith("[Controls") for line in lines)
        rows = [split_line(line, guess_separator([line])) for line in lines]
    known = [(int(row[0]), row[1].upper(), row[3]) for row in rows if len(row) > 3 and row[0].isdecimal()]
    return pd.DataFrame(known, columns=["address", "type", "name"])


def _sex_chromosomes(names: "pd.Series[str]") -> Strings:
    bare = names.fillna("").str.casefold().str.removeprefix("chr")
    return bare.where(bare.isin(["x", "y"]), "").to_numpy("U1")
