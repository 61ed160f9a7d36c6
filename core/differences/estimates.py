"""What a test gives for each site or window."""

from typing import NamedTuple

import numpy as np
from scipy import special

from core.arrays import Floats, Mask


class Estimates(NamedTuple):
    """Each site's p-value and effect; NaN where it was not tested."""

    p: Floats
    difference: Floats
    """In levels: cases minus controls, or for a unit of a trait. For survival, the log hazard ratio for one SD."""
    se: Floats
    df: Floats
    """Of that standard error."""
    coefficient: Floats
    """On the scale that was tested."""
    statistic: Floats
    """t or z; for several columns at once, F."""

    def where(self, is_known: Mask) -> "Estimates":
        """The same, and NaN at the other sites."""
        p, difference, se, _, coefficient, statistic = (np.where(is_known, each, np.nan) for each in self)
        return Estimates(p, difference, se, self.df, coefficient, statistic)

    def as_tested(self) -> "Estimates":
        """Where an outlier turns a difference against the tested coefficient, that takes its place, in levels."""
        turned = self.difference * self.statistic <= 0
        t = -special.stdtrit(self.df[turned], self.p[turned] / 2) * np.sign(self.statistic[turned])
        difference = self.difference.copy()
        difference[turned] = t * self.se[turned]
        return self._replace(difference=difference)


def spread_of(means: Floats) -> Floats:
    """The highest group's level minus the lowest's."""
    return np.asarray(np.fmax.reduce(means, axis=1) - np.fmin.reduce(means, axis=1))
