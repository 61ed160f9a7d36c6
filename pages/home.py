from functools import partial
from typing import Any

import streamlit as st

from core.project import archive
from core.project.project import Project, find_project, list_projects
from pages.widgets import controls, session, work
from pages.widgets.demo import demo_button
from pages.widgets.navigation import DETECT, PREDICT, ROUTES

RECENT = 10
QUESTIONS = (
    (
        PREDICT,
        "**Which CpGs separate cases from controls, and does that hold in another cohort?** Bring a "
        "methylation matrix and a sample sheet; leave with a validated risk score for each sample.",
        "MS-SPCA, after Wilhelm 2014",
    ),
    (
        DETECT,
        "**Which methylation changes stand out from natural variation, and in whom?** Bring a file of read "
        "counts for each sample; leave with a verdict, the changed sites and a score for each person.",
        "Signal detection, after Sanchez et al. 2019",
    ),
)


def manage(project: Project[Any]) -> None:
    name = st.text_input("Name", project.name, 100, f"name-{project.id}").strip()
    with st.container(horizontal=True):
        if st.button("Rename", key=f"rename-{project.id}"):
            project.rename(name)
            st.rerun()
        if st.button("Duplicate", key=f"duplicate-{project.id}", help="The copy takes the name above, if it is new."):
            archive.duplicate_project(project, "" if name == project.name else name)
            del st.session_state[f"name-{project.id}"]
            st.rerun()
    controls.download(
        "Export as one file", "project.methylsift.zip", partial(archive.export_project, project), project.id
    )
    st.caption("The file holds the project's data and sample sheets.")
    is_sure = st.checkbox("Delete it for good", key=f"sure-{project.id}")
    if st.button("Delete", key=f"delete-{project.id}", disabled=not is_sure):
        archive.delete_project(project)
        st.rerun()


st.title("Methylsift", anchor=False)
st.markdown("From DNA methylation files to a prediction that is tested on people it has never seen.")

for column, (route, question, method) in zip(st.columns(2), QUESTIONS, strict=True):
    with column.container(border=True, height="stretch"):
        st.subheader(route.title, anchor=False)
        st.markdown(question)
        st.caption(method)
        with st.container(horizontal=True):
            if st.button("Start with my files", type="primary", key=f"new-{route.plan_type.kind}"):
                session.open_project(route.plan_type.kind, "")
                route.go_to("data")
            demo_button(route)

if projects := [listing for listing in list_projects() if listing.kind in ROUTES]:
    st.subheader("Recent projects", anchor=False)
    show_all = len(projects) > RECENT and st.toggle(f"Show all {len(projects)}")
    for listing in projects if show_all else projects[:RECENT]:
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Open", key=f"open-{listing.id}"):
                session.open_project(listing.kind, listing.id)
                if project := session.current_project(ROUTES[listing.kind].plan_type):
                    work.start_opening(project)
                ROUTES[listing.kind].go_to("data")
            with (menu := st.popover("Manage", key=f"manage-{listing.id}", on_change="rerun", type="tertiary")):
                if menu.open and (project := find_project(listing.id, ROUTES[listing.kind].plan_type)):
                    manage(project)
            st.text(listing.name)
            st.caption(f"{ROUTES[listing.kind].title}, changed {listing.changed:%d %b %Y, %H:%M}")

with st.expander("Open a colleague's project"):
    if (upload := st.file_uploader("An exported project")) and st.button("Import it", type="primary"):
        imported = archive.import_project(upload, upload.name)
        session.open_project(imported.plan_type.kind, imported.id)
        ROUTES[imported.plan_type.kind].go_to("data")

# The browser takes over a second to load Plotly. It does so now, unseen, while this page is being read.
st.container(key="unseen").plotly_chart({"data": [{"type": "scatter"}]})
