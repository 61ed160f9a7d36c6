"""What a prediction project holds, and the checked edits that the pages and the command make to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated, ClassVar

import pandas as pd
from pydantic import Field

from core.errors import InputError
from core.figures.look import Look
from core.io.delimited import is_geo_series
from core.io.matching import LoadedCohort, match_samples
from core.io.matrices.reader import Matrix, MatrixOptions
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.msspca.validation import Recipe
from core.phrases import numbered, quoted
from core.project.project import Project
from core.project.store import Store, digest
from core.project.stored import StoredFile, keep, store_matrix
from core.study.assembly import (
    Design,
    assemble_study,
    chosen_column,
    phenotype_groups,
    propose_design,
    shared_cpgs,
    with_test_labels_following,
)
from core.study.columns import label_key
from core.study.contrast import Study
from core.workflow.steps import Announce, unannounced


@dataclass(frozen=True)
class PredictSettings:
    design: Design = field(default_factory=Design)
    seed: Annotated[int, Field(ge=0)] = 0
    shortlist_accuracy: Annotated[float, Field(ge=0, le=1)] | None = None
    """None shortlists the best tenth of the grid."""
    frozen: bool = False
    scale_each_cohort: bool = False
    sva: bool = False
    covariates: tuple[str, ...] | None = None
    """For the comparators. None takes age and sex, where the sheet has them."""
    permutations: Annotated[int, Field(ge=0)] = 0
    look: Look = field(default_factory=Look)
    split_by: str = ""
    """A column that divides cohorts into sub-cohorts, when they are compared."""

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.seed, self.sva, self.shortlist_accuracy, self.frozen, self.scale_each_cohort)


@dataclass(frozen=True)
class CohortFiles:
    name: str
    matrix: StoredFile
    sheet: StoredFile | None
    reading: MatrixOptions


@dataclass(frozen=True)
class PredictPlan:
    kind: ClassVar[str] = "predict"

    cohorts: tuple[CohortFiles, ...] = ()
    """The training cohort, then the test cohorts."""
    settings: PredictSettings = PredictSettings()
    probe_genes: StoredFile | None = None
    gene_sets: tuple[StoredFile, ...] = ()

    @property
    def is_ready(self) -> bool:
        return bool(self.cohorts and self.settings.design.case)

    def stored_keys(self) -> set[str]:
        files = [
            self.probe_genes,
            *self.gene_sets,
            *(file for each in self.cohorts for file in (each.matrix, each.sheet)),
        ]
        return {key for file in files if file for key in file.keys}


@dataclass(frozen=True)
class CohortSource:
    name: str
    matrix: Sequence[SourceFile]
    """One file, or one for each sample."""
    sheet: SourceFile | None
    reading: MatrixOptions = field(default_factory=MatrixOptions)


@lru_cache(maxsize=16)
def load_cohort(data: Store, files: CohortFiles) -> LoadedCohort:
    matrix = data.load(files.matrix.key, Matrix)
    if files.sheet is None:
        return match_samples(files.name, matrix, files.matrix.name, None, "")
    sheet = data.load(files.sheet.key, pd.DataFrame)
    return match_samples(files.name, matrix, files.matrix.name, sheet, files.sheet.name)


@lru_cache(maxsize=2)
def load_study(data: Store, cohorts: tuple[CohortFiles, ...], design: Design) -> Study:
    training, *tests = (load_cohort(data, files) for files in cohorts)
    return assemble_study(training, tests, design)


def set_training(project: Project[PredictPlan], source: CohortSource, announce: Announce = unannounced) -> None:
    """Load or replace the training cohort. The columns are proposed anew, and the case must be named again."""

    def edit(plan: PredictPlan) -> PredictPlan:
        cohorts = (store_cohort(project.data, source, announce), *plan.cohorts[1:])
        design = propose_design(load_cohort(project.data, cohorts[0]).sheet)
        design = replace(design, excluded=plan.settings.design.excluded)
        settings = replace(
            plan.settings, design=design, shortlist_accuracy=None, covariates=None, permutations=0, split_by=""
        )
        return _without_absent(project.data, replace(plan, cohorts=cohorts, settings=settings))

    _change_if_sound(project, edit, source.name)


def add_test(project: Project[PredictPlan], source: CohortSource, announce: Announce = unannounced) -> None:
    def edit(plan: PredictPlan) -> PredictPlan:
        return with_cohort(project.data, plan, source, announce)

    _change_if_sound(project, edit)


def remove_test(project: Project[PredictPlan], files: CohortFiles) -> None:
    def edit(plan: PredictPlan) -> PredictPlan:
        design = plan.settings.design
        kept = [number for number, each in enumerate(plan.cohorts) if each != files]
        chosen = tuple(chosen_column(design, number) for number in kept[1:]) if design.test_phenotypes else ()
        settings = replace(plan.settings, design=replace(design, test_phenotypes=chosen))
        return _without_absent(
            project.data, replace(plan, cohorts=tuple(plan.cohorts[n] for n in kept), settings=settings)
        )

    project.change(edit)


def _without_absent(data: Store, plan: PredictPlan) -> PredictPlan:
    """Choices about samples and labels that have left must not apply to later ones of the same name."""
    design = plan.settings.design
    sheets = [load_cohort(data, files).sheet for files in plan.cohorts]
    samples = {sample for sheet in sheets for sample in sheet.index}
    labels = {label_key(cell) for sheet in sheets[1:] for cell in sheet.to_numpy().ravel()}
    design = replace(
        design,
        excluded=tuple(sample for sample in design.excluded if sample in samples),
        test_cases=tuple(label for label in design.test_cases if label_key(label) in labels),
        test_controls=tuple(label for label in design.test_controls if label_key(label) in labels),
    )
    return replace(plan, settings=replace(plan.settings, design=design))


def rename_cohort(project: Project[PredictPlan], files: CohortFiles, name: str) -> None:
    def edit(plan: PredictPlan) -> PredictPlan:
        if any(each.name == name for each in plan.cohorts):
            raise InputError(f"Another cohort is called {quoted(name)}.", "Choose another name.")
        return replace(
            plan, cohorts=tuple(replace(each, name=name) if each == files else each for each in plan.cohorts)
        )

    project.change(edit)
    if project.name == files.name:
        project.rename(name)


def change_settings(project: Project[PredictPlan], settings: PredictSettings) -> None:
    _change_if_sound(project, lambda plan: replace(plan, settings=settings))


def with_cohort(data: Store, plan: PredictPlan, source: CohortSource, announce: Announce) -> PredictPlan:
    named = replace(source, name=numbered(source.name, {cohort.name for cohort in plan.cohorts}))
    return replace(plan, cohorts=(*plan.cohorts, store_cohort(data, named, announce)))


def read_again(
    project: Project[PredictPlan], number: int, reading: MatrixOptions, announce: Announce = unannounced
) -> None:
    """Read one cohort's matrix from its original files, with other overrides."""

    def edit(plan: PredictPlan) -> PredictPlan:
        old, cohorts = plan.cohorts[number], list(plan.cohorts)
        sources = [original.source(project.data) for original in old.matrix.originals]
        sheet = project.data.load(old.sheet.key, pd.DataFrame) if old.sheet else None
        cohorts[number] = replace(
            old, matrix=store_matrix(project.data, sources, reading, sheet, announce), reading=reading
        )
        return replace(plan, cohorts=tuple(cohorts))

    _change_if_sound(project, edit)


