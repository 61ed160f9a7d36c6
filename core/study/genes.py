"""Genes, as the user's files give them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd


@dataclass(frozen=True)
class Annotation:
    """Positions count from 1, and both ends belong to the feature."""

    genes: pd.DataFrame
    """name, chrom, start, end, strand."""
    exons: pd.DataFrame
    """gene (a row of `genes`), start, end."""


@dataclass(frozen=True)
class Genes:
    """Where the genes lie on the genome, and which gene each probe belongs to; either may be unknown."""

    annotation: Annotation | None = None
    annotation_key: str = ""
    of_probes: pd.DataFrame | None = None
    """cpg and gene, which may be empty; chrom, pos and feature, if the table had them."""
    probes_key: str = ""
    sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def name_probes(self) -> bool:
        """A table may give positions alone."""
        return self.of_probes is not None and bool(self.of_probes["gene"].any())

    @property
    def are_known(self) -> bool:
        return bool(self.annotation) or self.name_probes

    @cached_property
    def probe_pairs(self) -> pd.DataFrame:
        assert self.of_probes is not None
        return self.of_probes.loc[self.of_probes["gene"] != "", ["cpg", "gene"]].drop_duplicates()

    @cached_property
    def names_by_probe(self) -> "pd.Series[str]":
        return (self.probe_pairs["gene"] + ";").groupby(self.probe_pairs["cpg"]).sum().str.removesuffix(";")
