"""How MS-SPCA behaves on simulated studies in which cases are drawn exactly like controls."""

import numpy as np

from core.evaluation.performance import assess
from core.msspca.settings import PredictSettings
from core.msspca.validation import grids_inside_folds, predict_outer_folds
from core.simulation.arrays import simulate_array, simulate_cohort
from core.study.contrast import Contrast
from core.study.samples import Groups

STUDIES = 200
N_CPGS = 500
GROUP_SIZES = (12, 30)
"""The outer folds of the first get the frozen score; those of the second, the selected one."""


def null_cohort(per_group: int, seed: int) -> Contrast:
    rng = np.random.default_rng(seed)
    betas, sheet = simulate_cohort(simulate_array(N_CPGS, rng), "S", per_group, per_group, 0, rng)
    is_case = sheet["phenotype"].eq("case").to_numpy()
    return Contrast(
        groups=Groups("case", "control"),
        cpgs=betas.index.to_numpy(str),
        values=betas.to_numpy(np.float32),
        ages=sheet["age"].to_numpy(float),
        sheet=sheet,
        phenotype=None,
        is_case=is_case,
        is_control=~is_case,
        people=np.arange(len(sheet)),
        is_reference=np.zeros_like(is_case),
        left_out={},
    )


def main() -> None:
    for per_group in GROUP_SIZES:
        rows = []
        for seed in range(STUDIES):
            cohort = null_cohort(per_group, seed)
            folds = grids_inside_folds(cohort, PredictSettings().outer_folds(cohort), PredictSettings())
            scores = predict_outer_folds(cohort, folds, PredictSettings()).scores
            if found := assess(scores, scores > 0, cohort.is_case, cohort.people, cross_validated=True, seed=0):
                best = folds[0].grid["cv_accuracy"].max()
                rows.append((found.roc.auc, best, found.roc.low > 0.5, found.beats_chance))
        area, best, above, claimed = np.mean(rows, axis=0)
        print(
            f"{per_group} against {per_group}, {len(rows)} studies: nested AUC {area:.3f} "
            f"(SD {np.std(rows, axis=0)[0]:.3f}); best grid accuracy {best:.2f}; "
            f"interval above 0.5 in {above:.1%}; claimed in {claimed:.1%}"
        )


if __name__ == "__main__":
    main()
