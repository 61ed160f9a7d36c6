"""Turning the shortlist into a saved model."""

from typing import Any

import numpy as np

from core.arrays import Floats, evenly_spaced
from core.evaluation.calibration import fit_calibration
from core.evaluation.performance import assess
from core.evaluation.verdict import Verdict
from core.msspca.selection import Shortlist
from core.saved_models.model import PANEL_SITES, Card, Model, distances, validation_of, with_verdict
from core.study.contrast import Contrast


def freeze_shortlist(
    shortlist: Shortlist,
    cohort: Contrast,
    held_out: Floats,
    seed: int,
    verdicts: tuple[Verdict, Verdict],
    **card_fields: Any,
) -> Model:
    """The mean risk score of the shortlist is one weight for each CpG. `verdicts` are the study's and this score's."""
    training = shortlist.training
    performance = assess(held_out, held_out > 0, cohort.is_case, cohort.people, cross_validated=True, seed=seed)
    kept = training.preparation.kept
    weights = np.zeros(len(training.filled))
    intercept = 0.0
    for family in shortlist.families:
        weights[family.rows] += family.scales @ family.loadings / len(shortlist.models)
        intercept -= float(family.scales @ family.midpoints) / len(shortlist.models)
    projection: Floats = np.zeros((len(kept), 0))
    effects = projection
    if training.adjustment:
        surrogates = training.adjustment.surrogates
        projection = np.zeros(surrogates.effects.shape)
        effects = surrogates.effects
        projection[surrogates.rows] = surrogates.projection
    panel = np.isin(np.arange(len(kept)), evenly_spaced(len(kept), PANEL_SITES))
    arrays = {
        "means": training.preparation.means,
        "panel": panel,
        "median": training.copa.median,
        "mad": training.copa.mad,
        "weights": weights,
        "sva_projection": projection,
        "sva_effects": effects,
    }
    card = Card(
        method="msspca",
        groups=cohort.groups,
        validation=with_verdict(validation_of(held_out, cohort.is_case, performance, verdicts[1].is_signal), *verdicts),
        farthest_in_training=float(distances(cohort.values[kept[panel]], training.preparation.means[panel]).max()),
        intercept=intercept,
        calibration=fit_calibration(held_out, cohort.is_case, cohort.people),
        **card_fields,
    )
    needed = (weights != 0) | panel | projection.any(axis=1)
    return Model(card, cohort.cpgs[kept[needed]], {name: array[needed].astype(float) for name, array in arrays.items()})
