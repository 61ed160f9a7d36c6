"""The figures of a predictor of several groups, a number or survival."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.figures import predictions
from core.figures.contents import with_caption, with_note, with_omission
from core.figures.style import Figure
from core.figures.survival import kaplan_meier_figure
from core.metrics.survival_curves import kaplan_meier
from core.prediction.comparators import TITLES
from core.prediction.method import RidgePrediction
from core.report.catalogue import Catalogue, Scope
from core.saved_models.model import Card
from core.study.study import cohort_id

MARKERS_DRAWN = 36


def _cohort_scopes(method: RidgePrediction) -> list[Scope]:
    names = [f"{method.study.training.name}, cross-validated", *(each.name for each in method.study.tests)]
    return [Scope(cohort_id(number), name, (number,)) for number, name in enumerate(names)]


COHORTS = Catalogue(_cohort_scopes, r"train|test\d+")
TRAINING = Catalogue()


def _measured_by(metric: str) -> Callable[[RidgePrediction, int], bool]:
    return lambda method, number: method.task.metric == metric and bool(method.predictions[number].measure)


def _with_verdict(figure: Figure, method: RidgePrediction, number: int) -> Figure:
    verdict = method.verdict_of(number)
    return figure if verdict.is_signal else with_note(figure, f"With the verdict “{verdict.call}”, this is no finding.")


@COHORTS.add(
    "{}_confusion",
    "Confusion matrix",
    "A row is a true group. Its recall is the share of it on the diagonal, and their mean is the balanced accuracy.",
    _measured_by("balanced_accuracy"),
    is_main=True,
)
def confusion(method: RidgePrediction, number: int) -> Figure:
    """The true groups against the likeliest ones, with any group that training never saw."""
    table, outcome = method.by_individual(number)
    names = list(outcome.names)
    counts = pd.crosstab(method.task.truth(outcome)["group"], table["likeliest"])
    samples = method.table(number)
    unseen = samples[~method.cohorts[number].is_labelled & (samples["group"] != "") & (samples["likeliest"] != "")]
    rows = [
        counts.reindex([each for each in names if each in counts.index]),
        pd.crosstab(unseen["group"], unseen["likeliest"]),
    ]
    counts = pd.concat([each.reindex(columns=names, fill_value=0) for each in rows if len(each)])
    return _with_verdict(predictions.confusion_figure(counts), method, number)


@COHORTS.add(
    "{}_probabilities",
    "Probabilities",
    "A column is a sample. A sure and right sample is dark in its own group's row alone.",
    lambda method, number: (
        method.task.metric == "balanced_accuracy" and (method.predictions[number].reasons == "").any()
    ),
    is_main=True,
)
def probabilities(method: RidgePrediction, number: int) -> Figure:
    """Each sample's probability of each group."""
    scores = method.scores(number)
    return predictions.probabilities_figure(_probabilities_in(scores), scores["group"])


def _probabilities_in(scores: pd.DataFrame) -> pd.DataFrame:
    table = scores.set_index("sample").filter(regex="^probability_").astype(float)
    return table.rename(columns=lambda name: name.removeprefix("probability_"))


@COHORTS.add(
    "{}_predicted",
    "Predicted against true",
    "Each dot is a sample that the model never saw. Predictions lean towards the mean, a weak model's the most.",
    _measured_by("r"),
    is_main=True,
)
def predicted(method: RidgePrediction, number: int) -> Figure:
    """Each sample's prediction against its true value."""
    table = method.table(number).dropna(subset=["score", "true"])
    return _with_verdict(predictions.predicted_figure(table, str(method.study.training.phenotype)), method, number)


@COHORTS.add(
    "{}_risk_groups",
    "Survival by risk group",
    "Kaplan-Meier curves with 95% bands; crosses are censored times. Each person's risk group comes from CpGs, weights "
    "and a cut that were learned without them, so on noise the curves do not part.",
    _measured_by("c_index"),
    is_main=True,
)
def risk_groups(method: RidgePrediction, number: int) -> Figure:
    """The survival of the held-out people with a high and a low risk."""
    table, outcome = method.by_individual(number)
    curves = outcome.curves_of({f"{name} risk": (table["risk_group"] == name).to_numpy() for name in ("low", "high")})
    figure = kaplan_meier_figure(curves, str(outcome.column))
    figure = with_caption(figure, "Survival of held-out people, in risk groups that were cut at the training median.")
    return _with_verdict(figure, method, number)


