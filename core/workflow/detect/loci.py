"""Regions, the panel and single loci."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.detection.locus import Locus, locus_signal
from core.detection.panel import PANEL_SIZES, Panel
from core.detection.regions import region_table
from core.detection.signature import CASE_LIKE_ABOVE
from core.errors import InputError
from core.evaluation.performance import assess
from core.phrases import quoted
from core.progress import Progress
from core.study.sites import chromosome_key
from core.workflow.detect import steps
from core.workflow.detect.genome import annotation_of
from core.workflow.detect.people import roles_of
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.steps import Step

INTERVAL = re.compile(r"(.+):\s*([\d,]{1,14})\s*[-–]\s*([\d,]{1,14})")


GENE_MARGIN, REGION_MARGIN = 1000, 200


@dataclass(frozen=True)
class PanelResult:
    curve: pd.DataFrame
    """regions, scored, and the held-out AUC as value, low and high."""
    regions: pd.DataFrame
    """Chosen from everyone, best first."""


def _regions(analysis: DetectAnalysis, progress: Progress) -> pd.DataFrame:
    sites, tests = steps.reads_of(analysis).counts.sites, analysis.result(steps.SITE_TESTS)
    return region_table(
        analysis.result(steps.POTENTIAL), sites, tests, steps.cutoff_of(analysis), analysis.plan.settings.region_gap
    )


def _panel(analysis: DetectAnalysis, progress: Progress) -> PanelResult:
    roles, settings, curve = roles_of(analysis), analysis.plan.settings, []
    for size, scores in zip(PANEL_SIZES, analysis.result(steps.HELD_OUT).panel_scores, strict=True):
        scored = ~np.isnan(scores)
        own = scores[scored]
        if found := assess(
            own,
            own > CASE_LIKE_ABOVE,
            roles.is_case[scored],
            roles.people[scored],
            cross_validated=True,
            seed=settings.seed,
        ):
            curve.append((size, scored.sum(), found.roc.auc, found.roc.low, found.roc.high))
    sites = steps.reads_of(analysis).counts.sites
    candidates = steps.learner_of(analysis).candidates(np.ones_like(roles.is_case), progress)
    regions = Panel.of(candidates, sites, settings.region_gap).table(sites) if candidates else pd.DataFrame()
    return PanelResult(pd.DataFrame(curve, columns=["regions", "scored", "value", "low", "high"]), regions)


def intervals(table: pd.DataFrame) -> list[str]:
    rows = zip(table["chrom"], table["start"], table["end"], strict=True)
    return [f"{chrom}:{max(start - REGION_MARGIN, 1)}-{end + REGION_MARGIN}" for chrom, start, end in rows]


def find_locus(analysis: DetectAnalysis, wanted: str) -> Locus:
    """`wanted` is a gene's name, or an interval such as chr1:1000-2000."""
    annotation, text = annotation_of(analysis), wanted.strip()
    named = (
        annotation.genes[annotation.genes["name"].str.casefold() == text.casefold()] if annotation else pd.DataFrame()
    )
    if len(named):
        gene = named.iloc[0]
        chromosome, start, end = gene["chrom"], max(gene["start"] - GENE_MARGIN, 1), gene["end"] + GENE_MARGIN
    elif match := INTERVAL.fullmatch(text):
        chromosome, (start, end) = match[1], sorted(int("0" + bound.replace(",", "")) for bound in match.groups()[1:])
    else:
        raise InputError(
            f"{quoted(text)} is neither a known gene nor an interval.", "Type a name, or one like chr1:1000-2000."
        )
    if chromosome_key(chromosome) not in map(chromosome_key, steps.reads_of(analysis).counts.sites.chromosomes):
        raise InputError(f"The data have no chromosome {quoted(chromosome)}.", "Check the name.")
    return locus_signal(
        steps.learner_of(analysis),
        analysis.result(steps.POTENTIAL),
        steps.cutoff_of(analysis),
        annotation,
        chromosome,
        int(start),
        int(end),
    )


REGIONS = Step(
    "regions",
    "Clustering DMPs",
    pd.DataFrame,
    _regions,
    steps.with_settings("cutoff_method", "cutoff", "region_gap"),
    (steps.CUTOFFS, steps.SITE_TESTS),
)


PANEL = Step("panel", "Choosing a panel", PanelResult, _panel, steps.with_settings(), (steps.HELD_OUT,))
