import re
from typing import Any

import streamlit as st

from core.figures.look import MOST_PANELS, restyled
from core.report.bundle import DOWNLOAD, report_bytes
from core.workflow.methods import method_of
from core.workflow.steps import Analysis
from pages.widgets import controls, display, printing, session, work
from pages.widgets.navigation import ROUTES, START
from pages.widgets.settings import settings_form

WORDS = {"train": "training cohort", "roc": "ROC curve", "auc": "AUC", "cpgs": "CpGs", "dmps": "DMPs",
         "confusion": "calls against truth", "methods": "other methods,", "decision": "decision curve"}  # fmt: skip
DOWNLOAD_ASKED = "download_asked"


def title_of(name: str) -> str:
    """“test1_roc” becomes “Test cohort 1: ROC curve”."""
    first, *rest = (WORDS.get(word, word) for word in re.sub(r"^(test|fold)(\d+)", r"\1 \2", name).split("_"))
    first = first.replace("test ", "test cohort ")
    return f"{first[0].upper()}{first[1:]}{': ' * bool(rest)}{' '.join(rest)}"


def panels_view(analysis: Analysis[Any]) -> None:
    look = analysis.plan.settings.look
    makers = method_of(analysis).figures(analysis)
    form = settings_form(analysis, "look", "panels")
    main_results = ([name for name in makers if name.startswith("test1_")] or list(makers))[:2]
    start = main_results if look.panels.figures is None else [name for name in look.panels.figures if name in makers]
    chosen = form.several(
        "figures", "Figures to combine, in order", list(makers), start, format_func=title_of, max_selections=MOST_PANELS
    )
    with st.container(horizontal=True):
        form.number("columns", "Panels in a row", "", (1, 3), width=printing.FIELD)
        printing.width_field(form, "Whole width (mm)")
        printing.height_field(form)
    if chosen and form.is_valid:
        figures = [restyled(makers[name](), look) for name in chosen]
        printing.print_version(figures, look.of_panels(), look.panels.columns, "panels", "panels")


def look_view(analysis: Analysis[Any]) -> None:
    method = method_of(analysis)
    look = analysis.plan.settings.look
    st.caption("Saved with the project. Names and colours apply to every figure; size and font, in print.")
    printing.look_form(settings_form(analysis, "look"), method.groups(analysis))
    look.check_sizes()
    example = next(make for name, make in method.figures(analysis).items() if name.endswith("scores"))
    printing.preview([restyled(example(), look)], look)


def downloads_view(analysis: Analysis[Any]) -> None:
    st.markdown("**The report** is one file that opens offline: the verdict, the figures, the tables and the methods.")
    controls.download("Download the report", "report.html", lambda: report_bytes(analysis))
    st.markdown(
        "**Everything** adds each figure as PDF, SVG and PNG with its data and caption, the tables as CSV and as a "
        "workbook, the model, and the settings that replay this run."
    )
    key = analysis.key(DOWNLOAD)
    if not analysis.is_done(DOWNLOAD) and st.session_state.get(DOWNLOAD_ASKED) != key:
        st.button("Prepare everything", type="primary", on_click=lambda: st.session_state.update({DOWNLOAD_ASKED: key}))
        return
    work.require(analysis, DOWNLOAD)
    controls.download("Download everything", "methylsift-results.zip", lambda: analysis.result(DOWNLOAD).tobytes())


st.title("Figures and report", anchor=False)
st.markdown("Combine figures into panels, set one look for all of them, and take everything with you.")
if not (projects := session.ready_projects()):
    st.info("Load your data or open a demo first.")
    st.page_link(START, label="Go to Start", icon=":material/arrow_back:")
    st.stop()
route = ROUTES[projects[0].plan_type.kind]
session.show_in_address_bar(route.plan_type)
current = work.ready_analysis(route)
work.require(current, *method_of(current).steps)
display.tabs(
    {
        "Panels": lambda: panels_view(current),
        "Look": lambda: look_view(current),
        "Report and all results": lambda: downloads_view(current),
    },
    "figures-view",
)
