"""Label-free preparation: learned on training samples, then applied to any others."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from core.errors import InputError
from core.preprocessing.preparation import fit_copa, fit_preparation, medians_and_mads


def test_preparation_drops_gappy_and_constant_cpgs_and_fills_with_training_means():
    values = np.random.default_rng(0).random((14, 10))
    values[0, :3], values[1, :2], values[2], values[3] = np.nan, np.nan, 0.5, np.nan
    preparation = fit_preparation(values)
    assert list(preparation.kept) == [1, *range(4, 14)]
    assert (preparation.n_too_missing, preparation.n_constant) == (2, 1)
    assert preparation.fill(np.full((14, 1), np.nan))[0, 0] == pytest.approx(values[1, 2:].mean())


def test_a_matrix_of_constants_is_refused():
    with pytest.raises(InputError, match="20 never vary"):
        fit_preparation(np.ones((20, 10)))


def test_copa_floors_the_mad_and_clips():
    values = np.random.default_rng(0).random((100, 15))
    values[0] = [0.1] * 14 + [0.9]
    mad = stats.median_abs_deviation(values, axis=1)
    expected = (values - np.median(values, axis=1)[:, None]) / np.maximum(mad, np.quantile(mad[1:], 0.05))[:, None]
    assert expected.max() > 5
    np.testing.assert_allclose(fit_copa(values).apply(values, np.arange(100)), expected.clip(-5, 5))


@given(arrays(np.float32, st.tuples(st.integers(1, 4), st.integers(1, 30)), elements=st.floats(-2, 2, width=16)))
def test_one_sort_gives_the_median_and_the_mad(values):
    expected = np.median(values, axis=1), stats.median_abs_deviation(values, axis=1)
    np.testing.assert_allclose(medians_and_mads(np.sort(values)), expected, rtol=1e-6)
