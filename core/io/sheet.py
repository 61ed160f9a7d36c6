"""Reading a sample sheet. Every cell stays text, so that ids such as 001 survive."""

import csv
from itertools import takewhile

import pandas as pd

from core.cells import clean, repeated
from core.errors import InputError
from core.io import limits
from core.io.delimited import GEO_TABLE, body_rows, find_layout, is_geo_series, without_trailing_blanks
from core.io.probes import mostly_site_ids
from core.io.rds import read_rds
from core.io.source import SourceFile, container_of
from core.io.text import open_text
from core.io.workbook import with_worksheet
from core.phrases import listed
from core.study.columns import words

CHIP_AND_POSITION = (("sentrixid", "sentrixposition"), ("sentrixbarcodea", "sentrixpositiona"), ("slide", "array"))
GEO_FIELDS = {"geo_accession": "sample", "title": "title", "source_name_ch1": "source", "description": "description"}


def read_sheet(source: SourceFile) -> pd.DataFrame:
    if container_of(source) == "rds":
        sheet = read_rds(source).reset_index(names="row name").astype(str).fillna("")
    else:
        sheet = _geo_samples(source) if is_geo_series(source) else _table(with_worksheet(source, of_cpgs=False))
    if len(sheet) and mostly_site_ids(sheet.iloc[:100, 0]):
        raise InputError(
            "This lists CpGs, not samples.", "Check that the matrix and the sheet are not swapped.", file=source.name
        )
    by_spelling = {"".join(words(column)): column for column in sheet.columns}
    for chip, position in CHIP_AND_POSITION:
        if chip in by_spelling and position in by_spelling:
            # This is how Illumina's software names the matrix's columns.
            return sheet.assign(**{"chip and position": sheet[by_spelling[chip]] + "_" + sheet[by_spelling[position]]})
    return sheet


def _table(source: SourceFile) -> pd.DataFrame:
    layout = find_layout(source)
    names = [name or f"column {index}" for index, name in enumerate(layout.names, 1)]
    if twice := repeated(names):
        raise InputError(
            f"Column names are repeated: {listed(twice)}.",
            "Give each column its own name.",
            file=source.name,
            line=layout.header_line,
        )
    rows = []
    for line, cells in body_rows(source, layout):
        limits.check(
            line, limits.SHEET_ROWS, "rows", source.name, "Check that the matrix and the sheet are not swapped."
        )
        if len(without_trailing_blanks(cells)) > len(names):
            raise InputError(
                f"The row has {len(cells)} cells, but the header has {len(names)}.",
                "Name every column, and put quotation marks around any cell that holds the separator.",
                file=source.name,
                line=line,
            )
        rows.append((cells + [""] * len(names))[: len(names)])
    return pd.DataFrame(rows, columns=names, dtype=str)


def _geo_samples(source: SourceFile) -> pd.DataFrame:
    """A characteristic is found by its key, since one line need not hold the same one for every sample."""
    with open_text(source) as text:
        header = takewhile(lambda line: GEO_TABLE not in line, text.stream)
        rows = list(csv.reader((line for line in header if line.lstrip('"').startswith("!Sample_")), delimiter="\t"))
    samples: dict[int, dict[str, str]] = {}
    for number, (name, *cells) in enumerate(rows):
        field = name.removeprefix("!Sample_")
        for place, cell in enumerate(map(clean, cells)):
            if field in GEO_FIELDS and cell:
                samples.setdefault(place, {}).setdefault(GEO_FIELDS[field], cell)
            elif field.startswith("characteristics") and cell:
                key, colon, value = cell.partition(":")
                column, value = (key.strip(), value.strip()) if colon else (f"characteristic {number}", cell)
                samples.setdefault(place, {}).setdefault(column, value)
    sheet = pd.DataFrame([samples[place] for place in sorted(samples)], dtype=str).fillna("")
    if "sample" not in sheet:
        raise InputError("This GEO file lists no samples.", "Download the series matrix again.", file=source.name)
    return sheet[["sample", *sheet.columns.drop("sample")]]
