"""The predictors of several groups, a number and survival in simulated studies: their nulls, and their calibration.

python -m benchmarks.outcome_nulls [STUDIES]
"""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.outcomes import SURVIVAL, ridge_of
from core.parallel import one_blas_thread
from core.prediction.method import RidgePrediction
from core.simulation.designs import StudyDesign, simulate_design

OUTCOMES: dict[str, tuple[StudyDesign, dict[str, Any], float]] = {
    "three groups of 15": (StudyDesign(45, n_groups=3, n_sites=500), {}, 0.3),
    "a number, 50 people": (StudyDesign(50, n_sites=500), {"phenotype": "marker"}, 0.6),
    "survival, 80 people, 48 events": (StudyDesign(80, share_with_event=0.6, n_sites=500), SURVIVAL, 0.4),
}
"""Each one's design, its options, and the effect at which its calibration is measured."""


def predictor(design: StudyDesign, options: dict[str, Any]) -> RidgePrediction:
    study = simulate_design(design)
    sheet = study.sheet
    if options.get("phenotype") == "marker":  # it goes with the groups, which the sheet then loses
        noise = np.random.default_rng([design.seed, 9]).normal(size=len(sheet))
        sheet = sheet.assign(marker=2 * (sheet.pop("group") == "case") + noise)
    return ridge_of(sheet, study.betas, **options)


def of_null(method: RidgePrediction) -> dict[str, float]:
    measure = method.predictions[0].measure
    assert measure
    found = {"metric less chance": measure.value - measure.chance, "signal": method.verdict.is_signal}
    if "risk_group" in (table := method.table(0)):
        high, low = (
            stats.CensoredData.right_censored(own.time, own.event == 0) for _, own in table.groupby("risk_group")
        )
        test = stats.logrank(high, low)
        found |= {"log-rank z of high risk": test.statistic, "high risk worse at 2.5%": float(test.statistic > 1.96)}
    return found


def calibration(method: RidgePrediction) -> pd.Series:
    values = method.indicators[0].query("subgroup == ''").set_index("indicator")["value"]
    chosen = values.filter(regex="^(Accuracy$|Mean prob|Share inside|Predicted|Observed)")
    return chosen.rename(lambda name: name.partition(" at ")[0])


@one_blas_thread()
def main(n_studies: int = 200) -> None:
    for name, (design, options, effect) in OUTCOMES.items():
        cases: dict[str, Any] = {"null": {}, "plate": {"confounder": "plate"}, "true effect": {"effect": effect}}
        for case, changes in cases.items():
            count, measure = (n_studies // 4, calibration) if "effect" in changes else (n_studies, of_null)
            methods = (predictor(replace(design, seed=seed, **changes), options) for seed in range(count))
            means = pd.DataFrame(map(measure, methods), dtype=float).mean().round(3)
            print(f"{name}; {case}; {count} studies: {means.to_dict()}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
