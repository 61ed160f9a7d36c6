"""Explore from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from methylsift.studies import AnalysisResults, analysis_of, results_of
from methylsift.tables import Place, Table


@dataclass(frozen=True)
class Exploration(AnalysisResults):
    """What `methylsift explore` writes, in memory. Its `tables` go by the stems of the files."""

    @property
    def clusters(self) -> pd.DataFrame:
        """Each sample's cluster, and its place on the map."""
        return self.tables["clusters"]

    @property
    def scores(self) -> pd.DataFrame:
        """Each sample's published scores. It is empty unless some were asked for."""
        return self.tables.get("published_scores", pd.DataFrame())


def explore(
    data: Table,
    sheet: Table | None = None,
    *,
    scores: Place | Sequence[Place] = (),
    case: object = None,
    phenotype: str | None = None,
    subject: str | None = None,
    masks: str | Sequence[str] | None = None,
    annotation: str | Sequence[str] | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Exploration:
    """Check the samples, map and cluster them, and work out published scores. No label is needed.

    Parameters
    ----------
    data
        Levels with samples in rows, a matrix file, or a folder of files.
    sheet
        A row for each sample, as a file or a table. Its columns are compared with the clusters.
    scores
        Published scores by name, "all", or files of weights.
    case, phenotype
        An outcome to test the scores against, as for `differences`.
    subject, masks, annotation, seed, settings
        As for `differences`.

    Examples
    --------
    >>> explore("betas.csv", "samples.csv", scores="horvath").scores.head()
    """
    # Here the local names are just the arguments.
    return Exploration(*results_of(analysis_of("explore", **locals())))
