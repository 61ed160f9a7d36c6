"""Every comparator's scores for some new cohorts, learned from one training cohort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.msspca.comparators import Candidates, elastic_net, evora, pam, tuned_scores
from core.msspca.grid import fold_bytes
from core.msspca.selection import refit_shortlist
from core.msspca.training import Training
from core.msspca.validation import Recipe
from core.parallel import parallel_map
from core.study import columns
from core.study.contrast import Cohort

STAND_IN_MODELS = 5
COMPARATORS = {
    "vote": "Vote (frozen score)",
    "spca": "Plain SPCA",
    "evora": "EVORA",
    "pam": "PAM",
    "elastic_net": "Elastic net",
    "covariates": "Covariates alone",
    "covariates_and_score": "Covariates with MS-SPCA",
}


def rival_scores(
    cohort: Cohort,
    grid: pd.DataFrame,
    recipe: Recipe,
    covariates: Sequence[str],
    new: Sequence[Cohort],
    risk: Sequence[Floats],
) -> dict[str, list[Floats]]:
    """All but the vote. `risk` holds MS-SPCA's scores of the new cohorts. NaN where a cohort lacks a covariate."""
    training, folds = recipe.prepare(cohort), recipe.inner_folds(cohort)
    methods: dict[str, Candidates] = {"evora": evora, "pam": pam, "elastic_net": elastic_net}
    scores = tuned_scores(methods, training, folds, [training.prepare_new(each.values) for each in new])
    by_t = grid.query("mean_test == 't' and direction == 'all' and w_mean == 1")
    tied = by_t.nlargest(1, "cv_accuracy", keep="all").sort_index()
    plain = refit_shortlist(training, tied.iloc[[len(tied) // 2]])
    scores["spca"] = [plain.predict(each.values, frozen=True).scores for each in new]
    own_risk = _held_out_risk(training, folds, grid) if covariates else np.zeros(len(folds))
    scores["covariates"] = [covariate_scores(cohort, each, covariates) for each in new]
    scores["covariates_and_score"] = [
        covariate_scores(cohort, each, covariates, np.append(own_risk, theirs))
        for each, theirs in zip(new, risk, strict=True)
    ]
    return scores


def covariate_scores(cohort: Cohort, new: Cohort, names: Sequence[str], risk: Floats | None = None) -> Floats:
    """Log odds from a ridge logistic regression. `risk`, for both cohorts end to end, joins the covariates."""
    from sklearn.linear_model import LogisticRegression  # slow to import

    n, theirs = len(cohort.people), [columns.find_column(new.sheet, name) for name in names]
    if not names or None in theirs:
        return np.full(len(new.people), np.nan)
    features = [] if risk is None else [risk]
    for name, other in zip(names, theirs, strict=True):
        cells = pd.concat([cohort.sheet[name], new.sheet[other or name]])
        if columns.is_measurement(cohort.sheet, name):
            numbers = columns.as_numbers(cells)
            features.append(np.where(np.isfinite(numbers), numbers, np.nanmean(numbers[:n])))
        else:
            keys = cells.map(columns.label_key).to_numpy()
            features += [(keys == level).astype(float) for level in sorted(set(keys[:n]))]
    x = np.column_stack(features)
    x = (x - x[:n].mean(axis=0)) / np.where(x[:n].std(axis=0) > 0, x[:n].std(axis=0), np.inf)
    return np.asarray(LogisticRegression(class_weight="balanced").fit(x[:n], cohort.is_case).decision_function(x[n:]))


def _held_out_risk(training: Training, folds: Integers, grid: pd.DataFrame) -> Floats:
    """A stand-in for the training samples' risk scores. Fitted ones would be too good, and drown the covariates."""
    best, risk = grid.nlargest(STAND_IN_MODELS, "cv_accuracy").sort_index(), np.empty(len(folds))

    def score(held_out: Mask) -> None:
        families = refit_shortlist(training, best, used=~held_out).families
        risk[held_out] = np.vstack([each.risk_scores(training.z(each.rows)) for each in families]).mean(axis=0)[
            held_out
        ]

    held_out = [folds == fold for fold in np.unique(folds)]
    parallel_map(score, held_out, bytes_each=fold_bytes(*training.filled.shape, sva=False))
    return risk
