"""The user's edits to a project. Each applies to the plan as it is at that moment.

A table of samples passes through unfinished states as it is edited, so those are saved too.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from core.errors import InputError
from core.io.arrays.bundles import ARCHIVE, TABLE, sample_of
from core.io.names import sample_name
from core.msspca.method import MsSpca
from core.phrases import quoted
from core.pipelines.choices import without_absent, without_outdated
from core.pipelines.plan import CohortFiles, MethodKind, Plan, Settings, StudyProject
from core.pipelines.snapshot import Snapshot, load_cohort
from core.project.store import Store
from core.project.stored import StoredFile, keep, store_sheet, with_ids
from core.sheet import columns
from core.study.design import exclusion_names, propose_design
from core.study.matrix import Matrix


def change_settings(project: StudyProject, edit: Callable[[Settings], Settings]) -> None:
    """Apply an edit to the settings, and clear the choices that it makes outdated."""
    project.change(lambda plan: replace(plan, settings=without_outdated(plan.settings, edit(plan.settings))))


def report_on(project: StudyProject, kinds: Iterable[MethodKind]) -> None:
    """Choose the methods that the report covers."""
    project.change(lambda plan: replace(plan, methods=tuple(sorted(set(kinds)))))


def exclude(project: StudyProject, number: int, samples: Mapping[str, bool]) -> None:
    """Leaves some of a cohort's samples out (True), or brings them back (False)."""

    def edit(plan: Plan) -> Plan:
        sheets = [each.sheet for each in Snapshot(project, plan).loaded]
        names = dict(zip(sheets[number].index, exclusion_names(sheets, number), strict=True))
        wanted = dict.fromkeys(plan.settings.design.excluded, True)
        wanted |= {names[sample]: is_out for sample, is_out in samples.items() if sample in names}
        return plan.with_design(excluded=tuple(sorted(name for name, is_out in wanted.items() if is_out)))

    project.change(edit)


def edit_cells(project: StudyProject, number: int, cells: Mapping[str, Mapping[str, str]]) -> None:
    """Write cells into a cohort's sheet.

    `cells` holds the typed cells of each sample. Rows and columns that the sheet lacks are added.
    """

    def edit(plan: Plan) -> Plan:
        loaded = load_cohort(project.data, plan.cohorts[number])
        old = loaded.sheet
        sheet = pd.DataFrame(cells, dtype=str).T.combine_first(old).fillna("")
        sheet = sheet[list(dict.fromkeys([*old.columns, *sheet.columns]))]
        if sheet.equals(old):
            return plan
        stored = store_sheet(project.data, with_ids(pd.concat([sheet, loaded.unmatched_rows]).fillna("")))
        changed = plan.with_cohort(number, replace(plan.cohorts[number], sheet=stored))
        if number:
            return changed
        design = plan.settings.design
        return changed.with_design(
            phenotype=design.phenotype or propose_design(sheet).phenotype,
            subject=design.subject or propose_design(sheet.drop(columns=old.columns)).subject,
        )

    project.change(edit)


def add_column(project: StudyProject, name: str, cells: Sequence[Mapping[str, str]], origin: str) -> None:
    """Add a column that was made from the data, with each cohort's cells by sample. The design keeps its `origin`.

    Raises InputError if the name is that of any other column.
    """
    name = name.strip()

    def edit(plan: Plan) -> Plan:
        made = dict(plan.settings.design.made_columns)
        taken = columns.find_column(load_cohort(project.data, plan.cohorts[0]).sheet, name)
        if not name or name.casefold() in ("none", "sample") or (taken and made.get(name) != origin):
            raise InputError(f"A new column cannot be called {quoted(name)}.", "Choose a name that the sheet lacks.")
        return plan.with_design(made_columns=tuple((made | {name: origin}).items()))

    project.change(edit)
    for number, own in enumerate(cells):
        edit_cells(project, number, {sample: {name: cell} for sample, cell in own.items()})


