"""Genes, as the user's files give them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

TRANSCRIPT = r"(?:[NX][MR]_\d+|ENS[A-Z]*T\d+|uc\d{3}[a-z]{3})(?:\.\d+)?(?:_\w+)?|AT\wG\d+\.\d+|FBtr\d+|.+-[02]0[1-9]"
"""As RefSeq, Ensembl, UCSC, TAIR and FlyBase name them."""


@dataclass(frozen=True)
class GeneModels:
    """Genes and their exons on a genome. Positions count from 1, and both ends belong to the feature."""

    genes: pd.DataFrame
    """name, chrom, start, end, strand."""
    exons: pd.DataFrame
    """gene (a row of `genes`), start, end."""

    def by_gene(self) -> "GeneModels":
        """Merge named transcripts that overlap on one strand into one gene, as in “NM_000874/NM_207584”."""
        rows = self.genes.sort_values(["chrom", "strand", "start", "name"])
        own = rows[rows["name"].str.fullmatch(TRANSCRIPT)]
        if own.empty:
            return self
        strands = [own["chrom"], own["strand"]]
        reached = own["end"].groupby(strands).cummax().groupby(strands).shift()
        first = own.index.to_series().where(~(own["start"] <= reached)).ffill()
        gene = first.reindex(self.genes.index).fillna(self.genes.index.to_series()).astype(int)
        genes = self.genes.groupby(gene).agg(
            name=("name", lambda names: "/".join(sorted(set(names)))),
            chrom=("chrom", "first"),
            start=("start", "min"),
            end=("end", "max"),
            strand=("strand", "first"),
        )
        exons = self.exons.assign(gene=genes.index.get_indexer(pd.Index(gene[self.exons["gene"]])))
        return GeneModels(genes.reset_index(drop=True), exons.drop_duplicates(ignore_index=True))


def has_name(names: "pd.Series[str]", wanted: str) -> "pd.Series[bool]":
    """Marks the genes called `wanted`, in any letter case. A gene of several transcripts goes by each name."""
    return ("/" + names.str.casefold() + "/").str.contains(f"/{wanted.casefold()}/", regex=False)


@dataclass(frozen=True)
class Genes:
    """Where the genes lie on the genome, and which gene each probe belongs to; either may be unknown."""

    annotation: GeneModels | None = None
    annotation_key: str = ""
    of_probes: pd.DataFrame | None = None
    """cpg and gene, which may be empty; chrom, pos and feature, if the table had them."""
    probes_key: str = ""
    sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    features: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The user's own stretches to test, by the name of their file: name, chrom, start and end."""
    features_key: str = ""

    @cached_property
    def name_probes(self) -> bool:
        """Whether the probe table names any gene. A table may give positions alone."""
        return self.of_probes is not None and bool(self.of_probes["gene"].any())

    @property
    def are_known(self) -> bool:
        """Whether there are genes from either source: an annotation or a probe table."""
        return bool(self.annotation) or self.name_probes
