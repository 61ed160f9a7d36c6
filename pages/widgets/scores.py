"""Published clocks and scores, and the user's own tables of weights."""

from functools import partial

import pandas as pd
import streamlit as st

from core.explore.method import Exploration
from core.io.arrays import packages
from core.phrases import joined
from core.pipelines import score_files
from core.pipelines.snapshot import Snapshot
from core.progress import Announce
from core.report import explore_charts, published_charts, published_notes
from pages.widgets import controls, display, files, made_columns, tables, work
from pages.widgets.settings import save
from pages.widgets.tab import queued

TITLES = {"title": "Score", "paper": "Paper", "tissue": "Made for", "terms": "Terms of use, as we found them"}


def view(snapshot: Snapshot, method: Exploration) -> None:
    """Draw one score and the table of all or, until there are any, the ways to get them."""
    cohort = method.study.training
    if not cohort.loaded.are_betas:
        st.info("A clock or score needs betas, and these values were transformed.")
        return
    if not cohort.score_tables:
        _forms(snapshot)
        return
    if names := list(cohort.score_values.columns):
        _one_score(snapshot, method, names)
    tables.show(published_notes.overview(method).drop(columns="crude_p", errors="ignore"), titles=_titles(method))
    st.text(" ".join(published_notes.findings(method)))
    every = partial(published_notes.result_tables, method)
    display.download_table(
        "Download every sample's scores", "published_scores.csv", lambda: every()["published_scores"]
    )
    with st.expander("Add or remove scores"):
        _forms(snapshot)
        name = st.selectbox("A score to remove", list(cohort.scores), None, width=240)
        remove = partial(save, snapshot, score_files.remove_score, name, by_button=True)
        st.button("Remove", disabled=not name, on_click=queued(remove))


def _titles(method: Exploration) -> dict[str, str]:
    return method.study.training.outcome.wording.titles | {"age_r": "r with age"}


def _one_score(snapshot: Snapshot, method: Exploration, names: list[str]) -> None:
    side, left, right = st.columns([2, 5, 4])
    with side:
        name = names[display.choose(side, "Score", names, "published-score")]
        values = [each.score_values.get(name, pd.Series(dtype=float)) for each in method.study.cohorts]
        made_columns.button(snapshot, name, values, f"the score {name}")
    with left:
        colouring = explore_charts.as_drawn(method, method.colouring)
        display.chart(published_charts.against_age, method, name, colouring=colouring)
    with right if published_charts.against_age.when(method, name) else left:
        display.chart(published_charts.by_group, method, name, groups=explore_charts.as_groups(method))


def _forms(snapshot: Snapshot) -> None:
    project = snapshot.project
    left, right = st.columns([5, 2])
    with left:
        if controls.button("Get the scores", "get-scores", type="primary", icon=":material/download:"):
            work.start_loading(project, partial(score_files.add_scores, project, [score_files.ALL]))
            st.rerun()
        st.caption(
            "They are on this computer."
            if packages.is_here("scores")
            else f"Downloads them once from {joined(packages.hosts_of(['scores']))}. None of your data is sent."
        )
        listing = pd.DataFrame(packages.SCORES.values())[list(TITLES)].rename(columns=TITLES)
        st.dataframe(listing, hide_index=True, height="content", row_height=28)
    with right:
        help_text = "A column of CpG ids and a column “weight”. An intercept may be a row."
        key = f"weights-{st.session_state.get(files.ATTEMPTS, 0)}"
        if not (upload := st.file_uploader("Or your own table of weights", key=key, help=help_text)):
            return
        chosen = files.Chosen([upload], None)

        def read(announce: Announce) -> None:
            with chosen.on_disk(project.folder, announce) as (sources, _):
                score_files.add_scores(project, sources, announce)

        if files.load_pressed("Use it", chosen, "use-weights"):
            work.start_loading(project, read)
            st.rerun()
