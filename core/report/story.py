"""A project in words and figures, whichever methods it has."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from core.method import Method
from core.phrases import listed, quoted
from core.pipelines.snapshot import Snapshot
from core.report import (
    check_charts,
    check_notes,
    detect_charts,
    detect_files,
    detect_notes,
    differences_charts,
    differences_files,
    differences_notes,
    explore_charts,
    explore_notes,
    further_charts,
    methods_text,
    predict_charts,
    predict_files,
    predict_notes,
    published_charts,
    published_notes,
    ridge_charts,
    ridge_files,
    ridge_methods_text,
    ridge_notes,
    study_charts,
    study_notes,
)
from core.report.catalogue import Catalogue, Entry
from core.report.study_files import SCORING_FILES
from core.scoring import Predictor
from core.sheet import columns
from core.study.study import Study, cohort_id

MAIN_FIGURES = 6


@dataclass(frozen=True)
class Chapter:
    """What one method adds. Each function takes that method."""

    findings: Callable[[Any], list[str]]
    methods: Callable[[Any], dict[str, str]]
    tables: Callable[[Any], dict[str, pd.DataFrame]]
    summary: Callable[[Any], dict[str, object]]
    catalogues: tuple[Catalogue, ...]
    file_names: tuple[str, ...]
    """Of those that it may write under default options, besides the files that every run has."""
    other_files: Callable[[Any], dict[str, bytes]] = lambda _: {}
    details: Callable[[Any], list[str]] = lambda _: []
    """Further findings, for the report's supplement."""

    def all_findings(self, method: Method) -> list[str]:
        """The findings, and then the details."""
        return list(filter(None, [*self.findings(method), *self.details(method)]))


CHAPTERS = {
    "differences": Chapter(
        differences_notes.findings,
        methods_text.of_differences,
        differences_files.result_tables,
        differences_files.summary,
        (differences_charts.DIFFERENCES, further_charts.FURTHER, further_charts.REPLICATION),
        differences_files.FILE_NAMES,
        differences_files.genome_files,
        differences_notes.details,
    ),
    "predict": Chapter(
        predict_notes.findings,
        methods_text.of_prediction,
        predict_files.result_tables,
        predict_files.summary,
        (
            study_charts.PERFORMANCE,
            study_charts.ASSAYS,
            predict_charts.CHECKS,
            predict_charts.TRAINING,
            predict_charts.SELECTION,
            predict_charts.COHORTS,
        ),
        (*SCORING_FILES, *predict_files.FILE_NAMES),
        details=predict_notes.details,
    ),
    "ridge": Chapter(
        ridge_notes.findings,
        ridge_methods_text.of_ridge,
        ridge_files.result_tables,
        ridge_files.summary,
        (ridge_charts.COHORTS, ridge_charts.TRAINING),
        (*SCORING_FILES, "markers.csv"),
        details=ridge_notes.details,
    ),
    "explore": Chapter(
        explore_notes.findings,
        explore_notes.methods,
        explore_notes.result_tables,
        explore_notes.summary,
        (explore_charts.EXPLORE,),
        explore_notes.FILE_NAMES,
    ),
    "detect": Chapter(
        detect_notes.findings,
        methods_text.of_detection,
        detect_files.result_tables,
        detect_files.summary,
        (
            study_charts.PERFORMANCE,
            study_charts.ASSAYS,
            detect_charts.FITS,
            detect_charts.DMPS,
            detect_charts.TEST_SITES,
        ),
        (*SCORING_FILES, *detect_files.FILE_NAMES),
        detect_files.genome_files,
        detect_notes.details,
    ),
}


def chapters_of(kind: str) -> list[Chapter]:
    """The chapters that an analysis of this kind may have, before its outcome is known."""
    return [CHAPTERS[kind], *([CHAPTERS["ridge"]] if kind == "predict" else [])]


def in_order(snapshot: Snapshot) -> list[Method]:
    """The reported analyses as a paper would order them: Differences, the predictors, and then Explore."""
    return sorted(snapshot.reported, key=lambda method: (method.kind == "explore", method.kind != "differences"))


