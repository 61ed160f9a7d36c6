"""The choices of Explore."""

from dataclasses import dataclass
from typing import Literal

from core.study.design import StudySettings


@dataclass(frozen=True)
class ExploreSettings(StudySettings):
    """How the map and the heat map are drawn. None of it changes the clusters."""

    map: Literal["auto", "components", "tsne"] = "auto"
    colour_by: str = ""
    """A column, a score, a site or a gene. Empty takes the phenotype, or else the clusters."""
    strips: tuple[str, ...] | None = None
    """The columns above the heat map. None takes the clusters, and the columns that go most with them."""