def name_group(project: StudyProject, column: str, group: str, samples: Collection[str], origin: str) -> None:
    """Put some training samples into a named group of a made column. Samples that have none there are “other”."""
    if not columns.label_key(group):
        raise InputError("The group needs a name.", "Type one.")
    sheet = Snapshot.of(project).loaded[0].sheet
    old = sheet.get(column.strip(), pd.Series("other", sheet.index))
    add_column(project, column, [dict(old) | dict.fromkeys(samples, group.strip())], origin)
    project.change(lambda plan: plan.with_settings(colour_by=column))


def rename_cohort(project: StudyProject, number: int, name: str) -> None:
    """Rename a cohort, and the project too if it had that name. Raises InputError if another cohort has the new one."""
    old_name = project.read_plan().cohorts[number].name

    def edit(plan: Plan) -> Plan:
        if any(each.name == name != old_name for each in plan.cohorts):
            raise InputError(f"Another cohort is called {quoted(name)}.", "Choose another name.")
        return plan.with_cohort(number, replace(plan.cohorts[number], name=name.strip() or old_name))

    project.change(edit)
    if project.name == old_name:
        project.rename(name)


def remove_test(project: StudyProject, files: CohortFiles) -> None:
    """Remove a test cohort, with the settings and results that refer to it."""

    def edit(plan: Plan) -> Plan:
        return without_absent(
            project, plan, replace(plan, cohorts=tuple(each for each in plan.cohorts if each != files))
        )

    project.change(edit)
    forget_removed(project)


def remove_samples(project: StudyProject, number: int, gone: Collection[str]) -> None:
    """Remove samples from a cohort, with their values, their rows of the sheet and every setting that names them."""

    def edit(plan: Plan) -> Plan:
        files = plan.cohorts[number]
        loaded = load_cohort(project.data, files)
        if set(loaded.sheet.index) <= set(gone):
            raise InputError("That would leave the cohort with no samples.", "Remove or replace the cohort instead.")
        files = replace(
            files,
            matrix=files.matrix and _without_columns(project.data, files.matrix, gone),
            counts=tuple(each for each in files.counts if each.sample not in gone),
            sheet=store_sheet(project.data, with_ids(loaded.sheet.drop(index=list(gone), errors="ignore"))),
        )
        return without_absent(project, plan, plan.with_cohort(number, files))

    project.change(edit)
    forget_removed(project)


def _without_columns(data: Store, file: StoredFile, gone: Collection[str]) -> StoredFile:
    """The originals still hold them, so the project lets go of those."""
    whole = data.load(file.key, Matrix)
    kept = [sample not in gone for sample in whole.samples]
    samples = tuple(compress(whole.samples, kept))
    matrix = replace(whole, samples=samples, values=whole.values[:, kept], scan=whole.scan and whole.scan.of(samples))
    originals = [each for each in file.originals if not {sample_name(each.name), sample_of(each.name)} & {*gone}]
    if not whole.scan or any(ARCHIVE.fullmatch(each.name) for each in originals):  # an IDAT file holds one sample
        originals = [replace(each, path="", is_held=False) for each in originals]
    else:
        originals = [each for each in originals if not TABLE.fullmatch(each.name) or "manifest" in each.name.casefold()]
    return replace(keep(data, "matrix", matrix, []), originals=tuple(originals))


def forget_removed(project: StudyProject) -> None:
    """Discard every result that does not hold for the current plan.

    Earlier results hold the reads, names and scores of whoever has been removed.
    """
    with project.lock():
        project.results.discard(set(project.results.keys("*")) - set(Snapshot.of(project).finished()))


def back_to_finished_permutations(project: StudyProject) -> None:
    """Set the number of permutations back to that of the latest finished test, or to 0.

    A cancelled test would otherwise start again on every page that reports it.
    """

    def edit(plan: Plan) -> Plan:
        keys = reversed(project.results.keys(MsSpca.permuted_aucs.name))
        counts = filter(None, (len(project.results.load(key, np.ndarray)) for key in keys))
        plans = (plan.with_settings(permutations=count) for count in counts)
        finished = (each for each in plans if Snapshot(project, each).method(MsSpca).is_done(MsSpca.permuted_aucs))
        return next(finished, plan.with_settings(permutations=0))

    project.change(edit)
