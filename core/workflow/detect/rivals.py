"""Signal detection beside the rival tests."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.detection.cutoff import youden_cutoff
from core.detection.dmps import dmp_counts
from core.detection.monte_carlo import classify_sites
from core.detection.potential import stack_rows
from core.detection.profile import Tail
from core.detection.rivals import RIVAL_TESTS, rival_dmps
from core.parallel import parallel_map
from core.progress import Progress, part
from core.workflow.detect import steps
from core.workflow.detect.people import roles_of
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.steps import Step

OURS = "Signal detection"


@dataclass(frozen=True)
class Rivalry:
    counts: pd.DataFrame
    """method, and each sample's DMP counts."""
    indicators: pd.DataFrame
    """method, indicator, value, low, high; for the methods that leave enough DMPs in both groups."""


def _rivalry(analysis: DetectAnalysis, progress: Progress) -> Rivalry:
    reads, roles, settings = steps.reads_of(analysis), roles_of(analysis), analysis.plan.settings
    potential, profiles = analysis.result(steps.POTENTIAL), analysis.result(steps.PROFILES)

    def test(name: str) -> dict[str, Tail]:
        sample = roles.samples.index(name)
        reference = roles.reference_for(sample, np.ones_like(roles.is_case))
        return rival_dmps(
            reads, sample, reference, profiles[name], settings.divergence, potential.tv_cut, settings.seed
        )

    by_sample = parallel_map(test, potential.samples, part(progress, 0, 2))
    methods = {OURS: (potential, steps.cutoff_of(analysis))}
    for name, title in RIVAL_TESTS.items():
        theirs = replace(potential, tails=tuple(tails[name] for tails in by_sample))
        cutoff = youden_cutoff(theirs.pooled(cases=True), theirs.pooled(cases=False)) or np.inf
        methods |= {title: (theirs, 0.0), f"{title} + cutoff": (theirs, cutoff)}
    counts, found = [], []
    for index, (method, (dmps, cutoff)) in enumerate(methods.items()):
        counts.append(dmp_counts(dmps, cutoff).assign(method=method))
        rows, report = (
            stack_rows(dmps, reads.counts.sites, cutoff, steps.ROWS_FOR_SPLITS),
            part(progress, len(methods) + index, 2 * len(methods)),
        )
        matrix, sites = rows.matrix(steps.predictors_of(analysis)), settings.sites
        classified = classify_sites(matrix, rows.is_case, sites.components, settings.seed, report, (sites.classifier,))
        found.append(classified.indicators.assign(method=method))
    return Rivalry(
        pd.concat(counts, ignore_index=True),
        pd.concat([each for each in found if len(each)] or found, ignore_index=True),
    )


RIVALRY = Step(
    "rivalry",
    "Running the rival tests",
    Rivalry,
    _rivalry,
    steps.with_settings("cutoff_method", "cutoff"),
    (steps.CUTOFFS,),
)
