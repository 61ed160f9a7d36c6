"""What a detection project holds, and the edits that the pages and the command make to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar, Literal, TypeAlias

import pandas as pd
from pydantic import Field

from core.data import columns
from core.data.counts.alignment import check_sites_meet
from core.data.counts.listing import Listed
from core.data.counts.reader import SampleCounts, read_counts
from core.data.counts.sites import chromosome_key
from core.data.counts.study import CountDesign, Roles, assign_roles
from core.detection.classifiers import Classifier
from core.detection.fits import Family
from core.detection.profile import DivergenceSettings
from core.detection.reads import Filters
from core.errors import InputError
from core.parallel import parallel_map
from core.phrases import counted, quoted
from core.progress import Progress
from core.workflow.project import Project
from core.workflow.steps import Announce, unannounced
from core.workflow.store import Store, digest, file_digest
from core.workflow.stored import StoredFile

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

    @property
    def sheet(self) -> pd.DataFrame:
        return pd.DataFrame(
            [each.cells for each in self.samples], [each.sample for each in self.samples], dtype=str
        ).fillna("")

    @property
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
        return {each.file.key for each in self.samples}


def add_samples(
    project: Project[DetectPlan], found: Sequence[Listed], announce: Announce = unannounced, name: str = ""
) -> None:
    """All of the files or, if one is bad, none."""

    def edit(plan: DetectPlan) -> DetectPlan:
        grown = with_samples(project.data, plan, found, announce)
        if plan.samples:
            return grown
        return replace(grown, settings=replace(plan.settings, design=propose_design(grown.sheet)))

    project.change(edit, name_if_new=name or f"{found[0].sample} and {counted(len(found) - 1, 'other')}")


def propose_design(sheet: pd.DataFrame) -> CountDesign:
    phenotype = columns.find_column(sheet, "group") or columns.propose_phenotype(sheet) or "group"
    return CountDesign(phenotype=phenotype, subject=columns.propose_subject(sheet) or "")


def with_samples(data: Store, plan: DetectPlan, found: Sequence[Listed], announce: Announce) -> DetectPlan:
    for each in found:
        if each.sample in plan.sheet.index:
            raise InputError(
                f"The project already has a sample {quoted(each.sample)}.", "Rename one of them.", file=each.file.name
            )
    progress = announce(f"Reading {counted(len(found), 'count file')}")
    shares = [0.0] * len(found)

    def read(index: int) -> SampleFile:
        def report(done: float) -> None:
            shares[index] = done
            progress(sum(shares) / len(shares))

        return _store_sample(data, found[index], report)

    samples = (*plan.samples, *parallel_map(read, range(len(found)), lambda _: progress(sum(shares) / len(shares))))
    _check_distinct(samples)
    check_sites_meet({each.sample: data.load(each.file.key, SampleCounts) for each in samples})
    return replace(plan, samples=samples)


def edit_table(project: Project[DetectPlan], cells: Mapping[str, Mapping[str, str]], design: CountDesign) -> None:
    """`cells` holds the changed cells of each sample."""

    def edit(plan: DetectPlan) -> DetectPlan:
        samples = tuple(replace(each, cells={**each.cells, **cells.get(each.sample, {})}) for each in plan.samples)
        return DetectPlan(samples, replace(plan.settings, design=design))

    project.change(edit)


def remove_excluded(project: Project[DetectPlan]) -> None:
    def edit(plan: DetectPlan) -> DetectPlan:
        design = plan.settings.design
        samples = tuple(each for each in plan.samples if each.sample not in design.excluded)
        return DetectPlan(samples, replace(plan.settings, design=replace(design, excluded=())))

    project.change(edit)


def change_settings(project: Project[DetectPlan], settings: DetectSettings) -> None:
    def edit(plan: DetectPlan) -> DetectPlan:
        assign_roles(plan.sheet, settings.design)
        # A cutoff set by hand means nothing on another scale.
        rescaled = settings.divergence != plan.settings.divergence
        return replace(plan, settings=replace(settings, cutoff=None) if rescaled else settings)

    project.change(edit)


def _store_sample(data: Store, listed: Listed, progress: Progress) -> SampleFile:
    counts = read_counts(listed.file, progress=progress)
    sites = counts.sites
    # By content, so that a copy is found even if it is zipped or sorted differently.
    content = digest(
        list(map(chromosome_key, sites.chromosomes)), sites.bounds, sites.positions, counts.methylated, counts.total
    )
    data.save(key := f"counts-{content}", counts)
    return SampleFile(listed.sample, StoredFile(listed.file.name, key, file_digest(listed.file.path)), listed.cells)


def _check_distinct(samples: Sequence[SampleFile]) -> None:
    first_with: dict[str, SampleFile] = {}
    for each in samples:
        if (first := first_with.setdefault(each.file.key, each)) is not each:
            raise InputError(
                f"{quoted(first.sample)} ({first.file.name}) and {quoted(each.sample)} ({each.file.name}) have "
                "the same content: one sample under two names.",
                "Remove one, or give it its own file.",
            )
