"""What the result files of both methods share."""

from typing import Any

import pandas as pd

from core.prediction.method import RidgePrediction
from core.report.checklist import checklist_table
from core.report.formats import model_bytes
from core.report.participants import SAMPLE_FILES, sample_tables
from core.report.score_notes import cohort_cautions
from core.saved_models.coefficients import coefficient_table
from core.scoring import Predictor, ScoringMethod
from core.study.sample_names import with_sample_names
from core.study.study import cohort_id
from core.validation.assays import ASSAY_SIZES, assay_table

SCORING_FILES = (
    *("scores.csv", "model.zip", "performance.csv", "coefficients.csv", *SAMPLE_FILES, "checklist.csv"),
    "panel.csv",
)
ASSAY_FILES = ("panel_coefficients.csv", *(f"panel_{size}.zip" for size in ASSAY_SIZES))


def by_cohort(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The tables stacked, with their keys in a first column, `cohort`."""
    return pd.concat(tables, names=["cohort"]).reset_index("cohort").reset_index(drop=True)


def with_names(scores: pd.DataFrame, method: Predictor) -> pd.DataFrame:
    """Every cohort's scores, with the names that the sheets give the samples."""
    cohorts = enumerate(method.study.cohorts)
    tables = [with_sample_names(scores[scores["cohort"] == cohort_id(number)], each.sheet) for number, each in cohorts]
    return pd.concat(tables)


def performance_table(method: ScoringMethod | RidgePrediction) -> pd.DataFrame:
    """The table of performance.csv: the indicators of every cohort that has any."""
    measured = {cohort_id(number): table for number, table in enumerate(method.indicators) if len(table) or not number}
    return by_cohort(measured)


def scoring_tables(method: ScoringMethod) -> dict[str, pd.DataFrame]:
    """The tables that every predictor writes, by the stem of each file."""
    found = sample_tables(method) | {
        "performance": performance_table(method),
        "panel": assay_table(method.assays, f"{method.assay_unit.lower()}s"),
    }
    return found | coefficient_tables(method) | {"checklist": checklist_table(method, method.indicators)}


def coefficient_tables(method: Predictor) -> dict[str, pd.DataFrame]:
    """The weights of the model and of the small assays, by the stem of each file."""
    found = {"coefficients": coefficient_table(method.model)} if method.model else {}
    if by_size := {size: coefficient_table(each) for size, each in method.assays_by_size.items()}:
        found["panel_coefficients"] = pd.concat(by_size, names=["size"]).reset_index("size").reset_index(drop=True)
    return found


def model_files(method: Predictor) -> dict[str, bytes]:
    """The contents of model.zip and, if they are asked for, of each small assay's zip, by name."""
    assays = method.assays_by_size if method.settings.assay_files else {}
    models = {"model.zip": method.model} | {f"panel_{size}.zip": each for size, each in assays.items()}
    return {name: model_bytes(model) for name, model in models.items() if model}


def describe_cohort(method: ScoringMethod, number: int) -> dict[str, object]:
    """A cohort's entries in summary.json: its name and size and, if it was measured, its interval and verdict."""
    cohort = method.study.cohorts[number]
    outcome = method.predictions[number]
    description: dict[str, object] = {
        "name": cohort.name,
        "phenotype": cohort.phenotype,
        "samples": len(outcome.scores),
    }
    if performance := outcome.performance:
        description |= {
            "auc_interval": [performance.roc.low, performance.roc.high],
            "interval_method": performance.roc.interval_method,
            "chance_p": performance.chance_p,
            "beats_chance": performance.beats_chance,
            "verdict": method.verdict_of(number).call,
            "partial_r": method.score_evidence[number].r,
            "adjusted_p": method.score_evidence[number].p,
        }
    return description


def describe_scoring(method: ScoringMethod, number: int) -> dict[str, object]:
    """A cohort's entries in summary.json on whom the AUC counts, and whether calls were made."""
    outcome = method.predictions[number]
    performance = outcome.performance
    return {
        "people_scored": performance and performance.n_people,
        "people_unscored": performance and performance.n_unscored,
        "unscored_samples": list(outcome.scores["sample"][outcome.scores["score"].isna()]),
        "makes_calls": outcome.makes_calls,
        "unlikeness": outcome.unlikeness,
    }


def with_cohort_cautions(method: ScoringMethod | RidgePrediction, summary: dict[str, Any]) -> dict[str, Any]:
    """A summary whose `cautions` also name the test cohorts that are unlike the training cohort."""
    cautions = [note for number in range(len(method.predictions)) for note in cohort_cautions(method, number)]
    return summary | {"cautions": [*summary["cautions"], *cautions]}
