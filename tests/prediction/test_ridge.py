import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge

from core.prediction.ridge import PENALTIES, Components


@given(st.integers(0, 10**6), st.sampled_from([3, 19, 20, 80]))
def test_the_candidates_are_scikit_learns_ridges_and_the_first_component(seed, n_variables):
    rng = np.random.default_rng(seed)
    z, used = rng.normal(size=(n_variables, 26)), np.arange(26) < 20
    response = rng.normal(size=(20, 2))
    response -= response.mean(axis=0)
    components = Components.of_values(z, used)
    *ridges, first = components.scores @ components.slopes(response)
    for found, penalty in zip(ridges, PENALTIES * z[:, used].var(axis=1).sum(), strict=True):
        np.testing.assert_allclose(found, Ridge(penalty).fit(z.T[used], response).predict(z.T), atol=1e-3)
    scores = PCA(1).fit(z.T[used]).transform(z.T)
    np.testing.assert_allclose(first, LinearRegression().fit(scores[used], response).predict(scores), atol=1e-6)
