"""Training on each cohort and testing on every other (Tables 3 and 6 of Wilhelm 2014)."""

from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from core.arrays import Integers, evenly_spaced
from core.differences.enrichment import overlap_p
from core.evaluation.folds import count_people
from core.evaluation.performance import FEWEST_PER_GROUP
from core.evaluation.roc import auc
from core.msspca.comparators import evora, tuned_scores
from core.msspca.cpg_tests import gather_evidence
from core.msspca.grid import cross_validate_grid
from core.msspca.orders import rank_lists
from core.msspca.ranking import prepare_people
from core.msspca.validation import Recipe
from core.parallel import map_independent
from core.progress import Progress
from core.study import columns
from core.study.checks import FEWEST_PEOPLE_PER_GROUP
from core.study.contrast import Cohort, Study
from core.study.likeness import CPGS_COMPARED, find_copies
from core.workflow.predict import steps
from core.workflow.predict.checks import subgroups
from core.workflow.predict.steps import PredictAnalysis, Selection
from core.workflow.steps import Step

TOP_CPGS = 500


@dataclass(frozen=True)
class Pairing:
    training: str
    selection: Selection
    """Named after the test cohort."""
    auc: float
    evora_auc: float


@dataclass(frozen=True)
class CohortComparison:
    names: tuple[str, ...]
    pairings: tuple[Pairing, ...]
    overlaps: pd.DataFrame
    """first, second, test, direction, top, shared, expected, p."""


@dataclass(frozen=True)
class Unit:
    """The labelled samples of a cohort, or of a part of one."""

    cohort: Cohort
    identities: Integers
    """Equal for the same person in any cohort."""


def units_of(study: Study, split_by: str) -> list[Unit]:
    units = []
    for cohort, identities in zip(study.cohorts, _identities(study), strict=True):
        column = split_by and columns.find_column(cohort.sheet, split_by)
        parts = {
            f"{cohort.name}, {name}": members for name, members in (subgroups(cohort, column) if column else {}).items()
        }
        parts = {name: members for name, members in parts.items() if not members.all()}
        for name, members in ({cohort.name: cohort.is_labelled} | parts).items():
            unit = cohort.subset(members & cohort.is_labelled, name)
            if _has_people(unit, FEWEST_PER_GROUP):
                units.append(Unit(unit, identities[members & cohort.is_labelled]))
    return units


def _identities(study: Study) -> list[Integers]:
    """One person is anything linked by sample name, by subject, by a cohort's own grouping or by equal values."""
    rows = evenly_spaced(len(study.training.cpgs), CPGS_COMPARED)
    linked = find_copies(np.hstack([cohort.values[rows] for cohort in study.cohorts]))
    keys = [
        (sample, subjects.get(sample, f"\0{number} {sample}"), f"{number} {person}")
        for number, (cohort, subjects) in enumerate(zip(study.cohorts, study.subjects, strict=True))
        for sample, person in zip(cohort.samples, cohort.people, strict=True)
    ]
    for key in np.array(keys).T:
        linked |= key[:, None] == key
    identities = connected_components(linked.astype(np.int8), directed=False)[1]
    return np.split(identities, np.cumsum([len(cohort.people) for cohort in study.cohorts[:-1]], dtype=int))


def _has_people(cohort: Cohort, fewest: int) -> bool:
    return min(count_people(cohort.people, group) for group in (cohort.is_case, cohort.is_control)) >= fewest


def _untrained(trainer: Unit, units: list[Unit]) -> list[Cohort]:
    """The other units without anyone who was trained on. A cohort is not tested on its own parts, nor they on it."""
    related = (unit for unit in units if not _contains(unit.cohort, trainer.cohort))
    rests = (unit.cohort.subset(~np.isin(unit.identities, trainer.identities)) for unit in related)
    return [rest for rest in rests if _has_people(rest, FEWEST_PER_GROUP)]


def _contains(whole: Cohort, other: Cohort) -> bool:
    return set(other.samples) <= set(whole.samples)


def _pairings(shared: tuple[list[Unit], Recipe], number: int, progress: Progress) -> list[Pairing]:
    units, recipe = shared
    trainer, tests = units[number].cohort, _untrained(units[number], units)
    training = recipe.prepare(trainer)
    shortlist = recipe.shortlist(training, cross_validate_grid(training, recipe.grid_folds(trainer), progress))
    prepared = [training.prepare_new(test.values) for test in tests]
    evora_scores = tuned_scores({"evora": evora}, training, recipe.inner_folds(trainer), prepared)["evora"]
    found = []
    for test, theirs in zip(tests, evora_scores, strict=True):
        prediction = recipe.predict(shortlist, test.values)
        selection = steps.evaluate_selection("", test.name, prediction, test, slice(None))
        found.append(
            Pairing(
                trainer.name, selection, float(auc(prediction.scores, test.is_case)), float(auc(theirs, test.is_case))
            )
        )
    return found


def _overlaps(units: list[Unit]) -> pd.DataFrame:
    """Only between units that share nobody, and over the CpGs that both can test."""
    ranks, rows = [], []
    for unit in units:
        training = prepare_people(unit.cohort)
        lists = rank_lists(gather_evidence(training, training.everyone))
        ranks.append(pd.DataFrame({" ".join(name): rank for name, rank in lists.items()}, training.preparation.kept))
    for (first, ours), (second, theirs) in combinations(zip(units, ranks, strict=True), 2):
        if np.isin(first.identities, second.identities).any():
            continue
        ours, theirs = ours.align(theirs, join="inner")
        top = max(min(TOP_CPGS, len(ours) // 10), 1)
        for name in ours.columns:
            shared = len(ours[name].nsmallest(top).index.intersection(theirs[name].nsmallest(top).index))
            p = overlap_p(shared, top, top, len(ours))
            rows.append((first.cohort.name, second.cohort.name, *name.split(), top, shared, top**2 / len(ours), p))
    return pd.DataFrame(rows, columns=["first", "second", "test", "direction", "top", "shared", "expected", "p"])


def _compare(analysis: PredictAnalysis, progress: Progress) -> CohortComparison:
    settings = analysis.plan.settings
    units = units_of(steps.study_of(analysis), settings.split_by)
    trainers = [number for number, unit in enumerate(units) if _has_people(unit.cohort, FEWEST_PEOPLE_PER_GROUP)]
    tested = [number for number in trainers if _untrained(units[number], units)]
    pairings = tuple(chain(*map_independent(_pairings, (units, settings.recipe), tested, progress)))
    overlaps = _overlaps([units[number] for number in trainers])
    return CohortComparison(tuple(unit.cohort.name for unit in units), pairings, overlaps)


def _inputs(analysis: PredictAnalysis) -> object:
    return steps.study_and_recipe(analysis), analysis.plan.settings.split_by


COHORTS = Step("cohorts", "Training on each cohort in turn", CohortComparison, _compare, _inputs)


def auc_table(comparison: CohortComparison) -> pd.DataFrame:
    rows = [
        (each.training, each.selection.name, each.selection.n_samples, each.auc, each.evora_auc)
        for each in comparison.pairings
    ]
    return pd.DataFrame(rows, columns=["training", "test", "samples", "auc", "evora_auc"])
