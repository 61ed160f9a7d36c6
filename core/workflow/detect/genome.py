"""Genes, regions, the panel and single loci."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.data.annotation import Annotation, read_annotation
from core.data.counts.reader import SampleCounts
from core.data.counts.sites import chromosome_key
from core.data.source import SourceFile
from core.detection.dmps import SIGNIFICANT_Q
from core.detection.genes import GeneRows, gene_table, locate_genes
from core.detection.locus import Locus, locus_signal
from core.detection.panel import PANEL_SIZES, Panel
from core.detection.regions import region_table
from core.detection.signature import CASE_LIKE_ABOVE
from core.errors import InputError
from core.evaluation.enrichment import enrichment
from core.evaluation.performance import assess
from core.phrases import quoted
from core.progress import Progress
from core.workflow.detect import steps
from core.workflow.detect.plan import DetectPlan
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.project import Project
from core.workflow.steps import Announce, Step, unannounced
from core.workflow.store import digest
from core.workflow.stored import keep

INTERVAL = re.compile(r"(.+):\s*([\d,]{1,14})\s*[-–]\s*([\d,]{1,14})")
GENE_MARGIN, REGION_MARGIN = 1000, 200


@dataclass(frozen=True)
class Genes:
    rows: GeneRows
    table: pd.DataFrame
    """The columns of genes.csv, by p."""


@dataclass(frozen=True)
class PanelResult:
    curve: pd.DataFrame
    """regions, scored, and the held-out AUC as value, low and high."""
    regions: pd.DataFrame
    """Chosen from everyone, best first."""


def set_annotation(project: Project[DetectPlan], source: SourceFile, announce: Announce = unannounced) -> None:
    def edit(plan: DetectPlan) -> DetectPlan:
        if plan.has_matrix:
            raise InputError(
                "A matrix gives no positions, so its CpGs cannot be placed in genes.",
                "Use count files.",
                file=source.name,
            )
        annotation = read_annotation(source, announce(f"Reading {source.name}"))
        fullest = max((project.data.open(each.file.key, SampleCounts).sites for each in plan.samples), key=len)
        locate_genes(annotation.genes, fullest, source.name)
        key = f"annotation-{digest(annotation.genes.to_numpy(str), annotation.exons.to_numpy(np.int64))}"
        return replace(plan, annotation=keep(project.data, key, annotation, [source]))

    project.change(edit)


def annotation_of(analysis: DetectAnalysis) -> Annotation | None:
    file = analysis.plan.annotation
    return analysis.project.data.load(file.key, Annotation) if file else None


def _genes(analysis: DetectAnalysis, progress: Progress) -> Genes | None:
    if not (annotation := annotation_of(analysis)) or not analysis.plan.annotation:
        return None
    reads, tests = steps.reads_of(analysis), analysis.result(steps.SITE_TESTS)
    rows = locate_genes(annotation.genes, reads.counts.sites, analysis.plan.annotation.name)
    table = gene_table(reads, analysis.plan.roles, analysis.result(steps.POTENTIAL), steps.cutoff_of(analysis), rows)
    places = annotation.genes.drop(columns="name").assign(
        sites=rows.stop - rows.first, shared_sites=rows.count(np.flatnonzero(tests.q < SIGNIFICANT_Q))
    )
    return Genes(rows, table[["gene", *table.columns[:-1]]].join(places).sort_values("p", kind="stable"))


def with_genes(analysis: DetectAnalysis, table: pd.DataFrame) -> pd.DataFrame:
    """For a table indexed by the study's rows. The column is empty without an annotation."""
    if not (genes := analysis.result(GENES)):
        return table.assign(gene="")
    return table.assign(gene=genes.rows.names_at(table.index.to_numpy()))


def genes_note(genes: Genes) -> str:
    return (
        f"{(genes.table['q'] < SIGNIFICANT_Q).sum():,} of {len(genes.table):,} tested genes have more DMPs in cases "
        "at q < "
        f"{SIGNIFICANT_Q}. {genes.rows.share_on_known_chromosomes:.0%} of the sites lie on chromosomes that the "
        "annotation has, and "
        f"{genes.rows.share_in_genes:.0%} inside genes."
    )


def gene_enrichment(genes: Genes, hits: Collection[str], gene_sets: Mapping[str, Collection[str]]) -> pd.DataFrame:
    sites = pd.Series(genes.rows.stop - genes.rows.first, pd.Index(genes.rows.names))
    return enrichment(hits, sites[sites > 0], gene_sets)


def _regions(analysis: DetectAnalysis, progress: Progress) -> pd.DataFrame:
    sites, tests = steps.reads_of(analysis).counts.sites, analysis.result(steps.SITE_TESTS)
    return region_table(
        analysis.result(steps.POTENTIAL), sites, tests, steps.cutoff_of(analysis), analysis.plan.settings.region_gap
    )


def _panel(analysis: DetectAnalysis, progress: Progress) -> PanelResult:
    roles, settings, curve = analysis.plan.roles, analysis.plan.settings, []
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


_BY_CUTOFF = (steps.CUTOFFS, steps.SITE_TESTS)
GENES: Step[DetectPlan, Genes | None] = Step(
    "genes",
    "Testing the genes",
    Genes,
    _genes,
    lambda each: (each.plan.annotation, steps.with_settings("cutoff_method", "cutoff")(each)),
    _BY_CUTOFF,
)
REGIONS = Step(
    "regions",
    "Clustering DMPs",
    pd.DataFrame,
    _regions,
    steps.with_settings("cutoff_method", "cutoff", "region_gap"),
    _BY_CUTOFF,
)
PANEL = Step("panel", "Choosing a panel", PanelResult, _panel, steps.with_settings(), (steps.HELD_OUT,))
