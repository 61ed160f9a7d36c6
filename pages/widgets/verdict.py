"""The verdict, which leads every page of results."""

import streamlit as st

from core.differences.site_testing import SiteTesting
from core.method import Method
from core.msspca.method import MsSpca
from core.pipelines import edits
from core.pipelines.snapshot import Snapshot
from core.prediction.method import RidgePrediction
from core.quality.examination import Examination
from core.report import verdict_notes
from pages.widgets import questions, session, work
from pages.widgets.settings import save
from pages.widgets.text import verdict_box


def show_verdict(method: Method) -> None:
    """Show a method's verdict, worked out first if need be.

    MS-SPCA's takes the whole analysis, so its earlier steps do not wait for it.
    """
    if isinstance(method, MsSpca):
        if not method.is_done(MsSpca.predictions):
            st.caption("No verdict yet: it comes with Performance. Nothing on this page is a claim.")
            return
        work.require(method, MsSpca.verdict, MsSpca.score_evidence)
    elif isinstance(method, RidgePrediction):
        work.require(method, *method.first_steps)
    else:
        work.require(method, type(method).verdict, SiteTesting.site_summary)
    work.require(method.examinations[0], *Examination.checks())
    label, _, note = verdict_notes.headline(method).partition(". ")
    verdict_box(note, label, verdict_notes.is_clear(method))
    if method.verdict.caveat == "unasked" and (project := session.current_project()):
        questions.sites_chosen_form(Snapshot.of(project))


def enter_in_report(snapshot: Snapshot, method: Method) -> None:
    """Add a method to the report, and run the page again if it was not there."""
    if method.kind not in snapshot.plan.methods:
        save(snapshot, edits.report_on, [*snapshot.plan.methods, method.kind])
        st.rerun()
