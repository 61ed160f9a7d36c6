"""What the analyses have in common: a study, its examined cohorts and a verdict."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from core.adjustment.terms import Terms
from core.annotation.genes import Genes
from core.digests import digest
from core.errors import InputError
from core.metrics.projection import TOLERANCE
from core.outcomes.two_groups import Groups
from core.phrases import quoted
from core.quality.examination import Examination, examine
from core.quality.samples import Quality
from core.steps import Analysis, Results, Step
from core.study.design import StudySettings
from core.study.measurements import Measurements
from core.study.questions import check_answered
from core.study.samples import Samples
from core.study.study import Study
from core.validation.verdict import Verdict
from core.withheld import Withheld, only, without

AnySamples = TypeVar("AnySamples", bound=Samples)
Item = TypeVar("Item")


class Method(Analysis, ABC):
    """A method on a study in memory. Each step is worked out when it is first asked for."""

    kind: ClassVar[str]
    title: ClassVar[str]
    needs_outcome: ClassVar[bool] = True
    verdict: Step[Verdict]
    """Only an analysis of an outcome has one."""

    def __init__(
        self, study: Study, settings: StudySettings, genes: Genes | None = None, results: Results | None = None
    ) -> None:
        """Raises InputError, with the reason, if the method cannot take this study."""
        super().__init__(settings, results)
        self.study = study
        self.genes = genes or Genes()
        self.examinations = examine(study, settings, results)
        if self.needs_outcome:
            check_has_outcome(study)
            self.check()
            check_answered(study)

    @abstractmethod
    def check(self) -> None:
        """Raise InputError, with the reason, if the method cannot take this study."""
        ...

    @property
    def chapter(self) -> str:
        """Which wording, figures and files it has in the report."""
        return self.kind

    def check_options(self) -> None:
        """Raise InputError for a setting from the command or the API that these data cannot meet."""
        training = self.study.training
        for name in self.study.design.adjust or ():
            if name != training.phenotype and name in training.outcome.columns:
                raise InputError(f"Column {quoted(name)} is part of the outcome.", "It cannot be adjusted for too.")

    @property
    @abstractmethod
    def main_steps(self) -> list[Step[Any]]:
        """The steps that the result files need. The others run when their page is opened."""

    @property
    def groups(self) -> Groups:
        """What the user calls the cases and the controls."""
        return self.study.groups

    @property
    def outcome_names(self) -> tuple[str, ...]:
        """The names of the training cohort's groups, by their numbers."""
        return self.study.training.outcome.names

    @property
    def cohort_keys(self) -> list[str]:
        """The key of each cohort's data, for the steps that read test cohorts."""
        return [cohort.key for cohort in self.study.cohorts]

    @property
    def outcome_keys(self) -> list[str]:
        """The key of each cohort's outcome, with its names."""
        return [digest(each.outcome_key, each.outcome.names) for each in self.study.cohorts]

    @cached_property
    def terms(self) -> Terms:
        """What the training cohort's tests adjust for."""
        return self.examinations[0].terms

    @property
    def adjusted_for(self) -> list[str]:
        """The names of all that the training cohort's tests wholly adjust for."""
        return self.terms.names

    @property
    def confounded_groups(self) -> list[str]:
        """The groups that the covariates give exactly, as a batch does that holds one group and all of it."""
        terms = self.terms.given([*self.terms.covariates, *self.terms.aliased])
        outcome = terms.individuals.outcome
        left = np.linalg.norm(terms.residuals(1.0 * outcome.groups.T), axis=0)
        return [name for name, own in zip(outcome.group_names, left, strict=False) if own < np.sqrt(TOLERANCE)]

    @property
    def sheets(self) -> list[str]:
        """The keys of all that the cohorts' sheets record."""
        return [cohort.variables_key for cohort in self.study.cohorts]

    @cached_property
    def covariate_keys(self) -> list[str]:
        """The key of each cohort's covariates."""
        return [each.key_of(each.covariates) for each in self.study.cohorts]

    @property
    def training_covariates(self) -> str:
        """The key of the training cohort's covariates."""
        return self.covariate_keys[0]

    @property
    def site_choice(self) -> tuple[object, ...]:
        """All that `trusted` reads, for the key of a step that calls it."""
        study, looks = self.study, self.examinations[0].key(Examination.sites_look_picked)
        return study.design.sites_chosen, study.has_very_few_cpgs, looks, study.training.outcome_is_made

    def trusted(self, verdict: Verdict) -> Verdict:
        """The training cohort's verdict, unless its sites or outcome came from its samples: those part noise too."""
        if self.study.training.outcome_is_made:
            return Verdict("inconclusive", "made here")
        answer = self.study.design.sites_chosen
        if not verdict.is_signal or answer == "elsewhere":
            return verdict
        if answer == "here":
            return Verdict("inconclusive", "chosen here")
        return Verdict("inconclusive", "unasked") if self.sites_look_picked else verdict

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        """The study and data as a step may see them, with all that it has not declared withheld.

        Every step has the training cohort's roles and people. All else must be declared.
        """
        study = self.study
        design = only(study.design, ["sites_chosen"] if "site_choice" in declared else [])
        data: dict[str, Any] = {"study": replace(study, cohorts=self._narrowed(study.cohorts, declared), design=design)}
        if "filters" in declared:
            data["measurements"] = self.measurements if "cohort_keys" in declared else _first_only(self.measurements)
        if "training_covariates" in declared or "covariate_keys" in declared:
            data["terms"] = self.terms
        if "site_choice" in declared:
            data["sites_look_picked"] = self.sites_look_picked
        return data

    def _narrowed(self, cohorts: Sequence[AnySamples], declared: Collection[str]) -> tuple[AnySamples, ...]:
        """The cohorts, with just the columns that the declared keys cover."""
        narrowed = []
        for number, cohort in enumerate(cohorts):
            has_covariates = "covariate_keys" in declared or (number == 0 and "training_covariates" in declared)
            covariates = self.study.covariates_of(number) if has_covariates else []
            variables = cohort.variables if "sheets" in declared else cohort.variables[covariates]
            outcome = cohort.outcome if "outcome_names" in declared else without(cohort.outcome, "names")
            known = without(cohort, "columns", *([] if has_covariates else ["covariates"]))
            narrowed.append(replace(known, sheet=cohort.sheet[[]], variables=variables, outcome=outcome))
        return tuple(narrowed) if "cohort_keys" in declared else _first_only(narrowed)

    @cached_property
    def measurements(self) -> Sequence[Measurements]:
        """Each cohort's measurements, as its examination gives them."""
        return [each.measurements for each in self.examinations]

    @cached_property
    def sites_look_picked(self) -> bool:
        """Whether the sites may have been picked on the training samples: they are very few, or look so."""
        return self.study.has_very_few_cpgs or self.examinations[0].sites_look_picked

    def quality(self, number: int = 0) -> Quality:
        """A cohort's quality checks: by default, the training cohort's."""
        return self.examinations[number].quality

    def prerequisites(self, step: Step[Any]) -> list[tuple[Analysis, Step[Any]]]:
        """The unfinished quality checks. Every claim is worded with the cohorts' quality in view."""
        return [task for each in self.examinations for task in each.pending(Examination.checks())]


def check_has_outcome(study: Study) -> Study:
    """The study. Raises InputError until the user has said what to compare."""
    if not study.design.is_complete:
        raise InputError("The case is not named.", "Say which group is the case.")
    return study


def _first_only(by_cohort: Sequence[Item]) -> tuple[Item, ...]:
    return by_cohort[0], *(cast(Item, Withheld("a test cohort")) for _ in by_cohort[1:])
