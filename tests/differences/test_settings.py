import numpy as np
import pandas as pd
import pytest

import methylsift
from tests.support import ROOT, command, designed, summary_in

DEMO = ROOT / "sample_data" / "predict"


def test_every_table_and_figure_follows_the_thresholds_and_no_p_or_verdict_does(tmp_path):
    files = [
        DEMO / "precursor_a_betas.csv.gz",
        DEMO / "precursor_a_samples.csv",
        "--genes",
        DEMO / "simulated_probes.csv.gz",
    ]
    strict = ["--q", 0.01, "--min-difference", 0.08]
    for name, options in (("usual", []), ("strict", strict)):
        assert command("differences", *files, "--case", "case", *options, "--out", tmp_path / name)[0] == 0
    usual, found = (pd.read_csv(tmp_path / name / "differences.csv") for name in ("usual", "strict"))
    pd.testing.assert_frame_equal(found.drop(columns="significant"), usual.drop(columns="significant"))
    passes = (found["q"] < 0.01) & (found["difference"].abs() >= 0.08)
    assert (found["significant"].equals(passes), 0 < passes.sum() < (found["q"] < 0.01).sum()) == (True, True)
    summary = summary_in(tmp_path / "strict")
    assert (summary["sites"]["significant"], summary["verdict"]) == (
        passes.sum(),
        summary_in(tmp_path / "usual")["verdict"],
    )
    regions, genes = (pd.read_csv(tmp_path / "strict" / f"{name}.csv") for name in ("regions", "genes"))
    assert ((regions["q"] < 0.01) & (regions["difference"].abs() >= 0.08)).all()
    assert genes["significant_sites"].sum() == (passes & (found["distance"] == 0)).sum()
    report = (tmp_path / "strict" / "report.html").read_text("utf-8")
    assert (
        f"{passes.sum()} sites have q &lt; 0.01 and a difference of at least 0.08" in report,
        "q &lt; 0.05" in report,
    ) == (True, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"min_difference": 5}, "give 0.05"), ({"q": 5}, "setting q"), ({"q": np.nan}, "setting q")],
)
def test_thresholds_in_percent_are_refused(options, message):
    with pytest.raises(methylsift.InputError, match=message):
        methylsift.differences(*designed(), case="case", **options)


@pytest.mark.parametrize("design", [{"n_people": 6}, {"n_people": 3, "n_groups": 1, "n_visits": 2}])
def test_three_against_three_and_three_pairs_get_their_table_and_its_limits(design):
    sheet, betas = designed(effect=3, seed=1, **design)
    options = {"visit": "visit"} if "visit" in sheet else {"case": "case"}
    found = methylsift.differences(sheet.drop(columns=["age", "plate"]), betas, **options)
    assert found.sites["significant"].sum() >= 5
    assert "no finding" not in " ".join(found.findings)
    assert found.verdict == "signal" or "report the sites as candidates" in found.summary["reason"]
