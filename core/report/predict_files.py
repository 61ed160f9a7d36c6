"""MS-SPCA's result files."""

from collections.abc import Sequence

import pandas as pd

from core.metrics.performance import Performance
from core.msspca.comparison import COMPARATORS, Comparison
from core.msspca.method import MsSpca
from core.report import predict_charts, predict_notes, score_notes, verdict_notes
from core.report.study_files import (
    by_cohort,
    describe_cohort,
    describe_scoring,
    scoring_tables,
    with_cohort_cautions,
    with_names,
)
from core.study.study import cohort_id

FILE_NAMES = ("cpgs.csv", "models.csv", "selection.csv")


def result_tables(method: MsSpca) -> dict[str, pd.DataFrame]:
    """MS-SPCA's tables, by the stem of each file."""
    found = {
        "scores": scores_table(method),
        "cpgs": method.cpg_table,
        "models": method.models,
        "selection": selection_table(method),
    }
    if method.is_done(MsSpca.cohort_comparison):
        found["cohort_aucs"] = method.cohort_comparison.auc_table(method.study)
        found["cohort_overlaps"] = method.cohort_comparison.overlap_table(method.study)
    return found | scoring_tables(method)


def selection_table(method: MsSpca) -> pd.DataFrame:
    """The table of selection.csv: the ranked shortlist of each test cohort, or of each outer fold."""
    scopes = predict_charts.selection_scopes(method)
    return by_cohort({scope.id: each.models for scope, each in zip(scopes, method.selections, strict=True)})


def scores_table(method: MsSpca) -> pd.DataFrame:
    """The table of scores.csv: every cohort's final scores and calls, with the paper's selected score."""
    tables = {
        cohort_id(number): outcome.scores.assign(
            cohort_name=method.study.cohorts[number].name, selected_score=method.selected_scores(number)
        )
        for number, outcome in enumerate(method.predictions)
    }
    table = score_notes.with_group_names(by_cohort(tables), method.groups)
    reasons = table.pop("reason").fillna("") if "reason" in table else ""
    return with_names(table.assign(selected_score=table.pop("selected_score"), reason=reasons), method)


def summary(method: MsSpca) -> dict[str, object]:
    """The contents of MS-SPCA's summary.json."""
    cohorts = {
        cohort_id(number): describe_cohort(method, number)
        | {
            "score": "frozen" if method.selection_of(number).frozen else "selected",
            "left_out": cohort.left_out,
            "claim": predict_notes.claim(method, number),
        }
        | describe_scoring(method, number)
        for number, cohort in enumerate(method.cohorts)
    }
    blend = method.final.blend
    card = method.model.card
    counts = predict_notes.counts_table(method.ranking).to_dict("records")
    return with_cohort_cautions(method, verdict_notes.verdict_summary(method)) | {
        "auc": _areas([outcome.performance for outcome in method.predictions]),
        "metric": {"name": "auc", **_areas([outcome.performance for outcome in method.predictions])},
        "comparators": {name: _areas([each.get(name) for each in method.comparisons]) for name in COMPARATORS},
        "permutation_p": method.permutation_p if method.settings.permutations else None,
        "surrogate_variables": method.model.arrays["sva_effects"].shape[1],
        "model": {
            "vote_share": 1 - blend.ridge_share,
            "ridge_share": blend.ridge_share,
            "ridge_cpgs": blend.ridge_cpgs,
            "ridge_penalty": blend.penalty,
            "intercept": card.intercept,
            "calibration": card.calibration and vars(card.calibration),
            "cutoff": card.cutoff,
        },
        "seconds": {"grid": round(method.grid.seconds, 3)},
        "groups": vars(method.groups),
        "cpgs": {"shared": len(method.training.cpgs), "used": len(method.ranking.table)},
        "models": {"grid": len(method.models), "shortlisted": int(method.models["shortlisted"].sum())},
        "cohorts": cohorts,
        "significant_cpgs": counts if method.has_p_values else [],
    }


def _areas(by_cohort: Sequence[Performance | Comparison | None]) -> dict[str, object]:
    training, *tests = (each and each.roc.auc for each in by_cohort)
    return {"nested_cv": training, "test": tests}
