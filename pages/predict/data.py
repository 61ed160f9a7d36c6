from dataclasses import replace
from functools import partial

import streamlit as st

from core.phrases import quoted
from core.study.assembly import Design, unknown_labels
from core.workflow import estimates
from core.workflow.predict import plan as plans
from core.workflow.predict.steps import PredictAnalysis, study_of
from pages.predict import cohort_widgets as widgets
from pages.widgets import session, work
from pages.widgets.demo import demo_button
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.settings import save
from pages.widgets.text import finding


def save_design(analysis: PredictAnalysis, design: Design) -> None:
    if design != analysis.plan.settings.design:
        settings = replace(analysis.plan.settings, design=design)
        save(analysis, partial(plans.change_settings, analysis.project, settings))
        st.stop()


def training_section(analysis: PredictAnalysis) -> None:
    training = plans.load_cohort(analysis.project.data, analysis.plan.cohorts[0])
    widgets.cohort_summary(analysis, 0, study_of(analysis).training if analysis.plan.is_ready else None)
    design = widgets.design_form(analysis, training)
    with st.expander("Replace the training cohort"):
        widgets.cohort_form("training", plans.set_training, sheet_optional=False)
    if not design.case:
        lead.info(
            "To go on, say which group is the case." if design.phenotype else "To go on, choose the phenotype column."
        )
        if analysis.plan.is_ready:
            lead.caption("Until then, the project keeps its earlier choice.")
        st.stop()
    save_design(analysis, design)


def tests_section(analysis: PredictAnalysis) -> None:
    study = study_of(analysis)
    st.subheader("Test cohorts", anchor=False)
    st.caption("Optional. Other people, scored by the finished model. Their labels, if any, only measure how it did.")
    for number, cohort in enumerate(study.tests, 1):
        widgets.cohort_summary(analysis, number, cohort)
    unknown = [label for cohort in study.tests for label in unknown_labels(cohort)]
    save_design(analysis, widgets.test_labels_form(analysis, unknown))
    with st.expander("Add a test cohort"):
        widgets.cohort_form("test", plans.add_test, sheet_optional=True)
    shared = f", on the {len(study.training.cpgs):,} CpGs that all cohorts list" if study.tests else ""
    with lead:
        groups, needs = study.groups, estimates.of_prediction(analysis).note
        finding(f"Ready to learn {quoted(groups.case)} against {quoted(groups.control)}{shared}. {needs}")


begin_step(PREDICT, "data", "Decide which samples teach the model, and which test it.")
project, lead = work.loaded_project(PREDICT), st.container()

st.subheader("Training cohort", anchor=False)
if project and (current := session.analysis_of(project)).plan.cohorts:
    training_section(current)
    tests_section(current)
    end_step(PREDICT, "data")
else:
    widgets.cohort_form("training", plans.set_training, sheet_optional=False)
    st.divider()
    st.markdown("No files at hand? The demo has four simulated cohorts of rising severity.")
    demo_button(PREDICT)
