"""Each probe's genes and position, from an Illumina manifest or any table like it."""

import numpy as np
import pandas as pd

from core.cells import MISSING_CODES, parse_position
from core.errors import InputError
from core.io.annotation import LAST_BASE
from core.io.arrays.manifest_layout import whole_layout
from core.io.delimited import body_rows
from core.io.gene_lists import GENE_COLUMNS, letters_of
from core.io.matrices.header import find_id_column
from core.io.probes import DESIGN_SUFFIX
from core.io.source import SourceFile
from core.phrases import listed
from core.progress import Progress, unreported

CHROMOSOME_COLUMNS = ("chr", "chrom", "chromosome", "seqnames", "cpgchrm")
POSITION_COLUMNS = ("mapinfo", "pos", "position", "genomiccoordinate", "start", "cpgbeg", "chromstart")
COUNTED_FROM_ZERO = ("cpgbeg", "chromstart")
GROUP_COLUMNS = ("ucscrefgenegroup", "genegroup", "feature")
ISLAND_COLUMNS = ("relationtoucsccpgisland", "relationtoisland", "island")
PROMOTER_GROUPS = r"TSS.*|5'? ?UTR|1stExon|exon_1|promoter"
"""Illumina's names for the parts of a gene."""


def read_probe_genes(source: SourceFile, progress: Progress = unreported) -> pd.DataFrame:
    """A row for each probe and gene: cpg and gene, and chrom, pos, feature and island where the table has them."""
    layout = whole_layout(source)
    spelt = list(map(letters_of, layout.names))
    wanted = {
        "gene": GENE_COLUMNS,
        "chrom": CHROMOSOME_COLUMNS,
        "pos": POSITION_COLUMNS,
        "feature": GROUP_COLUMNS,
        "island": ISLAND_COLUMNS,
    }
    places = {role: spelt.index(name) for role, names in wanted.items() for name in reversed(names) if name in spelt}
    has_positions = {"chrom", "pos"} <= places.keys()
    if "gene" not in places and not has_positions:
        raise InputError(
            f"None of the columns {listed(layout.names, 8)} holds gene names, or chromosomes and positions.",
            "Name those columns “gene”, “chr” and “pos”, or load Illumina's manifest.",
            file=source.name,
        )
    ids = find_id_column(layout.names, layout.preview)
    rows = (cells for _, cells in body_rows(source, layout, progress, [ids, *places.values()]))
    table = pd.DataFrame(rows, columns=["cpg", *places], dtype=str)
    table = table.mask(table.apply(lambda cells: cells.str.casefold().isin(MISSING_CODES)), "")
    table = table[(table["cpg"] != "") & (ids not in places.values())]
    table["cpg"] = table["cpg"].str.replace(DESIGN_SUFFIX + "$", "", regex=True)
    if "island" in table:
        table["island"] = (
            table["island"].str.casefold().str.replace(r"^[ns]_", "", regex=True).replace(["", "opensea"], "open sea")
        )
    if has_positions:
        table["chrom"] = table["chrom"].str.replace(r"^(\d+)\.0$", r"\1", regex=True)  # as a column with gaps is saved
        is_plain = table["pos"].str.fullmatch(r"\d{1,10}")
        others = table["pos"][~is_plain].map(parse_position).astype(float).replace(0, np.nan)
        positions = table["pos"].where(is_plain).astype(float).fillna(others) + (
            spelt[places["pos"]] in COUNTED_FROM_ZERO
        )
        table["pos"] = positions.where(positions.between(1, LAST_BASE) & ~table["chrom"].isin(["", "0", "chr0"]))
    table = _with_a_row_for_each_gene(table if has_positions else table.drop(columns=["chrom", "pos"], errors="ignore"))
    if not table["gene"].any() and not (has_positions and table["pos"].count()):
        raise InputError(
            "No row names both a probe and a gene.",
            "Give a table with a column of probe ids, such as cg00000292, beside the genes.",
            file=source.name,
        )
    return table


def _with_a_row_for_each_gene(table: pd.DataFrame) -> pd.DataFrame:
    """Illumina lists a probe's genes and their parts in the same order."""

    def entries(column: str) -> "pd.Series[str]":
        found = table.get(column, pd.Series("", table.index, dtype=str)).str.split(r"[;,]", regex=True).explode()
        return found.astype(str).str.strip().set_axis([found.index, found.groupby(level=0).cumcount()])

    genes = entries("gene")
    rows = table.loc[genes.index.get_level_values(0)].assign(gene=genes.to_numpy())
    if "feature" in table:
        parts = entries("feature").reindex(genes.index).fillna("")
        is_promoter = parts.str.fullmatch(PROMOTER_GROUPS, case=False)
        rows["feature"] = np.select([is_promoter, parts != ""], ["promoter", "body"], "")
    has_gene = (rows["gene"] != "").groupby(level=0).transform("any")
    return rows[(rows["gene"] != "") | ~has_gene].astype({"gene": str}).drop_duplicates(ignore_index=True)
