import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from core.metrics.cox import CoxModel


def random_model(seed, n=30):
    """With many tied times, and two strata."""
    rng = np.random.default_rng(seed)
    return CoxModel(1.0 * rng.integers(0, 8, n), rng.random(n) < 0.7, rng.normal(size=(n, 2)), rng.integers(0, 2, n))


def efron(model, columns, coefficients):
    """The log partial likelihood, straight from its definition."""
    scores = columns @ coefficients
    total = scores[model.events].sum()
    for stratum, time in set(zip(model.strata[model.events], model.times[model.events], strict=True)):
        at_risk = (model.strata == stratum) & (model.times >= time)
        tied = at_risk & (model.times == time) & model.events
        gone = np.arange(tied.sum()) / tied.sum()
        total -= np.log(np.exp(scores[at_risk]).sum() - gone * np.exp(scores[tied]).sum()).sum()
    return total


def maximum(model, columns):
    return optimize.minimize(lambda each: -efron(model, columns, each), np.zeros(columns.shape[1]))


@given(st.integers(0, 1000))
def test_an_added_term_has_the_coefficient_and_likelihood_ratio_that_scipy_finds(seed):
    model = random_model(seed)
    values = np.random.default_rng([seed, 1]).normal(size=30)
    without, best = maximum(model, model.columns), maximum(model, np.column_stack([model.columns, values]))
    found = model.with_each(values[None], np.ones((1, 30), bool))
    np.testing.assert_allclose(model.coefficients, without.x, atol=1e-4)
    np.testing.assert_allclose(
        [*found.coefficient, *found.likelihood_ratio], [best.x[-1], 2 * (without.fun - best.fun)], atol=1e-4
    )


@given(st.integers(0, 1000))
def test_martingale_residuals_are_the_slope_of_the_likelihood_in_each_persons_score(seed):
    model = random_model(seed)
    scores = model.columns @ model.coefficients
    slopes = optimize.approx_fprime(scores, lambda each: efron(model, np.eye(30), each), 1e-7)
    np.testing.assert_allclose(model.martingale_residuals, slopes, atol=1e-5)


def test_a_term_that_the_model_already_has_is_not_estimated():
    model = random_model(0)
    values = np.array([np.ones(30), 2 * model.columns[:, 0], model.strata])
    assert np.isnan(model.with_each(values, np.ones((3, 30), bool)).coefficient).all()
