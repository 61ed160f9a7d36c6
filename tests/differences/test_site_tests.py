"""The site tests, against limma, DSS, SciPy and simulated truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import methylsift
from core.adjustment.individuals import Individuals
from core.adjustment.terms import Terms
from core.differences.method import DifferentialMethylation
from core.differences.models import SiteModel
from core.differences.settings import DifferencesSettings
from core.differences.site_tests import compare_sites
from core.differences.tables import MEANS_ALIKE
from core.outcomes.two_groups import TwoGroups
from core.simulation.counts import study_of
from core.study.assembly import assemble_study
from core.study.counts import SiteCounts
from core.study.design import Design
from core.study.sites import Sites
from methylsift.tables import load_cohort
from tests.detection.support import with_counts
from tests.support import DATA, array_files, simulated, simulated_reads


def test_complete_separation_is_stronger_than_nearly_complete():
    reads, roles = simulated_reads(n_sites=2000, noise=0.1, snp_share=0.1)
    methylated, total = reads.counts.methylated.copy(), reads.counts.total.copy()
    total[:, :2], methylated[:5, :2], methylated[5:, :2] = 20, [20, 19], [0, 1]
    p = compare_sites(with_counts(reads, methylated, total), Terms(Individuals.of_cohort(roles))).p
    assert p[0] < p[1]


@pytest.mark.parametrize(
    ("study", "case", "adjust", "columns", "counts"),
    [
        ("blood_ra_658", "RA", "age sex smoking CD4T CD8T Mono Bcell NK Neu", ["adjusted_p", "crude_p"], (0, 172)),
        ("liver_hcc", "tumour", "", ["paired_p", "unpaired_p"], (375, 274)),
    ],
)
def test_p_values_are_limmas(shared, study, case, adjust, columns, counts):
    matrix, sheet = array_files(shared, study)
    found = methylsift.differences(sheet, matrix, case=case, adjust=adjust.split() or None)
    expected = pd.read_csv(shared / "reference" / "limma" / f"{study}.csv", index_col="site")
    np.testing.assert_allclose(found.sites[["p", "crude_p"]], expected.loc[found.sites["site"], columns], rtol=1e-4)
    assert (found.summary["sites"]["significant"], found.summary["sites"]["significant_crude"]) == counts
    assert (found.verdict == "signal") == (study == "liver_hcc")


@pytest.mark.parametrize("design", ["adjusted", "paired"])
def test_counts_rank_as_in_dss(design):
    table = pd.read_csv(DATA / "r" / "dss_factors.csv.gz")
    methylated, total = (table.filter(regex=rf"^{kind}\.").to_numpy(np.uint16).T for kind in "mn")
    sheet = pd.DataFrame({"group": ["control"] * 6 + ["case"] * 6}, [f"s{n:02d}" for n in range(12)])
    if design == "paired":
        sheet["person"] = list(range(6)) * 2
    else:
        sheet = sheet.assign(plate=list("000011001111"), age=[31, 45, 52, 38, 60, 47, 55, 49, 66, 41, 58, 63])
    sites = Sites(("1",), np.array([0, len(table)]), np.arange(1, len(table) + 1, dtype=np.uint32))
    tests = DifferentialMethylation(
        study_of(SiteCounts(sites, methylated, total), sheet), DifferencesSettings()
    ).site_tests
    z = np.sign(tests.difference) * stats.norm.isf(tests.p / 2)
    assert stats.spearmanr(z, table[design], nan_policy="omit").statistic > 0.97
    assert stats.spearmanr(tests.p, -table[design].abs(), nan_policy="omit").statistic > 0.93


def compare_with_scipy(seed):
    """Checks one study. Returns where betas and M-values go the same way: for a trait, and for two groups."""
    betas, sheet = simulated(n_cpgs=40, seed=seed)
    betas = betas.dropna()
    sheet["stage"] = list("abc") * 8
    m_values = np.log2(betas / (1 - betas))

    def sites_of(**options):
        return methylsift.differences(sheet, betas.T, adjust="none", **options).sites.set_index("site").loc[betas.index]

    a, b, c = (m_values.loc[:, (sheet["stage"] == label).to_numpy()] for label in "abc")
    of_groups = sites_of(phenotype="stage")
    np.testing.assert_allclose(of_groups["p"], stats.f_oneway(a, b, c, axis=1).pvalue, rtol=1e-3)
    np.testing.assert_allclose(of_groups["mean_b"], betas[b.columns].mean(axis=1), rtol=1e-5)
    of_trait = sites_of(phenotype="age")
    np.testing.assert_allclose(of_trait["p"], stats.pearsonr(m_values, sheet["age"], axis=1).pvalue, rtol=1e-3)
    slopes, tested_slopes = (np.polyfit(sheet["age"], each.T, 1)[0] for each in (betas, m_values))
    slopes_agree = slopes * tested_slopes > 0
    np.testing.assert_allclose(of_trait["difference"][slopes_agree], slopes[slopes_agree], atol=1e-7)
    of_two = sites_of(phenotype="stage", case="c", control="a")
    np.testing.assert_allclose(of_two["p"], stats.ttest_ind(c, a, axis=1).pvalue, rtol=1e-3)
    interval = stats.ttest_ind(betas[c.columns], betas[a.columns], axis=1).confidence_interval()
    of_means = of_two["case_mean"] - of_two["control_mean"]
    agree = (of_means * (c.mean(axis=1) - a.mean(axis=1)) > 0).to_numpy()
    np.testing.assert_array_equal(of_two["opposes_means"], ~agree & (of_means.abs() > MEANS_ALIKE))
    np.testing.assert_allclose(2 * stats.t.ppf(0.975, 14) * of_two["se"], interval.high - interval.low, atol=1e-6)
    outer = np.where(of_two["difference"] > 0, of_two["high"] - interval.high, of_two["low"] - interval.low)
    np.testing.assert_allclose(outer[agree], 0, atol=1e-6)
    np.testing.assert_allclose(of_two["difference"][agree], of_means[agree], atol=1e-6)
    return slopes_agree, agree


def test_groups_a_trait_and_two_of_three_agree_with_scipy(monkeypatch):
    """The share of sites whose two scales agree is a rate, so it is taken over all the studies."""
    monkeypatch.setattr(SiteModel, "variance", lambda _, found: found.unexplained / found.df)
    monkeypatch.setattr("core.differences.models.FEWEST_FOR_PRIOR", 10**9)
    of_trait, of_two = np.hstack([compare_with_scipy(seed) for seed in range(12)])
    assert of_trait.mean() > 0.9
    assert of_two.mean() > 0.9


def test_p_values_of_real_counts_are_calibrated_under_shuffled_labels(shared):
    loaded = load_cohort("", shared / "data" / "counts" / "survival_rrbs" / "samples.csv", None)
    method = DifferentialMethylation(assemble_study([loaded], Design("group", "STS")), DifferencesSettings())
    training, rng = method.study.training, np.random.default_rng(1)
    labels = (rng.permutation(training.is_case) for _ in range(12))
    p = np.array(
        [compare_sites(method.measured, Terms(Individuals.of(training.people, TwoGroups.of(y)))).p for y in labels]
    )
    assert 0.007 < np.mean(p < 0.01) < 0.014
    assert 0.0006 < np.mean(p < 0.001) < 0.0016
