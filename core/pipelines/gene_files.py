"""Bringing genes, gene sets and features into a project."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import get_args

import pandas as pd

from core.annotation.features import features_in
from core.annotation.genes import GeneModels, Genes
from core.annotation.site_genes import GenesByPosition
from core.differences.settings import FeatureKind
from core.errors import InputError
from core.io.annotation import is_annotation, read_annotation, read_features
from core.io.gene_lists import read_gene_sets
from core.io.probe_table import read_probe_genes
from core.io.source import SourceFile
from core.phrases import listed, quoted
from core.pipelines.plan import MethodKind, Plan, StudyProject
from core.pipelines.snapshot import Snapshot, load_cohort
from core.progress import Announce, Progress, unannounced
from core.project.stored import StoredFile, keep
from core.study.design import NO_COLUMN
from core.study.placement import place_sites
from core.study.study import LoadedCohort


def set_genes(project: StudyProject, kind: MethodKind, source: SourceFile, announce: Announce = unannounced) -> None:
    """Add a probe table or a file of gene models to a project, in place of any earlier one of its kind."""
    project.change(lambda plan: with_genes(project, plan, kind, [source], announce))


def with_genes(
    project: StudyProject, plan: Plan, kind: MethodKind, sources: Sequence[SourceFile], announce: Announce
) -> Plan:
    """The plan, with the user's probe tables and gene models."""
    training = load_cohort(project.data, plan.cohorts[0])

    def keep_one(source: SourceFile, read: pd.DataFrame | GeneModels) -> Genes:
        nonlocal plan
        if isinstance(read, GeneModels):
            plan = replace(plan, annotation=keep(project.data, "annotation", read, [source]))
        else:
            plan = replace(plan, probe_genes=keep(project.data, "genes", read, [source]))
        return Snapshot(project, plan).genes

    if sources:
        read_gene_files(sources, training, kind, Snapshot(project, plan).genes, keep_one, announce)
    return plan


def read_gene_files(
    sources: Sequence[SourceFile],
    training: LoadedCohort,
    kind: MethodKind,
    genes: Genes,
    add: Callable[[SourceFile, pd.DataFrame | GeneModels], Genes],
    announce: Announce = unannounced,
) -> None:
    """Hands each file's contents to `add`, which returns all genes known so far.

    Probe tables come first, since gene models need their positions. MS-SPCA takes only probe tables.
    """
    for source in sorted(sources, key=is_annotation):
        progress = announce(f"Reading {source.name}")
        if kind == "predict" or not (training.has_reads or is_annotation(source)):
            genes = add(source, _probe_table(source, training, progress))
        else:
            genes = add(source, _gene_models(source, training, genes, progress))


def _probe_table(source: SourceFile, training: LoadedCohort, progress: Progress) -> pd.DataFrame:
    pairs = read_probe_genes(source, progress)
    if (training.sites.rows_of_column(pairs["cpg"]) < 0).all():
        raise InputError(
            f"It gives a gene for none of the data's CpGs, such as {listed(training.sites.ids(slice(2)))}.",
            "Load the manifest of the array that was used.",
            file=source.name,
        )
    return pairs


def _gene_models(source: SourceFile, training: LoadedCohort, genes: Genes, progress: Progress) -> GeneModels:
    if not (placement := place_sites(training.sites, genes.of_probes)):
        raise InputError(
            "This matrix gives no positions, so its CpGs cannot be placed in genes.",
            "First get the array's annotation, or load its manifest or a table of probes with their positions.",
            file=source.name,
        )
    models = read_annotation(source, progress)
    GenesByPosition(models, placement, source.name)  # it refuses genes that share no chromosome with the data
    return models


def add_gene_sets(project: StudyProject, sources: Sequence[SourceFile]) -> None:
    """Add files of gene sets to a project, beside those that are already there."""

    def edit(plan: Plan) -> Plan:
        added = [keep(project.data, "sets", read_gene_sets(source), [source]) for source in sources]
        return replace(plan, gene_sets=tuple({file.key: file for file in (*plan.gene_sets, *added)}.values()))

    project.change(edit)


def remove_gene_sets(project: StudyProject, file: StoredFile) -> None:
    """Remove one file of gene sets from a project."""
    project.change(lambda plan: replace(plan, gene_sets=tuple(each for each in plan.gene_sets if each != file)))


def split_features(wanted: Iterable[str | PathLike[str]]) -> tuple[tuple[str, ...], list[SourceFile]]:
    """The kinds of feature that are asked for by name, and the BED files. “none” asks for nothing."""
    names = {each: f"{str(each).casefold().removesuffix('s')}s" for each in wanted if each != NO_COLUMN}
    kinds = {each: name for each, name in names.items() if name in get_args(FeatureKind)}
    for each in names.keys() - kinds:
        if not Path(each).is_file():
            raise InputError(
                f"{quoted(each)} is no kind of feature, and no file.", "Give promoters, tiles or a BED file."
            )
    return tuple(dict.fromkeys(kinds.values())), [SourceFile.at(Path(each)) for each in names if each not in kinds]


def checked_features(source: SourceFile, training: LoadedCohort, genes: Genes) -> pd.DataFrame:
    """Read a BED file of features. Raises InputError if the sites have no positions, or lie in none of them."""
    if not (placement := place_sites(training.sites, genes.of_probes)):
        raise InputError(
            "This matrix gives no positions, so its CpGs cannot be placed in features.",
            "First get the array's annotation, or load a table of probes with their positions.",
            file=source.name,
        )
    spans = read_features(source)
    if not len(features_in(spans, placement, source.name).rows):
        raise InputError(
            "None of its features holds a site of the data.",
            "Check that both are of one genome build.",
            file=source.name,
        )
    return spans


def add_features(project: StudyProject, sources: Sequence[SourceFile]) -> None:
    """Add BED files of features to a project, beside those that are already there."""

    def edit(plan: Plan) -> Plan:
        known = load_cohort(project.data, plan.cohorts[0]), Snapshot(project, plan).genes
        added = [keep(project.data, "features", checked_features(source, *known), [source]) for source in sources]
        return replace(plan, feature_files=tuple({file.key: file for file in (*plan.feature_files, *added)}.values()))

    project.change(edit)


def remove_features(project: StudyProject, file: StoredFile) -> None:
    """Remove one file of features from a project."""
    project.change(lambda plan: replace(plan, feature_files=tuple(each for each in plan.feature_files if each != file)))
