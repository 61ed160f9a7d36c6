"""What a detection project holds, and the edits that the pages and the command make to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, ClassVar, Literal, TypeAlias

import pandas as pd
from pydantic import Field

from core.detection.classifiers import Classifier
from core.detection.fits import Family
from core.detection.profile import DivergenceSettings
from core.errors import InputError
from core.figures.look import Look
from core.io.matrices.reader import MatrixOptions
from core.phrases import counted
from core.project.project import Project
from core.project.stored import StoredFile, only_samples
from core.study.columns import label_key
from core.study.measurements import Filters
from core.study.roles import REFERENCE, CountDesign, Roles, assign_roles

CutoffMethod: TypeAlias = Literal["youden", "posterior", "mixture"]


@dataclass(frozen=True)
class ClassifierSettings:
    classifier: Classifier = "pca.qda"
    components: Annotated[int, Field(ge=1, le=4)] = 4
    use_log_p: bool = False


@dataclass(frozen=True)
class DetectSettings:
    design: CountDesign = field(default_factory=CountDesign)
    seed: Annotated[int, Field(ge=0)] = 0
    filters: Filters = field(default_factory=Filters)
    divergence: DivergenceSettings = field(default_factory=DivergenceSettings)
    families: dict[str, Family] = field(default_factory=dict)
    """The user's choice of fit, by sample."""
    tv_cut: Annotated[float, Field(ge=0, le=1)] | None = None
    cutoff_method: CutoffMethod = "youden"
    cutoff: Annotated[float, Field(ge=0)] | None = None
    """Set by hand, in place of the method's."""
    look: Look = field(default_factory=Look)
    region_gap: Annotated[int, Field(ge=1)] = 100
    layouts: dict[str, str] = field(default_factory=dict)
    """The user's choice of count layout, by sample."""
    reading: MatrixOptions = field(default_factory=MatrixOptions)
    sites: ClassifierSettings = field(default_factory=ClassifierSettings)


@dataclass(frozen=True)
class SampleFile:
    sample: str
    file: StoredFile
    cells: dict[str, str]


@dataclass(frozen=True)
class DetectPlan:
    kind: ClassVar[str] = "detect"

    samples: tuple[SampleFile, ...] = ()
    settings: DetectSettings = field(default_factory=DetectSettings)
    annotation: StoredFile | None = None
    gene_sets: tuple[StoredFile, ...] = ()

    @cached_property
    def sheet(self) -> pd.DataFrame:
        return pd.DataFrame(
            [each.cells for each in self.samples], [each.sample for each in self.samples], dtype=str
        ).fillna("")

    @cached_property
    def roles(self) -> Roles:
        return assign_roles(self.sheet, self.settings.design)

    @property
    def is_ready(self) -> bool:
        """A table of samples passes through unfinished states as it is edited, so these are saved too."""
        try:
            return bool(self.roles)
        except InputError:
            return False

    def stored_keys(self) -> set[str]:
        files = {self.annotation, *self.gene_sets, *(each.file for each in self.samples)}
        return {key for file in files if file for key in file.keys}

    @property
    def has_matrix(self) -> bool:
        """Its samples are the columns of one matrix of betas, not count files."""
        return any(each.file.key.startswith("matrix") for each in self.samples)


def edit_table(project: Project[DetectPlan], cells: Mapping[str, Mapping[str, str]], design: CountDesign) -> None:
    """`cells` holds the changed cells of each sample."""

    def edit(plan: DetectPlan) -> DetectPlan:
        samples = tuple(replace(each, cells={**each.cells, **cells.get(each.sample, {})}) for each in plan.samples)
        return without_outdated_choices(
            plan, replace(plan, samples=samples, settings=replace(plan.settings, design=design))
        )

    project.change(edit)


def remove_excluded(project: Project[DetectPlan]) -> None:
    """With their values, and every setting that names them."""
    gone = project.read_plan().settings.design.excluded

    def edit(plan: DetectPlan) -> DetectPlan:
        samples = tuple(each for each in plan.samples if each.sample not in gone)
        if samples and plan.has_matrix:
            file = only_samples(project.data, samples[0].file, [each.sample for each in samples])
            samples = tuple(replace(each, file=file) for each in samples)
        settings = replace(
            plan.settings,
            design=replace(plan.settings.design, excluded=()),
            families={sample: family for sample, family in plan.settings.families.items() if sample not in gone},
            layouts={sample: layout for sample, layout in plan.settings.layouts.items() if sample not in gone},
        )
        return replace(plan, samples=samples, settings=settings)

    project.change(edit)
    if project.name.partition(" and ")[0] in gone:
        project.rename(counted(len(project.read_plan().samples), "sample"))


def change_settings(project: Project[DetectPlan], settings: DetectSettings) -> None:
    def edit(plan: DetectPlan) -> DetectPlan:
        assign_roles(plan.sheet, settings.design)
        return without_outdated_choices(plan, replace(plan, settings=settings))

    project.change(edit)


def without_outdated_choices(old: DetectPlan, new: DetectPlan) -> DetectPlan:
    """The new plan, less the choices that were made for other groups or on another scale."""
    settings = new.settings
    if _contrast(new) != _contrast(old):
        settings = replace(settings, cutoff=None, look=settings.look.unnamed())
    if settings.divergence != old.settings.divergence:
        settings = replace(settings, cutoff=None)
    return replace(new, settings=settings)


def _contrast(plan: DetectPlan) -> object:
    design = plan.settings.design
    labels = {label_key(each.cells.get(design.phenotype, "")) for each in plan.samples}
    return design.phenotype, design.case, labels - {"", REFERENCE}
