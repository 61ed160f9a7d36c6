"""Simulated EPIC and EPICv2 scans at full size, from the files to a report. `benchmarks.epic` runs further mixtures."""

import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

import methylsift
from core.io.arrays.bundles import raw_files_in
from core.io.arrays.recognition import likely_arrays
from core.io.arrays.tables import probe_table
from tests.full_arrays import CHANGE, FullArrays
from tests.io.arrays.support import write_manifest
from tests.support import command, summary_in

CHIPS = {"HM450": "200000000001", "EPIC": "200000000002", "EPICv2": "200000000003", "EPIC+": "200000000004"}


@pytest.fixture(scope="module")
def arrays(shared, tmp_path_factory):
    made = FullArrays(shared / "data", tmp_path_factory.mktemp("full") / "downloads")
    made.write_annotation()
    return made


@pytest.fixture(scope="module")
def scans(arrays):
    """By array: its folder, its sheet and the true betas."""
    folders = {kind: arrays.downloads.parent / kind for kind in CHIPS}
    sizes = {"HM450": 2, "EPIC": 4, "EPICv2": 4, "EPIC+": 1}
    return {kind: (own, *arrays.write_scans(own, kind, CHIPS[kind], sizes[kind])) for kind, own in folders.items()}


@pytest.fixture(autouse=True)
def annotation(home, arrays, monkeypatch):
    monkeypatch.setenv("METHYLSIFT_DOWNLOADS", str(arrays.downloads))


def assert_near_truth(betas, truth):
    """Of a man, who has every probe. The limits are those for the MSA and the mouse array."""
    errors = (betas - truth).abs()
    assert (errors.median() < 0.015, errors.quantile(0.999) < 0.08, errors.isna().mean() < 0.001) == (True,) * 3


def assert_study_found(arrays, out, sheet):
    """The planted CpGs have their true difference and the rest none, and each sample is who the sheet says."""
    sites = pd.read_csv(out / "differences.csv", engine="pyarrow").set_index("site")
    is_changed = arrays.changed.get_indexer(sites.index) >= 0
    assert sites["difference"][is_changed].median() == pytest.approx(CHANGE, abs=0.02)
    assert sites["difference"][~is_changed].abs().quantile(0.999) < CHANGE / 2
    assert not sites["chrom"].isin(["chrX", "chrY"]).any()
    checks = pd.read_csv(out / "sample_checks.csv")
    assert list(checks["predicted_sex"]) == list(sheet["sex"])
    assert list(checks["sample_name"]) == list(sheet["Sample_Name"])
    assert checks["person"].is_unique
    return sites, checks


def test_epicv2_gives_the_true_betas_with_its_replicates_merged(scans):
    folder, _, truth = scans["EPICv2"]
    betas = methylsift.read(folder / f"{truth.columns[0]}_Grn.idat").iloc[0]
    assert betas.index.equals(truth.index.sort_values())
    assert_near_truth(betas, truth.iloc[:, 0])


def test_epic_plus_is_read_as_epic(scans, monkeypatch):
    folder, _, truth = scans["EPIC+"]
    betas = methylsift.read(folder)
    assert "IDAT files of the EPIC array." in betas.attrs["notes"]
    assert_near_truth(betas.iloc[0], truth.iloc[:, 0])
    assert likely_arrays(raw_files_in(folder)) == ["EPIC"]
    monkeypatch.delenv("METHYLSIFT_DOWNLOADS")
    assert "methylsift get EPIC`" in command("read", folder)[2]


def test_epic_is_read_by_our_annotation_though_its_tar_holds_an_old_manifest(arrays, scans, tmp_path):
    folder, sheet, _ = scans["EPIC"]
    write_manifest(tmp_path / "manifest.csv", arrays.old_manifest())
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    with tarfile.open(tmp_path / "GSE1_RAW.tar", "w") as tar:
        tar.add(tmp_path / "manifest.csv", "GPL21145_manifest.csv")
        tar.add(folder, "")
    out = tmp_path / "out"
    code, printed, _ = command("differences", tar.name, tmp_path / "sheet.csv", "--case", "case", "--out", out)
    assert (code, "IDAT files of the EPIC array." in printed, "All pass Illumina's" in printed) == (0, True, True)
    sites, _ = assert_study_found(arrays, out, sheet)
    ours = arrays.probes["EPIC"].set_index("cpg")["CpG_beg"].reindex(sites.index)
    np.testing.assert_array_equal(sites["pos"], ours.to_numpy(float, na_value=np.nan) + 1)
    assert sites["gene"].nunique() > 1000  # the manifest names one


@pytest.mark.long
def test_three_arrays_meet_in_one_report_with_the_masks_of_all(arrays, scans, tmp_path):
    kinds = ["HM450", "EPIC", "EPICv2"]
    for kind in kinds:
        shutil.copytree(scans[kind][0], tmp_path / "study" / CHIPS[kind])
    sheet = pd.concat([scans[kind][1] for kind in kinds])
    sheet.to_csv(tmp_path / "study" / "SampleSheet.csv", index=False)
    out = tmp_path / "out"
    assert command("differences", tmp_path / "study", "--case", "case", "--out", out)[::2] == (0, "")
    sites, checks = assert_study_found(arrays, out, sheet)
    assert list(checks["array"].unique()) == kinds
    tables = [probe_table(kind).set_index("cpg") for kind in kinds]
    joined = pd.concat(tables, axis=1, join="inner")
    expected = joined.index[~joined["unreliable"].any(axis=1) & ~joined["chrom"].isin(["chrX", "chrY"]).any(axis=1)]
    assert set(sites.index) == set(expected[expected.str.match("c[gh]")])
    assert summary_in(out)["verdict"] == "signal"
    assert (out / "report.html").read_text("utf-8").count("Positions are in hg38.") == 1
