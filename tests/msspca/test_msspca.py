"""Each part of MS-SPCA against a plain computation with SciPy or scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import PCA

from benchmarks.grid import plain_calls, plain_ranks
from core.errors import InputError
from core.msspca.components import first_components, loadings
from core.msspca.cpg_tests import gather_evidence, p_values
from core.msspca.grid import call_held_out, cross_validate_grid, shortlist_threshold
from core.msspca.orders import SIZES, all_orders, leading_cpgs, rank_lists, sizes_up_to
from core.msspca.ranking import rank_cpgs
from core.msspca.selection import refit_shortlist
from core.msspca.settings import PredictSettings
from core.msspca.training import prepare_training
from core.preprocessing.preparation import fit_copa, fit_preparation
from tests.support import cohort_of, simulated

seeds = st.integers(0, 10_000)


def training_set(**design):
    betas, sheet = simulated(**design)
    is_case = sheet["phenotype"].eq("case").to_numpy()
    return prepare_training(betas.to_numpy(np.float32), is_case, sheet["age"].to_numpy(float))


def test_grid_has_the_published_size():
    assert len(set(all_orders(with_age=True))) == 123
    assert len(set(all_orders(with_age=False))) == 48
    assert 123 * len(SIZES) == 3936
    assert list(sizes_up_to(100)) == [10, 25, 50, 100]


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


@given(seeds)
def test_the_five_tests_match_scipy_on_any_subset(seed):
    rng = np.random.default_rng(seed)
    is_case, ages = np.arange(26) < rng.integers(9, 17), rng.integers(20, 80, 26).astype(float)
    training = prepare_training(rng.random((12, 26)).round(1), is_case, ages)  # many ties
    used = rng.permutation(26) >= rng.integers(0, 4)
    values = training.filled.astype(float)
    cases, controls = values[:, used & is_case], values[:, used & ~is_case]
    expected = {
        "t": stats.ttest_ind(cases, controls, axis=1),
        "mwu": stats.mannwhitneyu(cases, controls, axis=1, method="asymptotic"),
        "bartlett": stats.bartlett(cases, controls, axis=1),
        "levene": stats.levene(cases, controls, axis=1, center="mean"),
        "age": stats.pearsonr(values[:, used], ages[used], axis=1),
    }
    for test, outcome in gather_evidence(training, used).items():
        np.testing.assert_allclose(p_values(test, outcome.strength, used.sum()), expected[test].pvalue, rtol=1e-6)


@given(seeds)
def test_ranks_and_orders_match_plain_sorting(seed):
    training = training_set(seed=seed, n_cpgs=60)
    ranks = rank_lists(gather_evidence(training, training.everyone))
    expected = plain_ranks(training.filled.astype(float), training.is_case, training.ages)
    for name in expected:
        np.testing.assert_array_equal(ranks[name], expected[name])
    orders = all_orders(with_age=True)
    plain = [np.argsort(order.rank_sums(expected), kind="stable")[:50] for order in orders]
    np.testing.assert_array_equal(leading_cpgs(orders, ranks, 50), plain)


@given(seeds, st.sampled_from([2, 3, 8, 40, 130, 530]))
def test_first_components_match_the_svd(seed, n_samples):
    values = np.random.default_rng(seed).normal(size=(300, n_samples))
    centred, sizes = values - values.mean(axis=1, keepdims=True), sizes_up_to(300)
    components = first_components(centred, sizes)
    for size, eigenvalue, vector in zip(
        sizes, components.eigenvalues, loadings(centred, sizes, components), strict=True
    ):
        left, singular, _ = np.linalg.svd(centred[:size], full_matrices=False)
        assert eigenvalue == pytest.approx(singular[0] ** 2, rel=1e-4)
        assert abs(vector[:size] @ left[:, 0]) == pytest.approx(1, abs=1e-4)


def test_a_component_that_overtakes_at_right_angles_is_found():
    first, second = np.tile([1.0, -1.0], 6), np.tile([1.0, 1.0, -1.0, -1.0], 3)
    components = first_components(np.array([first] * 10 + [second] * 15), np.array([10, 25]))
    assert components.eigenvalues == pytest.approx([120, 180])


def test_held_out_calls_match_the_plain_loop():
    training = training_set(n_cpgs=1500, severity=0.2)
    used, orders = np.arange(24) != 5, all_orders(with_age=True)
    ranks = plain_ranks(training.filled[:, used].astype(float), training.is_case[used], training.ages[used])
    z = training.z(np.arange(1500)).astype(float)
    expected = [plain_calls(z, training.is_case, used, order, ranks) for order in orders[::10]]
    assert 0.1 < np.mean(expected) < 0.9
    np.testing.assert_array_equal(call_held_out(training, ~used).reshape(123, -1)[::10], expected)


def test_large_cohorts_use_ten_folds():
    def n_folds(n):
        return len(set(PredictSettings().grid_folds(np.arange(n) % 2 == 0, np.arange(n))))

    assert (n_folds(200), n_folds(201)) == (200, 10)


def test_shortlist_is_the_best_tenth_rounded_up_or_the_users_choice():
    accuracy = np.arange(31) / 40
    assert shortlist_threshold(accuracy, None) == 27 / 40
    assert shortlist_threshold(accuracy[:30], None) == 27 / 40
    assert shortlist_threshold(accuracy, 0.5) == 0.5
    assert shortlist_threshold(accuracy, 0.99) == 30 / 40


@pytest.fixture(scope="module")
def shortlist():
    training = training_set()
    return refit_shortlist(training, cross_validate_grid(training, np.arange(24) % 4).iloc[::37])


@pytest.mark.parametrize("own_scaling", [False, True])
def test_selection_matches_scikit_learn(shortlist, own_scaling):
    training, rows = shortlist.training, np.arange(120)
    new = simulated("T", seed=2)[0].to_numpy(np.float32)
    filled = training.preparation.fill(new)
    z_new = (fit_copa(filled) if own_scaling else training.copa).apply(filled, rows)
    ranks = plain_ranks(training.filled.astype(float), training.is_case, training.ages)
    expected = []
    for index, size in shortlist.models["n_cpgs"].items():
        top = np.argsort(all_orders(with_age=True)[index // 4].rank_sums(ranks), kind="stable")[:size]
        learned, seen = PCA(1).fit(training.z(top).T), PCA(1).fit(z_new[top].T)
        v, w = learned.components_[0], seen.components_[0]
        raw = v @ training.z(top)
        cases, controls = raw[training.is_case].mean(), raw[~training.is_case].mean()
        scores = (v @ z_new[top] - (cases + controls) / 2) / raw.std(ddof=1) * np.sign(cases - controls)
        expected.append([seen.explained_variance_ratio_[0], min(np.linalg.norm(v - w), np.linalg.norm(v + w)), *scores])
    expected = np.array(expected)
    expected = expected[np.argsort(stats.zscore(expected[:, 1]) - stats.zscore(expected[:, 0]))]

    prediction = shortlist.predict(new, frozen=False, own_scaling=own_scaling)
    np.testing.assert_allclose(prediction.models[["eval1", "ev1dist"]], expected[:, :2], atol=1e-3)
    np.testing.assert_allclose(prediction.scores, expected[:5, 2:].mean(axis=0), atol=1e-3)
    np.testing.assert_allclose(prediction.cumulative_scores[-1], expected[:, 2:].mean(axis=0), atol=1e-3)


def test_a_frozen_score_ignores_the_other_samples(shortlist):
    new = simulated("T", seed=2)[0].to_numpy(np.float32)
    together = shortlist.predict(new, frozen=True, own_scaling=True).scores
    for few in (slice(0, 1), slice(3, 12)):
        prediction = shortlist.predict(new[:, few], frozen=False)
        assert prediction.frozen
        np.testing.assert_allclose(prediction.scores, together[few], atol=1e-9)


def test_bartlett_hits_that_rest_on_one_sample_are_marked():
    rng = np.random.default_rng(0)
    values, is_case = rng.normal(0.5, 0.02, (200, 40)), np.arange(40) < 20
    values[0, 3] = values[1, 30] = 0.95
    values[2, is_case] = rng.normal(0.5, 0.15, 20)
    cohort = cohort_of(values, is_case)
    table = rank_cpgs(prepare_training(cohort.values, is_case, cohort.ages), cohort.cpgs).table
    assert (table["bartlett_q"][:3] < 0.05).all()
    assert list(table["bartlett_one_sample"][:3]) == [True, True, False]
    assert table["age_p"].isna().all()