def main_figures(snapshot: Snapshot) -> list[str]:
    """The names of up to six figures that a paper would print. The analyses take turns, a predictor first."""
    by_method = []
    for method in sorted(in_order(snapshot), key=lambda each: not isinstance(each, Predictor)):
        entries = {
            name: each for own in CHAPTERS[method.chapter].catalogues for name, each in own.entries(method).items()
        }
        names = [name for name, each in entries.items() if each.is_main]
        by_method.append(sorted(names, key=lambda name: bool(re.search(r"test(?!1_)\d", name))))
    return list(dict.fromkeys(filter(None, chain(*zip_longest(*by_method)))))[:MAIN_FIGURES]


def all_figures(snapshot: Snapshot) -> dict[str, Entry]:
    """Every figure of a project by file name, each drawn when it is asked for."""
    entries: dict[str, Entry] = {}
    for method in in_order(snapshot):
        for catalogue in CHAPTERS[method.chapter].catalogues:
            entries |= catalogue.entries(method)
        entries |= published_charts.COMPARATORS.entries(method)
    entries |= published_charts.SCORES.entries(snapshot.reported[0])
    training = snapshot.examinations[0]
    return entries | study_charts.QUALITY.entries(training) | check_charts.CHECKS.entries(training.cohort)


def findings_of(methods: Sequence[Method]) -> list[str]:
    """The samples, the cautions, and each method's findings after an empty line."""
    findings = [line for method in methods for line in ("", *CHAPTERS[method.chapter].all_findings(method))]
    return [*sample_flow(methods), *quality_notes(methods[0]), *findings, *score_findings(methods)]


def score_findings(methods: Sequence[Method]) -> list[str]:
    """What the published scores show, each thing once."""
    return list(dict.fromkeys(note for method in methods for note in published_notes.findings(method)))


def sample_flow(methods: Sequence[Method]) -> list[str]:
    """A paragraph for each cohort, and one for the design."""
    study = methods[0].study
    paragraphs = [
        " ".join(
            [
                (
                    f"{'Test' if number else 'Training'} cohort ({cohort_id(number)} in the files), "
                    if study.tests
                    else ""
                )
                + f"{study_notes.cohort_line(cohort.loaded, cohort)}.",
                *study_notes.sample_notes(cohort.loaded, cohort),
                *study_notes.file_notes(cohort.loaded),
            ]
        )
        for number, cohort in enumerate(study.cohorts)
    ]
    roles = f"The case is {quoted(study.groups.case)} and the control {quoted(study.groups.control)}. "
    if not study.groups.case:
        outcome = study.training.outcome
        tests_sites = any(method.kind == "differences" for method in methods)
        roles = f"The analysis was to {outcome.comparison}. " if tests_sites else f"The outcome: {outcome.definition}. "
    design = f"{roles}Age column: {_age_column(study)}. Subject column: {study.design.subject or 'none'}."
    return [*paragraphs, *filter(None, [check_notes.masks_note(study)]), *study.notes, design]


def _age_column(study: Study) -> str:
    training = study.training
    is_missing = np.isnan(training.ages)
    if is_missing.all():
        named = [name for name, each in training.columns.items() if columns.is_age(name) and each.type != "number"]
        return f"none, since {listed(named)} holds no numbers" if named else "none"
    column = columns.find_column(training.sheet, study.design.age)
    return (
        f"{column} (missing for {is_missing.sum()} of {len(is_missing)} samples)" if is_missing.any() else str(column)
    )


def quality_notes(method: Method) -> list[str]:
    """A paragraph on each cohort's quality, with its cautions first."""
    return [
        " ".join(
            [
                f"{quoted(each.cohort.name)}:",
                *study_notes.quality_cautions(each),
                study_notes.quality_note(each),
                *check_notes.findings(each.cohort),
            ]
        )
        for each in method.examinations
    ]
