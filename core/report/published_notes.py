"""Published scores in plain words and tables. Any analysis may have them."""

import pandas as pd

from core.explore.score_tests import compare_scores, scores_by_sample
from core.method import Method
from core.metrics.qvalues import SIGNIFICANT_Q
from core.phrases import counted, joined, listed, quoted
from core.scoring import Predictor
from core.study.published_scores import LEAST_COVERAGE, Score
from core.study.questions import open_questions
from core.study.study import Cohort, cohort_id

FILE_NAMES = ("published_scores.csv", "score_tests.csv")


def status_of(score: Score) -> str:
    """What a score's coverage allows."""
    if not score.is_usable:
        return "too much is missing"
    return "absolute values" if score.is_absolute else "only differences between samples"


def overview(method: Method) -> pd.DataFrame:
    """A row for each score: its coverage and what that allows, how it follows age, and any test."""
    cohort = method.study.training
    ages = pd.Series(cohort.ages, cohort.samples)
    values = cohort.score_values
    with_age = values.corrwith(ages) if ages.nunique() > 2 else pd.Series()
    rows = [(name, each.coverage, status_of(each), with_age.get(name)) for name, each in cohort.scores.items()]
    table = pd.DataFrame(rows, columns=["score_name", "coverage", "gives", "age_r"]).astype({"age_r": float})
    tests = pd.DataFrame() if open_questions(method.study) else compare_scores(method.examinations[0])
    return table.merge(tests, how="left") if len(tests) else table


def result_tables(method: Method) -> dict[str, pd.DataFrame]:
    """The tables by the stem of each file; none without scores."""
    if not method.study.training.score_tables:
        return {}
    cohorts = enumerate(method.study.cohorts)
    tables = [scores_by_sample(cohort).assign(cohort=cohort_id(number)) for number, cohort in cohorts]
    return {"published_scores": pd.concat(tables, ignore_index=True), "score_tests": overview(method)}


def findings(method: Method) -> list[str]:
    """What the scores' coverage allows, which go with the outcome, and how they predict it. None without scores."""
    if not method.study.training.score_tables:
        return []
    notes = [coverage_note(method.study.training), tests_note(method)]
    return list(filter(None, [*notes, comparators_note(method) if isinstance(method, Predictor) else ""]))


def coverage_note(cohort: Cohort) -> str:
    """Which scores have values, which only differences, and which nothing."""
    by_status: dict[str, list[str]] = {}
    for name, score in cohort.scores.items():
        by_status.setdefault(status_of(score), []).append(f"{quoted(name)} ({int(100 * score.coverage + 1e-6)}%)")
    openings = {
        "absolute values": "Scores, with the share of their weight that was measured: {}.",
        "only differences between samples": "What is missing of {} shifts everyone alike, so there is no absolute "
        "value. Groups can still be compared.",
        "too much is missing": f"Under {LEAST_COVERAGE:.0%} of {{}} was measured: too little even to compare groups.",
    }
    return " ".join(words.format(joined(by_status[each])) for each, words in openings.items() if each in by_status)


def tests_note(method: Method) -> str:
    """Which scores go with the outcome, or why none was tested."""
    cohort = method.study.training
    if cohort.score_values.empty:
        return ""
    if not cohort.outcome.varies:
        return "Name an outcome to test the scores against it."
    if "q" not in (table := overview(method)):
        return "The scores were not tested: the outcome has an open question, too few people, or no claim to allow."
    names = method.examinations[0].terms.names
    adjusted = f"adjusted for {listed(names, 6)}" if names else "with no covariates"
    found = list(table["score_name"][table["q"] < SIGNIFICANT_Q])
    own = [name for name in found if not cohort.scores[name].table.paper]
    caution = f" That is no evidence for {listed(own)} if its CpGs or weights came from these people." if own else ""
    return (
        f"Of {counted(table['q'].count(), 'score')} tested against {quoted(cohort.phenotype)}, {adjusted}, "
        f"{listed(found, 12) or 'none'} {'reach' if found[1:] else 'reaches'} q < {SIGNIFICANT_Q}.{caution}"
    )


def comparators_note(method: Predictor) -> str:
    """The held-out metric of each score alone."""
    found = [f"{quoted(name)} {each.value:.2f}" for name, each in method.published_comparators[0].items()]
    return f"Alone, the scores have a held-out {method.metric_title} of: {joined(found)}." if found else ""


def methods(method: Method) -> dict[str, str]:
    """The paragraph on the scores, under its heading; none without scores."""
    if not (usable := [each.table for each in method.study.training.scores.values() if each.is_usable]):
        return {}
    named = joined([f"{each.name} ({each.paper or 'our own weights'})" for each in usable])
    return {
        "Published scores": f"We worked out {named} from the betas before any mask. A gap took the cohort's mean, or "
        "else a reference mean. Any tests used the model of the sites, with q-values over the scores."
    }
