"""The pages, their order, and the buttons that lead from one to the next."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from core.workflow.detect.plan import DetectPlan
from core.workflow.predict.plan import PredictPlan
from pages.widgets import session

PAGES = Path(__file__).resolve().parents[1]
START, SCORE, FIGURES = PAGES / "home.py", PAGES / "score.py", PAGES / "figures.py"


@dataclass(frozen=True)
class Route:
    """The numbered steps that answer one question."""

    title: str
    plan_type: type[Any]
    steps: dict[str, str]
    """File stem and title."""
    extras: dict[str, str]
    """Pages to visit in any order, once the steps are done."""

    def page(self, stem: str) -> Path:
        return PAGES / self.plan_type.kind / f"{stem}.py"  # type: ignore[no-any-return]

    def go_to(self, stem: str) -> NoReturn:
        st.switch_page(self.page(stem), query_params=session.address_of(self.plan_type))

    def heading(self, stem: str) -> str:
        return self.extras.get(stem) or f"{list(self.steps).index(stem) + 1}. {self.steps[stem]}"


PREDICT = Route(
    "Predict a phenotype",
    PredictPlan,
    {
        "data": "Data",
        "quality": "Quality",
        "ranking": "CpG ranking",
        "grid": "Model grid",
        "selection": "Model selection",
        "performance": "Performance",
    },
    {"checks": "Further checks", "cohorts": "Compare cohorts", "genes": "Genes"},
)
DETECT = Route(
    "Detect a signal",
    DetectPlan,
    {
        "data": "Data",
        "quality": "Quality",
        "fits": "Divergence fits",
        "cutoff": "Cutoff",
        "dmps": "DMPs",
        "performance": "Performance",
    },
    {"genes": "Genes and regions", "rivals": "Rival tests", "transfer": "Another cohort"},
)
ROUTES = {route.plan_type.kind: route for route in (PREDICT, DETECT)}


def sections() -> dict[str, list[StreamlitPage]]:
    found = {"": [st.Page(START, title="Start", icon=":material/home:", default=True)]}
    for kind, route in ROUTES.items():
        stems = [*route.steps, *route.extras]
        found[route.title] = [
            st.Page(route.page(stem), title=route.heading(stem), url_path=f"{kind}-{stem}") for stem in stems
        ]
    return found | {
        "More": [
            st.Page(SCORE, title="Score new samples", url_path="score"),
            st.Page(PAGES / "simulation.py", title="Simulation study"),
            st.Page(FIGURES, title="Figures and report"),
        ]
    }


def sidebar() -> None:
    with st.sidebar:
        for route in ROUTES.values():
            if (project := session.current_project(route.plan_type)) and project.name:
                st.caption(f"{route.title}, saved as you go:")
                st.text(project.name)
        st.caption("For research, not diagnosis. Your data stay on this computer.")


def begin_step(route: Route, stem: str, decides: str) -> DeltaGenerator:
    """Returns the place beside the title, for a choice of what the whole page shows."""
    session.show_in_address_bar(route.plan_type)
    st.session_state[session.LAST_KIND] = route.plan_type.kind
    title, corner = st.columns([4, 5], vertical_alignment="bottom")
    title.title(route.heading(stem), anchor=False)
    st.markdown(decides)
    return corner


def end_step(route: Route, stem: str) -> None:
    stems = list(route.steps)
    place = stems.index(stem)
    with st.container(horizontal=True, vertical_alignment="center"):
        if place and st.button("Back", icon=":material/arrow_back:"):
            route.go_to(stems[place - 1])
        for following in stems[place + 1 : place + 2]:
            if st.button(
                f"Next: {route.steps[following]}",
                type="primary",
                icon=":material/arrow_forward:",
                icon_position="right",
            ):
                route.go_to(following)
        if stem == stems[-1]:
            for extra, title in route.extras.items():
                st.page_link(route.page(extra), label=title, query_params=session.address_of(route.plan_type))
            st.page_link(SCORE, label="Score new samples", query_params=session.address_of(route.plan_type))
            st.page_link(FIGURES, label="Figures and report", query_params=session.address_of(route.plan_type))
