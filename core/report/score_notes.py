"""What to say about a saved model and its new scores."""

import numpy as np
import pandas as pd

from core.method import ScoringMethod
from core.phrases import counted, joined, quoted
from core.preprocessing.preparation import Z_LIMIT
from core.saved_models.assay import Assay
from core.saved_models.model import Card, Model
from core.saved_models.new_samples import FROM_IDATS
from core.study.samples import Groups

METHOD_NAMES = {"msspca": "An MS-SPCA model", "detection": "A signal-detection model"}


def model_note(model: Model) -> str:
    card = model.card
    validation = model.card.validation
    small = f", cut down to {counted(len(model.ids), 'site')}" if card.assay_size else ""
    note = f"{METHOD_NAMES[card.method]} of {quoted(card.groups.case)} against {quoted(card.groups.control)}{small}."
    if validation.auc is None:
        return f"{note} It could not be validated."
    n_samples = len(validation.case_scores) + len(validation.control_scores)
    chance = "" if validation.beats_chance else f". It makes no calls, since {validation.refusal}"
    interval = " (95% interval {:.2f} to {:.2f})".format(*validation.interval) if validation.interval else ""
    return f"{note} On {n_samples} held-out training samples its AUC was {validation.auc:.2f}{interval}{chance}."


def with_group_names(scores: pd.DataFrame, groups: Groups) -> pd.DataFrame:
    """`call` and `group` hold roles, which scripts rely on. This adds the same in the user's words."""
    names = {"case": groups.case, "control": groups.control}
    calls = names | {f"{role}-like": f"like {name}" for role, name in names.items()}
    named = scores.assign(call_name=scores["call"].map(lambda call: calls.get(call, call)))
    if "group" in scores:
        named["group_name"] = scores["group"].map(names).fillna("")
    if "probability" in scores:
        named["probability_of"] = groups.case
    return named


def cutoff_note(model: Model) -> str:
    card = model.card
    called = f"A sample is called {quoted(card.groups.case)} above a score of {card.cutoff:.3g}"
    if not card.calibration:
        return f"{called}."
    at_cutoff = float(card.calibration.probability(np.array(card.cutoff)))
    return f"{called}, where its probability is {at_cutoff:.0%} at the training cohort's share of cases."


def formula_note(model: Model) -> str:
    """In the words of the coefficients' table."""
    if not (line := model.card.calibration):
        return (
            "The score is the intercept plus the sum of weight × level. Where a sample lacks some sites, sum weight × "
            "(level − control_level) over the rest, and divide by their sum of weight × (case_level − control_level). "
            f"{cutoff_note(model)}"
        )
    surrogates = (
        " Before z, for each surrogate variable, take from every level its sva_effect × the sum of sva_projection × "
        "(level − mean)."
    )
    return (
        f"At each site, z = (level − median) / mad, kept within ±{Z_LIMIT:g}; a missing level takes the mean."
        f"{surrogates * bool(model.arrays['sva_effects'].size)} The score is the intercept plus the sum of weight × z. "
        f"The probability is 1 / (1 + exp(−x)), where x = {line.intercept:.5g} + {line.slope:.5g} × score. "
        f"{cutoff_note(model)}"
    )


def assay_note(assay: Assay, unit: str) -> str:
    validation = assay.model.card.validation
    if not (area := assay.areas[0]):
        return f"An assay of {counted(assay.size, unit)} could not be measured."
    refusal = "" if validation.beats_chance else f" It makes no calls, since {validation.refusal}."
    if validation.beats_chance and area.low <= 0.5:
        refusal = " That interval includes guessing, so confirm the assay in more people."
    return (
        f"With {counted(assay.size, unit)}, chosen inside each fold, the held-out AUC is {area.auc:.2f} "
        f"(95% interval {area.low:.2f} to {area.high:.2f}).{refusal}"
    )


def assays_note(method: ScoringMethod) -> str:
    areas = [
        f"{each.areas[0].auc:.2f} with {counted(each.size, method.assay_unit)}"
        for each in method.assays
        if each.areas[0]
    ]
    return f"Small assays, chosen inside each fold, have a held-out AUC of {joined(areas[::3])}." if areas else ""


def calls_note(scores: pd.DataFrame, card: Card) -> str:
    labels = {"case": card.groups.case, "control": card.groups.control}
    counts = scores["call"].str.removesuffix("-like").value_counts()
    calls = joined(
        [f"{n} {'like ' * (call in labels)}{quoted(labels.get(str(call), call))}" for call, n in counts.items()]
    )
    reasons = [
        f"For {count}, {str(reason).removesuffix('.')}."
        for reason, count in scores["reason"].value_counts().items()
        if reason
    ]
    if card.assay_size and "read_as" in scores:
        reasons.append(
            f"The values were read as {joined(list(scores['read_as'].dropna().unique()))}; if not, give their scale."
        )
    if (scores["file"].eq(FROM_IDATS) != bool(card.reading.normalisation)).any():
        origin = "made here from IDAT files" if card.reading.normalisation else "normalised elsewhere"
        reasons.append(f"The model's values were {origin}, and some of these were not. That alone can move a score.")
    return " ".join([f"{counted(len(scores), 'sample')} scored: {calls}.", *reasons, "For research, not diagnosis."])
