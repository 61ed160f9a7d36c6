"""The tops of the result tables, titled and worded for the report."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.support import command, simulated, write_cohort


def report_of(folder, *options):
    betas, sheet = simulated()
    sheet["three"] = np.where(sheet["phenotype"] == "case", "c", ["a", "b"] * 12)
    sheet["dose"] = 10 * (sheet["phenotype"] == "case") + np.arange(24) / 10
    pd.DataFrame({"cpg": betas.index, "gene": [f"G{n // 4}" for n in range(120)]}).to_csv(folder / "g.csv", index=False)
    files = write_cohort(folder, "a", betas, sheet)
    code, _, error = command("differences", *files, "--genes", folder / "g.csv", *options, "--out", folder / "out")
    assert code == 0, error
    return (folder / "out" / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("phenotype", "title"), [("three", "Range of the means"), ("dose", "Slope")])
def test_a_range_or_a_slope_is_not_called_a_difference(tmp_path, phenotype, title):
    report = report_of(tmp_path, "--phenotype", phenotype)
    report = re.sub("(?s)The best sites of the contrasts.*?</table>", "", report)  # those are differences
    headings = set(re.findall("<th>(.*?)</th>", report))
    assert (title in headings, headings & {"Difference", "Sites up", "Sites down"}) == (True, set())
    assert "The difference, its 95%" not in report
    genes = pd.read_csv(tmp_path / "out" / "genes.csv")
    assert (genes["significant_sites"].min() > 0, genes["sites_up"].isna().all()) == (True, phenotype == "three")
