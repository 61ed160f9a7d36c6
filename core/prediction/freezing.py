"""Turning a learned line into a saved model."""

from typing import Any

import numpy as np

from core.arrays import evenly_spaced
from core.outcomes.two_groups import Groups
from core.prediction.learning import Learned, Line
from core.saved_models.model import PANEL_SITES, Card, Model, distances
from core.saved_models.training_profile import TrainingProfile
from core.study.cohort_levels import CohortLevels


def freeze(
    line: Line, learned: Learned, cohort: CohortLevels, profile: TrainingProfile, assay_size: int, **card_fields: Any
) -> Model:
    """A line as a saved model. A small assay needs its own CpGs alone."""
    kept = learned.preparation.kept
    panel = line.rows if assay_size else evenly_spaced(len(kept), PANEL_SITES)
    rows = np.union1d(line.rows, panel)
    weights = np.zeros((len(rows), line.weights.shape[1]))
    weights[np.searchsorted(rows, line.rows)] = line.weights
    means = learned.preparation.means
    arrays = {
        "means": means[rows],
        "panel": np.isin(rows, panel),
        "median": learned.copa.median[rows],
        "mad": learned.copa.mad[rows],
        "weights": weights,
    }
    card = Card(
        method="ridge",
        groups=Groups("", ""),
        farthest_in_training=float(distances(cohort.values[kept[panel]], means[panel]).max()),
        assay_size=assay_size,
        outcome=cohort.phenotype or "",
        offsets=tuple(line.offsets.tolist()),
        **card_fields,
    )
    return Model(card, cohort.cpgs[kept[rows]], {name: each.astype(float) for name, each in arrays.items()}, profile)
