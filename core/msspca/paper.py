"""The steps of MS-SPCA as the paper has it, in the order of the pages."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from core.annotation.site_genes import SiteGenes, site_genes
from core.arrays import Floats, Integers, evenly_spaced
from core.differences.enrichment import enrichment
from core.digests import digest
from core.errors import InputError
from core.msspca.cohorts import FEWEST_PEOPLE_PER_GROUP, CohortComparison, compare_cohorts
from core.msspca.contrast import Contrast, contrasts_of
from core.msspca.grid import Grid, cross_validate_grid, shortlisted, shown_threshold
from core.msspca.ranking import Ranking, people_of_columns, prepare_people, rank_cpgs
from core.msspca.settings import PredictSettings
from core.msspca.validation import (
    OuterFold,
    Scored,
    Selection,
    evaluate_selection,
    grids_inside_folds,
    select_in_outer_folds,
)
from core.phrases import counted, quoted
from core.preprocessing.preparation import FEWEST_CPGS
from core.progress import Progress, part
from core.quality.samples import SITES_LOOKED_AT, Quality, describe_values
from core.scoring import ScoringMethod
from core.sheet import columns
from core.steps import Analysis, Step, step
from core.study.cohort_levels import shared_cpgs
from core.study.matrix import Matrix
from core.study.samples import Samples
from core.study.sites import Sites

FOR_SELECTION = "shortlist_accuracy frozen scale_each_cohort"


@dataclass(frozen=True)
class Adjusted:
    """Each cohort once the training cohort's surrogate variables are removed."""

    n_variables: int
    qualities: tuple[Quality, ...]


