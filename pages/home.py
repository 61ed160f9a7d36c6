import streamlit as st

from core.workflow.project import list_projects
from pages.widgets import session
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
                ROUTES[listing.kind].go_to("data")
            st.text(listing.name)
            st.caption(f"{ROUTES[listing.kind].title}, changed {listing.changed:%d %b %Y, %H:%M}")
