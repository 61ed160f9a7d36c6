"""The page of simulated bisulfite studies: power, false discoveries and the paper's Table 1."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.figures.simulation import power_figure, studies_figure
from core.pipelines.demos import load_simulated
from core.project.home import private_folder
from core.project.store import Store
from core.report.simulation_notes import curve_name, curve_note, fixed_parts, power_note
from core.simulation.counts import Simulation
from core.simulation.studies import SITES_FOR_CURVE, SimulationSettings, SimulationStudy
from pages.widgets import display, session, work
from pages.widgets.navigation import SHARE, STUDY, begin_step
from pages.widgets.text import caution, finding, lead

CURVE_PLAN = "curve_plan"
OWN_PLAN = "simulation_plan"
PAPER_PLAN = "paper_plan"
NULL_NOISE_SPREAD = 0.2
NULL_REPEATS = 10
POWER_SHARES = {
    "power": "Shared sites: found",
    "false_share": "Shared sites: false",
    "dmp_power": "A case's DMPs: found",
    "dmp_false_share": "A case's DMPs: false",
}
NULL_SHARES = {"site_accuracy_with_log_p": "Site accuracy, as published", "site_accuracy": "Without log P"}
PAPER_COLUMNS: dict[str, Any] = {
    "per_group": "Trained on, per group",
    "test": "Tested by",
    "mean_tv": "Mean TV",
    **{
        name: st.column_config.NumberColumn(title, format="%.3f")
        for name, title in {
            "tv_cut": "Cut on |TV|",
            "hellinger_cut": "Cut on H",
            "accuracy": "Accuracy",
            "sensitivity": "Sensitivity",
            "specificity": "Specificity",
            "fdr": "FDR",
            "paper_cut": "Paper's cut",
            "paper_accuracy": "Paper's accuracy",
        }.items()
    },
}


def study_of(plan: SimulationSettings) -> SimulationStudy:
    """The simulation of a plan, with its results kept in the data directory."""
    return SimulationStudy(plan, Store(private_folder("simulations") / "results"))


def slider(label: str, low: Any, high: Any, start: Any, step: Any = None) -> Any:
    """Draw a slider that keeps its value between the tabs."""
    return st.slider(label, low, high, start, step, key=f"simulation-{label}", persist_state="session", width=280)


def changes_form() -> Simulation:
    """Draw the sliders of depth and true change, and return their design."""
    return Simulation(
        depth=slider("Reads per site", 5, 100, 25),
        effect=slider("Change in level", 0.05, 0.7, 0.35, 0.05),
        changed_share=slider("Regions changed (%)", 1, 20, 3) / 100,
    )


def design_form() -> Simulation:
    """Draw the sliders and the buttons that start a simulation, and return the sliders' design."""
    with st.container(horizontal=True):
        sizes = slider("Cases", 2, 30, 5), slider("Controls", 2, 30, 5), slider("Reference individuals", 0, 10, 3)
        design = replace(changes_form(), n_cases=sizes[0], n_controls=sizes[1], n_reference=sizes[2])
    with st.container(horizontal=True):
        if st.button("Simulate", type="primary"):
            st.session_state[OWN_PLAN] = SimulationSettings(design)
        if st.button("Simulate with no true difference"):
            st.session_state[OWN_PLAN] = SimulationSettings(without_difference(design), NULL_REPEATS)
    return design


def curve_view() -> None:
    """Draw the power against the number of people, for the sliders' design and the earlier ones."""
    plot, side = st.columns(display.MAIN_AND_SIDE)
    with side:
        design = changes_form()
        if st.button("Draw its curve", type="primary") or CURVE_PLAN not in st.session_state:
            st.session_state[CURVE_PLAN] = SimulationSettings(design)
    with plot:
        work.require(study := study_of(st.session_state[CURVE_PLAN]), SimulationStudy.curve)
        lead(curve_note(study.curve), "Simulated", "blue")
        curves = {curve_name(each): each for each in (study.curve, *reversed(study.earlier_curves()))}
        display.figure(power_figure(curves), "Power", "Each line is one design. The latest seven are kept.")
    fixed = fixed_parts(Simulation(n_sites=SITES_FOR_CURVE))
    st.text(f"Each point is the mean of {study.settings.repeats} simulated studies of two equal groups. {fixed}")
    display.download_table("Download the curves", "simulated_power.csv", lambda: pd.concat(curves.values()), "")


def without_difference(design: Simulation) -> Simulation:
    """The design with no true change, and with people who differ in their noise."""
    return replace(design, changed_share=0, noise_spread=NULL_NOISE_SPREAD)


def own_view() -> None:
    """Show the power and false discoveries of the user's design."""
    design = design_form()
    if not (plan := st.session_state.get(OWN_PLAN)):
        st.info(f"Each study has {Simulation.n_sites:,} simulated sites, and the true changes are known.")
        return
    work.require(study := study_of(plan), SimulationStudy.power)
    if plan.design not in (design, without_difference(design)):
        caution("The sliders have moved since this was simulated. Press Simulate for their design.")
    table = study.power
    finding(power_note(table, plan.design))
    display.figure(
        studies_figure(table, POWER_SHARES if plan.design.changed_share else NULL_SHARES),
        "Simulated studies",
        "Each dot is a simulated study; bars are medians.",
    )
    with st.container(horizontal=True):
        display.download_table("Download the numbers", "simulated_studies.csv", lambda: table, "")
        if st.button("Open the first study in the app"):
            project = session.new_project()
            work.start_loading(project, partial(load_simulated, project, plan.design))
            STUDY.go_to("data")


def paper_view() -> None:
    """Offer to work out the paper's Table 1, and show it."""
    st.markdown(
        "The simulator of Sanchez et al. 2019 draws cases and controls from different distributions at **every** site. "
        "It has no true DMPs to find, and its parameters are partly our inference."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        n_sites = st.selectbox(
            "Sites (the paper has a million)",
            (20_000, 100_000, 1_000_000),
            format_func="{:,}".format,
            width=260,
            key="paper-sites",
            persist_state="session",
        )
        if st.button("Compute Table 1", type="primary"):
            st.session_state[PAPER_PLAN] = SimulationSettings(Simulation(n_sites=n_sites))
    if plan := st.session_state.get(PAPER_PLAN):
        work.require(study := study_of(plan), SimulationStudy.table_1)
        table = study.table_1
        st.text(f"Computed on {plan.design.n_sites:,} sites.")
        st.dataframe(table, column_config=PAPER_COLUMNS, hide_index=True, height="content")
        st.caption(
            "These classify sites, with log P. The paper calls its cut-points divergences, but they lie on the "
            "scale of |TV|."
        )
        display.download_table(
            "Download the table", "simulated_table_1.csv", lambda: table.assign(n_sites=plan.design.n_sites), ""
        )


begin_step(SHARE, "simulation", "Plan a bisulfite study, or see what the method does when the truth is known.")
views = {"How many people?": curve_view, "One design in full": own_view, "Table 1 of Sanchez et al.": paper_view}
display.tabs(views, "simulation-view")