@COHORTS.add(
    "{}_hazard_ratios",
    "Hazard ratios",
    "A ratio above 1 means an earlier event. If the adjusted interval leaves out 1, the score adds to the covariates.",
    _measured_by("c_index"),
    is_main=True,
)
def hazard_ratios(method: RidgePrediction, number: int) -> Figure:
    """The score's hazard ratios, beside the covariates'."""
    ratios = pd.DataFrame(method.hazard_ratios(number), ["value", "low", "high"]).T
    figure = predictions.hazard_ratios_figure(ratios.dropna())
    return with_omission(figure, len(ratios.dropna()), len(ratios), "ratios", "The others cannot be estimated.")


@COHORTS.add(
    "{}_survival_calibration",
    "Calibration",
    "Dots on the dashed line mean that the predicted probabilities can be taken as they are.",
    _measured_by("c_index"),
)
def survival_calibration(method: RidgePrediction, number: int) -> Figure:
    """Observed against predicted survival at the horizon, in each third of the predictions that is followed so long."""
    table, outcome = method.by_individual(number)
    time = method.horizon or 0
    thirds = (3 * table["survival"].rank(method="first").sub(1) // len(table)).to_numpy()
    rows = [
        (table["survival"][own].mean(), *kaplan_meier(outcome.values[own], outcome.events[own]).with_limits_at(time))
        for own in thirds == np.arange(3)[:, None]
        if outcome.values[own].max() >= time
    ]
    figure = predictions.survival_calibration_figure(
        pd.DataFrame(rows, columns=["predicted", "value", "low", "high"], dtype=float), time
    )
    return _with_verdict(
        with_omission(figure, len(rows), 3, "thirds", "Nobody in the others was followed so long."), method, number
    )


@COHORTS.add(
    "{}_methods",
    "Other methods",
    "If the covariates alone do as well, methylation adds nothing to them.",
    lambda method, number: method.predictions[number].measure,
    "This needs labelled people.",
)
def methods(method: RidgePrediction, number: int) -> Figure:
    """The model's metric beside each comparator's."""
    measures = {TITLES[name]: each for name, each in method.comparators[number].items() if each}
    return predictions.methods_figure(measures, method.task.metric_title)


@TRAINING.add(
    "markers",
    "Marker CpGs",
    "Each row is a CpG that goes most with the group named before it.",
    lambda method: method.task.metric == "balanced_accuracy",
    is_main=True,
    is_finding=True,
)
def markers(method: RidgePrediction) -> Figure:
    """Each group's best CpGs, with every group's mean level."""
    assert method.markers is not None
    table = method.markers.groupby("group").head(max(MARKERS_DRAWN // method.markers["group"].nunique(), 1))
    means = table.filter(regex="^mean_").rename(columns=lambda name: name.removeprefix("mean_"))
    return predictions.markers_figure(
        means.set_axis(table["group"] + ": " + table["site"]), method.study.training.loaded.are_betas
    )


@TRAINING.add(
    "assay_sizes",
    "A small assay",
    "The CpGs were chosen anew without each held-out person, so yours may differ from theirs. Picking the best point "
    "flatters it: confirm an assay in another cohort.",
    lambda method: any(each.measures[0] for each in method.assays),
    "Too few people could be scored to measure a small assay.",
)
def assay_sizes(method: RidgePrediction) -> Figure:
    """Each cohort's metric against the size of the assay."""
    by_cohort = [
        (scope.subject, {each.model.card.assay_size: own for each in method.assays if (own := each.measures[number])})
        for number, scope in enumerate(_cohort_scopes(method))
    ]
    return predictions.assay_sizes_figure([each for each in by_cohort if each[1]], method.task.metric_title)


def new_samples_figure(card: Card, scores: pd.DataFrame) -> Figure:
    """New samples' probabilities, predictions or risk scores."""
    if len((found := _probabilities_in(scores)).columns):
        return predictions.probabilities_figure(found, None)
    return predictions.new_values_figure(scores, f"Predicted {card.outcome}" if "predicted" in scores else "Risk score")
