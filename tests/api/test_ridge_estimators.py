import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import methylsift
from tests.prediction.support import OUTCOMES, ridge_of
from tests.support import designed


@parametrize_with_checks([methylsift.GroupClassifier(), methylsift.TraitRegressor()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("kind", "estimator", "labels", "method"),
    [
        ("groups", methylsift.GroupClassifier, "group", "predict_proba"),
        ("number", methylsift.TraitRegressor, "age", "predict"),
        ("survival", methylsift.RiskScore, ["time", "event"], "predict"),
    ],
)
def test_an_estimator_gives_the_commands_scores(kind, estimator, labels, method):
    design, options = OUTCOMES[kind]
    (sheet, betas), new = (designed(**design, effect=1, truth=0, seed=seed) for seed in (1, 2))
    expected = ridge_of(sheet, betas, test=[new], **options).predictions[1].outputs
    found = getattr(estimator().fit(betas, sheet[labels]), method)(new[1])
    np.testing.assert_allclose(found, expected if found.ndim > 1 else expected[:, 0], atol=2e-3)


def test_a_risk_score_cross_validates_and_refuses_a_time_beyond_the_follow_up():
    c_indices = []
    for seed in range(6):
        sheet, betas = designed(**OUTCOMES["survival"][0], effect=1.5, seed=seed)
        follow_up = sheet[["time", "event"]]
        c_indices.append(cross_val_score(methylsift.RiskScore(), betas, follow_up, cv=3))
    assert np.mean(c_indices) > 0.6
    with pytest.raises(ValueError, match="Nobody in training was followed beyond"):
        methylsift.RiskScore().fit(betas, follow_up).predict_survival(betas, 1e9)


@pytest.mark.parametrize(
    ("estimator", "labels"),
    [
        (methylsift.GroupClassifier, "plate"),
        (methylsift.TraitRegressor, "age"),
        (methylsift.RiskScore, ["time", "event"]),
    ],
)
def test_a_score_refuses_labels_in_another_order(estimator, labels):
    sheet, betas = designed(share_with_event=0.6, n_sites=50)
    with pytest.raises(ValueError, match="different orders"):
        estimator().fit(betas, sheet[labels]).score(betas, sheet[labels][::-1])


def test_a_blank_label_is_no_class():
    sheet, betas = designed(n_groups=3, n_sites=50)
    with pytest.raises(ValueError, match="blank"):
        methylsift.GroupClassifier().fit(betas, sheet["group"].replace("C", ""))
