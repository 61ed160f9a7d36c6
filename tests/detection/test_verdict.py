"""Signal detection's verdict: that of the sites or, where cases share none, of their rates of large changes."""

from dataclasses import replace

import pytest

from benchmarks.detect_null import SCENARIOS, errors
from core.detection.verdict import rates_agree
from core.simulation.counts import roles_of
from tests.detection.support import detection_of
from tests.support import simulated_reads


def verdict_of(reads, roles):
    return detection_of(reads, roles).verdict


@pytest.mark.parametrize("design", SCENARIOS.values(), ids=SCENARIOS)
def test_null_studies_are_rarely_called_signal(design):
    assert sum(errors(replace(design, n_sites=2000, seed=seed))[0] for seed in range(45)) <= 3


def test_cases_that_share_no_site_are_found_by_their_dmp_rates():
    reads, roles = simulated_reads(n_cases=6, n_controls=6, changed_share=0.1, penetrance=0.1, n_sites=5000)
    method = detection_of(reads, roles)
    assert (rates_agree(method.rates), method.verdict.call) == (True, "signal")


def test_three_against_three_with_a_clear_difference_is_a_signal():
    assert verdict_of(*simulated_reads(n_cases=3, n_controls=3, n_sites=4000)).call == "signal"


def test_two_cases_are_too_few_for_a_verdict():
    assert verdict_of(*simulated_reads(n_cases=2, n_sites=2000)).call == "too few samples"


def test_replicates_of_one_person_count_once():
    """Two unusual people, each sequenced three times."""
    reads, roles = simulated_reads(n_cases=6, n_controls=6, n_sites=2000)
    sheet = roles.sheet.assign(subject=[*"aaabbb", *"uvwxyz"])
    assert verdict_of(reads, roles).call == "signal"
    assert verdict_of(reads, roles_of(sheet)).call == "too few samples"
