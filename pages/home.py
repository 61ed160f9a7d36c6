"""The start page: a new project, the demos, recent projects and importing one."""

from functools import partial

import streamlit as st

from core.pipelines import demos, projects
from core.project.project import list_projects
from pages.widgets import managing, session, work
from pages.widgets.navigation import PAGES, PREDICT, PREDICT_OTHERS, STUDY, Section

RECENT = 10
DEMOS: dict[str, tuple[str, str, Section, str]] = {
    "subtypes": ("subtypes", "A map, clusters, a clock and a classifier", STUDY, "explore"),
    "predict": ("arrays", "A score, tested in three other cohorts (MS-SPCA)", PREDICT, "performance"),
    "detect": ("sequencing", "DMRs, and each person's outliers (signal detection)", STUDY, "differences"),
    "survival": ("survival", "Risk groups, beside a confounded plate", PREDICT_OTHERS, "outcomes"),
    "visits": ("a trial", "Before and after a drug, with a swapped sample", STUDY, "differences"),
}
"""For each: what it is a demo of, what it shows, and the page on which it opens."""


def open_project(project_id: str) -> None:
    """Open a project, or none for an empty id, and go to the Data page."""
    session.open_project(project_id)
    if project := session.current_project():
        work.start_opening(project)
    STUDY.go_to("data")


st.title("Methylsift", anchor=False)
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Start with my files", "new-project", type="primary"):
        open_project("")
    st.markdown("From IDAT files, a matrix or read counts to an honest result, and figures fit for a paper.")

st.subheader("Or see what you will get, on simulated data", anchor=False)
for column, (name, (subject, shows, section, stem)) in zip(st.columns(len(DEMOS)), DEMOS.items(), strict=True):
    with column.container(border=True, height="stretch", key=f"demo-card-{name}"):
        st.image(PAGES / "pictures" / f"{name}.png", width="stretch")
        if st.button(f"Demo of {subject}", f"demo-{name}", width="stretch"):
            demo = session.new_project()
            work.start_loading(demo, partial(demos.open_demo, demo, name))
            section.go_to(stem)
        st.caption(shows)

with st.container():  # always there, so that what follows keeps its place
    managing.deleted_projects()
if listings := list_projects():
    st.subheader("Recent projects", anchor=False)
    show_all = len(listings) > RECENT and st.toggle(f"Show all {len(listings)}")
    for listing in listings if show_all else listings[:RECENT]:
        with st.container(key=f"project-{listing.id}", horizontal=True, vertical_alignment="center"):
            if st.button("Open", key=f"open-{listing.id}"):
                open_project(listing.id)
            managing.menu(listing)
            st.text(listing.name)
            st.caption(f"Changed {listing.changed:%d %b %Y, %H:%M}")

with st.expander("Open a colleague's project"):
    if (upload := st.file_uploader("An exported project")) and st.button("Import it", type="primary"):
        open_project(projects.import_project(upload, upload.name).id)

# While this page is being read, the browser loads Plotly, unseen, and the server works out the demos.
st.container(key="unseen").plotly_chart({"data": [{"type": "scatter"}]})
demos.prepare_in_background(list(DEMOS))
