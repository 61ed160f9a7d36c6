from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import MethylsiftError
from core.figures.performance import new_scores_figure
from core.progress import Progress
from core.scoring.model import Model
from core.scoring.model_file import read_model
from core.scoring.new_samples import score_files
from core.workflow.exports import model_bytes
from core.workflow.methods import method_of
from core.workflow.scoring import calls_note, model_note
from core.workflow.steps import Analysis, unannounced
from core.workflow.store import digest
from pages.widgets import display, files, session, tables, work
from pages.widgets.navigation import ROUTES
from pages.widgets.text import caution, finding, refusal

SAVED = "A saved model.zip"
SCORES = "new_scores"
NEW_FILES = ("Files of new samples", "Matrices or count files, in any form that the Data pages read.")


def choose_model(place: DeltaGenerator) -> Model | None:
    ready = list(map(Analysis.of, session.ready_projects()))
    names = [f"{ROUTES[each.plan.kind].title}: {each.project.name}" for each in ready]
    number = display.choose(place, "Model", [*names, SAVED], "score-model")
    if number == len(ready):
        if upload := st.file_uploader(SAVED, width=520):
            with files.Chosen([upload], None).on_disk(None, unannounced) as (sources, _):
                return read_model(sources[0])
        return None
    session.use_figure_style(ready[number])
    step = method_of(ready[number]).model_step
    work.require(ready[number], step)
    model: Model | None = ready[number].result(step)
    if model is None:
        caution("This project has no model: too few sites recur among its cases.")
    return model


def score(model: Model, key: str) -> None:
    chosen = files.choose_files("new", key, NEW_FILES, None)
    if files.load_pressed("Score them", chosen):
        bar = st.empty()

        def announce(title: str) -> Progress:
            def report(done: float) -> None:
                bar.progress(min(done, 1.0), title)

            return report

        try:
            with chosen.on_disk(None, announce) as (sources, _):
                st.session_state[SCORES] = {key: score_files(model, sources, announce("Scoring"))}
        except MethylsiftError as error:
            bar.empty()
            refusal(f"{error} These files were not scored.")
            return
        st.rerun()


def scores_view(model: Model, scores: pd.DataFrame) -> None:
    (caution if scores["reason"].any() else finding)(calls_note(scores, model.card.groups))
    display.chart(
        new_scores_figure(model.card, scores),
        "The new samples beside the training samples' held-out scores. A sample that was itself used in training "
        "scores too well, and proves nothing.",
    )
    tables.show(scores)
    st.caption("A probability holds at the training cohort's share of cases.")
    display.download_table("Download the scores", "scores.csv", lambda: scores)


title, corner = st.columns([4, 5], vertical_alignment="bottom")
title.title("Score new samples", anchor=False)
st.markdown("Apply a finished model to new people. A sample gets the same score alone as in any cohort.")
if model := choose_model(corner):
    key = digest(model.card, model.ids)
    if (scores := st.session_state.get(SCORES, {}).get(key)) is not None:
        scores_view(model, scores)
        st.subheader("Score other samples", anchor=False)
    st.text(model_note(model))
    score(model, key)
    display.download("Download this model", "model.zip", partial(model_bytes, model))
