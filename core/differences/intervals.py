"""The 95% interval of a difference in levels, which leaves out 0 exactly when the site's test rejects it."""

import numpy as np
from scipy import stats

from core.arrays import Floats

LEVEL = 0.05
LOG_P = np.log(LEVEL) + np.concatenate([-np.geomspace(700, 1e-3, 4000), np.linspace(0, -np.log(LEVEL), 2000)])
"""Quantiles of t are slow, so they are interpolated. `LEVEL` is a knot, so no p-value changes sides."""
LARGEST_T = 1e12
NORMAL_DF = 1e6
"""With so many degrees of freedom, t is normal."""


def interval(difference: Floats, se: Floats, p: Floats, df: float) -> tuple[Floats, Floats]:
    """The lower and upper limits. Where p is NaN, they lie equally far from the difference.

    The test works on a scale of its own, so it puts 0 at t standard errors from the estimate, while `se` puts it at
    difference / se. As in Wilson's interval, each value is judged by the standard error that holds if it is true: the
    test's at 0, `se` from the estimate outwards, and a linear blend between. If the two agree, this is a t interval.
    """
    knots = np.minimum(np.abs(stats.t.isf(np.exp(LOG_P) / 2, df)), LARGEST_T)
    critical = np.interp(np.log(LEVEL), LOG_P, knots)
    size = np.abs(difference.astype(float))
    margin = critical * se
    with np.errstate(invalid="ignore", divide="ignore"):
        t = np.where(np.isnan(p), size / se, np.interp(np.log(p), LOG_P, knots))
        beyond = size * (1 - critical / t)
        near = np.where(t > critical, size * beyond / (beyond + margin), (t - critical) * se)
    far = size + margin
    low, high = np.where(difference < 0, [-far, -near], [near, far]).astype(difference.dtype)
    return low, high
