"""What every predictor gets from the one validation: predictions in each cohort, their verdicts, and small assays."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any, ClassVar

import pandas as pd

from core.adjustment.individuals import Individuals
from core.adjustment.terms import covariate_of
from core.arrays import Floats, Mask, Strings
from core.method import Method
from core.metrics.measures import Measure
from core.metrics.performance import Performance, including_chance
from core.progress import Progress
from core.quality.examination import Examination
from core.quality.omitted import LEVEL
from core.saved_models.calibrations import CANNOT_TELL
from core.saved_models.formulas import Formula
from core.saved_models.model import Model, Reading
from core.sheet import columns
from core.steps import Analysis, Step, step
from core.study.covariates import READ_DEPTH
from core.study.samples import Samples
from core.study.window import Values
from core.validation.assays import Assay, measure_assay
from core.validation.covariates import covariate_scores
from core.validation.cross_validation import cross_validate
from core.validation.folds import held_out_folds
from core.validation.predictions import Predictions, held_out_predictions, model_predictions, reason_for_no_calls
from core.validation.reporting import COLUMNS, indicator_table
from core.validation.subgroups import count_subgroups, subgroup_table
from core.validation.verdict import ScoreEvidence, Verdict, judge_scores
from core.withheld import Withheld

COMPARATOR_FOLDS = 5


class Predictor(Method):
    """A method that learns a model, which can be saved and can score new samples."""

    model: Step[Model | None]
    no_model: ClassVar[str] = ""
    """Why `model` can be None."""
    learns_levels: ClassVar[bool] = True
    """Whether it takes counts as plain levels, whatever their depth."""

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        return super().data_for(declared) | {"reading": self.reading if "reading" in declared else Withheld("reading")}

    @cached_property
    def reading(self) -> Reading:
        """How the training files were read, for the saved model."""
        loaded = self.study.training.loaded
        options = loaded.reading
        normalisation = "sesame" if loaded.scan else ""
        return Reading(options.scale, options.worksheet, options.mask_undetected, loaded.layouts, normalisation)

    @property
    @abstractmethod
    def cohorts(self) -> Sequence[Samples]:
        """The samples of each cohort that this method can use."""

    @property
    @abstractmethod
    def metric_title(self) -> str:
        """What its performance is measured by, as in “AUC”."""

    @abstractmethod
    def measure_of(self, number: int) -> Measure | None:
        """Its metric in a cohort, with the interval. None where too few people have a label and a score."""

    @abstractmethod
    def predict_from(self, training: Samples, new: pd.DataFrame) -> Floats:
        """The outputs for the `new` variables of a model of the training samples' variables alone."""

    @abstractmethod
    def measure(self, number: int, outputs: Floats) -> Measure | None:
        """The metric of some outputs in a cohort."""

    def judge_scores(self, number: int, scores: Floats, performance: Performance | Measure | None) -> ScoreEvidence:
        """Whether a cohort's scores go with its outcome, given the covariates.

        A model of levels can learn the gaps and rounding of shallow samples. So depth joins the covariates where it
        goes with the outcome.
        """
        cohort, names = self.cohorts[number], self.study.covariates_of(number)
        loaded = self.study.cohorts[number].loaded
        if performance and loaded.has_reads and self.learns_levels and READ_DEPTH not in names:
            variables = cohort.variables.assign(**{READ_DEPTH: loaded.log_depths})
            if covariate_of(Individuals.of(cohort.people, cohort.outcome), variables, READ_DEPTH).p < LEVEL:
                cohort, names = replace(cohort, variables=variables), [*names, READ_DEPTH]
        return judge_scores(scores, cohort, names, performance, cross_validated=number == 0)

    @cached_property
    def published_comparators(self) -> list[dict[str, Measure]]:
        """For each cohort, the metric of each published score alone. In the training cohort it is held out."""
        found: list[dict[str, Measure]] = [{} for _ in self.cohorts]
        values = [
            whole.score_values.loc[each.samples] for whole, each in zip(self.study.cohorts, self.cohorts, strict=True)
        ]
        for name in values[0].columns:
            for number, own in enumerate(values):
                if name in own and (measure := self.measure(number, self._by_score(values[0][[name]], own, number))):
                    found[number][name] = measure
        return found

    def _by_score(self, score: pd.DataFrame, of_cohort: pd.DataFrame, number: int) -> Floats:
        training = self.cohorts[0]

        def predict(rest: Mask, new: pd.DataFrame) -> Floats:
            rest = rest & training.is_labelled
            known: dict[str, Any] = {"outcome": training.outcome.subset(rest), "people": training.people[rest]}
            return self.predict_from(Samples(sheet=score[rest], variables=score[rest], left_out={}, **known), new)

        if number:
            return predict(training.is_labelled, of_cohort)
        folds = held_out_folds(training, COMPARATOR_FOLDS, self.settings.seed)
        return cross_validate(folds, lambda fold: {"": predict(fold.rest, score[fold.held_out])})[""]

    @property
    @abstractmethod
    def assays_by_size(self) -> dict[int, Model]:
        """Each small assay's model, by its size."""

    def pending_levels(self) -> list[tuple[Analysis, Step[Any]]]:
        """The unfinished steps that turn any cohort's reads into a matrix of levels."""
        of_reads = (each for each in self.examinations if each.cohort.loaded.has_reads)
        return [task for each in of_reads for task in each.pending([Examination.levels_from_reads])]


