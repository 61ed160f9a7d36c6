from benchmarks.verdict_constants import CELLS, cell_mix
from core.adjustment.individuals import Individuals
from core.adjustment.terms import fit_terms
from core.differences.shuffles import judge_sites
from core.differences.site_tests import compare_sites
from core.simulation.counts import roles_of


def verdict_with_noisy_fractions(has_effect, seed):
    measured, sheet = cell_mix(0.8, 0.04, has_effect, seed)
    roles = roles_of(sheet)
    terms = fit_terms(Individuals.of_cohort(roles), roles.variables, dict.fromkeys(CELLS, "cell mix"))
    return judge_sites(measured, terms, compare_sites(measured, terms), 0).verdict


def test_a_cell_mix_that_noisy_fractions_leave_behind_is_no_signal():
    verdicts = [verdict_with_noisy_fractions(False, seed) for seed in range(30)]
    assert sum(each.is_signal for each in verdicts) <= 4  # 5% gives more once in 60 runs
    assert any(each.caveat == "cell mix" for each in verdicts)


def test_a_true_effect_outlasts_the_cell_mix_that_the_sites_show():
    assert sum(verdict_with_noisy_fractions(True, seed).is_signal for seed in range(15)) >= 4
