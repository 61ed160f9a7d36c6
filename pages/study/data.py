"""The Data page: loading cohorts, and giving the sheet's columns their roles."""

import streamlit as st

from core.detection.method import SignalDetection
from core.differences.site_testing import has_enough_people
from core.pipelines import loading
from core.pipelines.estimates import estimate
from core.pipelines.snapshot import Snapshot
from core.report import detect_notes, study_notes
from core.sheet import columns
from pages.widgets import annotation, cohorts, design, groups, over_time, questions, session, work
from pages.widgets.columns import columns_table
from pages.widgets.navigation import START, STUDY, begin_step, end_step
from pages.widgets.text import caution, finding, problem


def tests_section(snapshot: Snapshot) -> None:
    """Show the test cohorts, and a form to add one.

    They are shown even while the study is refused, since a test cohort may be the reason.
    """
    is_ready = not snapshot.why_not()
    st.subheader("Test cohorts", anchor=False)
    st.caption("Optional. Other people, in whom the sites are tested again and a finished model is tried.")
    for number in range(1, len(snapshot.plan.cohorts)):
        cohorts.heading(snapshot, number)
        if is_ready:
            design.test_phenotype_form(snapshot, number)
        with st.container(key=f"details-{number}", gap="xsmall"):
            cohorts.details(snapshot, number)
    if is_ready:
        design.test_labels_form(snapshot)
    with st.expander("Add a test cohort"):
        cohorts.files_form("test", "Load the test cohort", loading.add_test)


def readiness(snapshot: Snapshot) -> None:
    """Say that the study is ready, or what must be chosen, answered or mended first."""
    chosen = snapshot.settings.design
    if not chosen.is_complete:
        has_groups = columns.group_sizes(snapshot.loaded[0].sheet.get(chosen.phenotype, ()))
        first = (
            ""
            if has_groups
            else "choose the phenotype column (groups, a number or a time) or type each sample's group, and "
        )
        if why_not := snapshot.why_not_ready:
            problem(why_not)
        if design.has_numeric_phenotype(snapshot):
            st.info("Say what the phenotype column holds: a plain number, or a time to an event.")
        else:
            st.info(f"To compare groups, {first}say which group is the case. Quality and Explore need no labels.")
    elif questions.ask_first(snapshot):
        return
    elif why_not := snapshot.why_not_ready:
        problem(why_not)
    else:
        method = snapshot.method_of(snapshot.suggested)
        is_detection = isinstance(method, SignalDetection)
        notes = [f"Ready to {method.study.training.outcome.comparison}."]
        if is_detection:
            notes += [
                detect_notes.reference_note(method.study.training),
                detect_notes.support_note(method.study.training),
            ]
        is_too_small = is_detection and not has_enough_people(method.study.training)
        (caution if is_too_small else finding)(" ".join([*notes, estimate(method).note]))
        if snapshot.suggested == "differences":
            if method.groups.case:
                caution(f"Only Differences can take this study. {snapshot.why_not(snapshot.usual)}")
        elif snapshot.suggested != snapshot.usual:
            caution(study_notes.suggestion(snapshot))
        for note in method.study.notes:
            caution(note)


begin_step(STUDY, "data", "Load your files, and say what to compare.")
if (project := work.loaded_project()) and project.read_plan().cohorts:
    current = session.snapshot_of(project)
    with st.container():
        readiness(current)
    st.subheader("Training cohort" if current.plan.cohorts[1:] else "Your study", anchor=False)
    with st.container():
        cohorts.heading(current, 0)
    design.design_form(current)
    over_time.over_time_form(current)
    groups.merging_form(current)
    if not current.why_not():
        questions.sites_chosen_form(current)
        questions.answers_given(current)
        design.covariates_form(current)
    with st.container(key="columns"):
        columns_table(current)
    annotation.sites_form(current)
    with st.container(key="training-details", gap="xsmall"):
        cohorts.details(current, 0)
        with (
            more := st.expander("Annotation, and your own masks", key="own-files", on_change="rerun", type="compact")
        ):
            if more.open:
                annotation.details(current)
        with st.expander("Replace these files", type="compact"):
            cohorts.files_form("training", "Load the files", loading.set_training)
    tests_section(current)
    if not current.why_not_ready:
        end_step(STUDY, "data")
else:
    cohorts.files_form("training", "Load the files", loading.set_training)
    st.page_link(START, label="No files at hand? Start has demos.")
