"""MS-SPCA on a study in memory: its steps, in the order of the pages."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, evenly_spaced
from core.differences.enrichment import enrichment
from core.digests import digest
from core.errors import InputError
from core.evaluation.calibration import fit_calibration
from core.evaluation.subgroups import subgroup_table
from core.evaluation.verdict import ScoreEvidence, Verdict
from core.method import Outcome, ScoringMethod
from core.msspca.cohorts import FEWEST_PEOPLE_PER_GROUP, CohortComparison, compare_cohorts
from core.msspca.comparison import Comparison, comparator_scores, comparators_in_folds, compare
from core.msspca.freezing import freeze_shortlist
from core.msspca.grid import Grid, cross_validate_grid, shortlisted, shown_threshold
from core.msspca.ranking import Ranking, prepare_people, rank_cpgs
from core.msspca.selection import Shortlist
from core.msspca.settings import PredictSettings
from core.msspca.validation import (
    OuterFold,
    Scored,
    Selection,
    evaluate_selection,
    grids_inside_folds,
    outcome_of,
    permuted_aucs,
    pool_folds,
    predict_outer_folds,
)
from core.phrases import counted, quoted
from core.preprocessing.preparation import FEWEST_CPGS
from core.progress import Progress, part, unreported
from core.quality.examination import Examination
from core.quality.samples import SITES_LOOKED_AT, Quality, describe_values
from core.saved_models.model import Model
from core.steps import Analysis, Step, step
from core.study import columns
from core.study.contrast import Contrast, contrasts_of, shared_cpgs
from core.study.matrix import Matrix
from core.study.samples import Samples

FOR_SELECTION = "shortlist_accuracy frozen scale_each_cohort"


@dataclass(frozen=True)
class Adjusted:
    """Each cohort once the training cohort's surrogate variables are removed."""

    n_variables: int
    qualities: tuple[Quality, ...]


