from core.figures import models as figures
from core.msspca.grid import shown_threshold
from core.workflow.predict import claims, results, steps
from pages.widgets import display, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.settings import SEEDS, expert_settings, settings_form
from pages.widgets.text import finding

begin_step(
    PREDICT,
    "grid",
    "Try every way of ordering the CpGs at every model size, and shortlist the models that do best.",
)
analysis: steps.PredictAnalysis = work.ready_analysis(PREDICT)
work.require(analysis, steps.GRID)
settings, models = analysis.plan.settings, results.models_table(analysis)
threshold = shown_threshold(models["cv_accuracy"].to_numpy(), settings.shortlist_accuracy)

finding(
    claims.grid_note(
        analysis.result(steps.GRID), int(models["shortlisted"].sum()), threshold, settings.shortlist_accuracy
    )
)
views = {
    "By order and size": lambda: display.chart(
        figures.grid_figure(models),
        "Each cell is a model; yellow is more accurate. A broad bright area is more convincing than a few "
        "bright cells. Hover to see a model.",
    ),
    "Weight triangle": lambda: display.chart(
        figures.triangle_figure(models),
        "Each circle is a mix of the three kinds of evidence, averaged over its models. The nearer a corner, "
        "the more that kind weighs.",
    ),
    "Shortlist threshold": lambda: display.chart(
        figures.threshold_figure(models, threshold),
        "Models on or to the right of the dashed line are shortlisted.",
    ),
}
display.tabs(views, "grid-view")

with expert_settings():
    form = settings_form(analysis)
    form.share_by_hand(
        "shortlist_accuracy",
        "shortlist threshold",
        "By default the best tenth are shortlisted. If no model reaches it, the best ones are kept. "
        "Set it before you look at Performance: trying values until the AUC pleases makes that AUC too hopeful.",
        threshold,
    )
    form.number("seed", "Random seed", "Decides how people are dealt into folds.", SEEDS)
display.download_table("Download the grid", "models.csv", lambda: models)
end_step(PREDICT, "grid")