class ScoringMethod(Predictor):
    """A method that learns a score for two groups. It supplies its validation, model and assays, and gets the rest."""

    score_title: ClassVar[str]
    formula: ClassVar[type[Formula]]

    validation: Step[Predictions]
    """The training cohort's, from `validated`."""

    def check(self) -> None:
        """Raise InputError unless a score can be learned for the study's outcome."""
        self.study.training.outcome.check_predictable(self.title)

    @property
    def metric_title(self) -> str:
        return "AUC"

    def measure_of(self, number: int) -> Measure | None:
        if not (found := self.predictions[number].performance):
            return None
        return Measure(found.roc.auc, found.roc.low, found.roc.high, 0.5, found.n_people, found.n_unscored)

    def predict_from(self, training: Samples, new: pd.DataFrame) -> Floats:
        return covariate_scores(training.variables, training.outcome.values > 0, new, list(training.variables.columns))

    def measure(self, number: int, outputs: Floats) -> Measure | None:
        cohort = self.cohorts[number]
        found = cohort.outcome.estimate(outputs, cohort.people, cross_validated=number == 0)
        return found and Measure(*found, 0.5, cohort.n_people(cohort.is_labelled))

    @property
    @abstractmethod
    def assay_unit(self) -> str:
        """What an assay's size counts: "CpG" or "region"."""

    @abstractmethod
    def values_at(self, number: int, ids: Strings) -> Values:
        """A cohort's values at a model's sites, `ids`."""

    @abstractmethod
    def cutoff_of(self, number: int) -> float | None:
        """The score above which a cohort's samples are called cases. None if that differs between folds."""

    @abstractmethod
    def assay_models(self) -> Iterator[tuple[Model, Floats]]:
        """Each small assay as learned from everyone, with its held-out scores."""

    @property
    def assays_by_size(self) -> dict[int, Model]:
        return {each.size: each.model for each in self.assays}

    def unjudged(self, scores: Floats, cutoffs: Floats | float) -> Predictions:
        """The training cohort's held-out scores with a call for each, before any verdict."""
        return held_out_predictions(self.cohorts[0], scores, cutoffs, self.formula.calls, self.settings.seed)

    def validated(self, found: Predictions) -> Predictions:
        """The training cohort's predictions, with no calls unless the score is shown to work."""
        found = found.beside(self.verdict)
        reason = reason_for_no_calls(self.verdict, self.judge(0, found).verdict, found.performance)
        return found.without_calls(reason) if reason else found

    @step("Scoring the test cohorts", "validation", "model", data="cohort_keys covariate_keys")
    def predictions(self, progress: Progress) -> tuple[Predictions, ...]:
        """Each cohort's predictions. The training cohort's are cross-validated, and come first."""
        return self.validation, *map(self.on_test, range(1, len(self.cohorts)))

    def on_test(self, number: int) -> Predictions:
        """The saved model's predictions in a test cohort."""
        cohort = self.cohorts[number]
        if not (model := self.model):
            unscored = {"sample": cohort.samples, "score": float("nan"), "call": CANNOT_TELL, "group": cohort.roles}
            return Predictions(pd.DataFrame(unscored), None).without_calls(self.no_model)
        found = model_predictions(model, cohort, self.values_at(number, model.all_ids), self.settings.seed)
        return found.beside(self.judge(number, found).verdict)

    @step("Adjusting for the covariates", predictions, version=6)
    def score_evidence(self, progress: Progress) -> tuple[ScoreEvidence, ...]:
        """The verdict on the score in each cohort, with its evidence."""
        return tuple(map(self.judge, count(), self.predictions))

    def judge(self, number: int, found: Predictions) -> ScoreEvidence:
        """The evidence of a cohort's predictions."""
        scores = self._by_sample(number, found)["score"].to_numpy()
        evidence = self.judge_scores(number, scores, found.performance)
        return evidence if number else replace(evidence, verdict=self.trusted(evidence.verdict))

    def verdict_of(self, number: int) -> Verdict:
        """A cohort's verdict. That of a test cohort is that of its own scores."""
        return self.score_evidence[number].verdict if number else self.verdict

    def has_no_signal(self, number: int) -> bool:
        """Whether a cohort's verdict is “no signal”. If so, every interval that is reported for it includes chance."""
        return self.verdict_of(number).call == "no signal"

    @step("Measuring small assays", score_evidence, version=3)
    def assays(self, progress: Progress) -> tuple[Assay, ...]:
        """A small assay, with its AUCs, for each size that the data allow."""
        numbers = range(len(self.cohorts))
        has_no_signal = list(map(self.has_no_signal, numbers))
        found = []
        for model, held_out in self.assay_models():
            on_tests = (
                model.score(self.values_at(number, model.all_ids))["score"].to_numpy() for number in numbers[1:]
            )
            found.append(measure_assay(model, self.cohorts, [held_out, *on_tests], has_no_signal))
        return tuple(found)

    @step("Working out every indicator", score_evidence, version=2)
    def indicators(self, progress: Progress) -> tuple[pd.DataFrame, ...]:
        """A table of indicators for each cohort; empty where its scores cannot be measured."""
        return tuple(map(self._indicators_of, count(), self.predictions))

    def _indicators_of(self, number: int, found: Predictions) -> pd.DataFrame:
        if not found.performance:
            return pd.DataFrame(columns=COLUMNS)
        covariates = self.study.covariates_of(number)
        return indicator_table(
            self._by_sample(number, found),
            found.performance,
            self.cohorts[number],
            covariates,
            [self.subgroups(number, name)[0] for name in covariates],
            makes_calls=found.makes_calls,
            cross_validated=number == 0,
            has_no_signal=self.has_no_signal(number),
        )

    def subgroups(self, number: int, column: str = "") -> tuple[pd.DataFrame, int]:
        """A cohort's AUC within the levels of a column, and how many levels it has. By default, the first covariate."""
        cohort = self.cohorts[number]
        if not (found := columns.find_column(cohort.variables, column or next(iter(self.study.covariates_of(0)), ""))):
            return pd.DataFrame(), 0
        scores = self._by_sample(number, self.predictions[number])["score"].to_numpy()
        table = subgroup_table(cohort, scores, found, cross_validated=number == 0)
        if len(table) and self.has_no_signal(number):
            table[["low", "high"]] = list(map(including_chance, table["low"], table["high"]))
        return table, count_subgroups(cohort, found)

    def _by_sample(self, number: int, found: Predictions) -> pd.DataFrame:
        return found.scores.set_index("sample").reindex(self.cohorts[number].samples)
