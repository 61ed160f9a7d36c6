"""Bringing files of any kind into a project: all of them or, if one is bad, none."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from core.arrays import OnDemand
from core.errors import InputError
from core.io.arrays.bundles import are_raw, sheet_for
from core.io.counts.listing import name_samples
from core.io.counts.reader import read_counts
from core.io.kinds import are_count_files, own_sheet
from core.io.matrices.files import read_matrix_files
from core.io.names import distinct_samples, groups_by_name, telling_name
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.outcomes.two_groups import possible_controls
from core.parallel import parallel_map
from core.phrases import counted, joined, numbered
from core.pipelines.choices import FOR_THESE_DATA, without_absent
from core.pipelines.edits import forget_removed
from core.pipelines.plan import CohortFiles, CountFile, Plan, Settings, StudyProject
from core.pipelines.site_files import annotated, with_own_manifest
from core.pipelines.snapshot import Snapshot, load_cohort
from core.progress import Announce, unannounced
from core.project.store import Store
from core.project.stored import StoredFile, keep, store_sheet, with_ids
from core.sheet import columns
from core.study.assembly import assemble_study
from core.study.checks import check_count_files, out_of_range
from core.study.counts import SampleCounts
from core.study.design import propose_design
from core.study.matrix import MatrixOptions

LONGEST_NAME = 60
BYTES_PER_PACKED_BYTE = 5
"""The memory that reading a count file takes, if it is zipped."""


@dataclass(frozen=True)
class CohortSource:
    """The files of a cohort that is to be loaded, and the user's choices in reading them."""

    files: Sequence[SourceFile]
    sheet: SourceFile | None = None
    name: str = ""
    reading: MatrixOptions = MatrixOptions()
    layout: str = ""
    layouts: Mapping[str, str] = field(default_factory=dict)
    """By sample, in place of `layout`."""


def set_training(project: StudyProject, source: CohortSource, announce: Announce = unannounced) -> None:
    """Loads or replaces the training cohort. The columns are proposed anew, and the case must be named again."""

    def edit(plan: Plan) -> Plan:
        files = store_cohort(project.data, source, plan.cohorts[1:], announce, is_training=True)
        design = replace(propose_design(load_cohort(project.data, files).sheet), excluded=plan.settings.design.excluded)
        cleared = {name: getattr(Settings(), name) for name in FOR_THESE_DATA}
        plan = (
            replace(plan, compares_cohorts=False)
            .with_cohort(0, files)
            .with_settings(design=design, look=plan.settings.look.unnamed(), **cleared)
        )
        return with_own_manifest(project.data, annotated(project.data, plan, None, announce), source.files)

    _change_data(project, edit)
    forget_removed(project)


def add_test(project: StudyProject, source: CohortSource, announce: Announce = unannounced) -> None:
    """Load a further test cohort."""

    def edit(plan: Plan) -> Plan:
        return plan.with_cohort(len(plan.cohorts), store_cohort(project.data, source, plan.cohorts, announce))

    _change_data(project, edit)


def add_count_files(
    project: StudyProject, source: CohortSource, announce: Announce = unannounced, *, number: int = 0
) -> None:
    """Add samples' count files to a cohort, and their rows to its sheet."""

    def edit(plan: Plan) -> Plan:
        old = plan.cohorts[number]
        if not are_count_files(source.files, source.layout):
            raise InputError(
                "This cohort holds count files, and a matrix cannot join them.",
                "Add it as a test cohort, or start a new project.",
                file=source.files[0].name,
            )
        new = store_cohort(project.data, source, (), announce, is_training=number == 0)
        distinct_samples([each.sample for each in (*old.counts, *new.counts)], source.files[0].name)
        grown = replace(old, counts=old.counts + new.counts)
        known = load_cohort(project.data, grown).sheet  # the first sheet may already have rows for them
        added = load_cohort(project.data, new).sheet
        added = added.rename(columns=lambda name: columns.find_column(known, name) or name)
        if source.sheet is None:  # any groups were only guessed from the files' names
            added = added.drop(index=known.index, errors="ignore").filter(known.columns)
        if len(added):
            sheet = added.combine_first(known)[list(dict.fromkeys([*known.columns, *added.columns]))].fillna("")
            grown = replace(grown, sheet=store_sheet(project.data, with_ids(sheet)))
        _check_counts(project.data, grown.counts)
        return plan.with_cohort(number, grown)

    _change_data(project, edit)


def read_again(
    project: StudyProject,
    number: int,
    reading: MatrixOptions,
    layouts: Mapping[str, str],
    announce: Announce = unannounced,
) -> None:
    """Reads a cohort's matrix, or the count files of the samples in `layouts`, from the originals in another way."""

    def edit(plan: Plan) -> Plan:
        data = project.data
        old = plan.cohorts[number]
        if old.matrix:
            sheet = data.load(old.sheet.key, pd.DataFrame) if old.sheet else None
            matrix = _store_matrix(data, [each.source(data) for each in old.matrix.originals], reading, sheet, announce)
            plan = plan.with_cohort(number, replace(old, matrix=matrix, reading=reading))
            are_new_ids = number == 0 and replace(reading, scale=None, mask_undetected=True) != replace(
                old.reading, scale=None, mask_undetected=True
            )
            return annotated(data, plan, None, announce) if are_new_ids else plan
        sources = {each.sample: each.file.originals[0].source(data) for each in old.counts if each.sample in layouts}
        new = _store_counts(data, sources, layouts, announce)
        counts = tuple({each.sample: each for each in (*old.counts, *new)}.values())
        _check_counts(data, counts)
        return plan.with_cohort(number, replace(old, counts=counts))

    _change_data(project, edit)


