"""Reading genes from GTF, GFF3 or BED."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from urllib.parse import unquote

import pandas as pd

from core.annotation.genes import GeneModels
from core.cells import clean
from core.errors import InputError
from core.io.counts.headings import field_of
from core.io.delimited import PREVIEW_LINES, guess_separator, split_line
from core.io.probes import DESIGN_SUFFIX, PROBE
from core.io.source import SourceFile
from core.io.text import OpenText, open_text
from core.phrases import quoted
from core.progress import Progress, unreported

GTF_ATTRIBUTE = re.compile(r'(\w+) +"?([^";]*)"?')
GFF_ATTRIBUTE = re.compile(r"(\w+)=([^;]*)")
COLUMNS = ["key", "name", "chrom", "start", "end", "strand", "is_exon"]
LAST_BASE = 2**32 - 2

Feature = tuple[str, str, str, int, int, str, bool]


def read_annotation(source: SourceFile, progress: Progress = unreported) -> GeneModels:
    """Read the genes and exons of a GTF, GFF3 or BED file. Raises InputError if it holds none."""
    return _assemble(_read_rows(source, progress, "genes"))


def read_features(source: SourceFile, progress: Progress = unreported) -> pd.DataFrame:
    """Read a BED file's rows as they are: name, chrom, start and end, counted from 1. Raises InputError for none."""
    rows = _read_rows(source, progress, "features")
    return rows.loc[~rows["is_exon"], ["name", "chrom", "start", "end"]].drop_duplicates(ignore_index=True)


def _read_rows(source: SourceFile, progress: Progress, things: str) -> pd.DataFrame:
    with open_text(source) as text:
        lines = _feature_lines(text, progress)
        top = list(islice(lines, PREVIEW_LINES))
        separator = guess_separator([line for _, line in top])
        first = split_line(top[0][1], separator) if top else []
        is_gff = len(first) >= 9 and not first[1].isdecimal() and first[3].isdecimal()
        rows = ((number, split_line(line, separator)) for number, line in chain(top, lines))
        features = pd.DataFrame((_gff_features if is_gff else _bed_features)(rows, source), columns=COLUMNS)
    if features.empty:
        raise InputError(f"It holds no {things}.", f"Load a GTF, GFF3 or BED file of {things}.", file=source.name)
    return features


def is_annotation(source: SourceFile) -> bool:
    """Whether a file holds genes, and is no probe table: it begins with a place on the genome, and names no probe."""
    with open_text(source) as text:
        top = [line for _, line in islice(_feature_lines(text, unreported), 3)]
    rows = [split_line(line, guess_separator(top)) for line in top]
    places = [row[3:5] if len(row) >= 9 and not row[1].isdecimal() else row[1:3] for row in rows[-1:]]
    has_probes = any(re.fullmatch(f"{PROBE}({DESIGN_SUFFIX})?", cell) for row in rows for cell in row[:12])
    is_place = any(len(each) == 2 and all(map(str.isdecimal, each)) for each in places)
    return is_place and not has_probes and "chromosome" not in map(field_of, rows[0][1:])


def _feature_lines(text: OpenText, progress: Progress) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(takewhile(lambda line: not line.startswith("##FASTA"), text.stream), 1):
        if number % 50_000 == 0:
            progress(text.share_read())
        if clean(line).strip("\t,;") and not line.startswith(("#", "track", "browser")):
            yield number, line


def _span(cells: list[str], column: int, offset: int, line: int, source: SourceFile) -> tuple[int, int]:
    try:
        start = float(cells[column]) + offset
        end = float(cells[column + 1])
    except (ValueError, IndexError):
        start = end = 0
    if not (1 <= start <= end <= LAST_BASE and start % 1 == end % 1 == 0):
        raise InputError(
            f"The row {quoted(' '.join(cells[:5]))} has no valid start and end.",
            "Mend or remove it. The file must be GTF, GFF3 or BED.",
            file=source.name,
            line=line,
        )
    return int(start), int(end)


def _bed_features(rows: Iterable[tuple[int, list[str]]], source: SourceFile) -> Iterator[Feature]:
    for index, (line, cells) in enumerate(rows):
        if index == 0 and len(cells) > 2 and "start" in cells[1].casefold():
            continue
        start, end = _span(cells, 1, 1, line, source)
        name = cells[3] if len(cells) > 3 and cells[3] not in ("", ".") else f"{cells[0]}:{start}-{end}"
        strand = cells[5] if len(cells) > 5 else "."
        yield name, name, cells[0], start, end, strand, False
        if len(cells) >= 12:
            sizes, offsets = ([int(each) for each in re.findall(r"[0-9]{1,10}", cells[column])] for column in (10, 11))
            for size, offset in zip(sizes, offsets, strict=False):
                yield name, name, cells[0], start + offset, min(start + offset + size - 1, end), strand, True


def _gff_features(rows: Iterable[tuple[int, list[str]]], source: SourceFile) -> Iterator[Feature]:
    """A GTF row names its gene. A GFF3 row names its parent, which may come later in the file."""
    parents: dict[str, str] = {}
    genes: dict[str, str] = {}
    exons = []
    for line, cells in rows:
        span = _span(cells if len(cells) >= 9 else [], 3, 0, line, source)
        kind = cells[2]
        place = (cells[0], *span, cells[6])
        if re.search(r"\bgene_id +\S", cells[8]):
            if kind in ("gene", "transcript", "exon"):
                attributes = dict(GTF_ATTRIBUTE.findall(cells[8]))
                yield attributes["gene_id"], attributes.get("gene_name", attributes["gene_id"]), *place, kind == "exon"
            continue
        attributes = dict(GFF_ATTRIBUTE.findall(cells[8]))
        own = attributes.get("ID", f"line {line}")
        parent = attributes.get("Parent", "").split(",")[0]
        if kind == "exon":
            exons.append((parent, place))
        elif kind.endswith("gene") or (kind in ("mRNA", "transcript") and not parent):
            genes[own] = unquote(attributes.get("gene_name") or attributes.get("Name") or own)
            yield own, genes[own], *place, False
        elif parent:
            parents[own] = parent
    for parent, place in exons:
        if (gene := parent if parent in genes else parents.get(parent, "")) in genes:
            yield gene, genes[gene], *place, True


def _assemble(features: pd.DataFrame) -> GeneModels:
    """Features of one gene are joined, unless they are separate copies that each have a row of their own."""
    features = features.sort_values(["key", "chrom", "start", "is_exon"], ignore_index=True)
    same = features.groupby(["key", "chrom"])
    reached = same["end"].cummax().groupby([features["key"], features["chrom"]]).shift()
    features["gene"] = (reached.isna() | ((features["start"] > reached) & ~features["is_exon"])).cumsum() - 1
    genes = features.groupby("gene").agg(
        name=("name", "first"),
        chrom=("chrom", "first"),
        start=("start", "min"),
        end=("end", "max"),
        strand=("strand", "first"),
    )
    exons = features.loc[features["is_exon"], ["gene", "start", "end"]].drop_duplicates(ignore_index=True)
    return GeneModels(genes.reset_index(drop=True), exons)
