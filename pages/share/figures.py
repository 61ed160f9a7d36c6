"""The page of the report, all results, combined figures and their look."""

from functools import partial

import streamlit as st

from core.figures.look import MOST_PANELS, restyled
from core.pipelines import edits
from core.pipelines.snapshot import METHODS
from core.report.bundle import Download, report_bytes
from core.report.story import all_figures, main_figures
from pages.tabs import reviewer
from pages.widgets import controls, display, printing, session, work
from pages.widgets.navigation import SHARE, begin_step
from pages.widgets.settings import on_change, save, settings_form

DOWNLOAD_ASKED = "download_asked"

begin_step(SHARE, "figures", "Take the report and all results, combine figures into panels, and set one look for them.")
snapshot = work.ready_study(needs_outcome=False)
if snapshot.settings.design.is_complete:
    work.require_answers(snapshot)
look = snapshot.settings.look
usable = [kind for kind in METHODS if not snapshot.why_not(kind)]
if not snapshot.plan.methods and (in_use := st.session_state.get(session.METHOD_IN_USE)) in usable:
    save(snapshot, edits.report_on, [in_use])
    st.rerun()
reported = snapshot.reported_kinds
if usable[1:]:
    saving = on_change(f"methods-{reported}", partial(save, snapshot, edits.report_on, by_button=True))
    st.multiselect(
        "Analyses in the report", usable, reported, lambda kind: snapshot.method_of(kind).title, width=600, **saving
    )
for method in snapshot.reported:
    work.require(method, *snapshot.steps_to_report(method))
figures = all_figures(snapshot)


def panels_view() -> None:
    """Let the user combine figures, and show the print version."""
    form = settings_form(snapshot, "look", "panels")
    main_results = main_figures(snapshot)[:2]
    start = main_results if look.panels.figures is None else [name for name in look.panels.figures if name in figures]
    chosen = form.several(
        "figures",
        "Figures to combine, in order",
        list(figures),
        start,
        format_func=lambda name: figures[name].title,
        max_selections=MOST_PANELS,
    )
    with st.container(horizontal=True):
        form.number("columns", "Panels in a row", "", (1, 3), width=printing.FIELD)
        printing.width_field(form, "Whole width (mm)")
        printing.height_field(form)
    if chosen and form.is_valid:
        panels = [restyled(figures[name].draw(), look) for name in chosen]
        printing.print_version(panels, look.of_panels(), look.panels.columns, "panels", "panels")


def look_view() -> None:
    """Draw the form for the project's look, with a preview."""
    st.caption("Saved with the project. Names and colours apply to every figure; size and font, in print.")
    printing.look_form(settings_form(snapshot, "look"), snapshot.study.groups)
    look.check_sizes()
    example = min(figures.items(), key=lambda each: not each[0].endswith("scores"))[1]
    printing.preview([restyled(example.draw(), look)], look)


def downloads_view() -> None:
    """Offer the report, and the zip of everything once it has been prepared."""
    st.markdown(
        "**The report** is one file that opens offline: the verdict, the main figures and tables, a methods text for "
        "your manuscript, and a supplement."
    )
    controls.download("Download the report", "report.html", lambda: report_bytes(snapshot))
    st.markdown(
        "**Everything** adds each figure as PDF, SVG and PNG with its data and caption, the tables as CSV and as a "
        "workbook, the model, and the settings that replay this run."
    )
    if snapshot.scoring:
        settings_form(snapshot).tick("assay_files", "With every small assay's model", "")
    everything = Download(snapshot)
    key = everything.key(Download.download)
    if not everything.is_done(Download.download) and st.session_state.get(DOWNLOAD_ASKED) != key:
        st.button("Prepare everything", type="primary", on_click=lambda: st.session_state.update({DOWNLOAD_ASKED: key}))
        return
    work.require(everything, Download.download)
    controls.download("Download everything", "results.zip", lambda: everything.download.tobytes())


views = {"Report and all results": downloads_view, "Panels": panels_view, "Look": look_view}
display.tabs(views | {"Participants": partial(reviewer.participants_view, snapshot)}, "figures-view")
