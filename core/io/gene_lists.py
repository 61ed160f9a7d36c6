"""Which gene each probe belongs to, and the user's gene sets."""

import re
from itertools import chain

import pandas as pd

from core.cells import clean, is_missing, parse_number
from core.errors import InputError
from core.io.delimited import body_rows, find_layout, guess_separator, split_line, without_trailing_blanks
from core.io.matrices.header import find_id_column
from core.io.names import base_name, sample_name
from core.io.probes import DESIGN_SUFFIX
from core.io.source import SourceFile
from core.io.text import open_text
from core.phrases import listed, numbered
from core.progress import Progress, unreported

GENE_COLUMNS = ("ucscrefgenename", "genesymbol", "symbol", "gene", "genes", "genename", "genesuniq")
LIST_HEADINGS = (*GENE_COLUMNS, "hgncsymbol", "name", "x")


def read_probe_genes(source: SourceFile, progress: Progress = unreported) -> pd.DataFrame:
    """One row for each probe and gene, from an Illumina manifest or any table with both."""
    layout = find_layout(source)
    spelt = [_letters(name) for name in layout.names]
    if (genes := next((spelt.index(name) for name in GENE_COLUMNS if name in spelt), None)) is None:
        raise InputError(
            f"None of the columns {listed(layout.names, 8)} holds gene names.",
            "Name that column “gene”, or load Illumina's manifest.",
            file=source.name,
        )
    ids = find_id_column(layout.names, layout.preview)
    pairs = []
    for _, cells in body_rows(source, layout, progress):
        if ids != genes and len(cells) > max(ids, genes) and not is_missing(cells[ids]):
            probe = re.sub(DESIGN_SUFFIX + "$", "", cells[ids])
            pairs += [(probe, gene) for gene in re.split(r"\s*[;,]\s*", cells[genes]) if not is_missing(gene)]
    if not pairs:
        raise InputError(
            "No row names both a probe and a gene.",
            "Give a table with a column of probe ids, such as cg00000292, beside the genes.",
            file=source.name,
        )
    return pd.DataFrame(pairs, columns=["cpg", "gene"], dtype=str).drop_duplicates(ignore_index=True)


def read_gene_sets(source: SourceFile) -> dict[str, tuple[str, ...]]:
    """A GMT file has a set on each line. Any other file is one list, on one line or down a column."""
    with open_text(source) as text:
        lines = [line.rstrip("\n") for line in text.stream if clean(line) and not line.startswith("#")]
    sets: dict[str, tuple[str, ...]] = {}
    if ".gmt" in base_name(source.name).casefold() or _has_a_set_on_each(lines):
        for line in lines:
            name, *cells = split_line(line, "\t")
            sets[numbered(name, sets)] = tuple(
                cell.partition(",")[0] for cell in cells[1:] if cell
            )  # Enrichr adds weights
    elif lines:
        sets[sample_name(source.name)] = _listed_genes(lines)
    if not any(sets.values()):
        raise InputError(
            "It names no genes.", "Give one gene on each line, or a tab-separated GMT file.", file=source.name
        )
    return sets


def _has_a_set_on_each(lines: list[str]) -> bool:
    """A GMT file under another name, as Enrichr's are: descriptions are blank or links, or rows are ragged."""
    rows = [without_trailing_blanks(split_line(line, "\t")) for line in lines]
    if not rows or min(map(len, rows)) < 3 or any(_letters(cell) in LIST_HEADINGS for cell in rows[0]):
        return False
    if any(cell and parse_number(cell) is not None for cell in chain(*(row[1:2] for row in rows))):
        return False
    return (
        all(re.fullmatch(r"|na|https?://.*", row[1], re.IGNORECASE) for row in rows)
        or len(set(map(len, rows))) > len(rows) / 2 + 0.5
    )


def _listed_genes(lines: list[str]) -> tuple[str, ...]:
    """The column headed like genes; else the first that holds names, and so not row numbers or statistics."""
    if len(lines) == 1:
        return tuple(gene for gene in re.findall(r'[^\s,;"]+', lines[0]) if _letters(gene) not in LIST_HEADINGS)
    separator = guess_separator(lines)
    header, *body = (split_line(line, separator) for line in lines)
    header = [""] * (len(body[0]) - len(header)) + header  # R gives row numbers no heading
    headings = [_letters(name) for name in header]
    columns = [[row[index] for row in body if row[index:] and row[index]] for index in range(len(header))]
    headed = [headings.index(name) for name in LIST_HEADINGS if name in headings]
    with_names = [index for index, cells in enumerate(columns) if any(parse_number(cell) is None for cell in cells)]
    index = next(iter([each for each in headed if each in with_names] + with_names + headed), len(header) - 1)
    has_header = bool(headed) or not header[0]
    return tuple(gene for gene in [*([] if has_header else [header[index]]), *columns[index]] if not is_missing(gene))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
