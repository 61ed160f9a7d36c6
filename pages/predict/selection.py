"""MS-SPCA's page on ranking the shortlist in a test cohort or a held-out fold."""

import pandas as pd

from core.figures.models import describe_model
from core.msspca.method import MsSpca
from core.msspca.selection import MODELS_COMBINED
from core.phrases import counted
from core.report import predict_charts as charts
from core.report import predict_files, predict_notes
from pages.tabs import chosen_genes
from pages.widgets import display, tables, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.settings import expert_settings, settings_form
from pages.widgets.verdict import show_step

corner = begin_step(
    PREDICT,
    "selection",
    "Choose the shortlisted models that fit the new samples best, without looking at their labels.",
)
snapshot, method = work.ready_method(MsSpca)
work.require(method, method.selection_step())
subjects = [each.subject for each in charts.selection_scopes(method)]
if method.study.tests:
    place = display.choose_cohort(corner, dict(enumerate(subjects, 1)), "Test cohort") - 1
else:
    place = display.choose(corner, "Held-out fifth", subjects, "fold")
selection = method.selections[place]
models = selection.models


def model_table(rows: pd.DataFrame) -> None:
    """Show some ranked models in words, with their Eval1, EV1dist and AUC."""
    described = rows.assign(model=[describe_model(row) for row in rows.itertuples()])
    tables.show(described[["rank", "model", "eval1", "ev1dist", "auc"]])


whose = "The" if method.study.tests else "This fold's own"
aside = show_step(
    method,
    f"{whose} shortlist of {len(models):,} was ranked on {counted(selection.n_samples, 'sample')}, by Eval1 − EV1dist.",
).plus(
    {"Best Eval1": f"{models['eval1'].iloc[0]:.2f}", "Its EV1dist": f"{models['ev1dist'].iloc[0]:.2f}"}
    if models["eval1"].count()
    else {},
    notes=[predict_notes.score_kind(method, len(method.study.tests), selection), predict_notes.HOW_MODELS_ARE_CHOSEN],
)
views = {
    "Fit to the cohort": lambda: display.chart(
        charts.selection, method, place, details=lambda rank: model_table(models[models["rank"] == rank])
    ),
    **display.views_of([charts.auc_by_rank, charts.make_up], method, place),
    "The first models": lambda: model_table(models.head(MODELS_COMBINED)),
    "Genes": lambda: chosen_genes.view(snapshot, method),
}
display.tabs(views, "selection-view", aside)

with expert_settings():
    form = settings_form(snapshot)
    form.tick(
        "frozen",
        "Let the whole shortlist vote",
        "Make the selected score the mean of the whole shortlist. The final score stays as it is.",
    )
    form.tick(
        "scale_each_cohort",
        "Scale each cohort by itself",
        "As in Wilhelm 2014. This can absorb a shift between laboratories, but makes each call depend on the "
        "cohort's share of cases. The final score always uses the training cohort's scaling.",
        disabled=method.settings.frozen,
    )
display.download_table("Download the ranked models", "selection.csv", lambda: predict_files.selection_table(method))
end_step(PREDICT, "selection")
