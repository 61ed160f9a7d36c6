"""How well the covariates alone tell the groups apart, and what a score adds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.evaluation.roc import auc
from core.study import columns
from core.study.covariates import is_numeric
from core.study.samples import Samples


def covariate_scores(
    sheet: pd.DataFrame, is_case: Mask, new: pd.DataFrame, names: Sequence[str], risk: Floats | None = None
) -> Floats:
    """Log odds from a ridge logistic regression on the covariates that both sheets have; NaN if there are none.

    `risk`, for both sheets end to end, joins the covariates.
    """
    from sklearn.linear_model import LogisticRegression  # slow to import

    n = len(sheet)
    shared = {name: other for name in names if (other := columns.find_column(new, name))}
    if not shared:
        return np.full(len(new), np.nan)
    features = [] if risk is None else [risk]
    for name, other in shared.items():
        cells = pd.concat([sheet[name], new[other]])
        if is_numeric(sheet, name):
            numbers = columns.as_measurements(cells)
            features.append(np.where(np.isfinite(numbers), numbers, np.nanmean(numbers[:n])))
        else:
            keys = cells.map(columns.label_key).to_numpy()
            features += [(keys == level).astype(float) for level in sorted(set(keys[:n]))]
    x = np.column_stack(features)
    x = (x - x[:n].mean(axis=0)) / np.where(x[:n].std(axis=0) > 0, x[:n].std(axis=0), np.inf)
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    return np.asarray(regression.fit(x[:n], is_case).decision_function(x[n:]))


def covariate_aucs(cohort: Samples, names: Sequence[str], scores: Floats, folds: Sequence[Mask]) -> tuple[float, ...]:
    """Held out, without and with the score. Empty with no covariates."""
    known = cohort.is_labelled & ~np.isnan(scores)
    held_out = np.full((2, len(scores)), np.nan)
    for fold in folds if names else ():
        rest, new = known & ~fold, known & fold
        if new.any() and 0 < cohort.is_case[rest].mean() < 1:
            for row, risk in zip(held_out, (None, np.append(scores[rest], scores[new])), strict=True):
                row[new] = covariate_scores(cohort.sheet[rest], cohort.is_case[rest], cohort.sheet[new], names, risk)
    scored = ~np.isnan(held_out[0])
    return tuple(auc(held_out[:, scored], cohort.is_case[scored]).tolist()) if scored.any() else ()
