"""A project as a study in memory, with the methods on it."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeAlias, TypeVar, cast

import pandas as pd

from core.annotation.genes import GeneModels, Genes
from core.arrays import OnDemand
from core.detection.method import SignalDetection
from core.differences.method import DifferentialMethylation
from core.digests import digest
from core.errors import InputError
from core.explore.method import Exploration
from core.io.matching import match_samples
from core.method import Method, check_has_outcome
from core.msspca.method import MsSpca
from core.outcomes.two_groups import TwoGroups
from core.phrases import counted, numbered
from core.pipelines.annotation import Downloaded, combine
from core.pipelines.plan import CohortFiles, MethodKind, Plan, Settings, StudyProject
from core.prediction.method import RidgePrediction
from core.project.project import read_manifest
from core.project.store import Store
from core.project.stored import StoredFile
from core.quality.examination import Examination, examine
from core.scoring import Predictor
from core.steps import Step
from core.study.assembly import assemble_study
from core.study.counts import SampleCounts
from core.study.design import Design
from core.study.matrix import Matrix
from core.study.published_scores import ScoreTable
from core.study.site_annotation import SiteAnnotation
from core.study.study import Data, LoadedCohort, Study

METHODS: dict[MethodKind, type[Method]] = {
    "predict": MsSpca,
    "detect": SignalDetection,
    "differences": DifferentialMethylation,
    "explore": Exploration,
}
GeneSets: TypeAlias = dict[str, tuple[str, ...]]
AnyMethod = TypeVar("AnyMethod", bound=Method)


def method_class(kind: MethodKind, design: Design) -> type[Method]:
    """The class of an analysis. Predict has one for two groups, and one for any other outcome."""
    return RidgePrediction if kind == "predict" and design.kind is not TwoGroups else METHODS[kind]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A project with its plan as it was at one moment, whatever another tab does next."""

    project: StudyProject
    plan: Plan
    _methods: dict[type[Method], Any] = field(default_factory=dict)

    @staticmethod
    def of(project: StudyProject) -> "Snapshot":
        """A snapshot of the project's current plan.

        The same object while the plan stays the same, so that a page need not work out its tables again.
        """
        return _snapshot(project, json.dumps(read_manifest(project.folder)["plan"]))

    @property
    def settings(self) -> Settings:
        """The plan's settings."""
        return self.plan.settings

    @property
    def loaded(self) -> list[LoadedCohort]:
        """Each cohort's data, matched with its sheet."""
        return [load_cohort(self.project.data, files) for files in self.plan.cohorts]

    @property
    def study(self) -> Study:
        """The assembled study. Until an outcome is chosen, it has none.

        Raises InputError, with the reason, while the samples or the design cannot be analysed.
        """
        if not self.plan.cohorts:
            raise InputError("There are no data.", "Load your files.")
        return _study(self.project.data, self.plan.cohorts, self.settings.design, self.known)

    @cached_property
    def examinations(self) -> list[Examination]:
        """Each cohort's examination, with its results kept in the project."""
        return examine(self.study, self.settings, self.project.results)

    @cached_property
    def genes(self) -> Genes:
        """The project's genes and gene sets, downloaded or the user's own. Gene sets of one name are numbered."""
        data = self.project.data
        sets: GeneSets = {}
        for file in self.plan.gene_sets:
            for name, genes in data.load(file.key, GeneSets).items():
                sets[numbered(name, sets)] = genes
        features: dict[str, pd.DataFrame] = {}
        for file in self.plan.feature_files:
            features[numbered(file.name, features)] = data.load(file.key, pd.DataFrame)
        known = _about_sites(data, self.plan.about_sites, self.settings.annotation or ())[0]
        return replace(known, sets=sets, features=features, features_key=digest(self.plan.feature_files))

    @property
    def known(self) -> SiteAnnotation:
        """The probe table, mask list, cell types and scores by which the study is screened and masked."""
        data = self.project.data
        known = _about_sites(data, self.plan.about_sites, self.settings.annotation or ())[1]
        return _with_scores(data, known, self.plan.scores)

    def method(self, kind: type[AnyMethod]) -> AnyMethod:
        """The method of this class on the study, made once. Raises InputError if it cannot take the study."""
        if kind not in self._methods:
            self._methods[kind] = kind(self.study, self.settings, self.genes, self.project.results)
        return cast(AnyMethod, self._methods[kind])

    def method_of(self, kind: MethodKind) -> Method:
        """The analysis of this kind that suits the outcome. Raises InputError if it cannot take the study."""
        return self.method(method_class(kind, self.settings.design))

    def why_not(self, kind: MethodKind | None = None) -> str:
        """Why the study cannot be analysed, by this method or against any outcome. Empty if it can."""
        try:
            _ = self.method_of(kind) if kind else check_has_outcome(self.study)
        except InputError as error:
            return str(error)
        return ""

    @property
    def why_not_ready(self) -> str:
        """Why no analysis can take the study. Empty if one can."""
        return self.why_not("explore") or self.why_not(self.suggested)

    @property
    def usual(self) -> MethodKind:
        """The method whose paper was written for this kind of data."""
        return "detect" if self.study.has_reads and self.study.groups.case else "predict"

    @property
    def suggested(self) -> MethodKind:
        """The method to offer: the usual one, unless only the other can take the study. Failing both, Differences."""
        if not self.settings.design.is_complete:
            return "explore"
        return min((self.usual, "predict", "detect", "differences"), key=lambda kind: bool(self.why_not(kind)))

    @property
    def reported(self) -> list[Method]:
        """The methods that the report covers."""
        kinds = [kind for kind in METHODS if kind in self.plan.methods and not self.why_not(kind)]
        return [self.method_of(kind) for kind in kinds or [self.suggested]]

    @property
    def scoring(self) -> list[Predictor]:
        """The reported methods that have a model; failing any, the suggested one if it has."""
        found = (*self.reported, self.method_of(self.suggested))
        methods = [each for each in found if isinstance(each, Predictor)]
        return methods[:-1] or methods

    def steps_to_report(self, method: Method) -> list[Step[Any]]:
        """A method's main steps, and the comparison of cohorts if the plan asks for it."""
        compares = self.plan.compares_cohorts and isinstance(method, MsSpca)
        return [*method.main_steps, MsSpca.cohort_comparison] if compares else method.main_steps

    @property
    def reported_kinds(self) -> list[str]:
        """The `kind` of each method that the report covers."""
        return [method.kind for method in self.reported]

    def finished(self) -> dict[str, Step[Any]]:
        """By key, every stored result that holds for this plan."""
        if self.why_not("explore"):
            return {}
        methods = [self.method_of(kind) for kind in METHODS if not self.why_not(kind)]
        return {key: each for analysis in (*self.examinations, *methods) for key, each in analysis.finished().items()}


