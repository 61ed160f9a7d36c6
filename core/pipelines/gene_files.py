"""Bringing genes and gene sets into a project."""

from collections.abc import Sequence
from dataclasses import replace

from core.differences.genes import locate_genes
from core.errors import InputError
from core.io.annotation import read_annotation
from core.io.gene_lists import read_gene_sets, read_probe_genes
from core.io.source import SourceFile
from core.phrases import listed
from core.pipelines.plan import MethodKind, Plan, StudyProject
from core.pipelines.snapshot import load_cohort
from core.progress import Announce, unannounced
from core.project.stored import StoredFile, keep
from core.study.sites import SiteIds


def set_genes(project: StudyProject, kind: MethodKind, source: SourceFile, announce: Announce = unannounced) -> None:
    """MS-SPCA takes a table of CpGs and their genes; signal detection, the genes' places on the genome."""
    progress = announce(f"Reading {source.name}")

    def edit(plan: Plan) -> Plan:
        training = load_cohort(project.data, plan.cohorts[0])
        if kind == "predict":
            pairs = read_probe_genes(source, progress)
            if (training.sites.rows_of(SiteIds(pairs["cpg"].to_numpy(str))) < 0).all():
                raise InputError(
                    f"It gives a gene for none of the data's CpGs, such as {listed(training.sites.ids(slice(2)))}.",
                    "Load the manifest of the array that was used.",
                    file=source.name,
                )
            return replace(plan, probe_genes=keep(project.data, "genes", pairs, [source]))
        if not training.has_reads:
            raise InputError(
                "A matrix gives no positions, so its CpGs cannot be placed in genes.",
                "Use count files.",
                file=source.name,
            )
        annotation = read_annotation(source, progress)
        locate_genes(annotation.genes, training.sites, source.name)
        return replace(plan, annotation=keep(project.data, "annotation", annotation, [source]))

    project.change(edit)


def add_gene_sets(project: StudyProject, sources: Sequence[SourceFile]) -> None:
    """Beside those that are already there."""

    def edit(plan: Plan) -> Plan:
        added = [keep(project.data, "sets", read_gene_sets(source), [source]) for source in sources]
        return replace(plan, gene_sets=tuple({file.key: file for file in (*plan.gene_sets, *added)}.values()))

    project.change(edit)


def remove_gene_sets(project: StudyProject, file: StoredFile) -> None:
    project.change(lambda plan: replace(plan, gene_sets=tuple(each for each in plan.gene_sets if each != file)))
