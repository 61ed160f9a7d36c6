"""The gene of every site and region: those that hold it or whose promoter does, or else the nearest."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import pandas as pd

from core.annotation.features import NO_FEATURES, Features, features_in
from core.annotation.gene_rows import locate_genes
from core.annotation.genes import GeneModels, Genes, has_name
from core.arrays import Floats, Integers
from core.study.placement import Placement
from core.study.sites import Sites, chromosome_key

UPSTREAM = 1500
DOWNSTREAM = 500
"""A promoter's reach from the start of transcription, in bases."""
PROMOTER = "promoter"
BODY = "body"
BETWEEN = "between genes"
FEATURES = pd.Index(["", PROMOTER, BODY, BETWEEN])


class SiteGenes(ABC):
    """The join of a study's sites and their genes. Sites are given by their rows among the measured ones."""

    spans: pd.DataFrame
    """name, chrom, start and end of each gene with its promoter; strand, where it is known."""

    @abstractmethod
    def pairs(self, rows: Integers) -> pd.DataFrame:
        """A table of row and gene, with a line for each gene that holds one of these ascending rows."""

    @abstractmethod
    def holding(self, rows: Integers) -> pd.DataFrame:
        """A table of the gene and feature that hold each of these rows. The gene is empty between genes."""

    @abstractmethod
    def rows_in(self, gene: str) -> Integers:
        """The rows of the sites that a gene holds. Letter case is ignored."""

    @property
    @abstractmethod
    def sites_per_gene(self) -> "pd.Series[int]":
        """The number of sites in each gene that has any, by its name."""
        ...

    @property
    @abstractmethod
    def promoters(self) -> Features:
        """The promoters that hold a site, each named after its gene."""
        ...

    def __init__(self, placement: Placement | None) -> None:
        self.placement = placement

    def of_sites(self, rows: Integers) -> pd.DataFrame:
        """A table of each site's gene, distance in bases and feature. A site between genes gets the nearest."""
        table = self.holding(rows)
        names = pd.Categorical(table["gene"])
        distance = np.where(names == "", np.nan, 0)
        if self.placement and (outside := np.flatnonzero(names == "")).size:
            places = self.placement.table(rows[outside]).dropna()
            nearest, distance[outside[places.index]] = self._nearest(places["chrom"], places["pos"], places["pos"])
            names = names.add_categories(nearest.categories.difference(names.categories))
            names[outside[places.index]] = nearest.set_categories(names.categories)
        return pd.DataFrame(
            {"gene": names, "distance": pd.Series(distance).astype("Int64").array, "feature": table["feature"]}
        )

    def of_regions(self, regions: pd.DataFrame) -> pd.DataFrame:
        """A table of each region's genes, distance in bases and feature. One that touches no gene gets the nearest."""
        assert self.placement
        nearest, distance = self._nearest(regions["chrom"], regions["start"], regions["end"])
        owners = np.repeat(np.arange(len(regions)), regions["sites"].to_numpy(int))
        places = regions.index.to_numpy(int)[owners] + pd.Series(owners).groupby(owners).cumcount().to_numpy()
        features = self.holding(self.placement.rows_at(places))["feature"]
        in_promoter = np.bincount(owners, features == PROMOTER, len(regions)) > 0
        touched = [";".join(self.touched(*each)) for each in regions[["chrom", "start", "end"]].to_numpy()]
        return pd.DataFrame(
            {
                "gene": [names or name for names, name in zip(touched, nearest, strict=True)],
                "distance": pd.Series(distance).astype("Int64").array,
                "feature": np.select([in_promoter, distance == 0], [PROMOTER, BODY], BETWEEN),
            },
            regions.index,
        )

    def touched(self, chromosome: str, start: int, end: int) -> list[str]:
        """The genes whose spans overlap this stretch."""
        if (own := self._by_chromosome.get(chromosome_key(chromosome))) is None:
            return []
        names, starts, ends = own
        return list(dict.fromkeys(names[(starts <= end) & (ends >= start)]))

    @cached_property
    def _by_chromosome(self) -> dict[str, tuple[np.ndarray, Integers, Integers]]:
        spans = self.spans.sort_values("start")
        return {
            str(key): (own["name"].to_numpy(object), own["start"].to_numpy(np.int64), own["end"].to_numpy(np.int64))
            for key, own in spans.groupby(spans["chrom"].map(chromosome_key))
        }

    def _nearest(
        self, chromosomes: "pd.Series[str]", starts: "pd.Series[int]", ends: "pd.Series[int]"
    ) -> tuple["pd.Categorical[str]", Floats]:
        """The distance is to the gene or its promoter. A chromosome with no genes gives neither."""
        nearest = np.full(len(starts), "", object)
        distance = np.full(len(starts), np.nan)
        for chromosome, rows in chromosomes.groupby(chromosomes, observed=True).indices.items():
            if (own := self._by_chromosome.get(chromosome_key(str(chromosome)))) is None:
                continue
            names, first, last = own
            reached = np.maximum.accumulate(last)
            furthest = np.maximum.accumulate(np.where(last == reached, np.arange(len(last)), 0))
            start, end = (each.to_numpy(np.int64)[rows] for each in (starts, ends))
            after = np.searchsorted(first, end, side="right")
            behind = np.where(after > 0, start - reached[after - 1], np.inf)
            ahead = np.append(first, np.inf)[after] - end
            nearest[rows] = names[np.where(behind <= ahead, furthest[after - 1], after.clip(max=len(names) - 1))]
            distance[rows] = np.minimum(behind, ahead).clip(0)
        return pd.Categorical(nearest), distance


