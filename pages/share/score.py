"""The page that scores new samples with a project's model or a saved one."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.digests import digest
from core.errors import MethylsiftError
from core.figures.performance import new_scores_figure
from core.io.folders import passed_over_notes
from core.phrases import counted
from core.pipelines.snapshot import Snapshot
from core.progress import Progress, unannounced
from core.project import score_book as new_scores
from core.project.score_book import ScoreBook
from core.report.formats import model_bytes
from core.report.ridge_charts import new_samples_figure
from core.report.score_notes import calls_note, cutoff_note, model_note, new_sample_cautions, with_group_names
from core.saved_models.model import LIKENESS_COLUMNS, Model
from core.saved_models.model_file import read_model
from core.saved_models.new_samples import score_files
from core.scoring import Predictor
from core.study.matrix import Scale
from pages.widgets import controls, display, files, session, tables, work
from pages.widgets.navigation import SHARE, begin_step
from pages.widgets.tab import queued, this_tab
from pages.widgets.text import caution, finding, refusal

UPLOAD = "A saved model.zip"
MODEL_PARAMETER = "model"
SCALES: tuple[Scale, ...] = ("betas", "percents", "M-values")
NEW_FILES = ("Files of new samples", "IDAT files, matrices or count files, in any form that the Data page reads.")


def choose_model(place: DeltaGenerator) -> tuple[Model, ScoreBook] | None:
    """Offer the models, and return the chosen one with its book of scores; None if there is none yet.

    The address bar keeps the choice across a reload.
    """
    project = session.current_project()
    snapshot = Snapshot.of(project) if project else None
    own = {each.kind: each for each in snapshot.scoring} if snapshot and not snapshot.why_not_ready else {}
    saved = new_scores.saved_models()
    names = {kind: f"{method.title}, trained on {method.study.training.name}" for kind, method in own.items()}
    names |= {
        key: f"Saved: {each.file_name} ({each.model.card.groups.case or each.model.card.outcome})"
        for key, each in saved.items()
    }
    names[UPLOAD] = UPLOAD
    wanted = st.query_params.get(MODEL_PARAMETER, "")
    start = list(names).index(wanted if wanted in names else next(iter(own), UPLOAD))
    chosen = place.selectbox("Model", list(names), start, names.__getitem__, key=f"model-{digest(names, start)}")
    if chosen != list(names)[start]:
        switch_to(chosen)
    if chosen in saved:
        return saved[chosen].model, new_scores.book_of_saved_model(chosen)
    if snapshot and chosen in own:
        return model_of(snapshot, own[chosen])
    if upload := st.file_uploader(UPLOAD, width=520):
        with files.Chosen([upload], None).on_disk(None, unannounced) as (sources, _):
            model = read_model(sources[0])
        switch_to(new_scores.keep_model(model, upload.name))
    return None


def switch_to(choice: str) -> None:
    """Put a choice of model in the address bar, and run the page again."""
    st.query_params[MODEL_PARAMETER] = choice
    st.rerun()


def model_of(snapshot: Snapshot, method: Predictor) -> tuple[Model, ScoreBook] | None:
    """A method's model with its book of scores, worked out if need be. None, with a caution, if it has none."""
    session.use_figure_style(snapshot)
    work.require(method, type(method).model)
    if method.model:
        return method.model, ScoreBook(snapshot.project.folder, method.kind)
    caution("This project has no model: too few sites recur among its cases.")
    return None


def score(model: Model, book: ScoreBook) -> None:
    """Ask for new samples' files, score them and keep the scores."""
    chosen = files.choose_files("new", "", NEW_FILES, None)
    scale = None
    if model.card.assay_size and model.card.are_betas:  # a few values do not show their scale
        scale = st.radio("The values are", SCALES, horizontal=True)
    if ready := files.ready_to_load("Score them", chosen, "score-them"):
        bar = st.empty()

        def announce(title: str) -> Progress:
            def report(done: float) -> None:
                bar.progress(min(done, 1.0), title)

            return report

        try:
            with ready.on_disk(None, announce) as (sources, _):
                book.add(
                    model, with_group_names(score_files(model, sources, announce("Scoring"), scale), model.card.groups)
                )
                this_tab().notices = passed_over_notes([name for each in sources for name in each.passed_over])
        except MethylsiftError as error:
            bar.empty()
            refusal(f"{error} These files were not scored.")
            return
        st.rerun()


def owner(book: ScoreBook) -> str | None:
    """What downloads are named after: a saved model, or else the open project."""
    saved = new_scores.saved_models().get(book.folder.name)
    return saved.file_name.removesuffix(".zip") if saved else None


def scores_view(model: Model, book: ScoreBook, scores: pd.DataFrame) -> None:
    """Show the new scores with their cautions, and let the user remove rows."""
    groups = model.card.groups
    cautions = new_sample_cautions(scores)
    for note in cautions:
        caution(note)
    (caution if cautions or scores["reason"].any() else finding)(calls_note(scores, model.card))
    if model.card.outcome_calibration:
        figure, how_to_read = new_samples_figure(model.card, scores), "Any lines are 95% prediction intervals."
        shown = scores.drop(columns=["cohort", "read_as", *LIKENESS_COLUMNS], errors="ignore")
    else:
        figure = new_scores_figure(model.card, scores)
        how_to_read = "The new samples beside the training samples' held-out scores."
        shown = with_group_names(
            scores.filter(["sample", "sample_name", "score", "call", "probability", "reason", "file"]), groups
        )
    display.figure(
        figure,
        "New scores",
        f"{how_to_read} A sample that was itself used in training scores too well, and proves nothing.",
    )
    ticks = tables.show(shown, groups=groups, on_select="rerun", key=f"scores-{digest(scores.to_json())}")
    if rows := ticks.selection.rows:
        remove = queued(partial(book.remove, model, scores.iloc[rows]))
        st.button(f"Remove {counted(len(rows), 'row')}", "remove-rows", on_click=remove, icon=":material/delete:")
    else:
        st.caption("To remove a row, tick it at its left.")
    if model.card.calibration or model.card.outcome_calibration:
        st.text(cutoff_note(model))
    display.download_table("Download the scores", "new_scores.csv", lambda: scores, owner(book))


def housekeeping(model: Model, book: ScoreBook) -> None:
    """Offer the model and any earlier scores for download, and buttons to delete scores or a saved model."""
    if len(earlier := book.of_earlier_models(model)):
        caution(f"The project has changed since {counted(len(earlier), 'sample')} got a score from its earlier model.")
        display.download_table("Download the earlier scores", "earlier_scores.csv", lambda: earlier, owner(book))
    with st.container(horizontal=True):
        controls.download("Download this model", "model.zip", partial(model_bytes, model), of=owner(book))
        if len(earlier) or len(book.of(model)):
            with st.popover("Delete the scores", type="tertiary"):
                st.button("Delete all of them for good", on_click=queued(book.clear))
        if book.folder.name in new_scores.saved_models():
            with st.popover("Remove this model", type="tertiary"):
                st.button(
                    "Remove it, with its scores", on_click=queued(partial(new_scores.forget_model, book.folder.name))
                )


corner = begin_step(
    SHARE, "score", "Apply a finished model to new people. A sample gets the same score alone as in any cohort."
)
if found := choose_model(corner):
    model, book = found
    st.session_state[controls.METHOD_OF_PAGE] = book.method
    for notice in this_tab().notices:
        caution(notice)
    if len(scores := book.of(model)):
        scores_view(model, book, scores)
        st.subheader("Score more samples", anchor=False)
    st.text(model_note(model))
    score(model, book)
    housekeeping(model, book)
