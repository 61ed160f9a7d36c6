"""What a predictor of several groups, a number or survival shows, in plain words."""

from core.metrics.measures import Measure
from core.phrases import counted, joined, listed, quoted, rounded
from core.prediction.comparators import TITLES
from core.prediction.method import RidgePrediction
from core.report import verdict_notes
from core.report.score_notes import cohort_cautions, cutoff_note
from core.saved_models.calibrations import UNSURE
from core.sheet.column_types import level_key


def findings(method: RidgePrediction) -> list[str]:
    """The results as paragraphs, the verdict first."""
    notes = [
        verdict_notes.headline(method),
        measured_note(method, 0),
        comparators_note(method, 0),
    ]
    for number in range(1, len(method.cohorts)):
        claim = verdict_notes.of_ridge(method, number) if method.predictions[number].measure else ""
        notes.append(" ".join(filter(None, [*cohort_cautions(method, number), measured_note(method, number), claim])))
    return list(filter(None, notes))


def details(method: RidgePrediction) -> list[str]:
    """What the verdict adjusts for, the small assays, and how to read a result."""
    assert method.model
    return [adjustment_note(method), assays_note(method), cutoff_note(method.model)]


def with_interval(measure: Measure) -> str:
    """A metric as in “0.85 (95% interval 0.74 to 0.93)”."""
    return f"{measure.value:.2f} (95% interval {measure.low:.2f} to {measure.high:.2f})"


def measured_note(method: RidgePrediction, number: int) -> str:
    """A cohort's metric, with what its outcome adds: the calls, the error or the hazard ratio."""
    name = quoted(method.study.cohorts[number].name)
    found = method.predictions[number]
    if not (measure := found.measure):
        scored = counted(int(method.table(number)["score"].count()), "sample")
        return " ".join(
            [f"In {name}, {scored} got a score, but too few have labels to measure it.", *_group_notes(method, number)]
        )
    where = f"In the test cohort {name}" if number else f"In held-out people of {name}"
    notes = [
        f"{where} ({counted(measure.n_people, 'person', 'people')}), the {method.task.metric_title} is "
        f"{with_interval(measure)}, where guessing gives {measure.chance:.2g}."
    ]
    if measure.n_unscored:
        notes.append(f"Another {measure.n_unscored:,} lack too many of the model's sites to be scored.")
    rows = method.indicators[number].query("subgroup == ''").set_index("indicator")
    if "Mean absolute error" in rows.index:
        error, covered = rows["value"][["Mean absolute error", "Share inside their 95% prediction interval"]]
        notes.append(
            f"The mean absolute error is {rounded(error)}, and {covered:.0%} lie inside their 95% prediction interval."
        )
    ratios = rows[rows.index.str.startswith("Hazard ratio: score")].dropna(subset="value")
    for value, low, high in ratios[["value", "low", "high"]].tail(1).to_numpy():
        adjusted = "adjusted " if ratios.index[-1].endswith("adjusted") else ""
        notes.append(f"The {adjusted}hazard ratio for one SD of the score is {value:.2f} ({low:.2f} to {high:.2f}).")
    if "Accuracy of the rest" in rows.index and not (found.reasons != "").all():
        n_unsure = int((method.by_individual(number)[0]["reason"] == UNSURE).sum())
        rest = rows["value"]["Accuracy of the rest"]
        if n_unsure:
            notes.append(f"For {n_unsure}, {UNSURE}" + (f"; of the rest, {rest:.0%} are right." if rest >= 0 else "."))
    return " ".join([*notes, *_group_notes(method, number)])


def _group_notes(method: RidgePrediction, number: int) -> list[str]:
    """On the groups that a test cohort lacks, and on those that training never saw."""
    ours, theirs = (method.study.cohorts[each].outcome.group_names for each in (0, number))
    notes = []
    if theirs and (lacking := [each for each in ours if level_key(each) not in map(level_key, theirs)]):
        notes.append(f"It has no {listed(lacking, 12)}, so the mean is over the other groups.")
    if unseen := [each for each in theirs if level_key(each) not in map(level_key, ours)]:
        calls = method.scores(number).query("group in @unseen")["call"].value_counts()
        called = joined([f"{n} {quoted(call)}" for call, n in calls.items()])
        notes.append(f"Training never saw {listed(unseen, 12)}. Those samples do not count; their calls are {called}.")
    return notes


def adjustment_note(method: RidgePrediction) -> str:
    """What the verdict adjusts for. The metric itself is not adjusted."""
    opening = f"The {method.task.metric_title} is that of the model alone; only the verdict is adjusted. "
    return (opening if method.terms.names else "") + verdict_notes.adjustment_note(method)


def comparators_note(method: RidgePrediction, number: int) -> str:
    """Each comparator's metric in a cohort. Empty where there is none."""
    others = [
        f"{TITLES[name].lower()} {each.value:.2f}"
        for name, each in list(method.comparators[number].items())[1:]
        if each
    ]
    return f"By other methods, the {method.task.metric_title} is: {joined(others)}." if others else ""


def assays_note(method: RidgePrediction) -> str:
    """The held-out metric of every third size of small assay."""
    sizes = [
        f"{own.value:.2f} with {counted(each.model.card.assay_size, 'CpG')}"
        for each in method.assays
        if (own := each.measures[0])
    ]
    opening = f"Small assays chosen inside each fold have a {method.task.metric_title} of"
    return f"{opening} {joined(sizes[::3])}." if sizes else ""
