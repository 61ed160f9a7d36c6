"""What to say about a saved model and its new scores."""

import numpy as np
import pandas as pd

from core.cells import repeated
from core.metrics.performance import is_above_chance
from core.outcomes.two_groups import Groups
from core.phrases import counted, joined, listed, quoted
from core.prediction.method import RidgePrediction
from core.preprocessing.preparation import Z_LIMIT
from core.saved_models.batches import MOST_UNLIKENESS, unlike_batches
from core.saved_models.model import LIKENESS_COLUMNS, Card, Model
from core.saved_models.new_samples import FROM_IDATS
from core.scoring import ScoringMethod
from core.study.sample_names import with_names_last
from core.validation.assays import Assay
from core.validation.predictions import Predictions

SCALING = f"At each site, z = (level − median) / mad, kept within ±{Z_LIMIT:g}; a missing level takes the mean."
METHOD_NAMES = {"msspca": "An MS-SPCA model", "detection": "A signal-detection model", "ridge": "A ridge model"}


def model_note(model: Model) -> str:
    """What a model contrasts, and its held-out metric."""
    card = model.card
    validation = model.card.validation
    small = f", cut down to {counted(len(model.ids), 'site')}" if card.assay_size else ""
    note = f"{METHOD_NAMES[card.method]} of {subject_of(card)}{small}."
    if (value := validation.value if validation.auc is None else validation.auc) is None:
        return f"{note} It could not be validated."
    n_samples = len(validation.case_scores) + len(validation.control_scores)
    held_out = f"{n_samples or ''} held-out training samples".strip()
    chance = "" if validation.beats_chance else f". It makes no calls, since {validation.refusal}"
    interval = " (95% interval {:.2f} to {:.2f})".format(*validation.interval) if validation.interval else ""
    return f"{note} On {held_out} its {validation.metric} was {value:.2f}{interval}{chance}."


def subject_of(card: Card) -> str:
    """What a model predicts."""
    return quoted(card.outcome) if card.outcome else f"{quoted(card.groups.case)} against {quoted(card.groups.control)}"


def with_group_names(scores: pd.DataFrame, groups: Groups) -> pd.DataFrame:
    """The scores, with columns that give each call and group in the user's words.

    `call` and `group` keep the roles, which scripts rely on.
    """
    if not groups.case:
        return with_names_last(scores)
    names = {"case": groups.case, "control": groups.control}
    calls = names | {f"{role}-like": f"like {name}" for role, name in names.items()}
    named = scores.assign(call_name=scores["call"].map(lambda call: calls.get(call, call)))
    if "group" in scores:
        named["group_name"] = scores["group"].map(names).fillna("")
    if "probability" in scores:
        named["probability_of"] = groups.case
    return with_names_last(named.assign(**{name: named.pop(name) for name in LIKENESS_COLUMNS if name in named}))


def cutoff_note(model: Model) -> str:
    """The score above which a model calls a case, or why it makes no calls."""
    card = model.card
    if not card.validation.beats_chance:
        return f"The model makes no calls and gives no probabilities, since {card.validation.refusal}."
    if card.outcome_calibration:
        return card.outcome_calibration.meaning
    called = f"A sample is called {quoted(card.groups.case)} above a score of {card.cutoff:.3g}"
    if not card.calibration:
        return f"{called}."
    at_cutoff = float(card.calibration.probability(np.array(card.cutoff)))
    return f"{called}, where its probability is {at_cutoff:.0%} at the training cohort's share of cases."


def formula_note(model: Model) -> str:
    """How to work out a model's score by hand, in the words of the coefficients' table."""
    if calibration := model.card.outcome_calibration:
        offsets = joined([f"{each:.6g}" for each in model.card.offsets])
        sums = f"A sum is that of weight × z, less its offset ({offsets})."
        return " ".join([SCALING, sums, calibration.formula, cutoff_note(model)])
    if not (line := model.card.calibration):
        return (
            "The score is the intercept plus the sum of weight × level. Where a sample lacks some sites, sum weight × "
            "(level − control_level) over the rest, and divide by their sum of weight × (case_level − control_level). "
            f"{cutoff_note(model)}"
        )
    notes = [SCALING]
    if model.arrays["sva_effects"].size:
        notes.append(
            "Before z, for each surrogate variable, take from every level its sva_effect × the sum of sva_projection × "
            "(level − mean)."
        )
    notes.append("The score is the intercept plus the sum of weight × z.")
    if model.card.validation.beats_chance:
        notes.append(
            f"The probability is 1 / (1 + exp(−x)), where x = {line.intercept:.5g} + {line.slope:.5g} × score."
        )
    return " ".join([*notes, cutoff_note(model)])


