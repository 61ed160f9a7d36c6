"""The table of genes that hold a significant site or touch a region."""

import numpy as np
import pandas as pd

from core.annotation.site_genes import SiteGenes
from core.arrays import Mask
from core.differences.site_tests import SiteTests

GENE_COLUMNS = ["gene", "sites", "sites_up", "sites_down", "regions", "direction", "difference", "p", "q",
                "significant_sites"]  # fmt: skip
LEAST_AGREEMENT = 0.8


def gene_table(
    genes: SiteGenes, tests: SiteTests, is_significant: Mask, regions: pd.DataFrame, *, has_direction: bool
) -> pd.DataFrame:
    """Genes that hold a significant site or touch a region. `p` and `q` are those of the best one."""
    pairs = genes.pairs(np.flatnonzero(is_significant))
    rows = pairs["row"].to_numpy(int)
    of_sites = pairs.assign(difference=tests.difference[rows], p=tests.p[rows], q=tests.q[rows], regions=0)
    touched = pd.Series(
        [genes.touched(*each) for each in regions[["chrom", "start", "end"]].to_numpy()], regions.index, object
    )
    of_regions = regions.assign(gene=touched, regions=1).explode("gene").dropna(subset="gene")
    hits = pd.concat([each[["gene", "difference", "p", "q", "regions"]] for each in (of_sites, of_regions)])
    is_up = hits["difference"] > 0
    is_site = hits["regions"] == 0
    table = (
        hits.assign(sites_up=is_site & is_up, sites_down=is_site & ~is_up, share_up=is_up)
        .groupby("gene")
        .agg(
            dict.fromkeys(["sites_up", "sites_down", "regions"], "sum")
            | {"difference": "mean", "p": "min", "q": "min", "share_up": "mean"}
        )
    )
    table["sites"] = genes.sites_per_gene.reindex(table.index, fill_value=0)
    table["significant_sites"] = table["sites_up"] + table["sites_down"]
    table["direction"] = direction_of(table["share_up"])
    if not has_direction:  # among several groups, a site goes neither up nor down
        table = table.assign(direction="", sites_up=np.nan, sites_down=np.nan)
    return table.reset_index()[GENE_COLUMNS].sort_values("p", kind="stable", ignore_index=True)


def direction_of(share_up: "pd.Series[float]") -> np.ndarray:
    """“gain” or “loss” where nearly all of a gene's changes agree, and otherwise “mixed”."""
    return np.select(
        [share_up >= LEAST_AGREEMENT, share_up <= round(1 - LEAST_AGREEMENT, 6)], ["gain", "loss"], "mixed"
    )
