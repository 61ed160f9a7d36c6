"""Which columns of the sheet the clusters go with."""

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers
from core.explore.clusters import Clusters
from core.metrics.projection import basis_of
from core.metrics.qvalues import benjamini_hochberg
from core.sheet.column_types import is_mostly_alone, is_number
from core.study.study import Cohort

SHUFFLES = 999
PREDICTED_SEX = "sex by the data"
COLUMNS = ["column", "role", "strength", "p", "q"]


def with_predicted_sex(cohort: Cohort) -> pd.DataFrame:
    """The cohort's variables, with the sex that its data show, if they do."""
    predicted = cohort.sexes["predicted_sex"]
    if not predicted.any():
        return cohort.variables
    return cohort.variables.assign(**{PREDICTED_SEX: predicted.mask(predicted == "").astype("category")})


def columns_by_cluster(clusters: Clusters, cohort: Cohort, seed: int) -> pd.DataFrame:
    """A row for each column, the strongest first: its role, its strength from 0 to 1, and a permutation p and q.

    Each person counts once. A time to an event is tested with its censoring.
    """
    coded: dict[str, Floats] = {}
    for name, values in with_predicted_sex(cohort).items():
        if is_number(values):
            coded[str(name)] = values.rank().to_numpy()[:, None]
        elif not is_mostly_alone(values):
            coded[str(name)] = np.where(values.isna().to_numpy()[:, None], np.nan, pd.get_dummies(values))
    outcome = cohort.outcome
    if outcome.columns[1:] and not outcome.needs_pairs:
        coded = {name: own for name, own in coded.items() if name not in outcome.columns}
        coded[str(outcome.column)] = outcome.response
    roles = {**cohort.column_roles, PREDICTED_SEX: "sex"}
    rows = []
    for name, numbers in coded.items() if clusters.number > 1 else ():
        known = clusters.is_tested & ~np.isnan(numbers).any(axis=1)
        if found := _association(numbers[known], clusters.labels[known], np.random.default_rng(seed)):
            rows.append((name, roles.get(name, ""), *found))
    table = pd.DataFrame(rows, columns=COLUMNS[:-1]).astype({"strength": float, "p": float})
    table["q"] = benjamini_hochberg(table["p"].to_numpy())
    return table.sort_values("strength", ascending=False, ignore_index=True)


def _association(values: Floats, labels: Integers, rng: np.random.Generator) -> tuple[float, float] | None:
    """The mean squared canonical correlation beyond chance, and its p-value. None if either side is constant."""
    if len(np.unique(labels)) < 2 or not np.ptp(values, axis=0).any():
        return None
    ours, theirs = (
        basis_of(each - each.mean(axis=0)) for each in (1.0 * (labels[:, None] == np.unique(labels)), values)
    )
    shared = np.square(ours.T @ theirs).sum()
    shuffled = np.array([np.square(ours[rng.permutation(len(ours))].T @ theirs).sum() for _ in range(SHUFFLES)])
    most = min(ours.shape[1], theirs.shape[1])
    strength = (shared - shuffled.mean()) / max(most - shuffled.mean(), 1e-9)
    return float(np.clip(strength, 0, 1)), (1 + int(np.sum(shuffled >= shared - 1e-9))) / (SHUFFLES + 1)
