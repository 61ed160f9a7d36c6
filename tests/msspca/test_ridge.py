"""Ridge regression on the CpGs with the largest t: all of their components, shrunk (Hoerl and Kennard 1970)."""

import numpy as np
from sklearn.linear_model import Ridge

from core.msspca import ridge
from core.msspca.cpg_tests import gather_evidence
from core.msspca.settings import PredictSettings
from tests.support import cohort_of, simulated


def test_ridge_matches_scikit_learn_in_a_fold_and_on_everyone():
    betas, sheet = simulated(n_cases=14, n_controls=20, n_cpgs=400)
    is_case = sheet["phenotype"].eq("case").to_numpy()
    training = PredictSettings().prepare(cohort_of(betas.to_numpy(), is_case))
    gram = ridge.gram_matrix(training)
    for used in (np.arange(34) >= 5, training.everyone):
        t = gather_evidence(training, used)["t"].strength
        found = ridge.candidate_scores(training, used, np.argsort(-t), gram)
        for scores, (size, penalty) in zip(found, ridge.settings_for(400), strict=True):
            x = training.z(np.argsort(-t)[:size]).T.astype(float)
            expected = Ridge(penalty * x[used].var(axis=0).sum()).fit(x[used], is_case[used]).predict(x)
            cases, controls = (expected[used & group].mean() for group in (is_case, ~is_case))
            np.testing.assert_allclose(scores, (expected - (cases + controls) / 2) / (cases - controls), atol=1e-3)
            if used.all():
                line = ridge.fit_ridge(training, np.argsort(-t), gram, size, penalty)
                np.testing.assert_allclose(line.score(training, training.filled), scores, atol=1e-3)
