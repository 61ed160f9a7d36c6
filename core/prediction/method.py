"""Predicting several groups, a number or survival, on a study in memory."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Strings, evenly_spaced
from core.errors import InputError
from core.metrics.measures import Measure
from core.metrics.people import CROSS_VALIDATED_VARIANCE
from core.outcomes.outcome import OutcomeName
from core.prediction.comparators import FOREST_CPGS, Comparators, by_variables
from core.prediction.freezing import freeze
from core.prediction.learning import RIDGE, Learned, Learner, Nested
from core.prediction.of_groups import OfGroups
from core.prediction.of_number import OfNumber
from core.prediction.of_survival import OfSurvival, hazard_ratios
from core.prediction.settings import RidgeSettings
from core.prediction.task import Rows, Task
from core.preprocessing.preparation import FEWEST_CPGS
from core.progress import Progress
from core.saved_models.batches import batch_unlikeness
from core.saved_models.calibrations import GroupCalibration, OutcomeCalibration, RiskCalibration, withheld
from core.saved_models.model import PANEL_SITES, Model, Validation
from core.saved_models.training_profile import TrainingProfile, fit_profile
from core.scoring import Predictor
from core.steps import Analysis, Step, step
from core.study.cohort_levels import CohortLevels, cohort_levels
from core.study.samples import Samples
from core.study.window import Values, of_rows
from core.validation.assays import ASSAY_NAMES, ASSAY_SIZES
from core.validation.cross_validation import Fold, cross_validate
from core.validation.folds import held_out_folds
from core.validation.predictions import reason_for_no_calls
from core.validation.reporting import COLUMNS
from core.validation.subgroups import subgroups
from core.validation.verdict import ScoreEvidence, Verdict, individual_scores

OUTER_FOLDS = 5
TASKS: dict[OutcomeName, type[Task[Any]]] = {"all groups": OfGroups, "trait": OfNumber, "survival": OfSurvival}
OF_STUDY = "cohort_keys outcome_keys outcome_names"


@dataclass(frozen=True)
class Scored:
    """One cohort's outputs from one model, and how good they are."""

    outputs: Floats
    reasons: Strings
    """Why each sample gets no call, if it gets none."""
    measure: Measure | None
    evidence: ScoreEvidence
    unlikeness: float | None = None


@dataclass(frozen=True)
class SmallAssay:
    """A model of a few CpGs, with its metric in each cohort."""

    model: Model
    measures: tuple[Measure | None, ...]


