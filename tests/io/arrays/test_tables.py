"""An array's probes, from the downloaded tables of Zhou et al. or from Illumina's own manifest."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import methylsift
from core.io.arrays.bundles import raw_files_in
from core.io.arrays.reader import read_idat_files
from core.io.arrays.recognition import likely_arrays
from core.io.arrays.tables import downloaded_manifest
from core.pipelines.places import files_at
from core.simulation.scans import idat_bytes, usual_betas, write_scan
from core.study.matrix import MatrixOptions
from tests.io.arrays.support import CHIP, small_manifest, write_manifest, write_study
from tests.support import command


@pytest.mark.parametrize("array", ["MSA", "MM285"])
def test_simulated_files_on_the_real_tables_come_out_right(tmp_path, downloads, array):
    rng = np.random.default_rng(0)
    manifest = downloaded_manifest(array)
    bare = pd.Series(manifest.ids).str.replace(r"_[TB][CON][12]\d+$", "", regex=True)
    truth = pd.Series(usual_betas(bare.nunique(), rng), bare.unique())
    write_scan(tmp_path, "200000000001_R01C01", manifest, truth[bare].to_numpy(), rng)
    write_scan(tmp_path, "200000000001_R02C01", manifest, truth[bare].mask(manifest.chromosomes == "y").to_numpy(), rng)
    matrix = read_idat_files(raw_files_in(tmp_path), MatrixOptions())
    assert list(matrix.cpgs) == sorted(name for name in truth.index if not name.startswith("rs"))
    errors = np.abs(matrix.values[:, 0] - truth[matrix.cpgs])
    assert (errors.median() < 0.015, errors.quantile(0.999) < 0.08, errors.isna().mean() < 0.001) == (True,) * 3
    man, woman = matrix.scan.checks["y_minus_x"]
    assert (list(matrix.scan.checks["array"]), man > -0.5, woman < -2.5) == ([array] * 2, True, True)


def test_a_packed_manifest_gives_genes_but_no_positions_beside_our_array(shared, tmp_path, monkeypatch):
    """Only the array's annotation is here, without the genes of hg38."""
    shutil.copytree(shared / "data" / "downloads" / "HM27", tmp_path / "downloads" / "HM27")
    monkeypatch.setenv("METHYLSIFT_DOWNLOADS", str(tmp_path / "downloads"))
    manifest = downloaded_manifest("HM27")
    columns = ("ids", "address_a", "address_b", "is_red", "chromosomes")
    part = replace(manifest, **{name: getattr(manifest, name)[:2040] for name in columns})
    folder = write_study(tmp_path / "study", manifest=part, n_samples=6)
    code, printed, _ = command("differences", folder, "--case", "case", "--out", tmp_path / "out")
    sites = pd.read_csv(tmp_path / "out" / "differences.csv").set_index("site")
    assert (code, "IDAT files of the 27K array" in printed, set(sites["gene"])) == (0, True, {"SIM1"})
    assert list(sites.loc["cg00000292", ["chrom", "pos"]]) == ["chr16", 28878779]
    from_python = methylsift.differences(folder, case="case").sites.set_index("site")
    assert (set(from_python["gene"]), from_python.loc["cg00000292", "pos"]) == ({"SIM1"}, 28878779)


def test_the_mammalian_array_is_named_and_read_by_its_manifest(tmp_path):
    rng = np.random.default_rng(0)
    unlisted = pd.DataFrame({"address": 10**6 + np.arange(38_260), "green": 500, "red": 500})
    write_scan(tmp_path, f"{CHIP}_R01C01", small_manifest(), usual_betas(2040, rng), rng, unlisted)
    error = command("read", tmp_path)[2]
    assert ("mammalian array" in error, "genotyping" in error) == (True, False)
    assert likely_arrays(files_at(str(tmp_path))) == []
    small = small_manifest()
    more = {"ids": [f"cg9{number:07d}" for number in unlisted.index], "address_a": unlisted["address"]}
    more |= {"address_b": np.zeros(len(unlisted), int), "is_red": np.zeros(len(unlisted), bool)}
    whole = replace(small, **{name: np.append(getattr(small, name), own) for name, own in more.items()})
    write_manifest(tmp_path / "manifest.csv", whole)
    assert methylsift.read(tmp_path).shape == (1, 40_260)


def test_renamed_files_of_two_arrays_ask_for_both_annotations(file_of):
    sizes = {"P_1_Grn.idat": 55_300, "P_2_Grn.idat": 384_500}
    files = [file_of(idat_bytes(np.arange(size), np.zeros(size)), name) for name, size in sizes.items()]
    assert likely_arrays(files) == ["HM27", "MSA"]
