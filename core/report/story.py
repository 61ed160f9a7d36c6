"""A project in words and figures, whichever methods it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
from core.sheet import columns
from core.study.study import Study, cohort_id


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


CHAPTERS = {
    "differences": Chapter(
        differences_notes.findings,
        methods_text.of_differences,
        differences_files.result_tables,
        differences_files.summary,
        (differences_charts.DIFFERENCES, further_charts.FURTHER, further_charts.REPLICATION),
        differences_files.FILE_NAMES,
        differences_files.genome_files,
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
    ),
    "ridge": Chapter(
        ridge_notes.findings,
        ridge_methods_text.of_ridge,
        ridge_files.result_tables,
        ridge_files.summary,
        (ridge_charts.COHORTS, ridge_charts.TRAINING),
        (*SCORING_FILES, "markers.csv"),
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
    ),
}


def chapters_of(kind: str) -> list[Chapter]:
    """The chapters that an analysis of this kind may have, before its outcome is known."""
    return [CHAPTERS[kind], *([CHAPTERS["ridge"]] if kind == "predict" else [])]


def all_figures(snapshot: Snapshot, in_order: Sequence[Method] = ()) -> dict[str, Entry]:
    """Every figure of a project by file name, each drawn when it is asked for.

    `in_order` puts the reported analyses in another order.
    """
    entries: dict[str, Entry] = {}
    for method in in_order or snapshot.reported:
        for catalogue in CHAPTERS[method.chapter].catalogues:
            entries |= catalogue.entries(method)
        entries |= published_charts.COMPARATORS.entries(method)
    entries |= published_charts.SCORES.entries(snapshot.reported[0])
    training = snapshot.examinations[0]
    return entries | study_charts.QUALITY.entries(training) | check_charts.CHECKS.entries(training.cohort)


def findings_of(methods: Sequence[Method]) -> list[str]:
    """The samples, the cautions, and each method's findings after an empty line."""
    findings = [line for method in methods for line in ("", *CHAPTERS[method.chapter].findings(method))]
    return [*sample_flow(methods[0].study), *quality_notes(methods[0]), *findings, *score_findings(methods)]


def score_findings(methods: Sequence[Method]) -> list[str]:
    """What the published scores show, each thing once."""
    return list(dict.fromkeys(note for method in methods for note in published_notes.findings(method)))


def sample_flow(study: Study) -> list[str]:
    """A paragraph for each cohort, and one for the design."""
    paragraphs = [
        " ".join(
            [
                f"{'Test' if number else 'Training'} cohort ({cohort_id(number)} in the files), "
                f"{study_notes.cohort_line(cohort.loaded, cohort)}.",
                *study_notes.sample_notes(cohort.loaded, cohort),
                *study_notes.file_notes(cohort.loaded),
            ]
        )
        for number, cohort in enumerate(study.cohorts)
    ]
    roles = f"The case is {quoted(study.groups.case)} and the control {quoted(study.groups.control)}. "
    if not study.groups.case:
        roles = f"The analysis was to {study.training.outcome.comparison}. "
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
