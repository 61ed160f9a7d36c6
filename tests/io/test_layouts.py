"""Real files from instruments, pipelines and GEO, each against its expected parse."""

import numpy as np
import pandas as pd
import pytest

from core.io.counts.reader import read_counts
from core.io.matching import match_samples
from core.io.matrices.reader import read_matrix
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.study.counts import align
from tests.support import command


@pytest.fixture
def layouts(shared):
    return shared / "data" / "layouts"


def test_every_array_layout(layouts, tmp_path):
    expected = pd.read_csv(layouts / "arrays" / "expected.csv", dtype={"first_sample": str})
    for row in expected.itertuples():
        code, _, error = command("read", layouts / "arrays" / row.file, "--out", tmp_path / "out.csv")
        if pd.isna(row.cpgs):
            assert (code, "supplementary files" in error) == (2, True)
            assert len(read_sheet(SourceFile.at(layouts / "arrays" / row.file))["diagnosis"]) > 20
            continue
        table = pd.read_csv(tmp_path / "out.csv", index_col=0)
        found = (code, *table.shape, table.columns[0], table.isna().sum().sum(), np.nanmean(table))
        assert found == (0, row.cpgs, row.samples, row.first_sample, row.missing, pytest.approx(row.mean, abs=6e-5)), (
            row.file
        )


def test_every_count_layout(layouts, tmp_path):
    for row in pd.read_csv(layouts / "counts" / "expected.csv").itertuples():
        code, _, error = command("read", layouts / "counts" / row.file, "--out", tmp_path / "out.csv")
        if pd.isna(row.sites):
            assert (code, "no read counts" in error, ".cov" in error) == (2, True, True)
            continue
        table = pd.read_csv(tmp_path / "out.csv", dtype=str)
        assert list(table.columns) == ["chrom", "pos", "methylated", "total"]
        sums = table[["methylated", "total"]].astype(int).sum()
        assert (code, len(table), *sums) == (0, row.sites, row.methylated, row.total), row.file
        assert row.a_site in set(table["chrom"] + ":" + table["pos"]), row.file
        assert command("read", tmp_path / "out.csv", "--out", tmp_path / "again.csv")[0] == 0
        assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "out.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "methylated", "total"),
    [
        ("bismark.CX_report.txt.gz", 386868, 794387),
        ("bsmap.methratio.txt", 3575, 6693),
        ("bsseeker2.CGmap.gz", 51, 861),
        ("methylpy_allc.tsv", 3571, 6000),
    ],
)
def test_cpg_context_alone(layouts, name, methylated, total):
    counts = align({"sample": read_counts(SourceFile.at(layouts / "counts" / name))})
    assert (counts.methylated.sum(), counts.total.sum()) == (methylated, total)


def test_illumina_sheet_joins_a_genomestudio_report_by_chip_and_position(layouts):
    matrix = read_matrix(SourceFile.at(layouts / "arrays" / "genomestudio_final_report_epic.txt"))
    loaded = match_samples("", matrix, "", read_sheet(SourceFile.at(layouts / "arrays" / "samplesheet_epic.csv")), "")
    assert loaded.sheet.loc["200144450019_R07C01", "Sample_Group"] == "Group2"
    assert (list(loaded.sheet.index), loaded.only_in_sheet) == (loaded.all_samples, ())


def test_geo_characteristics_become_columns(layouts):
    sheet = read_sheet(SourceFile.at(layouts / "arrays" / "geo_series_matrix_450k_GSE41169.txt"))
    assert list(sheet["age"]) == ["32", "24", "65", "25", "32"]
    assert list(sheet["cancer type (icd-10)"]) == ["", "", "C50", "", "C50"]


def test_the_same_betas_in_every_made_form(layouts):
    names = "r_write_table.txt r_write_csv2.csv matrix.rds samples_in_rows.csv m_values.csv percent.tsv"
    names += " title_and_annotation.xlsx"
    first, *others = (read_matrix(SourceFile.at(layouts / "arrays" / f"made_{name}")) for name in names.split())
    assert first.samples == ("001", "01", "P 3", "1e5", "2024-01", "NA12878")
    for other in others:
        assert (other.samples, list(other.cpgs)) == (first.samples, list(first.cpgs))
        np.testing.assert_allclose(other.values, first.values, atol=1e-6)