def assay_note(method: ScoringMethod, assay: Assay, number: int) -> str:
    """An assay's AUC in one cohort, under that cohort's name."""
    size = counted(assay.size, method.assay_unit)
    name = quoted(method.study.cohorts[number].name)
    if not (area := assay.areas[number]):
        notes = [f"An assay of {size} could not be measured in {name}: too few labelled people have a score."]
    else:
        where = f"in the test cohort {name}" if number else f"in held-out people of {name}"
        chosen = "in training" if number else "inside each fold"
        notes = [
            f"With {size}, chosen {chosen}, the AUC {where} is {area.auc:.2f} "
            f"(95% interval {area.low:.2f} to {area.high:.2f})."
        ]
        if area.scored < (n_labelled := int(method.cohorts[number].is_labelled.sum())):
            notes.append(f"That is on {area.scored:,} of {n_labelled:,} samples: the rest lack its sites.")
    validation = assay.model.card.validation
    if not validation.beats_chance:
        notes.append(f"It makes no calls, since {validation.refusal}.")
    elif area and not is_above_chance(area.low):
        notes.append("That interval includes guessing, so this cohort does not confirm the assay.")
    return " ".join(notes)


def unscored_note(outcome: Predictions) -> str:
    """Where the people went whom an AUC leaves out. Empty if there are none."""
    performance = outcome.performance
    if not (performance and performance.n_unscored):
        return ""
    note = (
        f"That is {performance.n_people:,} of {performance.n_labelled:,} people: the other {performance.n_unscored:,} "
        "could not be scored, since too few of the model's sites have a value in their samples."
    )
    return f"{note} An AUC on a minority supports no claim." if performance.is_of_minority else note


def cohort_cautions(method: ScoringMethod | RidgePrediction, number: int) -> list[str]:
    """A caution if a test cohort is unlike the training cohort; otherwise none."""
    unlikeness = method.predictions[number].unlikeness
    if not unlikeness or unlikeness <= MOST_UNLIKENESS:
        return []
    return [_unlike_note(f"The samples of {quoted(method.study.cohorts[number].name)}", unlikeness)]


def new_sample_cautions(scores: pd.DataFrame) -> list[str]:
    """What must be read before any of these scores: batches unlike the training cohort, and copies of its samples."""
    cautions = [
        _unlike_note(f"The samples of {quoted(file)}" if file else "These samples", unlikeness)
        for file, unlikeness in unlike_batches(scores).items()
    ]
    is_copy = scores.reindex(columns=["copies_training"])["copies_training"].eq(True)
    if len(copies := scores["sample"][is_copy].unique()):
        verb, whose = ("is a copy of a training sample", "its score proves")
        if len(copies) > 1:
            verb, whose = ("are copies of training samples", "their scores prove")
        cautions.append(f"{listed(copies, 20)} {verb}, so {whose} nothing.")
    if twice := repeated(scores["sample"]):
        cautions.append(f"There is more than one row for {listed(twice, 20)}. If that is one sample, keep one.")
    return cautions


def _unlike_note(subject: str, unlikeness: float) -> str:
    return (
        f"{subject} are unlike the training samples: they lie {unlikeness:.1f} times as far from the training "
        "patterns as is usual. If they are of another tissue or platform, do not trust their calls. A batch of "
        "tumours alone can also look like this."
    )


def assays_note(method: ScoringMethod) -> str:
    """The held-out AUC of every third size of small assay. Empty if none was measured."""
    areas = [
        f"{each.areas[0].auc:.2f} with {counted(each.size, method.assay_unit)}"
        for each in method.assays
        if each.areas[0]
    ]
    return f"Small assays chosen inside each fold have a held-out AUC of {joined(areas[::3])}." if areas else ""


def calls_note(scores: pd.DataFrame, card: Card) -> str:
    """How many new samples got each call, with the reasons where none was made."""
    names: dict[str, str] = {"": "predicted"}
    if card.groups.case:
        names = {
            f"{role}{end}": f"like {quoted(name)}" for role, name in vars(card.groups).items() for end in ("", "-like")
        }
    counts = scores["call"].fillna("").value_counts()
    calls = joined([f"{n} {names.get(str(call), quoted(call))}" for call, n in counts.items()])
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
