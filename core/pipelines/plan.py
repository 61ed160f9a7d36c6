"""What a project holds: its cohorts' files, its settings and its genes."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from core.detection.settings import DetectSettings
from core.differences.settings import DifferencesSettings
from core.explore.settings import ExploreSettings
from core.figures.look import Look
from core.msspca.settings import PredictSettings
from core.prediction.settings import RidgeSettings
from core.project.project import Project
from core.project.stored import StoredFile
from core.study.matrix import MatrixOptions

MethodKind: TypeAlias = Literal["differences", "predict", "detect", "explore"]


@dataclass(frozen=True)
class Settings(PredictSettings, DetectSettings, DifferencesSettings, RidgeSettings, ExploreSettings):
    """All of a project's settings: those of every analysis, and the look of its figures."""

    look: Look = Look()


@dataclass(frozen=True)
class CountFile:
    """One sample's stored counts."""

    sample: str
    file: StoredFile
    layout: str = ""
    """The user's choice, if any."""


@dataclass(frozen=True)
class CohortFiles:
    """A matrix or count files, with the sheet as it was given."""

    name: str
    matrix: StoredFile | None = None
    counts: tuple[CountFile, ...] = ()
    sheet: StoredFile | None = None
    reading: MatrixOptions = MatrixOptions()
    passed_over: tuple[str, ...] = ()
    """The names of the side files that lay among its data."""

    @property
    def data_files(self) -> list[StoredFile]:
        """The stored matrix, or every count file."""
        return [self.matrix] if self.matrix else [each.file for each in self.counts]


@dataclass(frozen=True)
class Plan:
    """A project's files and settings: all that its results follow from."""

    cohorts: tuple[CohortFiles, ...] = ()
    """The training cohort, then the test cohorts."""
    settings: Settings = field(default_factory=Settings)
    methods: tuple[MethodKind, ...] = ()
    """Those that the report covers."""
    annotation: StoredFile | None = None
    probe_genes: StoredFile | None = None
    gene_sets: tuple[StoredFile, ...] = ()
    feature_files: tuple[StoredFile, ...] = ()
    downloaded: StoredFile | None = None
    """What `settings.annotation` names, as far as the study needs it, so that the project is whole without it."""
    mask_list: StoredFile | None = None
    cell_table: StoredFile | None = None
    scores: tuple[StoredFile, ...] = ()
    """The weights of each published score, and of the user's own."""
    upgraded_from: str = ""
    """The earlier version whose results the project held, until the user has read that they may have changed."""
    compares_cohorts: bool = False
    """The report has the comparison of cohorts even if that must be worked out again, as after an upgrade."""

    @property
    def about_sites(self) -> tuple[StoredFile | None, ...]:
        """The stored gene models, probe table, downloads, mask list and cell table; None for each that is absent."""
        return self.annotation, self.probe_genes, self.downloaded, self.mask_list, self.cell_table

    @property
    def files(self) -> list[StoredFile]:
        """Every stored file that the plan refers to."""
        of_cohorts = (file for each in self.cohorts for file in (*each.data_files, each.sheet))
        return [
            file
            for file in (*of_cohorts, *self.about_sites, *self.gene_sets, *self.feature_files, *self.scores)
            if file
        ]

    def stored_keys(self) -> set[str]:
        """The keys of all that the store must keep for this plan."""
        return {key for file in self.files for key in file.keys}

    def with_cohort(self, number: int, files: CohortFiles) -> "Plan":
        """A copy with this cohort in place of the one with that number, or after the last."""
        return replace(self, cohorts=(*self.cohorts[:number], files, *self.cohorts[number + 1 :]))

    def with_settings(self, **changes: Any) -> "Plan":
        """A copy with these settings changed."""
        return replace(self, settings=replace(self.settings, **changes))

    def with_design(self, **changes: Any) -> "Plan":
        """A copy with these fields of the design changed."""
        return self.with_settings(design=replace(self.settings.design, **changes))


StudyProject: TypeAlias = Project[Plan]
