import pandas as pd
import streamlit as st

from core.figures import models as figures
from core.msspca.selection import MODELS_COMBINED
from core.phrases import counted
from core.workflow.predict import claims, results, steps
from pages.widgets import display, tables, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.settings import expert_settings, settings_form
from pages.widgets.text import finding

corner = begin_step(
    PREDICT,
    "selection",
    "Choose the shortlisted models that fit the new samples best, without looking at their labels.",
)
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
step, settings = steps.selection_step(analysis.plan), analysis.plan.settings
work.require(analysis, step)
selections = analysis.result(step).selections
label = "Test cohort" if step is steps.TEST_SCORES else "No test cohort, so a held-out fifth of the training cohort"
selection = selections[display.choose(corner, label, [each.name for each in selections], "selection-cohort")]
models = selection.models
has_labels = bool(models["auc"].notna().any())


def model_table(rows: pd.DataFrame) -> None:
    described = rows.assign(model=[figures.describe_model(row) for row in rows.itertuples()])
    tables.show(described[["rank", "model", "eval1", "ev1dist", *["auc"] * has_labels]])


def fit_view() -> None:
    colours = " Colours come from the labels afterwards, and play no part in the choice." if has_labels else ""
    display.clickable_chart(
        figures.selection_figure(models, selection.frozen),
        "Each dot is a model (Figure 1 of Wilhelm 2014). Best is lower right: the cohort varies mostly along one "
        f"direction, and it is the direction that the model learned.{colours} Click a dot for its model.",
        key=f"selection-{selection.id}-{analysis.key(step)}",
        details=lambda rank: model_table(models[models["rank"] == rank]),
    )


def auc_view() -> None:
    if not has_labels:
        st.info("An AUC needs labelled cases and controls. The choice of models does not.")
        return
    display.chart(
        figures.auc_by_rank_figure(models, selection.frozen),
        "Figure 2 of Wilhelm 2014. If the ranking works, the best dots are on the left. Report only the diamond: "
        "picking a higher point would use the labels.",
    )


def make_up_view() -> None:
    display.chart(
        figures.make_up_figure(models),
        "Figure 3 of Wilhelm 2014: which evidence the models rely on, and how large they are. The left end "
        "describes the first models, the right end the whole shortlist.",
    )


finding(
    f"The shortlist of {len(models):,} was ranked on {counted(selection.n_samples, 'sample')}. "
    f"{claims.score_kind(selection, settings.frozen)}"
)
display.tabs(
    {
        "Fit to the cohort": fit_view,
        "AUC by rank": auc_view,
        "Make-up by rank": make_up_view,
        "The first models": lambda: model_table(models.head(MODELS_COMBINED)),
    },
    "selection-view",
)

with expert_settings():
    form = settings_form(analysis)
    form.tick(
        "frozen",
        "Use the frozen score",
        "Average the whole shortlist, so that a person's score does not depend on who else is tested.",
    )
    form.tick(
        "scale_each_cohort",
        "Scale each cohort by itself",
        "As in Wilhelm 2014. This can absorb a shift between laboratories, but makes each call depend on the "
        "cohort's share of cases. The frozen score always uses the training cohort's scaling.",
        disabled=settings.frozen,
    )
display.download_table("Download the ranked models", "selection.csv", lambda: results.selection_table(analysis))
end_step(PREDICT, "selection")
