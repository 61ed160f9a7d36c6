"""Where the gains and losses lie: by the parts of genes, by CpG islands, and by the user's features."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.annotation.features import Features
from core.annotation.site_genes import SiteGenes
from core.arrays import Floats, Mask

COLUMNS = ["by", "class", "tested", "sites_up", "sites_down"]


def gains_and_losses(
    difference: Floats,
    is_tested: Mask,
    is_significant: Mask,
    genes: SiteGenes | None,
    islands: "pd.Series[str] | None",
    own: Mapping[str, Features],
) -> pd.DataFrame:
    """A table of each class's tested sites, and of the significant ones that go up and down. Every site is a class too.

    `islands` gives each site's relation to a CpG island.
    """
    signs = np.sign(np.where(is_significant, difference, 0))
    counts = pd.DataFrame({"tested": is_tested, "sites_up": signs > 0, "sites_down": signs < 0})
    classes = {"genes": genes.holding(np.arange(len(signs)))["feature"] if genes else None, "islands": islands}
    tables = [counts.sum().to_frame("all sites").T.assign(by="")]
    for by, labels in classes.items():
        if labels is not None:
            tables.append(counts.groupby(labels, observed=True).sum().drop(index="", errors="ignore").assign(by=by))
    for name, features in own.items():
        tables.append(counts.iloc[np.unique(features.rows)].sum().to_frame(name).T.assign(by="your features"))
    table = pd.concat([each.set_axis(each.index.astype(str)) for each in tables]).reset_index(names="class")
    return table.loc[table["tested"] > 0, COLUMNS].reset_index(drop=True)
