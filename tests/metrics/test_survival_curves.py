import numpy as np
from scipy import stats

from core.differences.models import m_values
from core.metrics.cox import CoxModel
from core.metrics.survival_curves import kaplan_meier, proportional_hazards_p
from tests.support import against_r


def test_the_limits_are_scipys():
    times = np.random.default_rng(0).integers(1, 30, 60).astype(float)
    events = (np.arange(60) % 3 > 0) & (times < times.max()) | (times == times.min())
    curve = kaplan_meier(times, events)
    limits = stats.ecdf(stats.CensoredData.right_censored(times, ~events)).sf.confidence_interval(method="log-log")
    np.testing.assert_allclose([curve.low[1:], curve.high[1:]], [limits.low.probabilities, limits.high.probabilities])
    assert (curve.at(np.zeros(1))[0], curve.at_risk(10)) == (1, np.sum(times >= 10))


def test_the_check_of_proportional_hazards_is_close_to_cox_zph():
    """The study has many ties, which R treats by Efron's method."""
    sheet, betas, expected = against_r("survival")
    whole = betas.dropna(axis=1)
    follow_up = sheet["time"].to_numpy(float), sheet["event"].to_numpy(bool)
    strata = sheet["plate"].eq("A").to_numpy(int)
    found = [
        proportional_hazards_p(CoxModel(*follow_up, np.column_stack([sheet["age"], m_values(levels)]), strata))
        for levels in whole.T.to_numpy()
    ]
    assert np.abs(found - expected.set_index("site")["steady_p"][whole.columns]).median() < 0.03


def test_a_hazard_ratio_that_turns_round_is_noticed():
    rng = np.random.default_rng(0)
    marker = np.arange(200) % 2
    times = rng.weibull(np.where(marker, 0.5, 2))
    assert proportional_hazards_p(CoxModel(times, np.ones(200, bool), 1.0 * marker[:, None], 0 * marker)) < 1e-6
