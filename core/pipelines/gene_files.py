"""Bringing genes and gene sets into a project."""

from collections.abc import Sequence
from dataclasses import replace

from core.differences.genes import locate_genes
from core.errors import InputError
from core.io.annotation import is_annotation, read_annotation
from core.io.gene_lists import read_gene_sets
from core.io.probe_table import read_probe_genes
from core.io.source import SourceFile
from core.phrases import listed
from core.pipelines.plan import MethodKind, Plan, StudyProject
from core.pipelines.snapshot import Snapshot, load_cohort
from core.progress import Announce, Progress, unannounced, unreported
from core.project.stored import StoredFile, keep
from core.study.genes import Genes
from core.study.placement import place_sites
from core.study.sites import SiteIds
from core.study.study import LoadedCohort


def set_genes(project: StudyProject, kind: MethodKind, source: SourceFile, announce: Announce = unannounced) -> None:
    project.change(lambda plan: with_genes(project, plan, kind, [source], announce))


def with_genes(
    project: StudyProject, plan: Plan, kind: MethodKind, sources: Sequence[SourceFile], announce: Announce
) -> Plan:
    """Takes tables of probes, which MS-SPCA needs, and the genes' places on the genome, which need those first."""
    training = load_cohort(project.data, plan.cohorts[0])
    for source in sorted(sources, key=is_annotation):
        is_probe_table = kind == "predict" or not (training.has_reads or is_annotation(source))
        progress = announce(f"Reading {source.name}")
        genes = with_gene_file(Snapshot(project, plan).genes, training, source, progress, is_probe_table=is_probe_table)
        if is_probe_table:
            plan = replace(plan, probe_genes=keep(project.data, "genes", genes.of_probes, [source]))
        else:
            plan = replace(plan, annotation=keep(project.data, "annotation", genes.annotation, [source]))
    return plan


def with_gene_file(
    genes: Genes, training: LoadedCohort, source: SourceFile, progress: Progress = unreported, *, is_probe_table: bool
) -> Genes:
    """Refuses a file that has nothing to do with the data."""
    if is_probe_table:
        pairs = read_probe_genes(source, progress)
        if (training.sites.rows_of(SiteIds(pairs["cpg"].to_numpy(str))) < 0).all():
            raise InputError(
                f"It gives a gene for none of the data's CpGs, such as {listed(training.sites.ids(slice(2)))}.",
                "Load the manifest of the array that was used.",
                file=source.name,
            )
        return replace(genes, of_probes=pairs)
    if not (placement := place_sites(training.sites, genes.of_probes)):
        raise InputError(
            "This matrix gives no positions, so its CpGs cannot be placed in genes.",
            "First get the array's annotation, or load its manifest or a table of probes with their positions.",
            file=source.name,
        )
    annotation = read_annotation(source, progress)
    locate_genes(annotation.genes, placement.sites, source.name)
    return replace(genes, annotation=annotation)


def add_gene_sets(project: StudyProject, sources: Sequence[SourceFile]) -> None:
    """Beside those that are already there."""

    def edit(plan: Plan) -> Plan:
        added = [keep(project.data, "sets", read_gene_sets(source), [source]) for source in sources]
        return replace(plan, gene_sets=tuple({file.key: file for file in (*plan.gene_sets, *added)}.values()))

    project.change(edit)


def remove_gene_sets(project: StudyProject, file: StoredFile) -> None:
    project.change(lambda plan: replace(plan, gene_sets=tuple(each for each in plan.gene_sets if each != file)))
