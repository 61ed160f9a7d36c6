"""Each step, given the reference's own input, against what Methyl-IT 0.3.2 made of it."""

import numpy as np
import pandas as pd
import pytest

from core.detection import divergence
from core.detection.classifiers import CLASSIFIERS, case_log_odds
from core.detection.cutoff import posterior_cutoff, youden_cutoff
from core.detection.fits import USUAL_FAMILIES, fit_families
from core.detection.monte_carlo import all_indicators, classify_sites, confusion_counts
from core.detection.pooling import pool_reads
from core.detection.potential import beyond_both
from core.detection.profile import Tail
from core.study.counts import SiteCounts
from core.study.measurements import Filters, filter_reads
from tests.support import detect_project, detecting

SAMPLES = ["C1", "T1"]


@pytest.fixture
def expected(shared):
    return lambda name: pd.read_csv(next((shared / "reference" / "methyl-it").glob(f"{name}.csv*")))


@pytest.fixture
def method(shared):
    return detecting(detect_project(shared / "reference" / "methyl-it" / "study", case="treatment"))


def site_table(method):
    sites = method.measured.counts.sites
    return sites.table(np.arange(len(sites))).astype({"chrom": str})


@pytest.mark.parametrize("how", ["mean", "sum", "median", "jackmean"])
def test_pooling(method, expected, how):
    counts, is_reference = method.measured.counts, method.study.training.is_reference
    # Methyl-IT counts an absent site as zero reads. Two more of each kind make everyone cover every site.
    covered = SiteCounts(counts.sites, counts.methylated + 2, counts.total + 4)
    reads = filter_reads(covered, Filters(top_depth_share=0))
    added = 2 * {"sum": is_reference.sum(), "jackmean": is_reference.sum() - 1}.get(how, 1)
    m, u = pool_reads(reads, np.flatnonzero(is_reference), slice(None), how) - added
    ours = site_table(method).assign(m=m, u=u)
    both = expected("pooled_reference").merge(ours, how="left")
    np.testing.assert_array_equal(both[["m", "u"]], both[[f"{how}_mC", f"{how}_uC"]])


@pytest.mark.parametrize("sample", SAMPLES)
def test_priors_levels_and_divergence(expected, sample):
    rows, priors = expected(f"divergence_{sample}"), expected("beta_priors").set_index("sample").loc[sample]
    depth1, depth2 = (rows["c1"] + rows["t1"]).to_numpy(), (rows["c2"] + rows["t2"]).to_numpy()
    first, second = divergence.fit_prior(rows["c1"], depth1), divergence.fit_prior(rows["c2"], depth2)
    assert [first.a, first.b, second.a, second.b] == pytest.approx(
        list(priors[["ref_a", "ref_b", "sample_a", "sample_b"]]), rel=2e-4
    )
    levels = first.level(rows["c1"], depth1), second.level(rows["c2"], depth2)
    values = divergence.hellinger(*levels, divergence.hellinger_weight(depth1, depth2))
    covered = (depth1 > 0) & (depth2 > 0)  # the others are missing for us
    np.testing.assert_allclose(np.column_stack(levels)[covered], rows[["p1", "p2"]][covered], atol=5e-5)
    np.testing.assert_allclose(values[covered], rows["hdiv"][covered], atol=2e-3)


def test_raw_divergences(expected):
    rows = expected("divergence_T1_raw_first500").eval("n1 = c1 + t1\nn2 = c2 + t2").query("n1 > 0 and n2 > 0")
    first, second = divergence.RAW.level(rows["c1"], rows["n1"]), divergence.RAW.level(rows["c2"], rows["n2"])
    weight = divergence.hellinger_weight(rows["n1"], rows["n2"])
    np.testing.assert_allclose(second - first, rows["TV"], atol=1e-6)
    np.testing.assert_allclose(divergence.hellinger(first, second, weight), rows["hdiv"], atol=1e-6)
    inside = (first % 1 > 0) & (second % 1 > 0)
    np.testing.assert_allclose(divergence.j_divergence(first, second)[inside], rows["jdiv"][inside], atol=1e-6)


