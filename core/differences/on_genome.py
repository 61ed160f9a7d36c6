"""An analysis that knows where its sites lie, and their genes and islands."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import pandas as pd

from core.annotation.genes import GeneModels, Genes
from core.annotation.site_genes import SiteGenes, site_genes
from core.method import Method
from core.study.measurements import Measurements
from core.study.placement import Placement, place_sites
from core.study.sites import Sites


class OnGenome(Method):
    """An analysis of the training cohort's sites, with their annotation."""

    @property
    def measured(self) -> Measurements:
        """The training cohort's measurements."""
        return self.measurements[0]

    @cached_property
    def placement(self) -> Placement | None:
        """Where the sites lie on the genome. None if none has a position."""
        return _placement(self.measured.sites, _SameFiles(self.genes))

    @cached_property
    def site_genes(self) -> SiteGenes | None:
        """The join of sites and genes. None without genes."""
        return _site_genes(self.measured.sites, _SameFiles(self.genes))

    @cached_property
    def gene_models(self) -> GeneModels | None:
        """The genes to draw, or None. A probe table gives only the stretch that each gene's probes cover."""
        if self.genes.annotation or not self.site_genes:
            return self.genes.annotation
        return GeneModels(self.site_genes.spans.assign(strand="."), pd.DataFrame(columns=["gene", "start", "end"]))

    @cached_property
    def islands(self) -> "pd.Series[str] | None":
        """Each site's relation to a CpG island, where a probe table gives it."""
        if (probes := self.genes.of_probes) is None or "island" not in probes:
            return None
        ids = pd.Series(self.measured.sites.ids(slice(None)), dtype=str)
        return ids.map(probes.drop_duplicates("cpg").set_index("cpg")["island"]).fillna("")


@dataclass(frozen=True, eq=False)
class _SameFiles:
    """Genes as the key of a cache, so that a changed setting does not place a whole array's sites again."""

    genes: Genes

    def __hash__(self) -> int:
        return hash((id(self.genes.of_probes), id(self.genes.annotation)))

    def __eq__(self, other: object) -> bool:
        return hash(self) == hash(other)


@lru_cache(maxsize=1)
def _placement(sites: Sites, files: _SameFiles) -> Placement | None:
    return place_sites(sites, files.genes.of_probes)


@lru_cache(maxsize=1)
def _site_genes(sites: Sites, files: _SameFiles) -> SiteGenes | None:
    return site_genes(files.genes, sites, _placement(sites, files))
