"""The line that leads every page of results, and what stands beside its figure."""

import streamlit as st

from core.differences.site_testing import SiteTesting
from core.method import Method
from core.msspca.method import MsSpca
from core.pipelines import edits
from core.pipelines.snapshot import Snapshot
from core.prediction.method import RidgePrediction
from core.quality.examination import Examination
from core.report.key_results import Claim, claim_of, numbers_of
from pages.widgets import questions, session, work
from pages.widgets.display import Aside
from pages.widgets.settings import save
from pages.widgets.text import lead


def show_verdict(method: Method, number: int = 0) -> Aside:
    """Draw a method's verdict on a cohort in a line. Returns its numbers, and the rest of what it says."""
    claim = _claim(method, number)
    lead(claim.line, claim.label, "green" if claim.is_clear else "orange")
    if method.needs_outcome and method.verdict.caveat == "unasked" and (project := session.current_project()):
        questions.sites_chosen_form(Snapshot.of(project))
    rest = [each for each in claim.rest if each]
    return Aside(numbers_of(method, number), [] if claim.is_clear else rest, rest if claim.is_clear else [])


def show_step(method: Method, line: str) -> Aside:
    """Draw what a step found in a line, behind the method's verdict. Returns the verdict's reason, unless it is clear.

    MS-SPCA's verdict takes the whole analysis, so its earlier steps do not wait for it.
    """
    if isinstance(method, MsSpca) and not method.is_done(MsSpca.predictions):
        lead(line, "No verdict yet", "gray")
        return Aside(notes=["The verdict comes with Performance. Nothing on this page is a claim."])
    claim = _claim(method, 0)
    lead(line, claim.label, "green" if claim.is_clear else "orange")
    return Aside(cautions=[] if claim.is_clear else [" ".join([claim.line, *claim.rest])])


def _claim(method: Method, number: int) -> Claim:
    if isinstance(method, MsSpca):
        work.require(method, MsSpca.verdict, MsSpca.score_evidence)
    elif isinstance(method, RidgePrediction):
        work.require(method, *method.first_steps)
    elif isinstance(method, SiteTesting):
        work.require(method, type(method).verdict, SiteTesting.site_summary)
    if method.needs_outcome:
        work.require(method.examinations[0], *Examination.checks())
    return claim_of(method, number)


def enter_in_report(snapshot: Snapshot, method: Method) -> None:
    """Add a method to the report, and run the page again if it was not there."""
    if method.kind not in snapshot.plan.methods:
        save(snapshot, edits.report_on, [*snapshot.plan.methods, method.kind])
        st.rerun()
