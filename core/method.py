"""What the analyses have in common: a study, its examined cohorts and a verdict; for two, held-out scores."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from core.digests import digest
from core.errors import InputError
from core.evaluation.individuals import Individuals
from core.evaluation.performance import Performance
from core.evaluation.terms import Terms, fit_terms
from core.evaluation.verdict import ScoreEvidence, Verdict, judge_scores
from core.quality.examination import Examination, examine
from core.quality.samples import Quality
from core.saved_models.model import Model, Reading
from core.steps import Analysis, Results, Step
from core.study.design import StudySettings
from core.study.genes import Genes
from core.study.samples import Groups, Samples
from core.study.study import Study


@dataclass(frozen=True)
class Outcome:
    """One cohort's scores, from models that never saw those people, and how good they are."""

    scores: pd.DataFrame
    """sample, score, call, group, and whatever the method adds."""
    performance: Performance | None
    makes_calls: bool = True
    """False when every call is “cannot tell”, because the score has not been shown to work."""


class Method(Analysis, ABC):
    """A method on a study in memory. Each step is worked out when it is first asked for."""

    kind: ClassVar[str]
    title: ClassVar[str]
    verdict: Step[Verdict]

    def __init__(
        self, study: Study, settings: StudySettings, genes: Genes | None = None, results: Results | None = None
    ) -> None:
        """Raises InputError, with the reason, if the method cannot take this study."""
        super().__init__(settings, results)
        self.study = study
        self.genes = genes or Genes()
        self.examinations = examine(study, settings, results)
        self.check()

    @abstractmethod
    def check(self) -> None: ...

    @property
    @abstractmethod
    def main_steps(self) -> list[Step[Any]]:
        """Those that the result files need. The others run when their page is opened."""

    @property
    def groups(self) -> Groups:
        return self.study.groups

    @property
    def cohort_keys(self) -> list[str]:
        return [cohort.key for cohort in self.study.cohorts]

    @cached_property
    def terms(self) -> Terms:
        """What the training cohort's tests allow for."""
        training = self.study.training
        return fit_terms(Individuals.of_cohort(training), training.sheet, self.study.covariates_of(0))

    @cached_property
    def covariate_keys(self) -> list[str]:
        """Of each cohort's covariates."""
        return [digest(each.sheet[self.study.covariates_of(n)]) for n, each in enumerate(self.study.cohorts)]

    @property
    def training_covariates(self) -> str:
        return self.covariate_keys[0]

    def quality(self, number: int = 0) -> Quality:
        return self.examinations[number].quality

    def groundwork(self, step: Step[Any]) -> list[tuple[Analysis, Step[Any]]]:
        """Every claim is worded with the cohorts' quality in view."""
        return [task for each in self.examinations for task in each.pending([Examination.quality])]


class ScoringMethod(Method):
    """One that learns a score for a person."""

    score_title: ClassVar[str]
    score_cutoff: ClassVar[float]
    outcomes: Step[tuple[Outcome, ...]]
    model: Step[Model | None]
    score_evidence: Step[tuple[ScoreEvidence, ...]]

    def check(self) -> None:
        if self.study.design.compares != "two groups":
            raise InputError(f"{self.title} compares two groups.", "Say which group is the case.")

    @property
    def reading(self) -> Reading:
        loaded = self.study.training.loaded
        return Reading(loaded.reading.scale, loaded.reading.worksheet, loaded.reading.mask_undetected, loaded.layouts)

    def judge(self, number: int, cohort: Samples, outcome: Outcome) -> ScoreEvidence:
        scores = outcome.scores.set_index("sample")["score"].reindex(cohort.samples).to_numpy()
        names = self.study.covariates_of(number)
        return judge_scores(scores, cohort, names, outcome.performance, cross_validated=number == 0)

    def verdict_of(self, number: int) -> Verdict:
        """A test cohort's is that of its own scores."""
        return self.score_evidence[number].verdict if number else self.verdict
