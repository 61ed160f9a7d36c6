"""The pages, their order, and the buttons that lead from one to the next."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from core.pipelines.plan import MethodKind, Plan
from core.study.design import Design
from pages.widgets import controls, glossary, session

PAGES = Path(__file__).resolve().parents[1]
START = PAGES / "home.py"
PLAN_IN_SIDEBAR = "plan_in_sidebar"


@dataclass(frozen=True)
class Section:
    """A folder of pages. Each is given by its file's stem and its title."""

    folder: str
    title: str
    steps: dict[str, str]
    method: str = ""
    """It is named on each page."""

    def page(self, stem: str = "") -> Path:
        """The script of a step: by default, of the first."""
        return PAGES / self.folder / f"{stem or next(iter(self.steps))}.py"

    def go_to(self, stem: str = "") -> NoReturn:
        """Open a step of the open project."""
        st.switch_page(self.page(stem), query_params=session.address())

    def link(self, stem: str = "", label: str = "", **options: Any) -> None:
        """Draw a link to a step. It carries the project, so that a refresh or Back finds that again."""
        st.page_link(self.page(stem), label=label or self.steps[stem], query_params=session.address(), **options)


STUDY = Section(
    "study", "Study", {"data": "Data", "quality": "Quality", "explore": "Explore", "differences": "Differences"}
)
PREDICT = Section(
    "predict",
    "Predict a phenotype",
    {"ranking": "CpG ranking", "grid": "Model grid", "selection": "Model selection", "performance": "Performance"},
    "MS-SPCA",
)
PREDICT_OTHERS = Section("predict", "Predict", {"outcomes": "Predict"}, "Ridge regression")
"""For any outcome but two groups."""
DETECT = Section(
    "detect",
    "Detect a signal",
    {"fits": "Divergence fits", "cutoff": "Cutoff", "dmps": "DMPs", "performance": "Performance"},
    "Signal detection",
)
SHARE = Section(
    "share", "Share", {"figures": "Figures and report", "score": "Score new samples", "simulation": "Simulation study"}
)
METHOD_SECTIONS: dict[MethodKind, Section] = {"predict": PREDICT, "detect": DETECT}


def sections_for(design: Design) -> dict[MethodKind, Section]:
    """The methods' sections that suit a study's outcome."""
    if not design.is_complete or design.visit_column:
        return {}
    return METHOD_SECTIONS if design.case else {"predict": PREDICT_OTHERS}


def all_pages() -> list[StreamlitPage]:
    """Every page, with its address."""
    pages = [
        st.Page(each.page(stem), title=title, url_path=stem if each is SHARE else f"{each.folder}-{stem}")
        for each in (STUDY, PREDICT, PREDICT_OTHERS, DETECT, SHARE)
        for stem, title in each.steps.items()
    ]
    return [st.Page(START, title="Start", default=True), *pages]


def sidebar(page: StreamlitPage) -> None:
    """Draw links to the steps that the project can use. Only the method in use is unfolded."""
    if (kind := page.url_path.partition("-")[0]) in METHOD_SECTIONS:
        st.session_state[session.METHOD_IN_USE] = kind
    st.session_state[controls.METHOD_OF_PAGE] = kind if kind in METHOD_SECTIONS else ""
    project = session.current_project()
    plan = st.session_state[PLAN_IN_SIDEBAR] = project.read_plan() if project else Plan()
    design = plan.settings.design
    st.session_state[controls.PROJECT_NAME] = project.name if project else ""
    in_use = st.session_state.get(session.METHOD_IN_USE) or next(filter(METHOD_SECTIONS.get, plan.methods), None)
    unsuited = [] if design.is_complete else ["differences"]
    unsuited += [] if plan.cohorts else ["quality", "explore", "figures"]
    with st.sidebar, st.container(gap="xsmall"):
        st.page_link(START, label="Start", icon=":material/home:")
        if project and project.name:
            st.text(project.name)
        for stem in (each for each in STUDY.steps if each not in unsuited):
            STUDY.link(stem)
        for kind, section in sections_for(design).items():
            if section is PREDICT_OTHERS:
                section.link("outcomes")
            elif kind != in_use:
                section.link(label=section.title, icon=":material/chevron_right:")
            else:
                with st.container(border=True, gap="xsmall"):
                    st.caption(section.title)
                    for stem in section.steps:
                        section.link(stem)
        for stem in (each for each in SHARE.steps if each not in unsuited):
            SHARE.link(stem)
    st.sidebar.caption("Saved as you go, on this computer only. For research, not diagnosis.")


def begin_step(section: Section, stem: str, decides: str) -> DeltaGenerator:
    """Draw the title, with the method and the cohort. Returns the place for a choice of what the whole page shows."""
    if stem != "score":  # its address also names a model
        session.show_in_address_bar()
    project = session.current_project()
    cohorts = project.read_plan().cohorts if project and stem not in ("data", "simulation", "score") else ()
    with st.container(key="step-title", horizontal=True, vertical_alignment="center", wrap=False):
        st.title(section.steps[stem], anchor=False, width="content")
        glossary.explain(f"{section.folder}/{stem}", decides)
        st.text(" · ".join(filter(None, [section.method, *(each.name for each in cohorts[:1])])), width="stretch")
        return st.container(key="corner", width=340)


def end_step(section: Section, stem: str, method: Section = SHARE, other: Section | None = None) -> None:
    """Draw Back and Next. After the study's steps, Next leads into `method`, and a plain button into the `other`."""
    through = method if section is STUDY else section
    path = [
        *((each, name) for each in (STUDY, through) if each is not SHARE for name in each.steps),
        (SHARE, "figures"),
    ]
    project = session.current_project()
    has_outcome = project and project.read_plan().settings.design.is_complete
    passed_over = (STUDY, "explore" if has_outcome else "differences")  # with an outcome, Explore is a side trip
    path = [each for each in path if each != passed_over or each == (section, stem)]
    place = path.index((section, stem))
    following, next_stem = path[place + 1]
    title = following.title if section is STUDY and following not in (STUDY, SHARE) else following.steps[next_stem]
    with st.container(key="back-and-next", horizontal=True):
        if place and controls.button("Back", "back", icon=":material/arrow_back:"):
            Section.go_to(*path[place - 1])
        if has_outcome and stem == "quality" and controls.button("Explore", "side-trip"):
            STUDY.go_to("explore")
        if other and controls.button(other.title, "other-method"):
            other.go_to()
        if controls.button(
            f"Next: {title}", "next", type="primary", icon=":material/arrow_forward:", icon_position="right"
        ):
            following.go_to(next_stem)
