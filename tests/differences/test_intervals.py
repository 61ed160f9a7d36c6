"""The 95% interval of a difference in levels, which leaves out 0 exactly when the site's test rejects it."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import methylsift
from core.differences.intervals import interval
from core.differences.method import DifferentialMethylation
from core.differences.settings import DifferencesSettings
from core.simulation.counts import Simulation, simulate_study, study_of
from tests.support import array_files


def assert_consistent(sites):
    assert ((sites["low"] > 0) | (sites["high"] < 0)).equals(sites["p"] < 0.05)
    assert (sites["low"].le(sites["difference"]) & sites["difference"].le(sites["high"])).all()


def simulated_tumours(n_sites=1500, per_group=30):
    """Most tumours lose a little at each site, and some gain much. Also the true difference of mean levels."""
    rng = np.random.default_rng(0)
    share, loss = rng.uniform(0, 0.5, (2, n_sites))

    def draw(is_case):
        shifts = np.where(rng.random((len(is_case), n_sites)) < share, 3, -2 * loss)
        return special.expit(rng.normal(-2.5, 0.4, shifts.shape) + is_case[:, None] * shifts)

    is_case = np.arange(2 * per_group) < per_group
    names = [f"s{number:02d}" for number in range(len(is_case))]
    sheet = pd.DataFrame({"group": np.where(is_case, "case", "control")}, names)
    sheet["dose"] = (is_case + rng.normal(0, 0.3, len(is_case))).round(2)
    betas = pd.DataFrame(draw(is_case), names, [f"cg{number:08d}" for number in range(n_sites)])
    return sheet, betas, draw(np.ones(2000)).mean(axis=0) - draw(np.zeros(2000)).mean(axis=0)


@pytest.mark.parametrize("phenotype", ["group", "dose"])
def test_differences_in_betas_follow_the_test_of_m_values(phenotype):
    sheet, betas, _ = simulated_tumours()
    case = "case" if phenotype == "group" else None
    sites = methylsift.differences(sheet, betas, phenotype=phenotype, case=case, adjust="none").sites
    tested = sheet["group"].eq("case") if case else sheet["dose"]
    slopes = np.polyfit(tested.astype(float), special.logit(betas[sites["site"]]), 1)[0]
    assert_consistent(sites)
    np.testing.assert_array_equal(np.sign(sites["difference"]), np.sign(slopes))


def test_a_difference_is_that_of_the_means_or_is_flagged():
    sheet, betas, truth = simulated_tumours()
    sites = methylsift.differences(sheet, betas, case="case", adjust="none").sites.set_index("site").loc[betas.columns]
    of_means = sites["case_mean"] - sites["control_mean"]
    flagged = sites["opposes_means"]
    assert list(sites.columns[-5:]) == ["opposes_means", "n", "significant", "coefficient", "statistic"]
    assert flagged.any()
    assert (sites["difference"] * of_means)[flagged].lt(0).all()
    np.testing.assert_allclose(sites["difference"][~flagged], of_means[~flagged], atol=2e-6)
    # Where the mean M-value and the mean beta truly move apart, no interval can follow both.
    assert (sites["low"].le(truth) & sites["high"].ge(truth))[truth > 0.15].mean() > 0.9


def test_differences_in_counts_follow_their_test():
    study = simulate_study(Simulation(n_cases=8, n_controls=8, n_sites=3000, n_crossing=2))
    sites = DifferentialMethylation(study_of(study.counts, study.sheet), DifferencesSettings()).site_table()
    assert_consistent(sites)
    moved_by_batch = sites["opposes_means"] & sites["crude_p"].lt(0.01)
    assert moved_by_batch.any()


def test_significant_sites_of_liver_cancer_have_intervals_without_zero(shared):
    matrix, sheet = array_files(shared, "liver_hcc")
    sites = methylsift.differences(sheet, matrix, case="tumour").sites
    assert_consistent(sites)
    opposes = sites["difference"] * (sites["case_mean"] - sites["control_mean"]) < 0
    assert sites["opposes_means"].equals(opposes)


@pytest.mark.parametrize("has_p", [True, False])
def test_on_the_tests_own_scale_the_interval_is_students(has_p):
    difference = np.linspace(-3, 3, 61)
    p = 2 * stats.t.sf(np.abs(difference) / 0.4, 7) if has_p else np.full(61, np.nan)
    expected = stats.t.interval(0.95, 7, difference, 0.4)
    np.testing.assert_allclose(interval(difference, np.full(61, 0.4), p, 7), expected, atol=1e-5)


def test_a_regions_difference_follows_its_test(tmp_path):
    """In the first cluster most cases fall, which the test finds, and a few rise so far that the mean goes up."""
    rng = np.random.default_rng(0)
    is_case = np.arange(80) < 40
    logits = rng.normal(-3.5, 0.2, (80, 200))
    logits[:, :4] += np.select([np.arange(80) < 3, is_case], [5, -2])[:, None]
    names = [f"s{number:02d}" for number in range(80)]
    betas = pd.DataFrame(special.expit(logits), names, [f"cg{number:08d}" for number in range(200)])
    positions = 10_000 * (np.arange(200) // 4) + 50 * np.arange(200) + 1
    manifest = pd.DataFrame({"IlmnID": betas.columns, "CHR": 1, "MAPINFO": positions, "UCSC_RefGene_Name": "G"})
    manifest.to_csv(tmp_path / "manifest.csv", index=False)
    sheet = pd.DataFrame({"group": np.where(is_case, "case", "control")}, names)
    best = methylsift.differences(sheet, betas, case="case", genes=tmp_path / "manifest.csv").regions.iloc[0]
    assert betas.iloc[:40, :4].mean(axis=None) > betas.iloc[40:, :4].mean(axis=None)
    assert best["end"] <= positions[3]
    assert best["difference"] < 0


def test_intervals_from_counts_cover_the_truth():
    study = simulate_study(Simulation(n_sites=4000, changed_share=0.3, effect=0.2, penetrance=1, missing_share=0))
    table = DifferentialMethylation(study_of(study.counts, study.sheet), DifferencesSettings()).site_table()
    covers = table["low"].le(study.shifts[table.index]) & table["high"].ge(study.shifts[table.index])
    assert 0.93 < covers.mean() < 0.985
    assert covers[study.shifts[table.index] != 0].mean() > 0.92
