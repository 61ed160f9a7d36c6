"""The training cohort's signature, cutoff and site classifier, applied unchanged to a test cohort."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.detection.dmps import dmp_counts
from core.detection.potential import Rows, find_potential, stack_rows
from core.detection.settings import ClassifierSettings
from core.detection.site_classes import ROWS_FOR_FIT, classify_other_sites
from core.detection.validation import Learner, assess_scored
from core.evaluation.indicators import confusion, indicators
from core.method import Outcome
from core.progress import Progress
from core.saved_models.model import Model
from core.study.measurements import Measurements
from core.study.samples import Samples
from core.study.sites import SiteIds


@dataclass(frozen=True)
class OtherSites:
    counts: pd.DataFrame
    """Each sample's DMPs, against the test cohort's own reference."""
    indicators: pd.DataFrame


def score_cohort(model: Model | None, measured: Measurements, roles: Samples, seed: int) -> Outcome:
    """Just as `methylsift score` would. Right and wrong calls are counted only where a call was made."""
    table = pd.DataFrame({"sample": roles.samples, "score": np.nan, "call": "cannot tell", "group": roles.roles})
    if model is None:
        return Outcome(table.assign(reason="too few sites recur among the training cases"), None, makes_calls=False)
    levels = measured.levels_by_id(SiteIds(model.ids))
    covered = ~np.isnan(levels[~np.isnan(model.arrays["case_levels"])])
    found = model.score(levels)
    table = table.assign(
        score=found["score"], call=found["call"], sites_covered=covered.sum(axis=0), reason=found["reason"]
    )
    performance = assess_scored(table["score"].to_numpy(), roles, cross_validated=False, seed=seed)
    called = (table["call"] != "cannot tell").to_numpy() & roles.is_labelled
    if performance and called.any():
        calls = (table["call"] == "case-like").to_numpy()[called]
        truth = roles.is_case[called]
        performance = replace(
            performance, confusion=confusion(calls, truth), indicators=indicators(calls, truth, roles.people[called])
        )
    return Outcome(table, performance, bool(called.any()))


def other_sites(
    other: Learner, training: Rows, tv_cut: float, cutoff: float, settings: ClassifierSettings, progress: Progress
) -> OtherSites | None:
    """Table 2 of Sanchez et al. None unless the cohort has cases, and controls to measure them against."""
    profiles = {name: profile for name, profile in other.profiles(progress=progress).items() if profile}
    is_case = other.roles.is_case[other.roles.sheet.index.isin(profiles)]
    if is_case.all() or not is_case.any():
        return None
    potential = find_potential(profiles, is_case, {}, tv_cut)
    rows = stack_rows(potential, other.measured.sites, cutoff, ROWS_FOR_FIT)
    return OtherSites(dmp_counts(potential, cutoff), classify_other_sites(training, rows, settings))
