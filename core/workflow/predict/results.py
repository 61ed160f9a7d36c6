"""The result files of a prediction."""

from typing import Any

import pandas as pd

from core.msspca.comparison import COMPARATORS
from core.msspca.grid import shortlisted
from core.workflow.exports import as_plain, json_bytes, model_bytes, toml_bytes
from core.workflow.predict import checks, claims, steps
from core.workflow.predict.biology import cpg_table
from core.workflow.predict.cohorts import COHORTS, auc_table
from core.workflow.predict.comparison import RIVALS
from core.workflow.predict.plan import PredictPlan
from core.workflow.predict.steps import Outcome, PredictAnalysis
from core.workflow.scoring import with_group_names
from core.workflow.steps import Step

ALL_STEPS: tuple[Step[PredictPlan, Any], ...] = (
    steps.QUALITY,
    steps.RANKING,
    steps.GRID,
    steps.OUTCOMES,
    RIVALS,
    steps.MODEL,
    checks.PERMUTATIONS,
)
FILE_NAMES = ("scores.csv", "cpgs.csv", "models.csv", "selection.csv", "model.zip", "summary.json", "settings.toml",
              "report.html")  # fmt: skip


def result_tables(analysis: PredictAnalysis) -> dict[str, pd.DataFrame]:
    makers = {"scores": scores_table, "cpgs": cpg_table, "models": models_table, "selection": selection_table}
    tables = {name: make(analysis) for name, make in makers.items()}
    if analysis.is_done(COHORTS):
        compared = analysis.result(COHORTS)
        tables |= {"cohort_aucs": auc_table(compared), "cohort_overlaps": compared.overlaps}
    return tables


def other_files(analysis: PredictAnalysis) -> dict[str, bytes]:
    return {
        "model.zip": model_bytes(analysis.result(steps.MODEL)),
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
    return _by_cohort({each.id: each.models for each in selections})


def scores_table(analysis: PredictAnalysis) -> pd.DataFrame:
    """Training samples get no probability: their own labels helped to calibrate it."""
    training, *tests = analysis.result(steps.OUTCOMES)
    groups = steps.study_of(analysis).groups
    with_probability = {
        test.id: test.scores.assign(probability=checks.probabilities(analysis, number))
        for number, test in enumerate(tests, 1)
    }
    table = _by_cohort({training.id: training.scores.assign(probability=float("nan"))} | with_probability)
    names = {outcome.id: outcome.name for outcome in (training, *tests)}
    return with_group_names(table.assign(cohort_name=table["cohort"].map(names)), groups)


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
        "comparators": {name: _comparator(analysis, name) for name in COMPARATORS},
        "permutation_p": checks.permutation_p(analysis) if analysis.plan.settings.permutations else None,
        "surrogate_variables": analysis.result(steps.MODEL).arrays["sva_effects"].shape[1],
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


def _comparator(analysis: PredictAnalysis, name: str) -> dict[str, object]:
    areas = [rivals[name].roc.auc if name in rivals else None for rivals in analysis.result(RIVALS)]
    return {"nested_cv": areas[0], "test": areas[1:]}


def _describe(outcome: Outcome) -> dict[str, object]:
    description: dict[str, object] = {
        "name": outcome.name,
        "phenotype": outcome.phenotype or None,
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
