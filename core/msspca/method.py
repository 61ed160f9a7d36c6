"""MS-SPCA on a study in memory: the final score, its validation and its models."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from core.arrays import Floats, Strings
from core.metrics.roc import auc
from core.msspca.assay import fit_assays
from core.msspca.comparison import Comparison, comparators_in_folds, comparators_on_tests, compare
from core.msspca.final import FinalScore
from core.msspca.freezing import freeze_line, profile_of
from core.msspca.linear import LinearScore
from core.msspca.paper import ModelSelection
from core.msspca.training import Training
from core.msspca.validation import (
    NestedScores,
    calls_in_folds,
    permutation_p,
    permuted_aucs,
    score_outer_folds,
)
from core.progress import Progress
from core.saved_models.formulas import WeightedSum
from core.saved_models.model import Model
from core.saved_models.training_profile import TrainingProfile
from core.sheet import columns
from core.steps import Step, step
from core.study.window import Values, of_rows
from core.validation.assays import ASSAY_SIZES
from core.validation.predictions import Predictions, record_of
from core.validation.verdict import Verdict

FOR_CALLS = "calls_by calls_share"


class MsSpca(ModelSelection):
    """MS-SPCA with its final score, validation and saved model. `MsSpca(study, settings).predictions` runs it."""

    kind = "predict"
    title = "MS-SPCA"
    score_title = "Risk score"
    formula = WeightedSum

    @property
    def first_steps(self) -> list[Step[Any]]:
        """The steps that the Performance page needs for its figure and cautions."""
        return [MsSpca.comparisons, MsSpca.score_evidence, MsSpca.indicators]

    @property
    def main_steps(self) -> list[Step[Any]]:
        steps = type(self)
        always: list[Step[Any]] = [steps.ranking, *self.first_steps, steps.assays]
        return [*always, steps.permuted_aucs] if self.settings.permutations else always

    @property
    def assay_unit(self) -> str:
        return "CpG"

    def values_at(self, number: int, ids: Strings) -> Values:
        return of_rows(self.cohorts[number].values, np.searchsorted(self.training.cpgs, ids))

    def cutoff_of(self, number: int) -> float | None:
        """The saved model's cutoff. None for the training cohort, where each fold has its own."""
        return self.model.card.cutoff if number else None

    @step("Scoring the held-out folds", ModelSelection.outer_folds, settings="shortlist_accuracy", version=3)
    def held_out(self, progress: Progress) -> NestedScores:
        """The training samples' final scores, by nested cross-validation."""
        return score_outer_folds(self.training, self.outer_folds, self.settings, progress)

    @step("Fitting the final score", ModelSelection.grid, settings="shortlist_accuracy")
    def final(self, progress: Progress) -> FinalScore:
        """The vote and the ridge, fitted and blended on the whole training cohort."""
        return self.settings.final_score(
            self.training, self.settings.prepare(self.training), self.grid.models, progress
        )

    @step("Reaching the verdict", held_out, data="training_covariates site_choice", version=4)
    def verdict(self, progress: Progress) -> Verdict:
        """The verdict on the held-out scores, given the covariates."""
        return self.judge(0, self.unjudged(self.held_out.scores, self.formula.midpoint)).verdict

    @step("Measuring performance", verdict, settings=FOR_CALLS)
    def validation(self, progress: Progress) -> Predictions:
        """The training cohort's held-out predictions, each with its own fold's cutoff and probability."""
        calls = calls_in_folds(self.training, self.held_out, self.settings)
        found = self.unjudged(self.held_out.scores, calls["cutoff"])
        return self.validated(replace(found, scores=found.scores.assign(probability=calls["probability"])))

    @step("Saving the model", final, verdict, data="outcome_names reading", settings=f"{FOR_CALLS} filters", version=2)
    def model(self, progress: Progress) -> Model:
        """The final score as a saved model."""
        training = self.settings.prepare(self.training)
        return self._frozen(self.final.line, training, profile_of(training, self.training), self.held_out.scores)

    def assay_models(self) -> Iterator[tuple[Model, Floats]]:
        training = replace(self.settings, sva=False).prepare(self.training)
        for size, line, held_out in zip(ASSAY_SIZES, fit_assays(training), self.held_out.assays, strict=True):
            if size <= len(training.filled):
                yield self._frozen(line, training, self.model.profile, held_out, size), held_out

    def _frozen(
        self,
        line: LinearScore,
        training: Training,
        profile: TrainingProfile | None,
        held_out: Floats,
        assay_size: int = 0,
    ) -> Model:
        calibration, cutoff = self.settings.call_rule(held_out, self.training)
        return freeze_line(
            line,
            training,
            self.training,
            profile,
            assay_size,
            validation=record_of(self.validated(self.unjudged(held_out, cutoff)), self.verdict),
            calibration=calibration,
            call_above=cutoff,
            are_betas=self.study.training.loaded.are_betas,
            filters=self.settings.filters if self.study.has_reads else None,
            reading=self.reading,
        )

    @property
    def covariate_aucs(self) -> tuple[float, ...]:
        """The held-out AUC of the covariates, without and with the score. Empty with no covariates."""
        found = self.comparisons[0]
        return tuple(found[name].roc.auc for name in ("covariates", "covariates_and_score") if name in found)

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        return super().data_for(declared) | ({"covariates": self.covariates} if "covariates" in declared else {})

    @cached_property
    def covariates(self) -> tuple[str, ...]:
        """The comparators' covariates: those in the settings, or else those that the study adjusts for."""
        training = self.study.training
        if self.settings.covariates is not None:
            return tuple(
                columns.require_column(training.sheet, name, "covariates") for name in self.settings.covariates
            )
        return tuple(self.terms.names + [each.name for each in self.terms.aliased])

    @step(
        "Running the other methods",
        ModelSelection.predictions,
        ModelSelection.nested,
        ModelSelection.test_scores,
        data="covariates sheets",
    )
    def comparisons(self, progress: Progress) -> tuple[dict[str, Comparison], ...]:
        """For each cohort, every comparator against the final score; empty where the cohort has no labels."""
        held_out = self.held_out
        in_folds = comparators_in_folds(
            self.training, self.outer_folds, self.settings, self.covariates, held_out, progress
        )
        by_cohort = [in_folds | {"ridge": held_out.others["ridge"]}]
        if tests := self.cohorts[1:]:
            by_cohort += comparators_on_tests(
                self.training, tests, self.grid.models, self.settings, self.covariates, self.final, held_out
            )
        paper = zip(
            self.nested.scores + self.test_scores.scores, self.nested.votes + self.test_scores.votes, strict=True
        )
        theirs = (
            scores | {"selected": selected, "vote": vote}
            for scores, (selected, vote) in zip(by_cohort, paper, strict=True)
        )
        return tuple(
            compare(
                self.cohorts[number], self.predictions[number], scores, self.settings.seed, cross_validated=number == 0
            )
            for number, scores in enumerate(theirs)
        )

    @step("Redoing everything with permuted labels", held_out, settings="permutations")
    def permuted_aucs(self, progress: Progress) -> Floats:
        """The nested AUC under each permutation asked for; NaN for those left once ten rival the true labels."""
        found = permuted_aucs(self.training, self.settings, self._nested_auc, progress)
        return np.pad(found, (0, self.settings.permutations - len(found)), constant_values=np.nan)

    @property
    def null_aucs(self) -> Floats:
        """The nested AUCs of the permutations that were run."""
        return self.permuted_aucs[~np.isnan(self.permuted_aucs)]

    @property
    def permutation_p(self) -> float:
        """The p-value of the nested AUC, by the permutation test."""
        return permutation_p(self.null_aucs, self._nested_auc)

    @property
    def _nested_auc(self) -> float:
        return float(auc(self.held_out.scores, self.training.is_case))
