from dataclasses import replace

import numpy as np

import methylsift
from benchmarks.designs import ANALYSES
from tests.support import designed


def test_an_unrecorded_plate_is_found_and_takes_the_false_signal_away():
    methods = [
        ANALYSES["hidden factors, 20 against 20"].run(seed=seed, confounder="plate", n_sites=500) for seed in range(8)
    ]
    assert sum(each.without_hidden.verdict.is_signal for each in methods) >= 6
    assert sum(each.verdict.is_signal for each in methods) <= 2
    for each in methods:
        plate = each.study.training.sheet["plate"].eq("A").to_numpy(float)
        assert each.site_terms.residuals(plate).var() < 0.05 * plate.var()


def test_the_result_without_them_is_given_beside():
    study = designed(effect=1, seed=1)
    plain = methylsift.differences(*study, case="case", adjust="none")
    found = methylsift.differences(*study, case="case", adjust="none", hidden_factors=True)
    np.testing.assert_allclose(np.sort(found.sites["p_without_hidden_factors"]), plain.sites["p"])
    assert found.summary["hidden_factors"]["significant_without"] == plain.summary["sites"]["significant"]
    assert (found.verdict, found.summary["adjusted_for"][0]) == ("signal", "hidden factor 1")


def test_what_the_sheet_records_is_not_found_again():
    found = [methylsift.differences(*designed(seed=seed), case="case", hidden_factors=True) for seed in range(5)]
    assert sum(each.summary["hidden_factors"]["number"] for each in found) <= 2


def test_a_prognostic_signature_of_few_sites_is_no_hidden_factor():
    analysis = ANALYSES["survival, 100 people, 50 events"]
    with_factors = replace(analysis, options=analysis.options | {"hidden_factors": True})
    assert sum(with_factors.run(seed=seed, effect=0.5, n_sites=2000).verdict.is_signal for seed in range(4)) >= 3


def test_people_who_drift_are_no_hidden_factors():
    analysis = ANALYSES["hidden factors, three visits with drift, 10 against 10"]
    found = [analysis.run(seed=seed) for seed in range(8)]
    assert max(each.hidden_factors.shape[1] for each in found) <= 5
    assert sum(each.verdict.is_signal for each in found) <= 2
