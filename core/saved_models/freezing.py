"""Turning a finished analysis into a saved model."""

import numpy as np

from core.arrays import Floats, Mask, evenly_spaced
from core.detection.signature import Signature, levels_at
from core.evaluation.calibration import fit_calibration
from core.evaluation.performance import Performance
from core.msspca.selection import Shortlist
from core.saved_models.model import PANEL_SITES, Card, Model, Validation, distances
from core.study.contrast import Study
from core.study.conversion import site_ids
from core.study.measurements import Reads
from core.study.roles import Roles


def validation_of(scores: Floats, is_case: Mask, performance: Performance | None, beats_chance: bool) -> Validation:
    roc, known = performance and performance.roc, ~np.isnan(scores)
    cases, controls = (tuple(np.sort(scores[known & group]).round(4).tolist()) for group in (is_case, ~is_case))
    return Validation(roc.auc if roc else None, (roc.low, roc.high) if roc else None, beats_chance, cases, controls)


def freeze_shortlist(
    shortlist: Shortlist, study: Study, are_betas: bool, held_out: Floats, performance: Performance | None
) -> Model:
    """The mean risk score of the shortlist is one weight for each CpG."""
    training, cohort = shortlist.training, study.training
    kept, weights, intercept = training.preparation.kept, np.zeros(len(training.filled)), 0.0
    for family in shortlist.families:
        weights[family.rows] += family.scales @ family.loadings / len(shortlist.models)
        intercept -= float(family.scales @ family.midpoints) / len(shortlist.models)
    projection: Floats = np.zeros((len(kept), 0))
    effects = projection
    if training.adjustment:
        surrogates = training.adjustment.surrogates
        projection, effects = np.zeros(surrogates.effects.shape), surrogates.effects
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
        groups=study.groups,
        are_betas=are_betas,
        validation=validation_of(held_out, cohort.is_case, performance, bool(performance and performance.beats_chance)),
        farthest_in_training=float(distances(cohort.values[kept[panel]], training.preparation.means[panel]).max()),
        intercept=intercept,
        calibration=fit_calibration(held_out, cohort.is_case, cohort.people),
    )
    needed = (weights != 0) | panel | projection.any(axis=1)
    return Model(card, cohort.cpgs[kept[needed]], {name: array[needed].astype(float) for name, array in arrays.items()})


def freeze_signature(signature: Signature, reads: Reads, roles: Roles, validation: Validation) -> Model:
    everyone, sites = np.arange(len(roles.people)), reads.counts.sites
    spread = reads.spread_sites(10 * PANEL_SITES)
    well_covered = spread[np.isnan(levels_at(reads, everyone, spread)).mean(axis=0) <= 0.5]
    panel = well_covered[evenly_spaced(len(well_covered), PANEL_SITES)]
    rows = np.union1d(panel, signature.sites)
    levels, in_panel = levels_at(reads, everyone, rows).T, np.isin(rows, panel)
    means, ends = np.nanmean(levels, axis=1), np.full((2, len(rows)), np.nan)
    ends[:, np.searchsorted(rows, signature.sites)] = signature.control_levels, signature.case_levels
    farthest = float(distances(levels[in_panel], means[in_panel]).max())
    card = Card("detection", roles.groups, True, validation, farthest, filters=reads.filters)
    ids = site_ids(sites, rows) if sites.probes is None else sites.probes[rows]
    return Model(
        card, ids, {"means": means, "panel": in_panel.astype(float), "control_levels": ends[0], "case_levels": ends[1]}
    )
