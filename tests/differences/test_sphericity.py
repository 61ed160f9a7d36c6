import numpy as np
import pytest

import methylsift
from benchmarks.designs import ANALYSES
from core.differences.shuffles import shuffled_directions
from tests.support import designed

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


def test_somebody_with_a_single_tissue_does_not_turn_the_correction_off():
    p = []
    for seed in range(5):
        sheet, betas = designed(n_people=13, n_groups=1, n_visits=3, drift=1, n_sites=4000, seed=seed)
        sheet = sheet.drop(columns="group").rename(columns={"visit": "tissue"})[:-2]
        p += list(methylsift.differences(sheet, betas[:-2], phenotype="tissue").sites["p"])
    assert (0.03 < np.mean(np.array(p) < 0.05) < 0.055, np.mean(np.array(p) < 0.001) < 0.002) == (True, True)