@pytest.mark.parametrize("sample", SAMPLES)
def test_weibull_fit_and_potential_dmps(expected, sample):
    rows = expected(f"divergence_{sample}").query("hdiv > 0").sort_values("hdiv")
    theirs = expected("fits").set_index(["sample", "family"]).loc[sample]
    fits = {fit.family: fit for fit in fit_families(rows["hdiv"].to_numpy(), USUAL_FAMILIES, 0.05)}
    weibull = fits["Weibull2P"]
    assert [*weibull.parameters.values(), weibull.critical] == pytest.approx(
        list(theirs.loc["Weibull2P", ["shape", "scale", "critical"]]), rel=1e-4
    )
    assert weibull.aic == pytest.approx(theirs.loc["Weibull2P", "AIC"], abs=10)
    assert fits["Weibull3P"].status == theirs.loc["Weibull3P", "status"] == "rejected"
    # The reference minimises fourth powers for these, so true least squares must fit at least as closely.
    for family in ("Gamma2P", "Gamma3P"):
        assert fits[family].aic < theirs.loc[family, "AIC"]

    tail = beyond_both(
        Tail(rows.index.to_numpy(), rows["TV"].to_numpy(), rows["hdiv"].to_numpy()), weibull.critical, 0.25
    )
    ours = rows.loc[tail.sites, ["chrom", "pos"]].assign(log_p=weibull.log10_tail(tail.divergence))
    both = ours.merge(expected("pdmps").query("sample == @sample"), how="outer")
    assert len(both) - len(both.dropna()) <= 2
    np.testing.assert_allclose(both.dropna()["log_p"], np.log10(both.dropna()["wprob"]), atol=1e-3)


@pytest.fixture
def pdmps(expected):
    rows = expected("pdmps")
    return rows.assign(is_case=rows["sample"].str.startswith("T"), log_p=np.log10(rows["wprob"]))


def test_youden_cutoff(expected, pdmps):
    theirs = expected("cutpoints").iloc[0]
    cutoff = youden_cutoff(*(np.sort(pdmps["hdiv"][pdmps["is_case"] == group]) for group in (True, False)))
    assert cutoff == pytest.approx(theirs["cutpoint"], rel=1e-4)
    for sample, count in pdmps.query("hdiv >= @cutoff")["sample"].value_counts().items():
        assert abs(count - theirs[sample]) <= 1


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_classifiers_and_posterior_cutoff(expected, pdmps, classifier):
    rows, is_case = pdmps[["hdiv", "TV", "log_p"]].to_numpy(), pdmps["is_case"].to_numpy()
    training = pdmps["train"].to_numpy(bool)
    calls = case_log_odds(classifier, rows[None, training], is_case[training], rows[None], 4)[0] > 0
    theirs = expected("performance").query("classifier == @classifier and predictors == 'no_pos'").iloc[0]
    counts = confusion_counts(calls[~training], is_case[~training])
    assert np.abs(counts - theirs[["TP", "FN", "FP", "TN"]].to_numpy(int)).max() <= 1
    ours = all_indicators(theirs[["TP", "FN", "FP", "TN"]].to_numpy(int))
    assert [ours[name] for name in ("Accuracy", "Kappa", "No-information rate", "FDR (control rows)")] == pytest.approx(
        list(theirs[["accuracy", "kappa", "no_info_rate", "FDR"]])
    )
    cutpoint = expected("cutpoints").query("method == @classifier and predictors == 'no_pos'")["cutpoint"].item()
    assert posterior_cutoff(rows[:, 0], calls) == pytest.approx(cutpoint, rel=1e-4)


def test_monte_carlo(expected, pdmps):
    found = classify_sites(pdmps[["hdiv", "TV", "log_p"]].to_numpy(), pdmps["is_case"].to_numpy(), 4, seed=0)
    accuracy = found.indicators.query("classifier == 'pca.qda' and indicator == 'Accuracy'")["value"].item()
    assert accuracy == pytest.approx(expected("monte_carlo")["mean"][0], abs=0.002)


def test_shared_sites_find_the_truth(method, shared):
    truth = pd.read_csv(shared / "reference" / "methyl-it" / "study" / "truth.csv.gz")
    tests = method.site_tests
    found = site_table(method).assign(difference=tests.difference)[tests.q < 0.05].merge(truth, how="left")
    assert found["shift"].notna().sum() >= 0.89 * len(truth)
    assert found["shift"].isna().mean() <= 0.05
    assert (np.sign(found.dropna()["shift"]) == np.sign(found.dropna()["difference"])).all()
