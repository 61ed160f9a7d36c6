"""Overlaps of lists, and enrichment of genes in gene sets."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy import optimize, stats


def overlap_p(n_shared: int, n_first: int, n_second: int, n_all: int) -> float:
    """The hypergeometric chance of so large an overlap."""
    return float(stats.hypergeom.sf(n_shared - 1, n_all, n_first, n_second))


def enrichment(
    hits: Collection[str], sites_per_gene: "pd.Series[int]", gene_sets: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    """Each set against the measured genes, most enriched first. Letter case in gene names is ignored.

    A gene with many sites is hit more easily, so the test is Fisher's noncentral hypergeometric, with the odds
    that the set's numbers of sites alone would give.
    """
    sites = sites_per_gene.groupby(sites_per_gene.index.str.upper()).sum()
    is_hit, n_sites = sites.index.isin({gene.upper() for gene in hits}), sites.to_numpy(float)
    chance = np.full(len(sites), is_hit.mean() if len(sites) else 0)
    if 0 < is_hit.sum() < len(sites):
        rate = optimize.brentq(lambda rate: (1 - (1 - rate) ** n_sites).sum() - is_hit.sum(), 0, 1)
        chance = 1 - (1 - rate) ** n_sites
    rows = []
    for name, genes in gene_sets.items():
        places = sites.index.get_indexer(pd.Index(sorted({gene.upper() for gene in genes}), dtype=str))
        places = places[places >= 0]
        found, expected, p = places[is_hit[places]], chance[places].sum(), 1.0
        if len(found) and len(places) < len(sites) and not is_hit.all():
            inside, outside = expected / len(places), (chance.sum() - expected) / (len(sites) - len(places))
            odds = inside / max(1 - inside, 1e-9) * (1 - outside) / outside
            counts = np.arange(len(found), min(len(places), is_hit.sum()) + 1)
            p = min(float(stats.nchypergeom_fisher.pmf(counts, len(sites), len(places), is_hit.sum(), odds).sum()), 1.0)
        rows.append((name, len(places), len(found), expected, p, " ".join(sites.index[found])))
    table = pd.DataFrame(rows, columns=["set", "measured", "hits", "expected", "p", "genes"])
    table.insert(5, "q", stats.false_discovery_control(table["p"]) if rows else [])
    return table.sort_values("p", kind="stable", ignore_index=True)
