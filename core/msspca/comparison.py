"""Every comparator's scores for some new cohorts, learned from one training cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.evaluation.covariates import covariate_scores
from core.evaluation.roc import Roc, auc_difference, roc_with_interval
from core.msspca.comparators import Candidates, elastic_net, evora, pam, tuned_scores
from core.msspca.grid import fold_bytes
from core.msspca.selection import refit_shortlist
from core.msspca.settings import PredictSettings
from core.msspca.training import Training
from core.msspca.validation import OuterFold, pool_folds
from core.parallel import parallel_map
from core.progress import Progress
from core.study.contrast import Contrast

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


@dataclass(frozen=True)
class Comparison:
    roc: Roc
    gain: float
    """The comparator's AUC minus MS-SPCA's, with a paired 95% interval."""
    low: float
    high: float


def compare(cohort: Contrast, ours: Floats, theirs: Mapping[str, Floats], seed: int) -> dict[str, Comparison]:
    """With each comparator that could score the cohort."""
    known = cohort.is_labelled
    labels = cohort.is_case[known], cohort.people[known], seed
    return {
        name: Comparison(
            roc_with_interval(scores, *labels, with_band=False), *auc_difference(scores, ours[known], *labels)
        )
        for name in COMPARATORS
        if not np.isnan(scores := theirs[name][known]).any()
    }


def comparators_in_folds(
    cohort: Contrast,
    folds: Sequence[OuterFold],
    settings: PredictSettings,
    covariates: Sequence[str],
    risk: Floats,
    progress: Progress,
) -> dict[str, Floats]:
    """Held-out scores of the training cohort, from MS-SPCA's own outer folds."""
    by_fold = []
    for fold in folds:
        rest = cohort.subset(~fold.held_out)
        held_out = cohort.subset(fold.held_out)
        by_fold.append(comparator_scores(rest, fold.grid, settings, covariates, [held_out], [risk[fold.held_out]]))
        progress(len(by_fold) / (len(folds) + 1))
    masks = tuple(fold.held_out for fold in folds)
    return {name: pool_folds(masks, [each[name][0] for each in by_fold]) for name in by_fold[0]}


def comparator_scores(
    cohort: Contrast,
    grid: pd.DataFrame,
    settings: PredictSettings,
    covariates: Sequence[str],
    new: Sequence[Contrast],
    risk: Sequence[Floats],
) -> dict[str, list[Floats]]:
    """All but the vote. `risk` holds MS-SPCA's scores of the new cohorts. NaN where a cohort has no covariate."""
    training = settings.prepare(cohort)
    folds = settings.inner_folds(cohort)
    methods: dict[str, Candidates] = {"evora": evora, "pam": pam, "elastic_net": elastic_net}
    scores = tuned_scores(methods, training, folds, [training.prepare_new(each.values) for each in new])
    by_t = grid.query("mean_test == 't' and direction == 'all' and w_mean == 1")
    tied = by_t.nlargest(1, "cv_accuracy", keep="all").sort_index()
    plain = refit_shortlist(training, tied.iloc[[len(tied) // 2]])
    scores["spca"] = [plain.predict(each.values, frozen=True).scores for each in new]
    own_risk = _held_out_risk(training, folds, grid) if covariates else np.zeros(len(folds))
    scores["covariates"] = [covariate_scores(cohort.sheet, cohort.is_case, each.sheet, covariates) for each in new]
    scores["covariates_and_score"] = [
        covariate_scores(cohort.sheet, cohort.is_case, each.sheet, covariates, np.append(own_risk, theirs))
        for each, theirs in zip(new, risk, strict=True)
    ]
    return scores


def _held_out_risk(training: Training, folds: Integers, grid: pd.DataFrame) -> Floats:
    """A stand-in for the training samples' risk scores. Fitted ones would be too good, and drown the covariates."""
    best = grid.nlargest(STAND_IN_MODELS, "cv_accuracy").sort_index()
    risk = np.empty(len(folds))

    def score(held_out: Mask) -> None:
        families = refit_shortlist(training, best, used=~held_out).families
        risk[held_out] = np.vstack([each.risk_scores(training.z(each.rows)) for each in families]).mean(axis=0)[
            held_out
        ]

    held_out = [folds == fold for fold in np.unique(folds)]
    parallel_map(score, held_out, bytes_each=fold_bytes(*training.filled.shape, sva=False))
    return risk
