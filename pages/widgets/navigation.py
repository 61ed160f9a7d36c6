"""The pages, their order, and the buttons that lead from one to the next."""

from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Section:
    """A folder of pages. Each is given by its file's stem and its title."""

    folder: str
    title: str
    steps: dict[str, str]
    extras: dict[str, str] = field(default_factory=dict)
    """Pages to visit in any order, once the steps are done."""
    of_reads: dict[str, str] = field(default_factory=dict)
    """Extras that need read counts."""

    @property
    def stems(self) -> list[str]:
        return [*self.steps, *self.extras, *self.of_reads]

    def page(self, stem: str = "") -> Path:
        return PAGES / self.folder / f"{stem or self.stems[0]}.py"

    def go_to(self, stem: str = "") -> NoReturn:
        st.switch_page(self.page(stem), query_params=session.address())

    def link(self, stem: str = "", label: str = "", **options: Any) -> None:
        """It carries the project, so that a refresh or Back finds that again."""
        st.page_link(self.page(stem), label=label or self.heading(stem), query_params=session.address(), **options)

    def heading(self, stem: str) -> str:
        if stem not in self.steps:
            return (self.extras | self.of_reads)[stem]
        first = 1 if self is STUDY else len(STUDY.steps) + 1
        return f"{first + self.stems.index(stem)}. {self.steps[stem]}"


STUDY = Section(
    "study", "Study", {"data": "Data", "quality": "Quality", "explore": "Explore", "differences": "Differences"}
)
PREDICT = Section(
    "predict",
    "Predict a phenotype",
    {"ranking": "CpG ranking", "grid": "Model grid", "selection": "Model selection", "performance": "Performance"},
    {"checks": "Further checks", "cohorts": "Compare cohorts", "gene_sets": "Genes"},
)
PREDICT_OTHERS = Section("predict", "Predict", {"outcomes": "Predict"})
"""For any outcome but two groups."""
DETECT = Section(
    "detect",
    "Detect a signal",
    {"fits": "Divergence fits", "cutoff": "Cutoff", "dmps": "DMPs", "performance": "Performance"},
    of_reads={"regions": "Genes and regions", "rivals": "Rival tests"},
)
SHARE = Section(
    "share",
    "Share",
    {},
    {
        "figures": "Figures and report",
        "reviewer": "For a reviewer",
        "score": "Score new samples",
        "simulation": "Simulation study",
    },
)
METHOD_SECTIONS: dict[MethodKind, Section] = {"predict": PREDICT, "detect": DETECT}


def sections_for(design: Design) -> dict[MethodKind, Section]:
    """The methods' sections that suit a study's outcome."""
    if not design.is_complete or design.visit_column:
        return {}
    return METHOD_SECTIONS if design.case else {"predict": PREDICT_OTHERS}


def all_pages() -> list[StreamlitPage]:
    pages = [
        st.Page(each.page(stem), title=each.heading(stem), url_path=stem if each is SHARE else f"{each.folder}-{stem}")
        for each in (STUDY, PREDICT, PREDICT_OTHERS, DETECT, SHARE)
        for stem in each.stems
    ]
    return [st.Page(START, title="Start", default=True), *pages]


def sidebar(page: StreamlitPage) -> None:
    """The methods appear once the case is named, and only the one in use is unfolded."""
    if (kind := page.url_path.partition("-")[0]) in METHOD_SECTIONS:
        st.session_state[session.METHOD_IN_USE] = kind
    st.session_state[controls.METHOD_OF_PAGE] = kind if kind in METHOD_SECTIONS else ""
    project = session.current_project()
    plan = project.read_plan() if project else Plan()
    st.session_state[controls.PROJECT_NAME] = project.name if project else ""
    in_use = st.session_state.get(session.METHOD_IN_USE) or next(filter(METHOD_SECTIONS.get, plan.methods), None)
    with st.sidebar, st.container(gap="xsmall"):
        st.page_link(START, label="Start", icon=":material/home:")
        if project and project.name:
            st.text(project.name)
        for stem in STUDY.stems:
            STUDY.link(stem)
        for kind, section in sections_for(plan.settings.design).items():
            if section is PREDICT_OTHERS:
                section.link("outcomes")
                continue
            if kind != in_use:
                section.link(label=section.title, icon=":material/chevron_right:")
                continue
            with st.container(border=True, gap="xsmall"):
                st.caption(section.title)
                for stem in section.stems if plan.cohorts[0].counts else (*section.steps, *section.extras):
                    section.link(stem)
        for stem in SHARE.stems:
            SHARE.link(stem)
    st.sidebar.caption("Saved as you go, on this computer only. For research, not diagnosis.")


def begin_step(section: Section, stem: str, decides: str) -> DeltaGenerator:
    """Returns the place beside the title, for a choice of what the whole page shows."""
    session.show_in_address_bar()
    title, corner = st.columns([4, 5], vertical_alignment="bottom")
    title.title(section.heading(stem), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(decides, width="stretch")
        glossary.explain(f"{section.folder}/{stem}")
    return corner


def end_step(section: Section, stem: str, method: Section = SHARE, other: Section | None = None) -> None:
    """Back and Next. After the study's own steps, Next leads into `method`, and a plain button into the `other`."""
    through = method if section is STUDY else section
    path = [*((each, name) for each in (STUDY, through) for name in each.steps), (SHARE, "figures")]
    project = session.current_project()
    has_outcome = project and project.read_plan().settings.design.is_complete
    passed_over = (STUDY, "explore" if has_outcome else "differences")  # Explore is a side trip, given an outcome
    path = [each for each in path if each != passed_over or each == (section, stem)]
    place = path.index((section, stem))
    following, next_stem = path[place + 1]
    title = (
        following.title
        if section is STUDY and following is not STUDY and following is not SHARE
        else (following.steps | following.extras)[next_stem]
    )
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
