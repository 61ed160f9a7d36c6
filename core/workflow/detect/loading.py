"""Bringing files into a detection project: count files, or a matrix of betas."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from core.errors import InputError
from core.io.counts.listing import Listed, groups_by_name, list_files
from core.io.counts.reader import SampleCounts, read_counts
from core.io.counts.recognise import is_count_file
from core.io.delimited import is_geo_series
from core.io.matching import match_samples
from core.io.matrices.reader import Matrix, MatrixOptions
from core.io.names import sample_name
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.parallel import parallel_map
from core.phrases import counted, listed, quoted
from core.project.project import Project
from core.project.store import Store, digest
from core.project.stored import keep, store_matrix
from core.study import columns
from core.study.conversion import require_betas
from core.study.counts import check_sites_meet
from core.study.roles import CountDesign
from core.study.sites import chromosome_key
from core.workflow.detect.plan import DetectPlan, SampleFile, without_outdated_choices
from core.workflow.steps import Announce, unannounced

BYTES_PER_PACKED_BYTE = 5
"""The memory that reading takes, if the file is zipped."""


def add_files(
    project: Project[DetectPlan],
    files: Sequence[SourceFile],
    sheet: SourceFile | None,
    announce: Announce = unannounced,
    *,
    name: str = "",
    layout: str = "",
) -> None:
    """All of the files or, if one is bad, none."""

    def edit(plan: DetectPlan) -> DetectPlan:
        grown = with_files(project.data, plan, files, sheet, announce, layout)
        if plan.samples:
            return without_outdated_choices(plan, grown)
        return replace(grown, settings=replace(grown.settings, design=propose_design(grown.sheet)))

    others = f" and {counted(len(files) - 1, 'other')}" if files[1:] else ""
    project.change(edit, name_if_new=name or sample_name(files[0].name) + others)


def propose_design(sheet: pd.DataFrame) -> CountDesign:
    phenotype = columns.find_column(sheet, "group") or columns.propose_phenotype(sheet) or "group"
    return CountDesign(phenotype=phenotype, subject=columns.propose_subject(sheet) or "")


def with_files(
    data: Store,
    plan: DetectPlan,
    files: Sequence[SourceFile],
    sheet: SourceFile | None,
    announce: Announce,
    layout: str = "",
) -> DetectPlan:
    are_counts = bool(layout) or any(map(is_count_file, files[:3]))
    if plan.samples and (plan.has_matrix or not are_counts):
        raise InputError(
            "A project holds either count files or one matrix, and this would mix them.",
            "Start a new project for these files.",
            file=files[0].name,
        )
    if not are_counts:
        return _with_matrix(data, plan, files, sheet, announce)
    found = list_files(files, sheet)
    for each in found:
        if each.sample in plan.sheet.index:
            raise InputError(
                f"The project already has a sample {quoted(each.sample)}.",
                "Rename the new one, or remove the old.",
                file=each.file.name,
            )
    return _with_counts(data, plan, found, layout, announce)


def read_counts_again(
    project: Project[DetectPlan], samples: Sequence[str], layout: str, announce: Announce = unannounced
) -> None:
    def edit(plan: DetectPlan) -> DetectPlan:
        chosen = [each for each in plan.samples if each.sample in samples]
        found = [Listed(each.sample, each.file.originals[0].source(project.data), each.cells) for each in chosen]
        return _with_counts(project.data, plan, found, layout, announce)

    project.change(edit)


def read_matrix_again(project: Project[DetectPlan], reading: MatrixOptions, announce: Announce = unannounced) -> None:
    def edit(plan: DetectPlan) -> DetectPlan:
        sources = [original.source(project.data) for original in plan.samples[0].file.originals]
        file = store_matrix(project.data, sources, reading, plan.sheet.reset_index(), announce)
        require_betas(matrix := project.data.load(file.key, Matrix), file.name)
        if not set(plan.sheet.index) <= set(matrix.samples):
            raise InputError("Read that way, it has other samples.", "Load it into a new project.", file=file.name)
        return replace(
            plan,
            samples=tuple(replace(each, file=file) for each in plan.samples),
            settings=replace(plan.settings, reading=reading),
        )

    project.change(edit)


def _with_matrix(
    data: Store, plan: DetectPlan, files: Sequence[SourceFile], sheet: SourceFile | None, announce: Announce
) -> DetectPlan:
    """Samples that the sheet does not name are kept, with no group."""
    sheet = sheet or next(filter(is_geo_series, files[:1]), None)
    table = read_sheet(sheet) if sheet else None
    file = store_matrix(data, files, plan.settings.reading, table, announce)
    require_betas(matrix := data.load(file.key, Matrix), file.name)
    if sheet:
        loaded = match_samples("", matrix, file.name, table, sheet.name)
        rows = loaded.sheet.reindex(list(matrix.samples), fill_value="")
        if loaded.only_in_sheet:
            raise InputError(
                f"{file.name} has no sample {listed(loaded.only_in_sheet)}.",
                "Correct or remove those rows.",
                file=sheet.name,
            )
    else:
        rows = pd.DataFrame({"group": groups_by_name(list(matrix.samples))}, list(matrix.samples))
    samples = (SampleFile(str(sample), file, {str(k): v for k, v in row.items()}) for sample, row in rows.iterrows())
    return replace(plan, samples=tuple(samples))


def _with_counts(data: Store, plan: DetectPlan, found: Sequence[Listed], layout: str, announce: Announce) -> DetectPlan:
    layouts = plan.settings.layouts | {each.sample: layout for each in found if layout}
    progress, shares = announce(f"Reading {counted(len(found), 'count file')}"), [0.0] * len(found)

    def read(index: int) -> SampleFile:
        def report(done: float) -> None:
            shares[index] = done
            progress(sum(shares) / len(shares))

        each = found[index]
        counts = read_counts(each.file, layouts.get(each.sample, ""), report)
        key = digest(_content(counts), counts.layout, counts.sites.chromosomes, counts.strand, counts.context)
        return SampleFile(each.sample, keep(data, f"counts-{key}", counts, [each.file]), each.cells)

    largest = BYTES_PER_PACKED_BYTE * max(
        (each.file.path.stat().st_size for each in found if each.file.path.exists()), default=0
    )
    new = parallel_map(read, range(len(found)), lambda _: progress(sum(shares) / len(shares)), bytes_each=largest)
    samples = tuple({each.sample: each for each in (*plan.samples, *new)}.values())
    counts_of = data.open_each({each.sample: each.file.key for each in samples}, SampleCounts)
    _check_distinct(data, samples)
    check_sites_meet(counts_of)
    return replace(plan, samples=samples, settings=replace(plan.settings, layouts=layouts))


def _content(counts: SampleCounts) -> str:
    """The same for a copy that is zipped, sorted or laid out differently."""
    sites = counts.sites
    return digest(
        list(map(chromosome_key, sites.chromosomes)), sites.bounds, sites.positions, counts.methylated, counts.total
    )


def _check_distinct(data: Store, samples: Sequence[SampleFile]) -> None:
    first_with: dict[str, SampleFile] = {}
    for each in samples:
        if (first := first_with.setdefault(_content(data.open(each.file.key, SampleCounts)), each)) is not each:
            raise InputError(
                f"{quoted(first.sample)} ({first.file.name}) and {quoted(each.sample)} ({each.file.name}) have "
                "the same content: one sample under two names.",
                "Remove one, or give it its own file.",
            )