class MsSpca(ScoringMethod):
    """Wilhelm 2014, with nested cross-validation. `MsSpca(study, settings).outcomes` runs it."""

    kind = "predict"
    title = "MS-SPCA"
    score_title = "Risk score"
    score_cutoff = 0
    settings: PredictSettings

    def check(self) -> None:
        super().check()
        training = self.study.training
        _check_group_sizes(training, training.loaded.sheet_file)
        if len(training.loaded.sites) < FEWEST_CPGS:
            raise InputError(
                f"There are only {len(training.loaded.sites)} CpGs.",
                f"At least {FEWEST_CPGS} are needed, one in each row.",
                file=training.loaded.data_file,
            )
        if age := self.study.design.age:
            file = training.loaded.sheet_file
            columns.read_ages(training.sheet, columns.require_column(training.sheet, age, file), file)

    @property
    def main_steps(self) -> list[Step[Any]]:
        steps = type(self)
        always: list[Step[Any]] = [steps.ranking, steps.comparisons, steps.model, steps.score_evidence]
        return [*always, steps.permuted_aucs] if self.settings.permutations else always

    def groundwork(self, step: Step[Any]) -> list[tuple[Analysis, Step[Any]]]:
        of_reads = (each for each in self.examinations if each.cohort.loaded.has_reads)
        return [
            *super().groundwork(step),
            *(task for each in of_reads for task in each.pending([Examination.levels_from_reads])),
        ]

    @cached_property
    def cohorts(self) -> tuple[Contrast, ...]:
        found = contrasts_of(self.study, tuple(each.matrix for each in self.examinations))
        _check_group_sizes(found[0], self.study.training.loaded.sheet_file)
        return found

    @property
    def training(self) -> Contrast:
        return self.cohorts[0]

    @cached_property
    def training_key(self) -> str:
        """Test cohorts count only through the CpGs that they list, so their labels and samples never redo the grid."""
        training = self.study.training
        age = training.sheet.get(columns.find_column(training.sheet, self.study.design.age), ())
        if any(cohort.loaded.has_reads for cohort in self.study.cohorts):
            cpgs = digest([cohort.data_key for cohort in self.study.cohorts], self.settings.filters)
        else:
            cpgs = _cpgs_key(tuple(each.matrix for each in self.examinations))
        return digest(training.key, columns.as_numbers(age), cpgs)

    @property
    def sheets(self) -> list[pd.DataFrame]:
        return [cohort.sheet for cohort in self.study.cohorts]

    @step("Finding surrogate variables", data="training_key cohort_keys sheets", settings="seed", version=2)
    def adjusted(self, progress: Progress) -> Adjusted:
        training = replace(self.settings, sva=True).prepare(self.training)
        rows = evenly_spaced(len(training.filled), SITES_LOOKED_AT)
        qualities = [describe_values(training.prepare_new(each.values)[rows], each) for each in self.cohorts]
        return Adjusted(training.adjustment.surrogates.effects.shape[1] if training.adjustment else 0, tuple(qualities))

    @step("Testing every CpG", data="training_key")
    def ranking(self, progress: Progress) -> Ranking:
        training = prepare_people(self.training)
        progress(0.5)
        return rank_cpgs(training, self.training.cpgs)

    @cached_property
    def cpg_table(self) -> pd.DataFrame:
        """With a column of genes, once they are known."""
        table = self.ranking.table
        return (
            table
            if self.genes.of_probes is None
            else table.assign(gene=table["cpg"].map(self.genes.names_by_probe).fillna(""))
        )

    @step("Cross-validating the model grid", data="training_key", settings="seed sva")
    def grid(self, progress: Progress) -> Grid:
        started = time.perf_counter()
        folds = self.settings.grid_folds(self.training.is_case, self.training.people)
        models = cross_validate_grid(self.settings.prepare(self.training), folds, progress)
        return Grid(
            models, len(np.unique(folds)), np.array_equal(folds, self.training.people), time.perf_counter() - started
        )

    @property
    def models(self) -> pd.DataFrame:
        return self.grid.models.assign(shortlisted=shortlisted(self.grid.models, self.settings.shortlist_accuracy))

    @property
    def threshold(self) -> float:
        return shown_threshold(self.grid.models["cv_accuracy"].to_numpy(), self.settings.shortlist_accuracy)

    def shortlist(self, progress: Progress = unreported) -> Shortlist:
        return self.settings.shortlist(self.settings.prepare(self.training), self.grid.models, progress)

    @step("Redoing the grid inside each outer fold", data="training_key", settings="seed sva")
    def outer_folds(self, progress: Progress) -> tuple[OuterFold, ...]:
        return grids_inside_folds(self.training, self.settings.outer_folds(self.training), self.settings, progress)

    @step("Scoring the held-out folds", outer_folds, settings=FOR_SELECTION)
    def nested(self, progress: Progress) -> Scored:
        found = predict_outer_folds(self.training, self.outer_folds, self.settings, progress)
        selections = map(evaluate_selection, found.predictions, map(self.training.subset, found.held_out))
        return Scored(tuple(selections), (found.scores,), (found.votes,))

    @step("Choosing models for the test cohorts", grid, data="cohort_keys", settings=FOR_SELECTION)
    def test_scores(self, progress: Progress) -> Scored:
        tests = self.cohorts[1:]
        if not tests:
            return Scored((), (), ())
        shortlist = self.shortlist(part(progress, 0, len(self.cohorts)))
        found = [
            self.settings.predict(shortlist, test.values, part(progress, number, len(self.cohorts)))
            for number, test in enumerate(tests, 1)
        ]
        selections = tuple(map(evaluate_selection, found, tests))
        return Scored(selections, tuple(each.scores for each in found), tuple(each.votes for each in found))

    def selection_step(self) -> Step[Scored]:
        """Selection is shown on the test cohorts, or on the outer folds when there are none."""
        return MsSpca.test_scores if self.study.tests else MsSpca.nested

    @property
    def selections(self) -> tuple[Selection, ...]:
        return self.result(self.selection_step()).selections

    def selection_of(self, number: int) -> Selection:
        """For the training cohort, that of the first outer fold."""
        return self.test_scores.selections[number - 1] if number else self.nested.selections[0]

    @step("Measuring performance", test_scores, nested)
    def outcomes(self, progress: Progress) -> tuple[Outcome, ...]:
        """One for each cohort."""
        return tuple(
            outcome_of(cohort, scores, cross_validated=cohort is self.training, seed=self.settings.seed)
            for cohort, scores in zip(self.cohorts, self.nested.scores + self.test_scores.scores, strict=True)
        )

    @step("Allowing for the covariates", outcomes, data="covariate_keys")
    def score_evidence(self, progress: Progress) -> tuple[ScoreEvidence, ...]:
        return tuple(map(self.judge, count(), self.cohorts, self.outcomes))

    @step("Reaching the verdict", nested, data="training_covariates")
    def verdict(self, progress: Progress) -> Verdict:
        return self._judge_held_out(self.nested.scores[0])

    def _judge_held_out(self, scores: Floats) -> Verdict:
        outcome = outcome_of(self.training, scores, cross_validated=True, seed=self.settings.seed)
        return self.judge(0, self.training, outcome).verdict

    @property
    def covariate_aucs(self) -> tuple[float, ...]:
        found = self.comparisons[0]
        return tuple(found[name].roc.auc for name in ("covariates", "covariates_and_score") if name in found)

    @property
    def covariates(self) -> tuple[str, ...]:
        training = self.study.training
        if self.settings.covariates is not None:
            return tuple(
                columns.require_column(training.sheet, name, "covariates") for name in self.settings.covariates
            )
        return tuple(self.terms.names + [each.name for each in self.terms.aliased])

    @step("Running the other methods", outcomes, data="covariates sheets")
    def comparisons(self, progress: Progress) -> tuple[dict[str, Comparison], ...]:
        """One for each cohort; empty where it has no labels."""
        chosen = self.settings, self.covariates
        theirs = [comparators_in_folds(self.training, self.outer_folds, *chosen, self.nested.scores[0], progress)]
        if tests := self.cohorts[1:]:
            on_tests = comparator_scores(self.training, self.grid.models, *chosen, tests, self.test_scores.scores)
            theirs += [{name: scores[place] for name, scores in on_tests.items()} for place in range(len(tests))]
        votes = self.nested.votes + self.test_scores.votes
        return tuple(
            compare(cohort, outcome.scores["score"].to_numpy(), scores | {"vote": vote}, self.settings.seed)
            if outcome.performance
            else {}
            for cohort, outcome, scores, vote in zip(self.cohorts, self.outcomes, theirs, votes, strict=True)
        )

    def probabilities(self, number: int) -> Floats:
        """Calibrated on held-out training scores; for the training cohort itself, on those of the other folds."""
        is_case = self.training.is_case
        people = self.training.people
        scores = self.outcomes[number].scores["score"].to_numpy()
        if number:
            held_out = self.nested.votes if self.selection_of(number).frozen else self.nested.scores
            return fit_calibration(held_out[0], is_case, people).probability(scores)
        folds = tuple(fold.held_out for fold in self.outer_folds)
        by_fold = [fit_calibration(scores[~own], is_case[~own], people[~own]).probability(scores[own]) for own in folds]
        return pool_folds(folds, by_fold)

    def subgroups(self, number: int, column: str = "") -> pd.DataFrame:
        """A cohort's AUC within the levels of a column; by default, of the first covariate."""
        cohort = self.cohorts[number]
        if not (found := columns.find_column(cohort.sheet, column or next(iter(self.covariates), ""))):
            return pd.DataFrame()
        return subgroup_table(
            cohort, self.outcomes[number].scores["score"].to_numpy(), found, cross_validated=number == 0
        )

    @step("Saving the model", grid, verdict, data="groups reading")
    def model(self, progress: Progress) -> Model:
        return freeze_shortlist(
            self.shortlist(progress),
            self.training,
            self.nested.votes[0],
            self.settings.seed,
            (self.verdict, self._judge_held_out(self.nested.votes[0])),
            are_betas=self.study.training.loaded.are_betas,
            filters=self.settings.filters if self.study.has_reads else None,
            reading=self.reading,
        )

    @step(
        "Redoing everything with shuffled labels",
        data="training_key",
        settings=f"seed sva {FOR_SELECTION} permutations",
    )
    def permuted_aucs(self, progress: Progress) -> Floats:
        return permuted_aucs(self.training, self.settings, self.settings.permutations, progress)

    @property
    def permutation_p(self) -> float:
        performance = self.outcomes[0].performance
        assert performance
        return float(1 + np.sum(self.permuted_aucs >= performance.roc.auc - 1e-12)) / (1 + len(self.permuted_aucs))

    @step(
        "Training on each cohort in turn",
        data="training_key cohort_keys sheets",
        settings=f"seed sva {FOR_SELECTION} split_by",
    )
    def cohort_comparison(self, progress: Progress) -> CohortComparison:
        return compare_cohorts(self.study, self.cohorts, self.settings, progress)

    @cached_property
    def shared_cpgs(self) -> pd.DataFrame:
        """Each CpG that a chosen model uses, with the share of those models that do; most shared first."""
        chosen = [rows for selection in self.selections for rows in selection.chosen_cpgs]
        rows, counts = np.unique(np.concatenate(chosen), return_counts=True)
        used = pd.DataFrame({"cpg": self.training.cpgs[rows], "row": rows, "share_of_models": counts / len(chosen)})
        known = self.cpg_table.filter(["cpg", "gene", "difference", "t_p"])
        table = used.merge(known[known["cpg"].isin(used["cpg"])])
        return table.sort_values(["share_of_models", "t_p"], ascending=[False, True], ignore_index=True)

    def enrichment(self, cpgs: Collection[str], gene_sets: Mapping[str, Collection[str]]) -> pd.DataFrame:
        measured = self.genes.probe_pairs[self.genes.probe_pairs["cpg"].isin(self.ranking.table["cpg"])]
        return enrichment(set(measured["gene"][measured["cpg"].isin(cpgs)]), measured["gene"].value_counts(), gene_sets)


@lru_cache(maxsize=2)
def _cpgs_key(matrices: tuple[Matrix, ...]) -> str:
    return digest(shared_cpgs(matrices))


def _check_group_sizes(cohort: Samples, file: str) -> None:
    for label, members in ((cohort.groups.case, cohort.is_case), (cohort.groups.control, cohort.is_control)):
        if (n_people := cohort.n_people(members)) < FEWEST_PEOPLE_PER_GROUP:
            left_out = f" ({counted(len(cohort.left_out), 'sample')} left out)" if cohort.left_out else ""
            raise InputError(
                f"Too few samples: the group {quoted(label)} has {counted(int(members.sum()), 'sample')} from "
                f"{counted(n_people, 'person', 'people')}{left_out}.",
                f"Cross-validation needs at least {FEWEST_PEOPLE_PER_GROUP} people in each group. "
                + ("Check the subject column." if n_people < members.sum() else "Add more, or exclude fewer."),
                file=file,
            )
