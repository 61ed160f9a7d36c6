"""The result files of a prediction."""

import pandas as pd

from core.msspca.grid import shortlisted
from core.workflow.exports import as_plain, csv_bytes, json_bytes, toml_bytes
from core.workflow.predict import claims, steps
from core.workflow.predict.steps import Outcome, PredictAnalysis


def result_files(analysis: PredictAnalysis) -> dict[str, bytes]:
    return {
        "cpgs.csv": csv_bytes(analysis.result(steps.RANKING).table),
        "models.csv": csv_bytes(models_table(analysis)),
        "selection.csv": csv_bytes(selection_table(analysis)),
        "scores.csv": csv_bytes(scores_table(analysis)),
        "summary.json": json_bytes(summary(analysis)),
        "settings.toml": toml_bytes(
            analysis.plan.settings, reading=[as_plain(each.reading) for each in analysis.plan.cohorts]
        ),
    }


def models_table(analysis: PredictAnalysis) -> pd.DataFrame:
    models = analysis.result(steps.GRID).models
    return models.assign(shortlisted=shortlisted(models, analysis.plan.settings.shortlist_accuracy))


def selection_table(analysis: PredictAnalysis) -> pd.DataFrame:
    selections = analysis.result(steps.selection_step(analysis.plan)).selections
    return _by_cohort({selection.id: selection.models for selection in selections})


def scores_table(analysis: PredictAnalysis) -> pd.DataFrame:
    return _by_cohort({outcome.id: outcome.scores for outcome in analysis.result(steps.OUTCOMES)})


def summary(analysis: PredictAnalysis) -> dict[str, object]:
    study, outcomes, models = (
        steps.study_of(analysis),
        analysis.result(steps.OUTCOMES),
        models_table(analysis),
    )
    areas = [outcome.performance.roc.auc if outcome.performance else None for outcome in outcomes]
    details = zip(outcomes, study.cohorts, analysis.result(steps.QUALITY), strict=True)
    return {
        "auc": {"nested_cv": areas[0], "test": areas[1:]},
        "seconds": {"grid": round(analysis.result(steps.GRID).seconds, 3)},
        "groups": {"case": study.groups.case, "control": study.groups.control},
        "cpgs": {"shared": len(study.training.cpgs), "used": len(analysis.result(steps.RANKING).table)},
        "models": {"grid": len(models), "shortlisted": int(models["shortlisted"].sum())},
        "cohorts": {
            outcome.id: _describe(outcome)
            | {"left_out": cohort.left_out, "claim": claims.claim(outcome, quality, study.groups)}
            for outcome, cohort, quality in details
        },
    }


def _describe(outcome: Outcome) -> dict[str, object]:
    description: dict[str, object] = {
        "name": outcome.name,
        "samples": len(outcome.scores),
        "score": "frozen" if outcome.selection.frozen else "selected",
    }
    if performance := outcome.performance:
        description |= {
            "auc_interval": [performance.roc.low, performance.roc.high],
            "interval_method": performance.roc.interval_method,
            "chance_p": performance.chance_p,
            "beats_chance": performance.beats_chance,
        }
    return description


def _by_cohort(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["cohort"]).reset_index("cohort").reset_index(drop=True)