class ModelSelection(ScoringMethod):
    """Wilhelm 2014, with nested cross-validation: ranking, grid, selection, and cohort against cohort."""

    settings: PredictSettings

    def check(self) -> None:
        """Raise InputError unless there are two large enough groups, enough CpGs, and any ages are numbers."""
        super().check()
        training = self.study.training
        _check_group_sizes(training, training.loaded.sheet_file)
        if len(training.loaded.sites) < FEWEST_CPGS:
            raise InputError(
                f"There are only {len(training.loaded.sites)} CpGs.",
                f"At least {FEWEST_CPGS} are needed, one in each row.",
                file=training.loaded.data_file,
            )
        design = self.study.design
        if design.age:
            file = training.loaded.sheet_file
            ages = training.columns[columns.require_column(training.sheet, design.age, file)]
            if ages.type != "number" and ages.values.count() and ages.name not in dict(design.types):
                raise InputError(
                    f"The age column {quoted(ages.name)} holds labels, not a number for each sample.",
                    "Choose another, or go on without an age column.",
                    file=file,
                )

    def prerequisites(self, step: Step[Any]) -> list[tuple[Analysis, Step[Any]]]:
        return [*super().prerequisites(step), *self.pending_levels()]

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        return super().data_for(declared) | {"cohorts": self._narrowed(self.cohorts, declared)}

    @cached_property
    def cohorts(self) -> tuple[Contrast, ...]:
        """Each cohort as a contrast, on the CpGs that all share."""
        found = contrasts_of(self.study, tuple(each.matrix for each in self.examinations))
        _check_group_sizes(found[0], self.study.training.loaded.sheet_file)
        return found

    @property
    def training(self) -> Contrast:
        """The training cohort's contrast."""
        return self.cohorts[0]

    @cached_property
    def training_key(self) -> str:
        """A digest of the training cohort, its ages and the shared CpGs.

        Test cohorts count only through the CpGs that they list, so their labels and samples never redo the grid.
        """
        training = self.study.training
        if any(cohort.loaded.has_reads for cohort in self.study.cohorts):
            cpgs = digest([cohort.data_key for cohort in self.study.cohorts], self.settings.filters)
        else:
            cpgs = _cpgs_key(tuple(each.matrix for each in self.examinations))
        return digest(training.key, training.ages, cpgs)

    @step("Finding surrogate variables", data="training_key cohort_keys sheets", settings="seed", version=2)
    def adjusted(self, progress: Progress) -> Adjusted:
        """The number of surrogate variables, and each cohort's quality once they are removed."""
        training = replace(self.settings, sva=True).prepare(self.training)
        rows = evenly_spaced(len(training.filled), SITES_LOOKED_AT)
        qualities = [describe_values(training.prepare_new(each.values)[rows], each) for each in self.cohorts]
        return Adjusted(training.adjustment.surrogates.effects.shape[1] if training.adjustment else 0, tuple(qualities))

    @step("Testing every CpG", data="training_key", version=3)
    def ranking(self, progress: Progress) -> Ranking:
        """The five tests' p-values and q-values at every CpG, with replicates averaged."""
        training = prepare_people(self.training)
        progress(0.5)
        return rank_cpgs(training, self.training.cpgs, people_of_columns(self.training))

    @property
    def has_p_values(self) -> bool:
        """False for groups that were made from these data. They differ even on noise, so the tests only rank."""
        return not self.study.training.outcome_is_made

    @cached_property
    def cpg_table(self) -> pd.DataFrame:
        """The ranking's table of CpGs, with a column of genes once they are known."""
        table = self.ranking.table
        if not self.has_p_values:
            blanks = {name: np.nan for name in table.columns if name.endswith(("_p", "_q"))}
            table = table.assign(**blanks, bartlett_one_sample=False)
        if not self.site_genes:
            return table
        return table.assign(gene=self.site_genes.holding(self._rows_of(table["cpg"]))["gene"].to_numpy())

    @cached_property
    def site_genes(self) -> SiteGenes | None:
        """The join of the shared CpGs and their genes, by the probe table alone. None without one."""
        return site_genes(self.genes, Sites.of_probes(self.training.cpgs), None)

    def _rows_of(self, cpgs: Collection[str]) -> Integers:
        return np.searchsorted(self.training.cpgs, np.array(list(cpgs), str))

    @step("Cross-validating the model grid", data="training_key", settings="seed sva")
    def grid(self, progress: Progress) -> Grid:
        """Every model with its cross-validated accuracy."""
        started = time.perf_counter()
        folds = self.settings.grid_folds(self.training.is_case, self.training.people)
        models = cross_validate_grid(self.settings.prepare(self.training), folds, progress)
        return Grid(
            models, len(np.unique(folds)), np.array_equal(folds, self.training.people), time.perf_counter() - started
        )

    @property
    def models(self) -> pd.DataFrame:
        """The grid's table of models, with a column that marks the shortlist."""
        return self.grid.models.assign(shortlisted=shortlisted(self.grid.models, self.settings.shortlist_accuracy))

    @property
    def threshold(self) -> float:
        """The least accuracy on the shortlist, rounded for display."""
        return shown_threshold(self.grid.models["cv_accuracy"].to_numpy(), self.settings.shortlist_accuracy)

    @step("Redoing the grid inside each outer fold", data="training_key", settings="seed sva")
    def outer_folds(self, progress: Progress) -> tuple[OuterFold, ...]:
        """Each outer fold, with a grid that was cross-validated without it."""
        return grids_inside_folds(self.training, self.settings.outer_folds(self.training), self.settings, progress)

    @step("Choosing models for the held-out folds", outer_folds, settings=FOR_SELECTION)
    def nested(self, progress: Progress) -> Scored:
        """The paper's selected scores and the votes of the training samples, held out in the outer folds."""
        return select_in_outer_folds(self.training, self.outer_folds, self.settings, progress)

    @step("Choosing models for the test cohorts", grid, data="cohort_keys", settings=FOR_SELECTION)
    def test_scores(self, progress: Progress) -> Scored:
        """The paper's selected scores and the votes in each test cohort."""
        tests = self.cohorts[1:]
        if not tests:
            return Scored((), (), ())
        training = self.settings.prepare(self.training)
        shortlist = self.settings.shortlist(training, self.grid.models, part(progress, 0, len(self.cohorts)))
        found = [
            self.settings.predict(shortlist, test.values, part(progress, number, len(self.cohorts)))
            for number, test in enumerate(tests, 1)
        ]
        selections = tuple(map(evaluate_selection, found, tests))
        return Scored(selections, tuple(each.scores for each in found), tuple(each.votes for each in found))

    def selection_step(self) -> Step[Scored]:
        """The step whose selections are shown: that of the test cohorts, or of the outer folds when there are none."""
        return ModelSelection.test_scores if self.study.tests else ModelSelection.nested

    @property
    def selections(self) -> tuple[Selection, ...]:
        """The ranked shortlist of each test cohort or, with none, of each outer fold."""
        return self.result(self.selection_step()).selections

    def selected_scores(self, number: int) -> Floats:
        """A cohort's scores by the paper's selection of models."""
        return self.test_scores.scores[number - 1] if number else self.nested.scores[0]

    def selection_of(self, number: int) -> Selection:
        """A cohort's ranked shortlist. For the training cohort, it is that of the first outer fold."""
        return self.test_scores.selections[number - 1] if number else self.nested.selections[0]

    @step(
        "Training on each cohort in turn",
        data="training_key cohort_keys sheets",
        settings=f"seed sva {FOR_SELECTION} split_by",
    )
    def cohort_comparison(self, progress: Progress) -> CohortComparison:
        """The AUC of each cohort's model in the others, and the overlaps of their top CpGs."""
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
        """Each gene set's enrichment in the genes of these CpGs, against those of all ranked CpGs."""
        assert self.site_genes
        measured = self.site_genes.pairs(self._rows_of(self.ranking.table["cpg"]))
        hits = measured["gene"][measured["row"].isin(self._rows_of(cpgs))]
        return enrichment(set(hits), measured["gene"].value_counts(), gene_sets)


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
