"""Gene sets."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.differences.enrichment import enrichment


def test_enrichment_is_hypergeometric_for_equal_genes_and_is_not_fooled_by_long_ones():
    genes = [f"G{number}" for number in range(2000)]
    table = enrichment(
        genes[:100], pd.Series(3, genes), {"set": [gene.lower() for gene in genes[80:180]] + ["unmeasured"]}
    )
    assert list(table.loc[0, ["measured", "hits", "p"]]) == [
        100,
        20,
        pytest.approx(stats.hypergeom.sf(19, 2000, 100, 100)),
    ]
    sites = pd.Series(np.where(np.arange(2000) < 200, 20, 2), genes)
    draws = (np.random.default_rng(seed).choice(np.repeat(genes, sites), 200, replace=False) for seed in range(40))
    p = [enrichment(set(hits), sites, {"long genes": genes[:200]})["p"].item() for hits in draws]
    assert np.mean(np.array(p) < 0.05) <= 0.1
    assert 0.3 < np.mean(p) < 0.75
