"""What both methods have in common: a study, its examined cohorts, and held-out scores."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from core.evaluation.performance import Performance
from core.quality.examination import Examination, examine
from core.quality.samples import Quality
from core.saved_models.model import Model, Reading
from core.steps import Analysis, Results, Step
from core.study.design import StudySettings
from core.study.genes import Genes
from core.study.samples import Groups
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
    score_title: ClassVar[str]
    score_cutoff: ClassVar[float]
    outcomes: Step[tuple[Outcome, ...]]
    model: Step[Model | None]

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

    @property
    def reading(self) -> Reading:
        loaded = self.study.training.loaded
        return Reading(loaded.reading.scale, loaded.reading.worksheet, loaded.reading.mask_undetected, loaded.layouts)

    def quality(self, number: int = 0) -> Quality:
        return self.examinations[number].quality

    def groundwork(self, step: Step[Any]) -> list[tuple[Analysis, Step[Any]]]:
        """Every claim is worded with the cohorts' quality in view."""
        return [task for each in self.examinations for task in each.pending([Examination.quality])]
