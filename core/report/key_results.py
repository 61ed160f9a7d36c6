"""What a busy reader needs of each analysis: its question, its verdict in a line, and up to four numbers."""

from dataclasses import dataclass

from core.differences.site_testing import SiteTesting
from core.explore.method import Exploration
from core.method import Method
from core.phrases import quoted
from core.prediction.method import RidgePrediction
from core.report import explore_notes, verdict_notes
from core.report.score_notes import cohort_cautions
from core.scoring import Predictor, ScoringMethod

FURTHER = {
    "Sensitivity": ("Sensitivity", ".0%"),
    "Specificity": ("Specificity", ".0%"),
    "Mean absolute error": ("Mean error", ".3g"),
    "Hazard ratio: score, for one SD": ("Hazard ratio per SD", ".2f"),
    "Share too unsure to call": ("Too unsure to call", ".0%"),
}
"""The indicators that may follow a predictor's metric, each with its title and format."""


@dataclass(frozen=True)
class Claim:
    """A verdict in words."""

    label: str
    line: str
    rest: tuple[str, ...]
    """What qualifies it."""
    is_clear: bool


def question(method: Method) -> str:
    """What the analysis asks."""
    cohort = method.study.training
    if isinstance(method, Exploration):
        return "How do the samples group?"
    subject = quoted(cohort.phenotype)
    if method.groups.case:
        subject = f"{quoted(method.groups.case)} from {quoted(method.groups.control)}"
    if method.kind == "differences":
        return f"Which sites differ when we {cohort.outcome.comparison}?"
    return f"Can methylation {'tell' if method.groups.case else 'predict'} {subject} in new people?"


def claim_of(method: Method, number: int = 0) -> Claim:
    """The verdict on a cohort: for a test cohort, on a predictor's scores there."""
    if isinstance(method, Exploration):
        further = explore_notes.clusters_note(method), explore_notes.columns_note(method)
        return Claim("Clusters", explore_notes.headline(method), further, not explore_notes.is_technical(method))
    label, _, note = verdict_notes.headline(method).partition(". ")
    is_clear = verdict_notes.is_clear(method)
    cautions = []
    if number and isinstance(method, RidgePrediction | ScoringMethod):
        cautions = cohort_cautions(method, number)
        verdict = method.verdict_of(number)
        label = f"In this cohort: {verdict.call if method.measure_of(number) else 'not measured'}"
        is_clear &= verdict.is_signal and not (cautions or verdict_notes.caveats(method, number))
        if isinstance(method, RidgePrediction):
            note = verdict_notes.of_ridge(method, number)
        else:
            note = verdict_notes.of_score(method, number)
        cautions += [] if method.verdict.is_signal else [f"In training: {verdict_notes.headline(method)}"]
    line, stop, rest = note.partition(". ")
    return Claim(label, line + stop.strip(), tuple(filter(None, [rest, *cautions])), is_clear)


def numbers_of(method: Method, number: int = 0) -> dict[str, str]:
    """Up to four numbers, by their titles. A predictor's are those of one cohort."""
    people = {"People": f"{len(set(method.study.cohorts[number].people)):,}"}
    if isinstance(method, Exploration):
        found = {"Samples": f"{len(method.study.training.people):,}"} | people
        if method.clusters.silhouettes.empty:  # too few people to look for any
            return found
        return found | {"Clusters": str(method.clusters.number) if method.clusters.number > 1 else "none"}
    if isinstance(method, RidgePrediction | ScoringMethod):
        return _of_predictor(method, number) or people
    assert isinstance(method, SiteTesting)
    if not (sites := method.site_summary).n_tested:
        return people
    found = {"Significant sites": f"{sites.n_significant:,}", "Sites tested": f"{sites.n_tested:,}"}
    return found | ({"DMRs": f"{len(method.regions.table):,}"} if method.regions.n_tested else {}) | people


def _of_predictor(method: Predictor, number: int) -> dict[str, str]:
    if not (measure := method.measure_of(number)):
        return {}
    assert isinstance(method, RidgePrediction | ScoringMethod)
    title = method.metric_title[0].upper() + method.metric_title[1:]
    found = {title: f"{measure.value:.2f}", "95% interval": f"{measure.low:.2f}–{measure.high:.2f}"}
    values = method.indicators[number].query("subgroup == ''").dropna(subset="value").set_index("indicator")["value"]
    found |= {name: format(values[key], form) for key, (name, form) in FURTHER.items() if key in values}
    return dict(list((found | {"People": f"{measure.n_people:,}"}).items())[:4])
