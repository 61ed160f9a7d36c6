"""The pages, their order, and the buttons that lead from one to the next."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from core.workflow.detect.plan import DetectPlan
from core.workflow.predict.plan import PredictPlan
from pages.widgets import controls, session

PAGES = Path(__file__).resolve().parents[1]
START, SCORE, FIGURES = PAGES / "home.py", PAGES / "share/score.py", PAGES / "share/figures.py"
MORE = {FIGURES: "Figures and report", SCORE: "Score new samples", PAGES / "share/simulation.py": "Simulation study"}


@dataclass(frozen=True)
class Route:
    """The numbered steps that answer one question."""

    title: str
    icon: str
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
    ":material/target:",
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
    ":material/graphic_eq:",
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


def all_pages() -> list[StreamlitPage]:
    steps = [
        st.Page(route.page(stem), title=route.heading(stem), url_path=f"{kind}-{stem}")
        for kind, route in ROUTES.items()
        for stem in (*route.steps, *route.extras)
    ]
    return [
        st.Page(START, title="Start", default=True),
        *steps,
        *(st.Page(at, title=title) for at, title in MORE.items()),
    ]


def sidebar(page: StreamlitPage) -> None:
    """Only the path in use is unfolded. Links carry the project, so that a refresh or Back finds it again."""
    if (kind := page.url_path.partition("-")[0]) in ROUTES:
        st.session_state[session.LAST_KIND] = kind
    in_use = ROUTES.get(st.session_state.get(session.LAST_KIND, ""))
    with st.sidebar, st.container(gap="xsmall"):
        st.page_link(START, label="Start", icon=":material/home:")
        for route in ROUTES.values():
            address = session.address_of(route.plan_type)
            if route is not in_use:
                st.page_link(route.page("data"), label=route.title, icon=route.icon, query_params=address)
                continue
            with st.container(border=True, gap="xsmall"):
                st.caption(route.title)
                if (project := session.current_project(route.plan_type)) and project.name:
                    st.text(project.name)
                for stem in (*route.steps, *route.extras):
                    st.page_link(route.page(stem), label=route.heading(stem), query_params=address)
        for at, title in MORE.items():
            st.page_link(at, label=title, query_params=session.address_of(in_use.plan_type) if in_use else None)
    st.sidebar.caption("Saved as you go, on this computer only. For research, not diagnosis.")


def begin_step(route: Route, stem: str, decides: str) -> DeltaGenerator:
    """Returns the place beside the title, for a choice of what the whole page shows."""
    session.show_in_address_bar(route.plan_type)
    title, corner = st.columns([4, 5], vertical_alignment="bottom")
    title.title(route.heading(stem), anchor=False)
    st.markdown(decides)
    return corner


def end_step(route: Route, stem: str) -> None:
    stems = list(route.steps)
    place = stems.index(stem)
    following = [*((route.page(each), route.steps[each]) for each in stems[place + 1 :]), (FIGURES, MORE[FIGURES])]
    page, title = following[0]
    with st.container(key="back-and-next", horizontal=True):
        if place and controls.button("Back", "back", icon=":material/arrow_back:"):
            route.go_to(stems[place - 1])
        if controls.button(
            f"Next: {title}", "next", type="primary", icon=":material/arrow_forward:", icon_position="right"
        ):
            st.switch_page(page, query_params=session.address_of(route.plan_type))
