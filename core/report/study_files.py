"""What the result files of both methods share."""

import pandas as pd

from core.method import ScoringMethod


def by_cohort(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["cohort"]).reset_index("cohort").reset_index(drop=True)


def describe_cohort(method: ScoringMethod, number: int) -> dict[str, object]:
    """For summary.json."""
    cohort = method.study.cohorts[number]
    outcome = method.outcomes[number]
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
