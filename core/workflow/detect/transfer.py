"""One study's cutoff, classifier and signature, applied to another."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from core.detection.classifiers import case_log_odds
from core.detection.dmps import dmp_counts
from core.detection.monte_carlo import has_enough_rows
from core.detection.potential import find_potential, stack_rows
from core.errors import InputError
from core.evaluation.indicators import indicators
from core.evaluation.performance import Performance, assess
from core.phrases import listed
from core.progress import Progress
from core.saved_models.new_samples import levels_by_id
from core.study.columns import label_key
from core.study.likeness import find_copies
from core.workflow.detect import steps
from core.workflow.detect.people import roles_of
from core.workflow.detect.plan import DetectPlan
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.steps import Analysis, Step


@dataclass(frozen=True)
class Transfer:
    counts: pd.DataFrame
    site_indicators: pd.DataFrame
    scores: pd.DataFrame
    performance: Performance | None


def transfer_step(other: DetectAnalysis) -> Step[DetectPlan, Transfer]:
    """This project's cutoff, site classifier and signature, applied to the samples of another."""

    def inputs(analysis: DetectAnalysis) -> object:
        return steps.with_settings("cutoff_method", "cutoff")(analysis), other.plan.samples, other.plan.settings.design

    return Step(
        "transfer",
        "Applying the model to the other study",
        Transfer,
        partial(_transfer, other),
        inputs,
        (steps.CUTOFFS, steps.MODEL),
    )


def _transfer(other: DetectAnalysis, analysis: DetectAnalysis, progress: Progress) -> Transfer:
    ours, cutoff, potential = analysis.plan.settings, steps.cutoff_of(analysis), analysis.result(steps.POTENTIAL)
    if not (model := analysis.result(steps.MODEL)):
        raise InputError(
            "This project has no model: too few sites recur among its cases.", "There is nothing to apply."
        )
    if other.plan.has_matrix != analysis.plan.has_matrix:
        raise InputError(
            "One study has read counts and the other betas, so their divergences differ in scale.",
            "Use Score new samples instead.",
        )
    same_way = replace(other.plan.settings, filters=ours.filters, divergence=ours.divergence)
    other = Analysis(other.project, replace(other.plan, settings=same_way))
    other.run([steps.PROFILES], lambda _: progress)
    roles, reads = roles_of(other), steps.reads_of(other)
    known = roles.is_labelled
    levels = levels_by_id(reads, model.ids)[:, known]
    _check_independent(analysis, other, np.hstack([levels_by_id(steps.reads_of(analysis), model.ids), levels]))

    theirs = find_potential(other.result(steps.PROFILES), roles.is_case[known], {}, potential.tv_cut)
    training = stack_rows(potential, steps.reads_of(analysis).counts.sites, cutoff, steps.ROWS_FOR_CUTOFF)
    rows, names, site_indicators = (
        stack_rows(theirs, reads.counts.sites, cutoff, steps.ROWS_FOR_CUTOFF),
        steps.predictors_of(analysis),
        pd.DataFrame(),
    )
    if has_enough_rows(training.is_case) and has_enough_rows(rows.is_case):
        odds = case_log_odds(
            ours.sites.classifier,
            training.matrix(names)[None],
            training.is_case,
            rows.matrix(names)[None],
            ours.sites.components,
        )
        site_indicators = indicators(odds[0] > 0, rows.is_case, np.arange(len(rows.is_case)))
    scores = (
        model.score(levels)
        .assign(sample=theirs.samples, group=np.array(roles.names)[known])
        .drop(columns="probability")
    )
    scored = scores["score"].notna().to_numpy()
    own = scores["score"].to_numpy()[scored]
    performance = assess(
        own,
        own > model.card.cutoff,
        theirs.is_case[scored],
        roles.people[known][scored],
        cross_validated=False,
        seed=ours.seed,
    )
    return Transfer(
        dmp_counts(theirs, cutoff), site_indicators, scores[["sample", "score", "call", "group", "reason"]], performance
    )


def _check_independent(analysis: DetectAnalysis, other: DetectAnalysis, levels: np.ndarray) -> None:
    """`levels` has all of this study's samples, then the other's cases and controls."""
    roles, n_own = roles_of(other), len(roles_of(analysis).people)
    subjects = [
        each.plan.roles.sheet.get(each.plan.settings.design.subject, pd.Series("", each.plan.roles.samples)).map(
            label_key
        )
        for each in (analysis, other)
    ]
    by_subject = subjects[1].isin(set(subjects[0]) - {""})[roles.is_labelled]
    if len(seen := by_subject.index[by_subject.to_numpy() | find_copies(levels)[:n_own, n_own:].any(axis=0)]):
        raise InputError(
            f"{listed(seen)} also took part in this project. Testing on them would flatter the model.",
            "Exclude them from the other project first.",
        )