class GenesByPosition(SiteGenes):
    """The join made from genes on the genome. A gene holds the sites of its body and its promoter."""

    def __init__(self, annotation: GeneModels, placement: Placement, file: str = "") -> None:
        """Raises InputError, which names `file`, if the genes and the sites share no chromosome."""
        super().__init__(placement)
        genes = annotation.genes
        is_minus = genes["strand"] == "-"
        promoters = genes.assign(
            start=(genes["start"] - UPSTREAM).mask(is_minus, genes["end"] - DOWNSTREAM).clip(lower=1),
            end=(genes["start"] + DOWNSTREAM).mask(is_minus, genes["end"] + UPSTREAM).clip(upper=2**32 - 2),
        )
        self.spans = genes.assign(
            start=np.minimum(genes["start"], promoters["start"]), end=np.maximum(genes["end"], promoters["end"])
        )
        self._genes = locate_genes(self.spans, placement.sites, file)
        self._promoters = locate_genes(promoters, placement.sites, file)
        self._promoter_spans = promoters[self._promoters.stop > self._promoters.first]
        self.bodies = locate_genes(genes, placement.sites, file)
        self._places_of = placement.places_of

    def pairs(self, rows: Integers) -> pd.DataFrame:
        names = pd.Series(self._genes.names_at(self._places_of(rows)), pd.Index(rows, name="row"), dtype=str)
        return names[(names != "") & (self._places_of(rows) >= 0)].str.split(";").explode().reset_index(name="gene")

    def holding(self, rows: Integers) -> pd.DataFrame:
        places = self._places_of(rows)
        names = self._genes.names_at(places)  # place -1 gives the stretch beyond the last gene
        kinds = np.select([places < 0, self._promoters.names_at(places) != "", names != ""], [0, 1, 2], 3)
        return pd.DataFrame({"gene": names, "feature": pd.Categorical.from_codes(kinds, FEATURES)})

    def rows_in(self, gene: str) -> Integers:
        assert self.placement
        own = has_name(self.spans["name"], gene).to_numpy()
        ranges = map(np.arange, self._genes.first[own], self._genes.stop[own])
        return self.placement.rows_at(np.concatenate([np.empty(0, int), *ranges]))

    @property
    def sites_per_gene(self) -> "pd.Series[int]":
        sites = pd.Series(self._genes.stop - self._genes.first, pd.Index(self._genes.names))
        return sites[sites > 0].groupby(level=0).sum()

    @property
    def promoters(self) -> Features:
        assert self.placement
        return features_in(self._promoter_spans, self.placement) if len(self._promoter_spans) else NO_FEATURES


class GenesByProbe(SiteGenes):
    """The join made from a probe table. There, a gene reaches as far as its probes do."""

    def __init__(self, probes: pd.DataFrame, sites: Sites, placement: Placement | None) -> None:
        super().__init__(placement)
        probes = probes.drop(columns="cpg").assign(row=sites.rows_of_column(probes["cpg"]))
        named = probes[probes["gene"] != ""]
        self._pairs = named[named["row"] >= 0].reindex(columns=["row", "gene", "feature"])
        self._listed = probes["row"][probes["gene"] == ""].to_numpy()
        placed = named.reindex(columns=["gene", "chrom", "pos"]).dropna().groupby(["gene", "chrom"])["pos"]
        self.spans = placed.agg(start="min", end="max").reset_index().rename(columns={"gene": "name"})

    def pairs(self, rows: Integers) -> pd.DataFrame:
        return self._pairs.loc[self._pairs["row"].isin(rows), ["row", "gene"]].drop_duplicates()

    def holding(self, rows: Integers) -> pd.DataFrame:
        own = self._pairs[self._pairs["row"].isin(rows)]
        genes = own.drop_duplicates(["row", "gene"]).set_index("row")["gene"]
        is_shared = genes.index.duplicated(keep=False)  # joining is slow, and most sites have one gene
        joined = (genes[is_shared] + ";").groupby(level=0).sum().str.removesuffix(";")
        names = pd.concat([genes[~is_shared], joined]).reindex(rows).fillna("")
        of_kind = [np.isin(rows, own["row"][own["feature"] == kind]) for kind in (PROMOTER, BODY)]
        kinds = np.select([*of_kind, np.isin(rows, self._listed)], [1, 2, 3], 0)
        return pd.DataFrame({"gene": names.array, "feature": pd.Categorical.from_codes(kinds, FEATURES)})

    def rows_in(self, gene: str) -> Integers:
        return self._pairs["row"][self._pairs["gene"].str.casefold() == gene.casefold()].to_numpy()

    @property
    def sites_per_gene(self) -> "pd.Series[int]":
        return self._pairs.drop_duplicates(["row", "gene"])["gene"].value_counts()

    @property
    def promoters(self) -> Features:
        own = (
            self._pairs[self._pairs["feature"] == PROMOTER]
            .drop_duplicates(["row", "gene"])
            .sort_values(["gene", "row"])
        )
        rows = own["row"].to_numpy(int)
        places = self.placement.table(rows) if self.placement else pd.DataFrame({"chrom": "", "pos": rows * np.nan})
        table = places.groupby(own["gene"].to_numpy()).agg(
            chrom=("chrom", "first"), start=("pos", "min"), end=("pos", "max"), sites=("pos", "size")
        )
        return Features(table.reset_index(names="feature"), rows)


def site_genes(genes: Genes, sites: Sites, placement: Placement | None) -> SiteGenes | None:
    """The join for these sites, or None without genes. Genes on the genome are preferred to a probe table's."""
    if genes.annotation and placement:
        return GenesByPosition(genes.annotation, placement)
    if genes.of_probes is not None and genes.name_probes:
        return GenesByProbe(genes.of_probes, sites, placement)
    return None
