from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.metrics.dip import DENSITIES, dip_p, excess_mass


@given(st.integers(0, 10**6))
def test_the_excess_mass_is_that_of_its_definition(seed):
    x = np.sort(np.random.default_rng(seed).random(7))
    x = (x - x[0]) / np.ptp(x)
    spans = list(combinations_with_replacement(range(7), 2))

    def excess(density):
        mass = {(i, j): (j - i) / 7 - density * (x[j] - x[i]) for i, j in spans}
        return max(mass[a] + mass[b] for a in spans for b in spans if a[1] < b[0]) - max(mass.values())

    assert excess_mass(x) == pytest.approx(max(map(excess, DENSITIES)))


def test_one_mode_seldom_passes_and_two_do():
    rng = np.random.default_rng(0)
    assert np.mean([dip_p(rng.random(40)) < 0.05 for _ in range(300)]) < 0.08
    assert np.mean([dip_p(rng.normal(size=40) + 6 * (np.arange(40) % 2)) < 0.05 for _ in range(50)]) > 0.9
