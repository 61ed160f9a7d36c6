"""MS-SPCA's page on the grid of models and its shortlist."""

from core.msspca.method import MsSpca
from core.report import predict_charts as charts
from core.report import predict_notes
from pages.widgets import display, work
from pages.widgets.navigation import PREDICT, begin_step, end_step
from pages.widgets.settings import SEEDS, expert_settings, settings_form
from pages.widgets.verdict import show_step

begin_step(
    PREDICT, "grid", "Try every way of ordering the CpGs at every model size, and shortlist the models that do best."
)
snapshot, method = work.ready_method(MsSpca)
work.require(method, MsSpca.grid)
aside = show_step(method, "Do not report these accuracies: the best of so many models looks good even on noise.")
numbers = {
    "Models": f"{len(method.models):,}",
    "Shortlisted": f"{method.models['shortlisted'].sum():,}",
    "Threshold": f"{method.threshold:.2f}",
}
views = display.views_of([charts.grid, charts.triangle, charts.threshold], method)
display.tabs(views, "grid-view", aside.plus(numbers, notes=[predict_notes.grid_note(method)]))
with expert_settings():
    form = settings_form(snapshot)
    form.share_by_hand(
        "shortlist_accuracy",
        "shortlist threshold",
        "By default the best tenth are shortlisted. If no model reaches it, the best ones are kept. "
        "Set it before you look at Performance: trying values until the AUC pleases makes that AUC too hopeful.",
        method.threshold,
    )
    form.number("seed", "Random seed", "Decides how people are dealt into folds.", SEEDS)
display.download_table("Download the grid", "models.csv", lambda: method.models)
end_step(PREDICT, "grid")