class RidgePrediction(Predictor):
    """Ridge regression on screened CpGs, validated by nested cross-validation and in any test cohorts."""

    kind = "predict"
    title = "Predict"
    settings: RidgeSettings

    @property
    def chapter(self) -> str:
        return "ridge"

    def check(self) -> None:
        """Raise InputError unless there are enough people and CpGs, and any horizon lies within the follow-up."""
        training = self.study.training
        if training.outcome.name not in TASKS:
            training.outcome.check_predictable(self.title)
        if not training.outcome.varies:
            raise InputError("Only one group is left.", "Bring samples back.", file=training.loaded.sheet_file)
        self.task.check(training.people)
        if len(training.loaded.sites) < FEWEST_CPGS:
            raise InputError(
                f"There are only {len(training.loaded.sites)} CpGs.", f"At least {FEWEST_CPGS} are needed."
            )

    def check_options(self) -> None:
        super().check_options()
        for name, option in {"sva": "--sva", "permutations": "--permutations"}.items():
            if getattr(self.settings, name, None):
                raise InputError(f"{option} is for two groups.", "Leave it out, or name the case.")
        if getattr(self.settings, "calls_by", "probability") != "probability":
            raise InputError("A sensitivity or specificity is for two groups.", "Leave it out, or name the case.")
        if self.settings.horizon and self.settings.horizon != self.horizon:
            raise InputError(
                f"Nobody's survival can be given at {self.settings.horizon:g}.",
                "--horizon needs --event, and a time within the follow-up.",
            )

    def prerequisites(self, step: Step[Any]) -> list[tuple[Analysis, Step[Any]]]:
        return [*super().prerequisites(step), *self.pending_levels()]

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        return super().data_for(declared) | {"cohorts": self._narrowed(self.cohorts, declared), "task": self.task}

    @property
    def main_steps(self) -> list[Step[Any]]:
        steps = type(self)
        return [*self.first_steps, steps.indicators, steps.markers, steps.comparators, steps.assays]

    @property
    def first_steps(self) -> list[Step[Any]]:
        """The steps that the page needs before it can show anything."""
        return [type(self).verdict, type(self).predictions]

    @cached_property
    def task(self) -> Task[Any]:
        """What the outcome needs of a predictor."""
        outcome = self.study.training.outcome
        return TASKS[outcome.name](outcome)

    @cached_property
    def cohorts(self) -> tuple[CohortLevels, ...]:
        """Each cohort's levels at the CpGs that all share, with its outcome in the training cohort's terms."""
        found = cohort_levels(CohortLevels, self.study, tuple(each.matrix for each in self.examinations))
        return tuple(replace(each, outcome=self.task.aligned(each.outcome)) for each in found)

    @property
    def training(self) -> CohortLevels:
        """The training cohort's levels."""
        return self.cohorts[0]

    @property
    def horizon(self) -> float | None:
        """The time for which survival is predicted, which lies within the follow-up. None for any other outcome."""
        if not isinstance(self.task, OfSurvival):
            return None
        wanted = self.settings.horizon
        return wanted if wanted and wanted <= self.task.training.values.max() else self.task.usual_horizon

    def _learner(self, cohort: Samples) -> Learner:
        return Learner.of(self.task, cohort.outcome, cohort.people, self.settings.seed)

    @property
    def folds(self) -> tuple[np.ndarray, ...]:
        """A mask of the held-out training samples for each outer fold."""
        return held_out_folds(self.training, OUTER_FOLDS, self.settings.seed)

    @step("Validating on held-out people", data=OF_STUDY, settings="filters seed")
    def nested(self, progress: Progress) -> Nested:
        """The whole procedure, redone without each fold of people."""
        inner_sums, leading = [], []

        def predict(fold: Fold) -> dict[str, Floats]:
            rest = self.training.subset(fold.rest)
            learned = self._learner(rest).learn(rest.values)
            z = learned.scaled(self.training.subset(fold.held_out).values)
            sums = {name: line.sums(z) for name, line in learned.lines.items()}
            inner_sums.append(learned.lines[RIDGE].inner_sums)
            leading.append(learned.preparation.kept[learned.leading[:FOREST_CPGS]])
            return {name: line.calibration.outputs(sums[name]) for name, line in learned.lines.items()} | {
                "sums": sums[RIDGE]
            }

        outputs = cross_validate(self.folds, predict, progress)
        sums = outputs.pop("sums")
        return Nested(outputs, sums, tuple(inner_sums), tuple(leading))

    @step("Learning from everyone", data=OF_STUDY, settings="filters seed")
    def learned(self, progress: Progress) -> Learned:
        """The model, the first component's and the assays', from all training samples."""
        return self._learner(self.training).learn(self.training.values)

    @step("Describing the training cohort", learned)
    def profile(self, progress: Progress) -> TrainingProfile:
        """What a model keeps of the training cohort, to tell whether new samples are like it."""
        kept = self.learned.preparation.kept
        rows = kept[evenly_spaced(len(kept), PANEL_SITES)]
        return fit_profile(self.training.cpgs[rows], self.training.values[rows], self.training.people)

    def measure(self, number: int, outputs: Floats) -> Measure | None:
        cohort = self.cohorts[number]
        return self.task.measure(outputs, cohort.outcome, cohort.people, cross_validated=number == 0)

    @property
    def metric_title(self) -> str:
        return self.task.metric_title

    def measure_of(self, number: int) -> Measure | None:
        return self.predictions[number].measure

    def predict_from(self, training: Samples, new: pd.DataFrame) -> Floats:
        return by_variables(self._learner(training), training.variables, new, list(training.variables.columns))[0]

    def _judged(self, number: int, outputs: Floats, reasons: Strings | None = None) -> Scored:
        measure = self.measure(number, outputs)
        evidence = self.judge_scores(number, self.task.scores(outputs), measure)
        if measure and evidence.verdict.call == "no signal":
            measure = measure.including_chance()
        return Scored(outputs, np.full(len(outputs), "") if reasons is None else reasons, measure, evidence)

    @step("Adjusting for the covariates", nested, data="covariate_keys")
    def validation(self, progress: Progress) -> Scored:
        """The training cohort's held-out outputs, with their metric and evidence."""
        return self._judged(0, self.nested.outputs[RIDGE])

    @step("Reaching the verdict", validation, data="site_choice")
    def verdict(self, progress: Progress) -> Verdict:
        """The verdict on the held-out scores, made inconclusive if the CpGs were picked on these samples."""
        return self.trusted(self.validation.evidence.verdict)

    def _frozen(self, name: str, held_out: Scored, assay_size: int = 0) -> Model:
        line = self.learned.lines[name]
        calibration: OutcomeCalibration = line.calibration
        if isinstance(calibration, GroupCalibration):
            calibration = replace(calibration, confounded=tuple(self.confounded_groups))
        if isinstance(calibration, RiskCalibration):
            calibration = replace(calibration, horizon=self.horizon or 0)
        measure = held_out.measure
        refusal = reason_for_no_calls(self.verdict, held_out.evidence.verdict, measure)
        interval, value = ((measure.low, measure.high), measure.value) if measure else (None, None)
        validation = Validation(
            None, interval, not refusal, (), (), self.verdict.call, refusal, self.task.metric_title, value
        )
        return freeze(
            line,
            self.learned,
            self.training,
            self.profile,
            assay_size,
            outcome_calibration=calibration,
            validation=validation,
            are_betas=self.study.training.loaded.are_betas,
            filters=self.settings.filters if self.study.has_reads else None,
            reading=self.reading,
        )

    @step("Saving the model", verdict, profile, data="reading", settings="horizon")
    def model(self, progress: Progress) -> Model | None:
        """The model as it is saved."""
        return self._frozen(RIDGE, self.validation)

    def _values_for(self, model: Model, number: int) -> Values:
        cohort = self.cohorts[number]
        return of_rows(cohort.values, np.searchsorted(cohort.cpgs, model.all_ids))

    @step("Scoring the test cohorts", model)
    def predictions(self, progress: Progress) -> tuple[Scored, ...]:
        """Each cohort's outputs. The training cohort's are held out, and come first."""
        model = self.model
        assert model
        found = [replace(self.validation, reasons=np.full(len(self.training.people), model.card.validation.refusal))]
        for number in range(1, len(self.cohorts)):
            values = self._values_for(model, number)
            unlikeness = batch_unlikeness(model.likeness(values)["unlikeness"].to_numpy())
            found.append(replace(self._judged(number, *model.outputs(values)), unlikeness=unlikeness))
        return tuple(found)

    @property
    def calibration(self) -> OutcomeCalibration:
        """The saved model's. It also names the outputs of the folds' models."""
        assert self.model
        assert self.model.card.outcome_calibration
        return self.model.card.outcome_calibration

    def verdict_of(self, number: int) -> Verdict:
        """A cohort's verdict. That of a test cohort is that of its own scores."""
        return self.predictions[number].evidence.verdict if number else self.verdict

    def table(self, number: int) -> pd.DataFrame:
        """A cohort's samples with their outputs and their outcome, before any is withheld."""
        cohort = self.cohorts[number]
        whole = self.study.cohorts[number]  # it has any group that training never saw
        truth = self.task.truth(whole.outcome.subset(whole.sheet.index.isin(cohort.samples)))
        return pd.concat(
            [pd.Series(cohort.samples, name="sample"), self.calibration.table(self.predictions[number].outputs), truth],
            axis=1,
        )

    def scores(self, number: int) -> pd.DataFrame:
        """That table as it is reported: a sample that gets no call keeps only its score."""
        return withheld(self.table(number), self.predictions[number].reasons)

    def _limited(self, number: int, outputs: Floats) -> Measure | None:
        """Where the verdict is “no signal”, every interval of a model of the CpGs includes chance."""
        measure = self.measure(number, outputs)
        return measure.including_chance() if measure and self.verdict_of(number).call == "no signal" else measure

    def hazard_ratios(self, number: int) -> Rows:
        """For survival, the score's hazard ratios in a cohort, and the covariates'. Otherwise there are none."""
        cohort, found = self.cohorts[number], self.predictions[number]
        if not (self.horizon is not None and found.measure):
            return {}
        scores, terms = individual_scores(found.outputs[:, 0], cohort, self.study.covariates_of(number))
        variables = cohort.variables.iloc[terms.individuals.membership.argmax(axis=1)]
        rows = hazard_ratios(scores, terms, variables, 1 if number else CROSS_VALIDATED_VARIANCE)
        for name, (value, low, high) in rows.items():
            if self.verdict_of(number).call == "no signal" and name.startswith(("score, for", "high against")):
                rows[name] = value, min(low, 1), max(high, 1)
        return rows

    def by_individual(self, number: int) -> tuple[pd.DataFrame, Any]:
        """A cohort's table and outcome, with a row for each labelled individual who has a score."""
        cohort = self.cohorts[number]
        outputs, outcome, _ = self.task.by_individual(self.predictions[number].outputs, cohort.outcome, cohort.people)
        return self.calibration.table(outputs), outcome

    @step("Working out every indicator", predictions)
    def indicators(self, progress: Progress) -> tuple[pd.DataFrame, ...]:
        """A table of indicators for each cohort; empty where its scores cannot be measured."""
        return tuple(map(self._indicators_of, range(len(self.cohorts))))

    def _indicators_of(self, number: int) -> pd.DataFrame:
        cohort, found = self.cohorts[number], self.predictions[number]
        if not (measure := found.measure):
            return pd.DataFrame(columns=COLUMNS)
        title = self.task.metric_title[0].upper() + self.task.metric_title[1:]
        overall = {title: (measure.value, measure.low, measure.high)} | self.task.indicators(
            *self.by_individual(number)
        )
        overall |= {f"Hazard ratio: {name}": numbers for name, numbers in self.hazard_ratios(number).items()}
        rows = [
            (name, *numbers, "", "cannot be estimated" if np.isnan(numbers[0]) else "")
            for name, numbers in overall.items()
        ]
        for column in self.study.covariates_of(number):
            for name, members in subgroups(cohort, column).items():
                if own := self._limited(number, np.where(members[:, None], found.outputs, np.nan)):
                    rows.append((title, own.value, own.low, own.high, f"{name} (n = {own.n_people})", ""))
        return pd.DataFrame(rows, columns=COLUMNS)

    @step("Finding each group's markers", learned)
    def markers(self, progress: Progress) -> pd.DataFrame | None:
        """For several groups, each one's best CpGs among the leading ones, with every group's mean. Else None."""
        if not isinstance(self.task, OfGroups):
            return None
        rows = self.learned.preparation.kept[self.learned.leading]
        return self.task.markers(self.training.cpgs[rows], self.training.values[rows], self.training.outcome)

    @step("Measuring small assays", predictions)
    def assays(self, progress: Progress) -> tuple[SmallAssay, ...]:
        """A small assay for each size that the data allow."""
        found = []
        for name, size in zip(ASSAY_NAMES, ASSAY_SIZES, strict=True):
            if name in self.learned.lines and name in self.nested.outputs:
                held_out = self._judged(0, self.nested.outputs[name])
                held_out = replace(held_out, measure=self._limited(0, held_out.outputs))
                model = self._frozen(name, held_out, size)
                numbers = range(1, len(self.cohorts))
                on_tests = (self._limited(each, model.outputs(self._values_for(model, each))[0]) for each in numbers)
                found.append(SmallAssay(model, (held_out.measure, *on_tests)))
        return tuple(found)

    @property
    def assays_by_size(self) -> dict[int, Model]:
        return {each.model.card.assay_size: each.model for each in self.assays}

    @step("Trying other methods", predictions)
    def comparators(self, progress: Progress) -> tuple[dict[str, Measure | None], ...]:
        """For each cohort, the metric of the model and of each comparator, on the same folds."""
        others = Comparators(self._learner, self.training, self.study.covariates_of(0), self.settings.seed)
        by_cohort = [
            others.held_out(self.nested, self.folds, progress),
            *others.on_tests(self.learned, self.cohorts[1:]),
        ]
        return tuple(
            {RIDGE: self.predictions[number].measure}
            | {
                name: (self.measure if "covariates" in name else self._limited)(number, each)
                for name, each in own.items()
            }
            for number, own in enumerate(by_cohort)
        )
