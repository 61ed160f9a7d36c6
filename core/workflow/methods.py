"""The two methods behind one face, for whatever treats them alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from core.project.project import Project
from core.report.story import Makers, Story
from core.study.samples import Groups
from core.workflow import estimates
from core.workflow.detect import batch as detect_batch
from core.workflow.detect import plan as detect_plan
from core.workflow.detect import presentation as detect_presentation
from core.workflow.detect import results as detect_results
from core.workflow.detect import steps as detect_steps
from core.workflow.detect.rivals import RIVALRY
from core.workflow.predict import batch, plan, presentation, results, steps
from core.workflow.predict.cohorts import COHORTS
from core.workflow.steps import Analysis, Announce, Step


@dataclass(frozen=True)
class Method:
    plan_type: type[Any]
    steps: Sequence[Step[Any, Any]]
    further_steps: Sequence[Step[Any, Any]]
    """Those that run only when their page is opened."""
    model_step: Step[Any, Any]
    estimate: Callable[[Analysis[Any]], estimates.Estimate]
    build_demo: Callable[[Project[Any], Announce], None]
    change_settings: Callable[[Project[Any], Any], None]
    groups: Callable[[Analysis[Any]], Groups]
    tables: Callable[[Analysis[Any]], dict[str, pd.DataFrame]]
    other_files: Callable[[Analysis[Any]], dict[str, bytes]]
    figures: Callable[[Analysis[Any]], Makers]
    story: Callable[[Analysis[Any]], Story]
    file_names: Sequence[str]
    figure_names: str
    """A pattern. These two let a run refuse to overwrite a user's file before any work is done."""


METHODS = {
    "predict": Method(
        plan.PredictPlan,
        results.ALL_STEPS,
        (steps.ADJUSTED, COHORTS),
        steps.MODEL,
        estimates.of_prediction,
        batch.build_demo,
        plan.change_settings,
        lambda analysis: steps.study_of(analysis).groups,
        results.result_tables,
        results.other_files,
        presentation.figures,
        presentation.story,
        results.FILE_NAMES,
        presentation.FIGURE_NAMES,
    ),
    "detect": Method(
        detect_plan.DetectPlan,
        detect_results.ALL_STEPS,
        (RIVALRY, detect_steps.DEPTH_CAPS),
        detect_steps.MODEL,
        estimates.of_detection,
        detect_batch.build_demo,
        detect_plan.change_settings,
        lambda analysis: analysis.plan.roles.groups,
        detect_results.result_tables,
        detect_results.other_files,
        detect_presentation.figures,
        detect_presentation.story,
        detect_results.FILE_NAMES,
        detect_presentation.FIGURE_NAMES,
    ),
}


def method_of(analysis: Analysis[Any]) -> Method:
    return METHODS[analysis.plan.kind]