@lru_cache(maxsize=2)
def _snapshot(project: StudyProject, plan: str) -> Snapshot:
    return Snapshot(project, project.parse_plan(json.loads(plan)))


@lru_cache(maxsize=16)
def load_cohort(data: Store, files: CohortFiles) -> LoadedCohort:
    """Open a cohort's stored data, and match its samples with its sheet."""
    values: Data
    if files.matrix:
        values = matrix = data.load(files.matrix.key, Matrix)
        keys = dict.fromkeys(matrix.samples, files.matrix.key)
    else:
        keys = {each.sample: each.file.key for each in files.counts}
        values = OnDemand(keys, lambda sample: data.open(keys[sample], SampleCounts))
    sheet = data.load(files.sheet.key, pd.DataFrame) if files.sheet else None
    data_file = files.matrix.name if files.matrix else counted(len(keys), "count file")
    loaded = match_samples(files.name, values, data_file, sheet, files.sheet.name if files.sheet else "")
    layouts = tuple(sorted({each.layout for each in files.counts} - {""}))
    return replace(loaded, keys=keys, reading=files.reading, layouts=layouts, passed_over=files.passed_over)


@lru_cache(maxsize=4)
def _study(data: Store, cohorts: tuple[CohortFiles, ...], design: Design, known: SiteAnnotation) -> Study:
    return assemble_study([load_cohort(data, files) for files in cohorts], design, known)


@lru_cache(maxsize=2)
def _with_scores(data: Store, known: SiteAnnotation, files: tuple[StoredFile, ...]) -> SiteAnnotation:
    return replace(known, scores=tuple(data.load(file.key, ScoreTable) for file in files)) if files else known


@lru_cache(maxsize=2)
def _about_sites(
    data: Store, files: tuple[StoredFile | None, ...], names: tuple[str, ...]
) -> tuple[Genes, SiteAnnotation]:
    kinds = GeneModels, pd.DataFrame, Downloaded, pd.DataFrame, pd.DataFrame
    annotation, probes, downloaded, mask_list, cell_table = (
        data.load(file.key, kind) if file else None for file, kind in zip(files, kinds, strict=True)
    )
    annotation_key, probes_key, downloaded_key, *_ = (file.key if file else "" for file in files)
    own = Genes(annotation, annotation_key + downloaded_key, probes, probes_key + downloaded_key)
    return combine(downloaded or Downloaded(), own, mask_list, cell_table, names)
