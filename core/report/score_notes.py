"""What to say about a saved model and its new scores."""

import numpy as np
import pandas as pd

from core.phrases import counted, joined, quoted
from core.saved_models.model import Model
from core.study.samples import Groups

METHOD_NAMES = {"msspca": "An MS-SPCA model", "detection": "A signal-detection model"}


def model_note(model: Model) -> str:
    card = model.card
    validation = model.card.validation
    note = f"{METHOD_NAMES[card.method]} of {quoted(card.groups.case)} against {quoted(card.groups.control)}."
    if validation.auc is None:
        return f"{note} It could not be validated."
    n_samples = len(validation.case_scores) + len(validation.control_scores)
    chance = "" if validation.beats_chance else f". It makes no calls, since {validation.refusal}"
    whose = "the AUC of its frozen score" if card.method == "msspca" else "its AUC"
    return f"{note} On {n_samples} held-out training samples {whose} was {validation.auc:.2f}{chance}."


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


def probability_note(model: Model) -> str:
    """The call and the probability answer different questions, so near the cutoff they can seem to disagree."""
    card = model.card
    assert card.calibration
    at_cutoff = float(card.calibration.probability(np.array(card.cutoff)))
    return (
        f"The probability is that of {quoted(card.groups.case)}, at the training cohort's share of cases. A sample is "
        f"called so above a score of {card.cutoff:g}, where that probability is {at_cutoff:.0%}."
    )


def calls_note(scores: pd.DataFrame, groups: Groups) -> str:
    labels = {"case": groups.case, "control": groups.control}
    counts = scores["call"].str.removesuffix("-like").value_counts()
    calls = joined(
        [f"{n} {'like ' * (call in labels)}{quoted(labels.get(str(call), call))}" for call, n in counts.items()]
    )
    reasons = [f"For {count}, {reason}." for reason, count in scores["reason"].value_counts().items() if reason]
    return " ".join([f"{counted(len(scores), 'sample')} scored: {calls}.", *reasons, "For research, not diagnosis."])