def store_cohort(data: Store, source: CohortSource, announce: Announce) -> CohortFiles:
    """A GEO series matrix is its own sheet, unless another is given."""
    sheet_source = source.sheet or next(filter(is_geo_series, source.matrix[:1]), None)
    sheet = read_sheet(sheet_source) if sheet_source else None
    matrix = store_matrix(data, source.matrix, source.reading, sheet, announce)
    if sheet_source is None or sheet is None:
        return CohortFiles(source.name, matrix, None, source.reading)
    key = f"sheet-{digest(sheet.to_dict('list'))}"
    return CohortFiles(source.name, matrix, keep(data, key, sheet, [sheet_source]), source.reading)


def _change_if_sound(
    project: Project[PredictPlan], edit: Callable[[PredictPlan], PredictPlan], name_if_new: str = ""
) -> None:
    def checked(plan: PredictPlan) -> PredictPlan:
        edited = edit(plan)
        design = with_test_labels_following(plan.settings.design, edited.settings.design)
        _check(project.data, edited := replace(edited, settings=replace(edited.settings, design=design)))
        if _contrast(edited.settings.design) == _contrast(plan.settings.design):
            return edited
        return replace(edited, settings=replace(edited.settings, look=edited.settings.look.unnamed()))

    project.change(checked, name_if_new=name_if_new)


def _contrast(design: Design) -> object:
    return design.phenotype, design.case, design.controls


def _check(data: Store, plan: PredictPlan) -> None:
    design = plan.settings.design
    if plan.is_ready:
        load_study(data, plan.cohorts, design)
        return
    # The case is not named yet. Refuse now whatever no choice of case could mend.
    loaded = [load_cohort(data, files) for files in plan.cohorts]
    if plan.cohorts[0].sheet is None:
        raise InputError("The training cohort has no sample sheet.", "Give one that says who is a case.")
    shared_cpgs(loaded)
    groups = list(phenotype_groups(loaded[0], design.phenotype)) if design.phenotype else []
    if len(groups) == 2:
        load_study(data, plan.cohorts, replace(design, case=groups[0], age=""))
