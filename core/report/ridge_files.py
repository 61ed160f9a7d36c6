"""The result files of a predictor of several groups, a number or survival."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from core.metrics.measures import Measure
from core.prediction.method import RidgePrediction
from core.report import verdict_notes
from core.report.checklist import checklist_table
from core.report.participants import sample_tables
from core.report.study_files import by_cohort, coefficient_tables, performance_table, with_cohort_cautions, with_names
from core.study.study import cohort_id


def result_tables(method: RidgePrediction) -> dict[str, pd.DataFrame]:
    """The tables, by the stem of each file."""
    found = {"scores": scores_table(method), "performance": performance_table(method), "panel": assay_table(method)}
    if method.markers is not None:
        found["markers"] = method.markers
    checklist = {"checklist": checklist_table(method, method.indicators)}
    return found | coefficient_tables(method) | sample_tables(method) | checklist


def scores_table(method: RidgePrediction) -> pd.DataFrame:
    """The table of scores.csv: every cohort's samples, the held-out training samples first."""
    cohorts = enumerate(method.study.cohorts)
    return with_names(
        by_cohort({cohort_id(n): method.scores(n).assign(cohort_name=each.name) for n, each in cohorts}), method
    )


def assay_table(method: RidgePrediction) -> pd.DataFrame:
    """The table of panel.csv: each small assay's metric in each cohort."""
    rows = []
    for each in method.assays:
        size = each.model.card.assay_size
        row: dict[str, object] = {"cpgs": size, "size": size, "makes_calls": each.model.card.validation.beats_chance}
        for number, own in enumerate(each.measures):
            prefix = f"{cohort_id(number)}_" if number else ""
            if own:
                row |= {f"{prefix}{method.task.metric}": own.value, f"{prefix}low": own.low, f"{prefix}high": own.high}
        rows.append(row)
    return pd.DataFrame(rows)


def summary(method: RidgePrediction) -> dict[str, object]:
    """The contents of summary.json."""
    found: dict[str, Any] = verdict_notes.verdict_summary(method) | method.study.training.outcome.summary()
    found["cautions"] = [*verdict_notes.group_cautions(method), *found["cautions"]]
    names = list(method.comparators[0])[1:]
    return with_cohort_cautions(method, found) | {
        "metric": {"name": method.task.metric, **_values([each.measure for each in method.predictions])},
        "comparators": {name: _values([own.get(name) for own in method.comparators]) for name in names},
        "confounded_groups": method.confounded_groups,
        "horizon": method.horizon,
        "cohorts": [_describe(method, number) for number in range(len(method.cohorts))],
    }


def _values(measures: Sequence[Measure | None]) -> dict[str, object]:
    first, *tests = (each and each.value for each in measures)
    return {"nested_cv": first, "test": tests}


def _describe(method: RidgePrediction, number: int) -> dict[str, object]:
    found = method.predictions[number]
    cohort = method.study.cohorts[number]
    description = {
        "name": cohort.name,
        "samples": len(found.outputs),
        "left_out": method.cohorts[number].left_out,
        "makes_calls": bool((found.reasons == "").any()),
        "unlikeness": found.unlikeness,
    }
    if not (measure := found.measure):
        return description
    return description | {
        "interval": [measure.low, measure.high],
        "chance": measure.chance,
        "people_scored": measure.n_people,
        "people_unscored": measure.n_unscored,
        "verdict": method.verdict_of(number).call,
        "partial_r": found.evidence.r,
        "adjusted_p": found.evidence.p,
    }
