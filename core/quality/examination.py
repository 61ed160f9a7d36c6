"""The steps that one cohort goes through before any method."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from core.adjustment.individuals import Individuals
from core.adjustment.terms import Terms, fit_terms
from core.arrays import Floats, Integers, OnDemand
from core.progress import Progress
from core.quality.omitted import Omitted, find_omitted
from core.quality.preselection import look_picked
from core.quality.samples import Quality, assess_quality
from core.steps import Analysis, Results, Step, step
from core.study.counts import SiteCounts, align
from core.study.design import StudySettings
from core.study.matrix import Matrix
from core.study.measurements import Levels, Measurements, Reads, filter_reads
from core.study.study import Cohort, Study
from core.withheld import only, without

SITES_FOR_CHECKS = 20_000
VALUES_FOR_CHECKS = 2_000_000
OF_DESIGN = "cohort.key cohort.variables_key cohort.outcome_key"


class Examination(Analysis):
    """The steps that prepare one cohort's measurements and check their quality."""

    settings: StudySettings

    def __init__(
        self, cohort: Cohort, settings: StudySettings, results: Results | None = None, n_cohorts: int = 1
    ) -> None:
        super().__init__(settings, results)
        self.cohort = cohort
        self._n_cohorts = n_cohorts

    def n_kept(self, step: Step[Any]) -> int:
        """How many of a step's results to keep: enough for every cohort, since they share one store."""
        return step.n_kept * self._n_cohorts

    @classmethod
    def checks(cls) -> list[Step[Any]]:
        """The steps that every claim is worded with."""
        return [cls.quality, cls.omitted, cls.sites_look_picked]

    def optional_needs(self, step: Step[Any]) -> list[Step[Any]]:
        return [Examination.depth_caps] if step in self.checks() and self.cohort.loaded.has_reads else []

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        cohort = self.cohort
        if "cohort.key" not in declared:
            return {"cohort": replace(only(cohort, ["loaded"]), sheet=cohort.sheet[[]])}
        return {"cohort": cohort if "cohort.covariates" in declared else without(cohort, "covariates")}

    @property
    def measurements(self) -> Measurements:
        """The samples' levels from a matrix, or their reads through the filters."""
        if isinstance(data := self.cohort.loaded.data, Matrix):
            return Levels(data, self.cohort.samples)
        return Reads(self.aligned, self.settings.filters, self.depth_caps)

    @property
    def matrix(self) -> Matrix:
        """The loaded matrix or, for counts, one of levels made from the reads."""
        return data if isinstance(data := self.cohort.loaded.data, Matrix) else self.levels_from_reads

    @step("Lining up the sites", data="cohort.data_key", settings="filters.context filters.pool_strands", n_kept=2)
    def aligned(self, progress: Progress) -> SiteCounts:
        """Every sample's counts on one list of sites."""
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
        """The greatest depth at which each sample's sites are still used."""
        return filter_reads(self.aligned, self.settings.filters).depth_caps

    @step("Turning reads into levels", depth_caps, settings="filters.min_depth", n_kept=2)
    def levels_from_reads(self, progress: Progress) -> Matrix:
        """A matrix of levels, at the sites that at least half of the samples cover."""
        return Reads(self.aligned, self.settings.filters, self.depth_caps).as_matrix(self.cohort.samples)

    @step("Checking quality", data=OF_DESIGN, settings="filters", version=3)
    def quality(self, progress: Progress) -> Quality:
        """The samples' distributions, components and outliers, and the columns that go with them."""
        return assess_quality(self.measurements, self.cohort, progress)

    @cached_property
    def terms(self) -> Terms:
        """What the cohort's tests adjust for."""
        return fit_terms(
            Individuals.of_cohort(self.cohort), self.cohort.variables, self.cohort.with_roles(self.cohort.covariates)
        )

    @step("Looking for confounders", data=f"{OF_DESIGN} cohort.covariates cohort.odd_cells", settings="filters")
    def omitted(self, progress: Progress) -> tuple[Omitted, ...]:
        """The possible confounders that the model does not adjust for."""
        return find_omitted(self._some_levels(), self.terms, self.cohort) if self.cohort.outcome.varies else ()

    @step("Checking how the sites were chosen", data=f"{OF_DESIGN} cohort.covariates", settings="filters")
    def sites_look_picked(self, progress: Progress) -> bool:
        """Whether so many sites differ that they may have been picked on these samples."""
        return self.cohort.outcome.varies and look_picked(self._some_levels(), self.terms)

    def _some_levels(self) -> Floats:
        """Sites × individuals, at a spread of the sites that most people have. A gap takes the site's mean."""
        individuals = self.terms.individuals
        measured = self.measurements
        rows = measured.spread_sites(min(SITES_FOR_CHECKS, VALUES_FOR_CHECKS // len(individuals)))
        levels, depth = individuals.observe(measured, rows)
        is_full = (depth > 0).mean(axis=1) >= 0.5
        levels, covered = levels[is_full], depth[is_full] > 0
        return np.asarray(np.where(covered, levels, (levels.sum(axis=1) / covered.sum(axis=1))[:, None]))


def examine(study: Study, settings: StudySettings, results: Results | None) -> list[Examination]:
    """An examination for each cohort. Nothing is worked out until it is asked for."""
    return [Examination(cohort, settings, results, len(study.cohorts)) for cohort in study.cohorts]
