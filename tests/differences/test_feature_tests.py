import numpy as np
import pandas as pd
import pytest

import methylsift
from tests.support import command, designed, write_designed

SHEET, BETAS = designed(n_people=20, effect=1.5, n_sites=1000, seed=1)


def test_a_tile_is_tested_as_a_site_of_each_persons_mean_would_be():
    found = methylsift.differences(SHEET, BETAS, case="case", features="tiles").tables["features"]
    means = BETAS.T.groupby(lambda site: f"chr1:{int(site[5:]) // 1000 * 1000 + 1}").mean().T
    expected = methylsift.differences(SHEET, means, case="case").sites.set_index("pos").loc[found["start"]]
    np.testing.assert_allclose(
        found["difference"][found["p"] < 0.5], expected["difference"][list(found["p"] < 0.5)], atol=1e-5
    )
    assert np.corrcoef(np.log(found["p"]), np.log(expected["p"]))[0, 1] > 0.98
    assert (len(found), set(found["sites"]), set(found["end"] - found["start"])) == (200, {5}, {999})


def test_the_users_features_and_promoters_keep_their_names_and_overlaps(tmp_path):
    (tmp_path / "own.bed").write_text("1\t100\t141\t=two\n1\t100\t2500\tten\n1\t500\t600\tempty\n1\t101\t141\n")
    (tmp_path / "genes.bed").write_text("chr1\t2400\t3000\tPLUS\t0\t+\nchr1\t2900\t3000\tMINUS\t0\t-\n")
    files = write_designed(tmp_path, n_people=20, effect=1.5, seed=1)
    options = ["--features", tmp_path / "own.bed", "--features", "promoters", "--genes", tmp_path / "genes.bed"]
    code, printed, _ = command("differences", *files, "--case", "case", *options, "--out", tmp_path / "out")
    found = pd.read_csv(tmp_path / "out" / "features.csv").set_index("feature")
    assert list(found.columns[:8]) == ["kind", "chrom", "start", "end", "sites", "difference", "p", "q"]
    assert found["sites"].to_dict() == {"'=two": 2, "ten": 10, "empty": 0, "1:102-141": 1, "PLUS": 5, "MINUS": 5}
    assert (code, list(found.index[found["p"].isna()]), "of 2 promoters" in printed) == (0, ["empty"], True)
    assert "--features own.bed" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_gains_and_losses_are_counted_against_the_tested_sites(tmp_path):
    islands = np.where(np.arange(1000) < 300, "island", "open sea")
    pd.DataFrame({"cpg": BETAS.columns, "gene": "G", "Relation_to_UCSC_CpG_Island": islands}).to_csv(
        tmp_path / "probes.csv", index=False
    )
    found = methylsift.differences(SHEET, BETAS, case="case", genes=tmp_path / "probes.csv")
    hits = found.sites.query("significant")
    table = found.tables["gains_and_losses"].query("by == 'islands'").set_index("class")
    assert table["tested"].to_dict() == found.sites["island"].value_counts().to_dict()
    assert table["sites_up"].to_dict() == (hits["difference"] > 0).groupby(hits["island"]).sum().to_dict()


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("promoters", "needs genes with their promoters"),
        ("exons", "no kind of feature"),
        ("chr9\t1\t9\n", "match none"),
        ("chr1\t1\t9\n", "None of its features"),
    ],
)
def test_features_that_cannot_be_tested_are_refused(file_of, wanted, message):
    with pytest.raises(methylsift.InputError, match=message):
        methylsift.differences(
            SHEET, BETAS, case="case", features=file_of(wanted, "own.bed").path if "\t" in wanted else wanted
        )
