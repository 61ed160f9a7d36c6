import streamlit as st

from core.detection.signature import CASE_LIKE_ABOVE
from core.figures.detection import counts_figure
from core.figures.performance import scores_figure
from core.phrases import quoted
from core.project.project import find_project, list_projects
from core.workflow.claims import auc_with_interval
from core.workflow.detect import steps
from core.workflow.detect.plan import DetectPlan
from core.workflow.detect.transfer import transfer_step
from core.workflow.scoring import with_group_names
from core.workflow.steps import Analysis
from pages.widgets import display, work
from pages.widgets.navigation import DETECT, begin_step
from pages.widgets.performance import calls_view, indicator_table, roc_beside
from pages.widgets.text import caution, finding

corner = begin_step(
    DETECT, "transfer", "Apply this project's cutoff, classifier and signature to an independent study."
)
analysis: steps.DetectAnalysis = work.ready_analysis(DETECT)
projects = (find_project(listing.id, DetectPlan) for listing in list_projects() if listing.id != analysis.project.id)
others = {each.project.id: each for each in map(Analysis.of, filter(None, projects)) if each.plan.is_ready}
chosen = corner.selectbox(
    "The other study", list(others), None, lambda each: others[each].project.name, placeholder="Choose a project"
)
if chosen is None:
    st.info(
        "Load the other study as a project of its own (Start, then Start with my files), name its case, and choose "
        "it here."
    )
    st.stop()
other = others[chosen]
work.require(analysis, step := transfer_step(other))
transfer, groups = analysis.result(step), other.plan.roles.groups


def scores_chart() -> None:
    figure = scores_figure(transfer.scores, groups, CASE_LIKE_ABOVE, "Score (0 control mean, 1 case mean)")
    display.chart(figure, "The other study's samples, on this project's signature.")


def sites_view() -> None:
    display.chart(
        counts_figure(transfer.counts, groups), "Against the other study's own reference, at this project's cutoff."
    )
    if transfer.site_indicators.empty:
        st.info("Classifying sites takes at least 10 DMPs in each group of both studies.")
    else:
        indicator_table(transfer.site_indicators)
        st.caption(
            "Of sites, not people (Table 2 of Sanchez et al.). The intervals treat sites as independent, and run "
            "narrow."
        )


if (performance := transfer.performance) is None:
    caution("Too few of its cases and controls cover this project's signature to measure anything about people.")
else:
    claim = (
        "That is better than chance."
        if performance.beats_chance
        else "With this many people, chance could explain that."
    )
    (finding if performance.beats_chance else caution)(
        f"On {performance.n_people} people of {quoted(other.project.name)}, the AUC for {quoted(groups.case)} is "
        f"{auc_with_interval(performance.roc)}. {claim}"
    )
views = {
    "People": lambda: roc_beside(performance, scores_chart),
    "Calls and indicators": lambda: calls_view(performance, groups),
    "Sites": sites_view,
}
display.tabs(views, "transfer-view")
display.download_table(
    "Download the scores", "other_cohort_scores.csv", lambda: with_group_names(transfer.scores, groups)
)
