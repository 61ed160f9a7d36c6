"""The questions that a study must answer before anything is claimed from it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from core.digests import digest
from core.outcomes.visits import MOST_VISITS
from core.pipelines import edits, roles
from core.pipelines.snapshot import Snapshot
from core.quality.examination import Examination
from core.study.design import NO_COLUMN, Design
from core.study.questions import Question, event_question, open_questions, visit_question
from pages.widgets.settings import change_design, edit_design, on_change, save
from pages.widgets.tab import queued
from pages.widgets.text import as_code, question_box

MOST_VISITS_OFFERED = 6
SITES_CHOSEN = {
    "here": "Yes, they are top CpGs from these samples",
    "elsewhere": "No: they are all that was measured, or come from other people, a paper or a fixed assay",
}


def ask_first(snapshot: Snapshot) -> bool:
    """Shows the first open question, if there is one, with a button for each answer."""
    if snapshot.why_not() or not (questions := open_questions(snapshot.study)):
        return False
    question = questions[0]
    question_box(question.cause)
    with st.container(horizontal=True):
        for label, answer in _answers(snapshot, question).items():
            st.button(label, f"answer-{digest(question, label)}", on_click=queued(answer))
    return True


def _answers(snapshot: Snapshot, question: Question) -> dict[str, Callable[[], None]]:
    change = partial(change_design, snapshot, by_button=True)
    column = question.column
    if question.topic == "cell line":
        return {
            "Yes, each is a separate culture": partial(change, partial(replace, join_by_snps=False)),
            "No, each genotype is one person": partial(change, partial(replace, join_by_snps=True)),
        }
    if question.topic == "subject":
        return {
            "Yes, from one person": partial(change, roles.with_role, column, "subject"),
            "No, from different people": partial(change, partial(replace, has_no_subjects=True)),
        }
    if question.topic == "clusters":
        return {
            "Yes, from these data": partial(change, partial(replace, clusters_made="here")),
            "No, from other data": partial(change, partial(replace, clusters_made="elsewhere")),
        }
    if question.topic == "type":
        return {
            "It is a number": partial(change, roles.with_type, column, "number"),
            "It is a category": partial(change, roles.with_type, column, "category"),
            "Do not use it": partial(change, roles.with_role, column, "unused"),
        }
    if question.topic == "event":
        return {
            "Test survival": partial(change, Design.with_event, column),
            "No time is censored: test it as a number": partial(edit_design, snapshot, event=NO_COLUMN),
        }
    visits = snapshot.study.training.variables.get(column)
    answers: dict[str, Callable[[], None]] = {}
    if visits is not None and visits.nunique() <= MOST_VISITS:
        answers["Compare each person's change"] = partial(change, Design.with_visits, column)
    answers["Average them"] = partial(edit_design, snapshot, visit=NO_COLUMN)
    if visits is not None and visits.nunique() <= MOST_VISITS_OFFERED:
        for visit in visits.dropna().unique():
            others = dict.fromkeys(visits.index[visits != visit], True)
            answers[f"Use only {as_code(str(visit))}"] = partial(
                save, snapshot, edits.exclude, 0, others, by_button=True
            )
    return answers


def answers_given(snapshot: Snapshot) -> None:
    """Show the answers on visits and events, each as a tick so that it can be taken back."""
    design = snapshot.settings.design
    training = snapshot.study.training
    given = {
        "visit": (
            design.visit == NO_COLUMN and visit_question(training),
            "Average each person's samples, though they differ in {}",
        ),
        "event": (design.event == NO_COLUMN and event_question(training), "No time is censored, whatever {} says"),
    }
    if design.clusters_made:
        saving = on_change(
            "clusters-made", lambda is_on: edit_design(snapshot, clusters_made="here" if is_on else "elsewhere")
        )
        st.checkbox("The clusters were made from these data", design.clusters_made == "here", **saving)
    for topic, (question, label) in given.items():
        if question:
            untick = on_change(f"answered-{topic}", partial(_take_back, snapshot, topic))
            st.checkbox(label.format(as_code(question.column or "name")), True, **untick)


def _take_back(snapshot: Snapshot, topic: str, is_ticked: bool) -> None:
    edit_design(snapshot, **{topic: NO_COLUMN if is_ticked else ""})


def sites_chosen_form(snapshot: Snapshot) -> None:
    """Ask whether the CpGs were picked on these samples, if they are very few or nearly all of them differ."""
    saved = snapshot.settings.design.sites_chosen
    examined = snapshot.examinations[0]
    look_picked = examined.is_done(Examination.sites_look_picked) and examined.sites_look_picked
    if not (saved or snapshot.study.has_very_few_cpgs or look_picked):
        return
    n_sites = f"{len(snapshot.loaded[0].sites):,}"
    st.radio(
        f"Were these {n_sites} CpGs chosen by comparing these same samples?",
        list(SITES_CHOSEN),
        list(SITES_CHOSEN).index(saved) if saved else None,
        SITES_CHOSEN.__getitem__,
        **on_change("sites-chosen", lambda chosen: edit_design(snapshot, sites_chosen=chosen or "")),
    )
    if saved != "elsewhere":
        st.caption(
            "CpGs that were picked for differing here separate these groups even on noise, so nothing is claimed."
        )
