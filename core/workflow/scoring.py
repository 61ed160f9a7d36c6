"""What to say about a saved model and its new scores."""

import pandas as pd

from core.data.samples import Groups
from core.phrases import counted, joined, quoted
from core.scoring.model import Model

METHOD_NAMES = {"msspca": "An MS-SPCA model", "detection": "A signal-detection model"}


def model_note(model: Model) -> str:
    card, validation = model.card, model.card.validation
    note = f"{METHOD_NAMES[card.method]} of {quoted(card.groups.case)} against {quoted(card.groups.control)}."
    if validation.auc is None:
        return f"{note} It could not be validated."
    n_samples = len(validation.case_scores) + len(validation.control_scores)
    chance = "" if validation.beats_chance else ", which chance could explain"
    whose = "the AUC of its frozen score" if card.method == "msspca" else "its AUC"
    return f"{note} On {n_samples} held-out training samples {whose} was {validation.auc:.2f}{chance}."


def calls_note(scores: pd.DataFrame, groups: Groups) -> str:
    labels = {"case": groups.case, "control": groups.control}
    counts = scores["call"].str.removesuffix("-like").value_counts()
    calls = joined(
        [f"{n} {'like ' * (call in labels)}{quoted(labels.get(str(call), call))}" for call, n in counts.items()]
    )
    reasons = [f"For {count}, {reason}." for reason, count in scores["reason"].value_counts().items() if reason]
    return " ".join([f"{counted(len(scores), 'sample')} scored: {calls}.", *reasons, "For research, not diagnosis."])
