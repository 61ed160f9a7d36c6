"""The steps that one cohort goes through before any method."""

from typing import Any

from core.arrays import Integers, OnDemand
from core.progress import Progress
from core.quality.samples import Quality, assess_quality
from core.steps import Analysis, Results, Step, step
from core.study.counts import SiteCounts, align
from core.study.design import StudySettings
from core.study.matrix import Matrix
from core.study.measurements import Levels, Measurements, Reads, filter_reads
from core.study.study import Cohort, Study


class Examination(Analysis):
    settings: StudySettings

    def __init__(
        self, cohort: Cohort, settings: StudySettings, results: Results | None = None, n_cohorts: int = 1
    ) -> None:
        super().__init__(settings, results)
        self.cohort = cohort
        self._n_cohorts = n_cohorts

    def n_kept(self, step: Step[Any]) -> int:
        """A project's cohorts share one store."""
        return step.n_kept * self._n_cohorts

    def groundwork(self, step: Step[Any]) -> list[tuple[Analysis, Step[Any]]]:
        needs_reads = step is Examination.quality and self.cohort.loaded.has_reads
        return self.pending([Examination.depth_caps]) if needs_reads else []

    @property
    def measurements(self) -> Measurements:
        if isinstance(data := self.cohort.loaded.data, Matrix):
            return Levels(data, self.cohort.samples)
        return Reads(self.aligned, self.settings.filters, self.depth_caps)

    @property
    def matrix(self) -> Matrix:
        return data if isinstance(data := self.cohort.loaded.data, Matrix) else self.levels_from_reads

    @step("Lining up the sites", data="cohort.data_key", settings="filters.context filters.pool_strands", n_kept=2)
    def aligned(self, progress: Progress) -> SiteCounts:
        data = self.cohort.loaded.data
        assert not isinstance(data, Matrix)
        in_use = OnDemand(self.cohort.samples, data.__getitem__)
        return align(
            in_use,
            self.settings.filters.context,
            self.settings.filters.pool_strands,
            progress,
            self.cohort.loaded.masked,
        )

    @step("Measuring depth", aligned, settings="filters.top_depth_share")
    def depth_caps(self, progress: Progress) -> Integers:
        return filter_reads(self.aligned, self.settings.filters).depth_caps

    @step("Turning reads into levels", depth_caps, settings="filters.min_depth", n_kept=2)
    def levels_from_reads(self, progress: Progress) -> Matrix:
        return Reads(self.aligned, self.settings.filters, self.depth_caps).as_matrix(self.cohort.samples)

    @step(
        "Checking quality",
        data="cohort.key cohort.sheet cohort.phenotype cohort.compares",
        settings="filters",
        version=2,
    )
    def quality(self, progress: Progress) -> Quality:
        return assess_quality(self.measurements, self.cohort, progress)


def examine(study: Study, settings: StudySettings, results: Results | None) -> list[Examination]:
    return [Examination(cohort, settings, results, len(study.cohorts)) for cohort in study.cohorts]
