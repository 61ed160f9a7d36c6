"""What is known about the sites before any sample is looked at."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from core.study.published_scores import ScoreTable


@dataclass(frozen=True, eq=False)
class SiteAnnotation:
    """The probe table, mask list, cell types and scores by which a study is screened and masked."""

    probes: pd.DataFrame | None = None
    """cpg; and chrom, pos, island and unreliable, as far as they are known."""
    mask_list: pd.DataFrame | None = None
    """The user's sites to leave out. A row has a cpg, or else chrom, start and end, counted from 1."""
    cell_tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """By tissue, each cell type's betas at some sites. An earlier table is preferred."""
    is_mouse: bool = False
    scores: tuple[ScoreTable, ...] = ()


NO_SITE_ANNOTATION = SiteAnnotation()