def store_cohort(
    data: Store, source: CohortSource, others: Sequence[CohortFiles], announce: Announce, *, is_training: bool = False
) -> CohortFiles:
    """Read a cohort's files and sheet into the store, and give it a name that no other cohort has.

    Training samples that have no sheet get one, with any groups that their names suggest.
    """
    sheet_file = source.sheet or own_sheet(source.files)
    sheet = read_sheet(sheet_file) if sheet_file else None
    if are_raw(source.files):
        sheet = sheet_for(source.files, sheet)
    if source.layouts or are_count_files(source.files, source.layout):
        samples, sheet = name_samples(source.files, sheet)
        layouts = {sample: source.layouts.get(sample, source.layout) for sample in samples}
        files = CohortFiles(
            "", counts=_store_counts(data, dict(zip(samples, source.files, strict=True)), layouts, announce)
        )
        _check_counts(data, files.counts)
    else:
        files = CohortFiles(
            "", _store_matrix(data, source.files, source.reading, sheet, announce), reading=source.reading
        )
    if sheet is None and is_training:
        samples = load_cohort(data, files).all_samples
        sheet = pd.DataFrame({"sample": samples, "group": "" if are_raw(source.files) else groups_by_name(samples)})
    files = replace(
        files,
        sheet=None if sheet is None else store_sheet(data, sheet, sheet_file),
        passed_over=source.files[0].passed_over,
    )
    taken = {each.name for each in others}
    candidates = (
        source.name,
        telling_name(source.files, sheet_file),
        _described(load_cohort(data, files).sheet, is_training),
    )
    return replace(
        files, name=next((each for each in candidates if each not in ("", *taken)), numbered(candidates[-1], taken))
    )


def _described(sheet: pd.DataFrame, is_training: bool) -> str:
    """As in “normal vs tumour”. Test cohorts have the same groups, so theirs get sizes: “12 normal and 14 tumour”."""
    sizes = columns.group_sizes(sheet.get(columns.propose_phenotype(sheet), ()))
    sized = joined([f"{size} {label}" for label, size in sizes.items()])
    groups = " vs ".join(possible_controls(sizes)) if is_training else sized
    return groups if 1 < len(sizes) <= 3 and len(groups) <= LONGEST_NAME else counted(len(sheet), "sample")


def _store_matrix(
    data: Store, sources: Sequence[SourceFile], reading: MatrixOptions, sheet: pd.DataFrame | None, announce: Announce
) -> StoredFile:
    progress = announce(f"Reading {sources[0].name if len(sources) == 1 else counted(len(sources), 'file')}")
    cells = () if sheet is None else set(sheet.to_numpy().ravel())
    matrix = read_matrix_files(sources, reading, cells, progress)
    return keep(data, "matrix", replace(matrix, is_in_range=not out_of_range(matrix)), sources)


def _store_counts(
    data: Store, sources: Mapping[str, SourceFile], layouts: Mapping[str, str], announce: Announce
) -> tuple[CountFile, ...]:
    progress = announce(f"Reading {counted(len(sources), 'count file')}")
    shares = dict.fromkeys(sources, 0.0)

    def read(sample: str) -> CountFile:
        def report(done: float) -> None:
            shares[sample] = done
            progress(sum(shares.values()) / len(shares))

        counts = read_counts(sources[sample], layouts[sample], report)
        return CountFile(sample, keep(data, "counts", counts, [sources[sample]]), layouts[sample])

    largest = max((each.path.stat().st_size for each in sources.values() if each.path.exists()), default=0)
    return tuple(parallel_map(read, list(sources), bytes_each=BYTES_PER_PACKED_BYTE * largest))


def _check_counts(data: Store, counts: Sequence[CountFile]) -> None:
    files = {each.sample: each.file for each in counts}
    samples = OnDemand(files, lambda sample: data.open(files[sample].key, SampleCounts))
    check_count_files(samples, {sample: file.name for sample, file in files.items()})


def _change_data(project: StudyProject, edit: Callable[[Plan], Plan]) -> None:
    """Refuses now whatever no choice of groups could mend."""

    def checked(plan: Plan) -> Plan:
        changed = without_absent(project, plan, edit(plan))
        snapshot = Snapshot(project, changed)
        design = changed.settings.design
        labels = possible_controls(columns.group_sizes(snapshot.loaded[0].sheet.get(design.phenotype, ())))
        if snapshot.why_not() and labels[1:]:
            any_design = replace(design.with_case(labels[0], labels[1:]), excluded=())
            assemble_study(snapshot.loaded, any_design)
        return changed

    project.change(checked, name_if_new=lambda plan: plan.cohorts[0].name)
