"""The paper's validation: classifying sites over random 60/40 splits.

Each person's sites fall on both sides of a split, so this says nothing about diagnosing people.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.detection.classifiers import CLASSIFIERS, Classifier, case_log_odds
from core.parallel import parallel_map
from core.progress import Progress, unreported

SPLITS = 999
SPLITS_AT_ONCE = 27
TRAINING_SHARE = 0.6
FEWEST_ROWS_PER_GROUP = 10
COLUMNS = ["classifier", "indicator", "value", "low", "high"]


@dataclass(frozen=True)
class SiteClassification:
    """The classifiers' indicators over the splits, with the number of rows in each group."""

    indicators: pd.DataFrame
    """classifier, indicator, value (the mean over splits), low, high. Empty with too few rows."""
    n_case_rows: int
    n_control_rows: int


def has_enough_rows(is_case: Mask) -> bool:
    """Whether each group has the 10 rows that a classifier needs."""
    return bool(min(is_case.sum(), (~is_case).sum()) >= FEWEST_ROWS_PER_GROUP)


def classify_sites(
    rows: Floats,
    is_case: Mask,
    components: int,
    seed: int,
    progress: Progress = unreported,
    classifiers: tuple[Classifier, ...] = CLASSIFIERS,
) -> SiteClassification:
    """Fit and test each classifier in 999 random splits of the rows, and summarise its indicators."""
    sizes = int(is_case.sum()), int((~is_case).sum())
    if not has_enough_rows(is_case):
        return SiteClassification(pd.DataFrame(columns=COLUMNS), *sizes)
    # Turning to all principal components changes none of these classifiers.
    same_as: dict[Classifier, Classifier] = {
        name: CLASSIFIERS[index % 3] if components >= rows.shape[1] else name for index, name in enumerate(CLASSIFIERS)
    }

    def run(batch: int) -> dict[Classifier, Integers]:
        training, test = random_splits(is_case, SPLITS_AT_ONCE, np.random.default_rng([seed, batch]))
        known, new = (np.stack([column[each] for column in rows.T], axis=1).mT for each in (training, test))
        return {
            name: confusion_counts(
                case_log_odds(name, known, is_case[training[0]], new, components) > 0, is_case[test[0]]
            )
            for name in {same_as[each] for each in classifiers}
        }

    batches = parallel_map(run, range(SPLITS // SPLITS_AT_ONCE), progress)
    table = [
        (name, indicator, *_mean_and_interval(values))
        for name in classifiers
        for indicator, values in all_indicators(np.hstack([batch[same_as[name]] for batch in batches])).items()
    ]
    return SiteClassification(pd.DataFrame(table, columns=COLUMNS), *sizes)


def random_splits(is_case: Mask, n_splits: int, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Training and test rows (splits × rows), cases first, so that one label vector serves every split."""
    halves = []
    for members in (np.flatnonzero(is_case), np.flatnonzero(~is_case)):
        shuffled = rng.permuted(np.tile(members, (n_splits, 1)), axis=1)
        halves.append(np.split(shuffled, [int(TRAINING_SHARE * len(members))], axis=1))
    training, test = (np.hstack(parts) for parts in zip(*halves, strict=True))
    return training, test


def confusion_counts(calls: Mask, is_case: Mask) -> Integers:
    """True positives, false negatives, false positives and true negatives, for each split."""
    cells = (calls & is_case, ~calls & is_case, calls & ~is_case, ~calls & ~is_case)
    return np.array([cell.sum(axis=-1) for cell in cells])


def all_indicators(counts: Integers) -> dict[str, Floats]:
    """Each indicator's value in each split, by name, from the result of `confusion_counts`."""
    tp, fn, fp, tn = counts.astype(float)
    n = tp + fn + fp + tn
    by_chance = ((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)) / n**2
    with np.errstate(invalid="ignore"):
        return {
            "Balanced accuracy": (tp / (tp + fn) + tn / (tn + fp)) / 2,
            "Accuracy": (tp + tn) / n,
            "No-information rate": np.maximum(tp + fn, tn + fp) / n,
            "Kappa": ((tp + tn) / n - by_chance) / (1 - by_chance),
            "Sensitivity": tp / (tp + fn),
            "Specificity": tn / (tn + fp),
            "Positive predictive value": tp / (tp + fp),
            "Negative predictive value": tn / (tn + fn),
            "FDR (control rows)": fp / (tp + fp),
            "F1": 2 * tp / (2 * tp + fp + fn),
            "Prevalence": (tp + fn) / n,
            "Detection rate": tp / n,
            "Detection prevalence": (tp + fp) / n,
        }


def _mean_and_interval(values: Floats) -> tuple[float, float, float]:
    """Over the splits in which the indicator is defined."""
    defined = values[~np.isnan(values)]
    if not len(defined):
        return np.nan, np.nan, np.nan
    low, high = np.quantile(defined, [0.025, 0.975])
    return float(defined.mean()), float(low), float(high)
