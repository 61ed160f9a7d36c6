"""Bringing annotation, a list of sites to mask, and a table of cell types into a project."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd

from core import memory
from core.errors import InputError
from core.io.arrays import packages
from core.io.arrays.bundles import manifests_among, unpacked
from core.io.probe_table import read_probe_genes
from core.io.site_lists import read_cell_table, read_mask_list
from core.io.source import SourceFile
from core.phrases import listed
from core.pipelines.annotation import gather, names_for, scanned_arrays
from core.pipelines.plan import Plan, StudyProject
from core.pipelines.snapshot import Snapshot, load_cohort
from core.progress import Announce, unannounced
from core.project.store import Store
from core.project.stored import StoredFile, keep
from core.study.cell_mix import best_cell_mix
from core.study.masks import OWN_LIST, caught_by
from core.study.study import LoadedCohort


def annotated(data: Store, plan: Plan, wanted: Sequence[str] | None, announce: Announce) -> Plan:
    """The plan with the downloaded annotation that is `wanted`, or by default all that suits the training cohort."""
    training = load_cohort(data, plan.cohorts[0])
    names = names_for(training, wanted)
    stored = keep(data, "downloaded", gather(training, names, announce), []) if names else None
    memory.release_unused()
    return _with_ours_first(data, replace(plan, downloaded=stored).with_settings(annotation=names))


def with_own_manifest(data: Store, plan: Plan, sources: Sequence[SourceFile]) -> Plan:
    """The annotated plan, with what a manifest among the training cohort's IDAT files adds to our annotation."""
    if _packed_manifest(plan):  # it came with an earlier cohort
        plan = replace(plan, probe_genes=None)
    names = plan.settings.annotation or ()
    with packed_manifest(load_cohort(data, plan.cohorts[0]), sources, names) as manifest:
        if not manifest:
            return plan
        stored = keep(data, "genes", read_probe_genes(manifest), [manifest], with_copy=False)
    return _with_ours_first(data, replace(plan, probe_genes=stored))


@contextmanager
def packed_manifest(
    training: LoadedCohort, sources: Sequence[SourceFile], names: Sequence[str]
) -> Iterator[SourceFile | None]:
    """A context that gives the manifest among a cohort's IDAT files, if it can add to the downloads in `names`."""
    if not (scan := training.scan) or (_uses(names, packages.ARRAYS) and _uses(names, packages.GENOMES)):
        yield None
        return
    with unpacked(sources, with_idats=False) as files:
        yield max(manifests_among(files), key=lambda each: scan.checks["array"].eq(each.name).sum(), default=None)


def without_our_places(probes: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A packed manifest's probes, less what an array's download has too. Nobody chose it, and it is often of hg19."""
    return probes.drop(columns=["chrom", "pos", "island"], errors="ignore") if _uses(names, packages.ARRAYS) else probes


def _with_ours_first(data: Store, plan: Plan) -> Plan:
    names = plan.settings.annotation or ()
    if not ((packed := _packed_manifest(plan)) and _uses(names, packages.ARRAYS)):
        return plan
    if _uses(names, packages.GENOMES):
        return replace(plan, probe_genes=None)
    genes = without_our_places(data.load(packed.key, pd.DataFrame), names)
    return replace(plan, probe_genes=replace(keep(data, "genes", genes, []), originals=packed.originals))


def _packed_manifest(plan: Plan) -> StoredFile | None:
    """The table of probes, if it lay among IDAT files and was not given by the user."""
    return plan.probe_genes if plan.probe_genes and not plan.probe_genes.originals[0].is_held else None


def _uses(names: Sequence[str], kind: Container[str]) -> bool:
    return any(name in kind for name in names)


def get_annotation(project: StudyProject, names: Sequence[str], announce: Announce = unannounced) -> None:
    """Downloads what is not here yet, and uses it. For reads, its genes take the place of any file of the user's."""
    for name in names:
        packages.get(name, announce)

    def edit(plan: Plan) -> Plan:
        if plan.cohorts[0].counts:
            plan = replace(plan, annotation=None)
        scanned = filter(packages.is_here, scanned_arrays(load_cohort(project.data, plan.cohorts[0])))
        return annotated(project.data, plan, [*scanned, *names], announce)

    project.change(edit)


def with_mask_list(project: StudyProject, plan: Plan, source: SourceFile) -> Plan:
    """The plan with the user's list of sites to mask. Raises InputError if it lists none of the data's."""
    changed = replace(plan, mask_list=keep(project.data, "masks", read_mask_list(source), [source]))
    sites = load_cohort(project.data, plan.cohorts[0]).sites
    if OWN_LIST not in caught_by(sites, Snapshot(project, changed).known):
        raise InputError(
            f"It lists none of the data's sites, such as {listed(sites.ids(slice(2)))}.",
            "Positions must be of the same genome build, and an array needs its annotation first.",
            file=source.name,
        )
    return changed


def with_cell_table(project: StudyProject, plan: Plan, source: SourceFile) -> Plan:
    """The plan with the user's table of cell types. Raises InputError if the data have too few of its CpGs."""
    table = read_cell_table(source)
    training = load_cohort(project.data, plan.cohorts[0])
    if not (training.are_betas and best_cell_mix({"": table}, training.levels_by_id, list(training.sheet.index))):
        raise InputError(
            "The data have betas at too few of its CpGs.",
            "Give a table that was made for this array.",
            file=source.name,
        )
    return replace(plan, cell_table=keep(project.data, "cells", table, [source]))


def remove_own_file(project: StudyProject, name: str) -> None:
    """Take one of the user's files out of the plan. `name` is its field, such as “mask_list”."""
    cleared: dict[str, Any] = {name: None}
    project.change(lambda plan: replace(plan, **cleared))
