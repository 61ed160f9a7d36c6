"""The annotation, and the genes that hold DMPs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.detection.genes import GeneRows, gene_table, locate_genes
from core.detection.verdict import can_be_judged
from core.differences.enrichment import enrichment
from core.errors import InputError
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.io.annotation import Annotation, read_annotation
from core.io.counts.reader import SampleCounts
from core.io.source import SourceFile
from core.phrases import listed
from core.progress import Progress
from core.project.project import Project
from core.project.store import digest
from core.project.stored import keep
from core.workflow.detect import steps
from core.workflow.detect.people import roles_of
from core.workflow.detect.plan import DetectPlan
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.steps import Announce, Step, unannounced


@dataclass(frozen=True)
class Genes:
    rows: GeneRows
    table: pd.DataFrame
    """The columns of genes.csv, by p."""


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
    table = gene_table(reads, roles_of(analysis), analysis.result(steps.POTENTIAL), steps.cutoff_of(analysis), rows)
    if not can_be_judged(roles_of(analysis), tests):
        table = table.head(0)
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
    hits, rows = genes.table["gene"][genes.table["q"] < SIGNIFICANT_Q], genes.rows
    named = f": {listed(hits, 3)}" if len(hits) else ""
    return (
        f"{len(hits):,} of {len(genes.table):,} tested genes have more DMPs in cases at q < {SIGNIFICANT_Q}{named}. "
        f"{rows.share_on_known_chromosomes:.0%} of the sites lie on chromosomes that the annotation has, and "
        f"{rows.share_in_genes:.0%} inside genes."
    )


def gene_enrichment(genes: Genes, hits: Collection[str], gene_sets: Mapping[str, Collection[str]]) -> pd.DataFrame:
    sites = pd.Series(genes.rows.stop - genes.rows.first, pd.Index(genes.rows.names))
    return enrichment(hits, sites[sites > 0], gene_sets)


GENES: Step[DetectPlan, Genes | None] = Step(
    "genes",
    "Testing the genes",
    Genes,
    _genes,
    lambda each: (each.plan.annotation, steps.with_settings("cutoff_method", "cutoff")(each)),
    (steps.CUTOFFS, steps.SITE_TESTS),
)
