"""Surrogate variables, against R."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg

from core.preprocessing.sva import fit_surrogates
from tests.support import DATA

IS_CASE = np.arange(50) < 20


@pytest.fixture(scope="module")
def from_r():
    tables = {path.name[4:-7]: pd.read_csv(path) for path in (DATA / "r").glob("sva_*.csv.gz")}
    values, samples = tables["values"].to_numpy(), tables["samples"][:30]
    ours = fit_surrogates(values[:, :30], samples["case"].to_numpy(bool), samples["age"].to_numpy(float), seed=0)
    return tables, values, ours


def test_surrogate_variables_match_r(from_r):
    tables, values, ours = from_r
    variables = ours.variables(values[:, :30]).T
    assert variables.shape == tables["variables"].shape == (30, 2)
    assert np.degrees(linalg.subspace_angles(variables, tables["variables"])).max() < 1


def test_frozen_adjustment_matches_r_and_removes_the_planted_batch(from_r):
    tables, values, ours = from_r
    adjusted, theirs = ours.remove(values) - values[:, :30].mean(axis=1, keepdims=True), tables["adjusted"].to_numpy()
    assert np.corrcoef(adjusted[:, :30].ravel(), theirs[:, :30].ravel())[0, 1] > 0.999
    # R redoes the decomposition with each new sample added; we project it.
    assert np.corrcoef(adjusted[:, 30:].ravel(), theirs[:, 30:].ravel())[0, 1] > 0.99
    batch, variables = tables["samples"]["batch"].to_numpy(float), ours.variables(values).T
    weights = np.linalg.lstsq(variables[:30], batch[:30] - batch[:30].mean())[0]
    assert np.corrcoef(variables[30:] @ weights, batch[30:])[0, 1] > 0.97


def test_plain_noise_has_no_surrogate_variables():
    counts = [
        fit_surrogates(np.random.default_rng(seed).normal(size=(300, 50)), IS_CASE, None, 0).effects.shape[1]
        for seed in range(150)
    ]
    assert np.mean(np.array(counts) == 0) == pytest.approx(18 / 21, abs=0.1)  # the first must beat 18 of 20 shuffles
