import numpy as np

import methylsift
from benchmarks.designs import Analysis
from core.differences import contrasts
from core.simulation.designs import StudyDesign
from tests.support import against_r, assert_as_in_r, designed


def test_every_contrast_is_as_in_limma_with_covariates_and_gaps():
    sheet, betas, expected = against_r("groups")
    found = methylsift.differences(sheet, betas).tables["contrasts"]
    assert_as_in_r(found, expected)
    assert ((found["low"] > 0) | (found["high"] < 0)).equals(found["p"] < 0.05)


def test_a_group_with_no_value_at_a_site_leaves_the_other_pair_there():
    sheet, betas = designed(n_people=24, n_groups=3)
    betas.loc[sheet["group"] == "A", "chr1:101"] = np.nan
    found = methylsift.differences(sheet, betas).tables["contrasts"]
    assert list(found.query("site == 'chr1:101'")["contrast"]) == ["C − B"]


def test_with_counts_only_the_contrasts_of_the_changed_group_find_sites():
    method = Analysis(StudyDesign(18, n_groups=3, effect=2.5, n_sites=600, seed=1), as_counts=True).run()
    counts = method.contrasts.counts.set_index("contrast")["significant"]
    assert (counts[["C − A", "C − B", "C − the rest"]].min() >= 10, counts["B − A"] <= 2) == (True, True)
    pair = method.contrasts.sites.query("contrast == 'C − A' and significant")
    assert (np.sign(pair["difference"]) == np.sign(pair["coefficient"])).all()


def test_a_large_study_keeps_every_significant_site(monkeypatch):
    study = designed(n_people=24, n_groups=3, effect=2, seed=1)
    whole = methylsift.differences(*study).tables["contrasts"]
    monkeypatch.setattr(contrasts, "MOST_ROWS", 12)
    monkeypatch.setattr(contrasts, "TESTS_AT_ONCE", 1000)
    cut = methylsift.differences(*study).tables["contrasts"]
    assert list(cut.query("significant")["p"]) == list(whole.query("significant")["p"])
    assert 12 < len(cut) < len(whole) / 10


def test_a_group_with_a_batch_of_its_own_is_named_and_its_contrasts_are_not_called_empty():
    sheet, betas = designed(n_people=45, n_groups=3, effect=2)
    sheet["plate"] = sheet["plate"].mask(sheet["group"] == "A", "own")
    said = " ".join(methylsift.differences(sheet, betas).findings)
    assert "Confounded: “A” cannot be told from the covariates" in said
    assert "Of 1 contrast, the most significant sites are in “C − B”" in said
    assert "“A − the rest”, “B − the rest” and 3 more could not be tested" in said


def test_a_trial_leads_with_the_contrasts_between_its_arms():
    method = Analysis(StudyDesign(20, 2, 3), {"visit": "visit", "case": "case"}).run(effect=1)
    ranked = method.ranked_contrasts
    assert list(ranked["contrast"].str.endswith("case − control")) == [True] * 2 + [False] * 4
    assert ranked["significant"].idxmax() != ranked.index[0]  # both arms drift, so each alone has more sites
