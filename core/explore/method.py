"""Explore on a study in memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, evenly_spaced
from core.differences.on_genome import OnGenome
from core.errors import InputError
from core.explore.cluster_columns import columns_by_cluster, with_predicted_sex
from core.explore.clusters import OUTLIER, PEOPLE_PER_CLUSTER, Clusters, find_clusters
from core.explore.components import VariableSites, most_variable, principal_scores, tsne
from core.explore.lookup import Found, look_up
from core.explore.settings import ExploreSettings
from core.metrics.qvalues import SIGNIFICANT_Q
from core.phrases import numbered, quoted
from core.progress import Progress
from core.quality.examination import Examination
from core.sheet import columns
from core.sheet.column_types import for_printing
from core.steps import Analysis, Step, step
from core.study.questions import check_answered

CLUSTERS = "Clusters"
MOST_CLUSTERS_IN_PLANE = 3
"""Two components can part three clusters. More need t-SNE."""
USUAL_STRIPS = 3
MOST_SITES_AVERAGED = 2000


@dataclass(frozen=True)
class SampleMap:
    """Each sample's place on the leading components."""

    scores: Floats
    """Samples × components."""
    shares: Floats
    """Of the variance."""


class Exploration(OnGenome):
    """The training cohort's map and clusters. No label is used, and none is needed."""

    kind = "explore"
    title = "Explore"
    needs_outcome = False
    settings: ExploreSettings

    def check(self) -> None:
        """Any study can be explored."""

    def check_options(self) -> None:
        super().check_options()
        if self.study.training.outcome.varies and self.study.training.score_tables:
            check_answered(self.study)

    @property
    def first_steps(self) -> list[Step[Any]]:
        """The steps that the page needs before it can show anything."""
        return [type(self).components, type(self).cluster_columns]

    @property
    def main_steps(self) -> list[Step[Any]]:
        return [*self.first_steps, type(self).coordinates]

    def prerequisites(self, step: Step[Any]) -> list[tuple[Analysis, Step[Any]]]:
        """Only any lining up of reads: the map makes no claim that the quality checks would have to qualify."""
        return self.examinations[0].pending([Examination.depth_caps] if self.study.has_reads else [])

    @step("Finding the most variable sites", data="study.training.data_key", settings="filters")
    def variable_sites(self, progress: Progress) -> VariableSites:
        """The 2,000 sites that vary most, with their levels."""
        return most_variable(self.measured, progress)

    @step("Finding the main components", variable_sites)
    def components(self, progress: Progress) -> SampleMap:
        """Their principal components."""
        return SampleMap(*principal_scores(self.variable_sites.filled))

    @step("Looking for clusters", variable_sites, data="people_key", settings="seed")
    def clusters(self, progress: Progress) -> Clusters:
        """The clusters, if any stand out."""
        return find_clusters(self.variable_sites.filled, self.study.training.people, self.settings.seed, progress)

    @property
    def people_key(self) -> list[int]:
        """Each sample's person, for the keys of steps."""
        return list(map(int, self.study.training.people))

    @step("Comparing the clusters with the sheet", clusters, data="sheets outcome_keys")
    def cluster_columns(self, progress: Progress) -> pd.DataFrame:
        """How strongly each column of the sheet goes with the clusters."""
        return columns_by_cluster(self.clusters, self.study.training, self.settings.seed)

    @property
    def can_use_tsne(self) -> bool:
        """Whether there are enough samples for a t-SNE."""
        return len(self.study.training.people) >= 2 * PEOPLE_PER_CLUSTER

    @property
    def uses_tsne(self) -> bool:
        """Whether the map is a t-SNE. By default it is where more clusters stand out than two components can part."""
        if not self.can_use_tsne:
            return False
        chosen = self.settings.map
        return self.clusters.number > MOST_CLUSTERS_IN_PLANE if chosen == "auto" else chosen == "tsne"

    @step("Drawing the map", components, clusters, settings="map")
    def coordinates(self, progress: Progress) -> np.ndarray:
        """Samples × the two axes of the map."""
        scores = self.components.scores
        return tsne(scores, self.settings.seed) if self.uses_tsne else scores[:, :2]

    @property
    def cluster_names(self) -> "pd.Series[Any]":
        """Each sample's cluster in words, as a category."""
        labels = pd.Series(self.clusters.labels, self.study.training.samples)
        names = {number: f"cluster {number}" for number in range(1, self.clusters.number + 1)} | {OUTLIER: "outlier"}
        return labels.map(names).astype(pd.CategoricalDtype(list(names.values()))).cat.remove_unused_categories()

    @cached_property
    def colourings(self) -> dict[str, "pd.Series[Any]"]:
        """By name, all that the samples can be coloured by, but for sites: any clusters, the columns and the scores."""
        cohort = self.study.training
        found = {str(name): for_printing(own, cohort.people) for name, own in with_predicted_sex(cohort).items()}
        found = {name: own for name, own in found.items() if own.count()}
        if self.clusters.number > 1:
            found = {numbered(CLUSTERS, found): self.cluster_names} | found
        for name, values in cohort.score_values.items():
            found[numbered(f"{name} score", found)] = values
        return {name: own.rename(name) for name, own in found.items()}

    @property
    def usual_colouring(self) -> str:
        """The phenotype, or else the clusters. Empty with neither."""
        wanted = (columns.find_column(self.study.training.sheet, self.settings.design.phenotype), CLUSTERS)
        return next((name for name in wanted if name in self.colourings), "")

    @property
    def colouring(self) -> "pd.Series[Any] | None":
        """What the samples are coloured by. A choice that these data no longer have gives way to the usual one."""
        try:
            return self.colouring_by(self.settings.colour_by or self.usual_colouring)
        except InputError:
            return self.colouring_by(self.usual_colouring)

    def colouring_by(self, text: str) -> "pd.Series[Any] | None":
        """One of `colourings`, or the mean level at a site, gene or stretch. Raises InputError for anything else."""
        if not text or text in self.colourings:
            return self.colourings.get(text)
        return self.mean_level(look_up(self, text))

    def mean_level(self, found: Found) -> "pd.Series[float]":
        """Each sample's mean level at what was looked up. Raises InputError if it has no site."""
        if not len(found.rows):
            raise InputError(f"No site of {quoted(found.name)} was measured.", "Choose another.")
        rows = found.rows[evenly_spaced(len(found.rows), MOST_SITES_AVERAGED)]
        levels = pd.DataFrame(self.measured.levels(self.measured.everyone, rows), self.study.training.samples)
        means: pd.Series[float] = (levels - levels.mean()).mean(
            axis=1
        ) + levels.mean().mean()  # so that a gap moves nobody
        return means.rename(found.name)

    @property
    def strips(self) -> list[str]:
        """The names of the colourings that stand above the heat map."""
        if self.settings.strips is not None:
            return [name for name in self.settings.strips if name in self.colourings]
        related = self.cluster_columns.query(f"q < {SIGNIFICANT_Q}")["column"]
        wanted = dict.fromkeys([CLUSTERS, self.usual_colouring, *related])
        return [name for name in wanted if name in self.colourings][:USUAL_STRIPS]

    def sample_table(self) -> pd.DataFrame:
        """The table of clusters.csv."""
        return pd.DataFrame(
            {
                "sample": self.study.training.samples,
                "cluster": self.clusters.labels,
                **dict(zip("xy", self.coordinates.T, strict=True)),
                "stability": self.clusters.stability,
                **dict(zip(("pc1", "pc2"), self.components.scores.T, strict=False)),
            }
        )
