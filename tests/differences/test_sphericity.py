import numpy as np
import pytest

from benchmarks.designs import ANALYSES
from core.differences.shuffles import shuffled_directions

ONE_GROUP = ANALYSES["three visits with drift, one group of 12"]


@pytest.mark.parametrize("name", ["one group of 12", "10 against 10"])
def test_small_p_values_are_no_commoner_than_chance_where_people_drift(name):
    analysis = ANALYSES[f"three visits with drift, {name}"]
    p = np.concatenate([analysis.run(seed=seed, n_sites=4000).site_tests.p for seed in range(5)])
    assert (0.035 < np.mean(p < 0.05) < 0.055, np.mean(p < 0.001) < 0.002) == (True, True)


def test_nothing_is_corrected_where_the_visits_are_equally_alike():
    models = [ONE_GROUP.run(seed=seed, drift=0, n_sites=4000).site_model for seed in range(5)]
    assert not any(each.sphericity for each in models)


def test_the_verdict_turns_each_persons_changes_round_and_never_swaps_their_visits():
    terms = ONE_GROUP.run(n_sites=200).terms.given()
    directions = shuffled_directions(terms, 50, np.random.default_rng(0))
    hats = directions @ directions.transpose(0, 2, 1)
    np.testing.assert_allclose(np.abs(hats), np.abs(hats[[0] * 51]), atol=1e-9)
