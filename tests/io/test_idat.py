"""IDAT files: against sesame's values and simulated truth, and as users really pack them."""

import gzip
import shutil
import tarfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import methylsift
from core.errors import InputError
from core.io.arrays.bundles import raw_files_in
from core.io.arrays.idat import read_idat
from core.io.arrays.layout import ChipLayout
from core.io.arrays.reader import read_idat_files
from core.io.arrays.tables import downloaded_manifest
from core.io.source import SourceFile
from core.preprocessing.controls import LIMITS, control_metrics
from core.preprocessing.manifest import Manifest
from core.preprocessing.pools import INTENSITIES, Pool, tally
from core.preprocessing.sesame import normalise
from core.simulation.scans import idat_bytes, usual_betas, write_scan
from core.study.fingerprints import agreement
from core.study.matrix import MatrixOptions
from tests.geo_server import geo_server
from tests.support import command, summary_in


@given(st.lists(st.integers(0, 300), min_size=2, max_size=60), st.floats(0, 1))
def test_a_pool_gives_numpys_quantiles(values, share):
    pool = Pool.of(INTENSITIES, tally(np.array(values)))
    assert pool.quantile(share) == pytest.approx(np.quantile(values, share))
    assert pool.share_above(np.array([150.0]))[0] == pytest.approx(np.mean(np.array(values) > 150))


@pytest.mark.parametrize("name", ["27k_real", "450k_blood_subset", "450k_colon_subset", "450k_full_made_red"])
def test_betas_and_detection_match_sesame(shared, downloads, name):
    folder = shared / "data" / "idat" / name
    expected = pd.read_csv(shared / "reference" / "raw-arrays" / f"{name}.csv.gz").query(
        "not probe.str.startswith('rs')"
    )
    betas = methylsift.read(folder)
    # Eight of the 27K's probes have another colour in the reference's manifest.
    tolerance = 3e-3 if name == "27k_real" else 1e-5
    manifest = downloaded_manifest("HM27" if name == "27k_real" else "HM450")
    for sample, own in expected.groupby("sample"):
        green, red = (read_idat(SourceFile.at(next(folder.glob(f"{sample}_{each}.*")))) for each in ("Grn", "Red"))
        layout = ChipLayout.of(manifest, green.addresses, MatrixOptions())
        p = pd.Series(
            normalise(layout.signals(np.array([green.means, red.means])))[1], np.append(layout.cpgs, "")[layout.cpg_of]
        )
        p = p.drop("", errors="ignore")[own["probe"]].to_numpy()
        np.testing.assert_allclose(p, own["sesame_poobah"], atol=tolerance)
        np.testing.assert_allclose(betas.loc[sample, own["probe"]], own["sesame_beta"].where(p <= 0.05), atol=tolerance)


def test_control_metrics_and_snp_agreement_match_ewastools(shared, downloads):
    references = shared / "reference" / "raw-arrays"
    scan = read_idat_files(raw_files_in(shared / "data" / "idat" / "450k_colon_subset"), MatrixOptions()).scan
    expected = pd.read_csv(references / "colon_control_metrics.csv", index_col=0)
    np.testing.assert_allclose(scan.checks[list(LIMITS)], expected[list(LIMITS)], rtol=1e-9)
    expected = pd.read_csv(references / "colon_snp_agreement.csv", index_col=0)
    np.testing.assert_allclose(agreement(scan.snps, scan.snps), expected, atol=1e-5)
    controls = downloaded_manifest("HM450").controls.set_index("address")["name"]
    green, red = (
        pd.read_csv(shared / "data" / "checks" / "controls_500_450k" / f"{each}.csv.gz", index_col=0)
        for each in ("green", "red")
    )
    found = pd.DataFrame(
        {
            sample: control_metrics(tuple(controls[green.index]), np.array([green[sample], red[sample]]))
            for sample in green
        }
    ).T
    expected = pd.read_csv(references / "controls_500_control_metrics.csv", index_col=0).loc[found.index]
    np.testing.assert_allclose(found, expected[found.columns], rtol=1e-9)
    assert list(found.lt(pd.Series(LIMITS)).any(axis=1)) == list(expected["failed"])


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


def small_manifest(first_cpg=0, first_address=0):
    """Of a simulated array: 2,000 CpGs, of which 600 of type I, then 40 SNPs."""
    places = np.arange(2040)
    ids = np.array(
        [*(f"cg{first_cpg + number:08d}" for number in range(2000)), *(f"rs{number}" for number in range(40))]
    )
    controls = pd.DataFrame({"address": first_address + 9000 + np.arange(150), "type": "NEGATIVE", "name": "Negative"})
    second = np.where(places < 600, first_address + 5000 + places, 0)
    return Manifest("", ids, first_address + 1 + places, second, places % 2 == 1, np.full(2040, ""), controls)


def write_manifest(path, manifest):
    colours = np.where(manifest.address_b > 0, np.where(manifest.is_red, "Red", "Grn"), "")
    columns = {"IlmnID": manifest.ids, "Name": manifest.ids, "AddressA_ID": manifest.address_a}
    columns |= {
        "AddressB_ID": pd.Series(manifest.address_b).astype(str).replace("0", ""),
        "Color_Channel": colours,
        "CHR": "1",
    }
    probes = (
        pd.DataFrame(columns).assign(MAPINFO=100 * manifest.address_a, UCSC_RefGene_Name="SIM1").to_csv(index=False)
    )
    controls = manifest.controls.assign(colour="Red")[["address", "type", "colour", "name"]].to_csv(
        index=False, header=False
    )
    path.write_text(f"Illumina, Inc.,,\n[Heading],,\n[Assay],,\n{probes}[Controls],,\n{controls}", "utf-8")


def write_study(folder, chip="2000000001", manifest=None, n_samples=12, seed=0):
    """Nested by chip, with Illumina's kind of sheet and the manifest on top. The first 100 CpGs differ in cases."""
    manifest, rng = manifest or small_manifest(), np.random.default_rng(seed)
    (folder / chip).mkdir(parents=True)
    usual = special.logit(usual_betas(2040, np.random.default_rng(0)))
    rows = []
    for number in range(n_samples):
        position = f"R{number // 2 + 1:02d}C{number % 2 + 1:02d}"
        betas = special.expit(
            usual + rng.normal(0, 0.3, 2040) - 2 * np.sign(usual) * (np.arange(2040) < 100) * (number % 2)
        )
        betas[2000:] = rng.choice([0.03, 0.5, 0.97], 40)
        write_scan(folder / chip, f"{chip}_{position}", manifest, betas, rng)
        rows.append(f"P{seed}x{number},{'case' if number % 2 else 'control'},{chip},{position}\n")
    header = "[Header],,,\nProject Name,Simulated,,\n[Data],,,\nSample_Name,Sample_Group,Sentrix_ID,Sentrix_Position\n"
    (folder / "SampleSheet.csv").write_text(header + "".join(rows), "utf-8")
    write_manifest(folder / "manifest.csv", manifest)
    return folder


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("scans") / "study")


def as_geo_packs(study, path):
    with tarfile.open(path, "w") as tar:
        for number, file in enumerate(sorted(study.glob("*/*.idat"))):
            (packed := path.with_suffix(".part")).write_bytes(gzip.compress(file.read_bytes()))
            tar.add(packed, f"GSM{number // 2 + 1}_{file.name}.gz")
        tar.add(study / "manifest.csv", "GPL1_manifest.csv")
    return path


def test_a_folder_a_zip_and_geos_tar_give_one_result_and_the_sheet_is_found(study, tmp_path):
    places = {
        "folder": [study],
        "sheet": [study / "SampleSheet.csv"],
        "zip": [shutil.make_archive(tmp_path / "packed", "zip", study.parent, study.name)],
        "tar": [as_geo_packs(study, tmp_path / "GSE1_RAW.tar"), study / "SampleSheet.csv"],
    }
    for name, files in places.items():
        assert command("differences", *files, "--case", "case", "--out", tmp_path / name)[::2] == (0, "")
    first, *others = (pd.read_csv(tmp_path / name / "differences.csv") for name in places)
    for other in others:
        pd.testing.assert_frame_equal(first, other, rtol=1e-4, atol=1e-6)
    assert (set(first["site"][:100]), set(first["gene"])) == ({f"cg{number:08d}" for number in range(100)}, {"SIM1"})
    assert methylsift.differences(study, case="case").verdict == "signal"
    groups = pd.read_csv(study / "SampleSheet.csv", skiprows=3)
    for sheet in (groups, groups[["Sample_Name", "Sample_Group"]]):
        np.testing.assert_allclose(methylsift.differences(sheet, study, case="case").sites["p"], first["p"], rtol=1e-4)


def test_chips_that_came_apart_are_all_read_and_their_arrays_are_a_covariate(study, tmp_path):
    """One is still zipped, one lies deep, and each has a sheet and a manifest of its own."""
    folder = tmp_path / "delivery"
    write_study(folder / "a" / "b" / "c" / "d", "2000000002", small_manifest(first_address=10**5), seed=1)
    shutil.make_archive(folder / "first", "zip", study)
    (folder / "a" / "b" / "c" / "d" / "manifest.csv").rename(folder / "other_manifest.csv")
    (folder / "Metrics.txt").write_text("".join(f"2000000002_R0{row}C01\t0.9\n" for row in range(1, 7)), "utf-8")
    for _ in range(2):  # the second run meets the results of the first
        assert command("differences", folder, "--case", "case", "--out", folder / "results")[::2] == (0, "")
    summary = summary_in(folder / "results")
    assert len(pd.read_csv(folder / "results" / "sample_checks.csv")) == 24
    assert "array type" in [*summary["adjusted_for"], *summary["not_adjusted_for"]]


def test_a_sheet_whose_chips_excel_has_rounded_is_refused(study, tmp_path):
    sheet = shutil.copytree(study, tmp_path / "study") / "SampleSheet.csv"
    sheet.write_text(sheet.read_text("utf-8").replace("2000000001", "2.00E+09"), "utf-8")
    code, _, error = command("differences", sheet.parent, "--case", "case", "--out", tmp_path / "out")
    assert (code, "rounded" in error) == (2, True)


def test_a_faulty_sample_is_named_and_costs_no_other(study, tmp_path):
    folder = shutil.copytree(study, tmp_path / "study") / "2000000001"
    path = {file.stem.removeprefix("2000000001_"): file for file in folder.iterdir()}
    path["R01C01_Red"].unlink()
    path["R01C02_Grn"].write_bytes(path["R01C02_Grn"].read_bytes()[:-2000])
    shutil.copy(path["R06C01_Red"], path["R02C01_Red"])
    path["R02C02_Red"].write_bytes(b"IDAT\x01\0\0\0" + bytes(100))
    for colour, level in (("Grn", 5), ("Red", 6)):
        path[f"R03C01_{colour}"].write_bytes(idat_bytes(np.arange(10**6, 10**6 + 500), np.full(500, level)))
        addresses = read_idat(SourceFile.at(path["R06C01_Red"])).addresses
        path[f"R03C02_{colour}"].write_bytes(idat_bytes(addresses, np.full(len(addresses), level)))
    code, printed, _ = command("differences", folder.parent, "--case", "case", "--out", tmp_path / "out")
    causes = ["lacks its other colour", "cut short", "not of one sample", "gene expression", "genotyping", "has failed"]
    reasons = printed.split("” could not be read.")[1:]
    assert (code, [cause in reason for cause, reason in zip(causes, reasons, strict=True)]) == (0, [True] * 6)
    pd.testing.assert_frame_equal(methylsift.read(folder.parent), methylsift.read(study)[6:])


def test_other_kinds_of_idat_and_a_missing_annotation_get_their_own_messages(shared, monkeypatch):
    folder = shared / "data" / "idat"
    with pytest.raises(InputError, match="methylsift get HM27"):
        methylsift.read(folder / "27k_real")
    monkeypatch.setenv("METHYLSIFT_DOWNLOADS", str(shared / "data" / "downloads"))
    with pytest.raises(InputError, match=r"genotyping array.*gene expression"):
        methylsift.read(folder / "not_methylation")


def test_two_arrays_meet_and_a_model_treats_new_scans_alike(study, tmp_path):
    other = small_manifest(first_address=10**5)
    other = replace(
        other,
        ids=np.where(
            (np.arange(2040) >= 1900) & (np.arange(2040) < 2000), np.char.replace(other.ids, "cg0", "cg9"), other.ids
        ),
    )
    test = write_study(tmp_path / "test", "2000000002", other, seed=1)
    out = tmp_path / "out"
    assert command("predict", study, "none", "--case", "case", "--test", test, "none", "--out", out)[::2] == (0, "")
    assert (summary_in(out)["cpgs"]["shared"], summary_in(out)["auc"]["test"]) == (1900, [1])
    code, printed, _ = command("score", out / "model.zip", test, "--out", tmp_path / "new")
    expected = pd.read_csv(out / "scores.csv").query("cohort == 'test1'")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "new" / "scores.csv")["score"], expected["score"], rtol=1e-9)
    assert (code, "can move a score" in printed) == (0, False)
    methylsift.read(test).T.to_csv(tmp_path / "betas.csv")
    assert (
        "can move a score" in command("score", out / "model.zip", tmp_path / "betas.csv", "--out", tmp_path / "new")[1]
    )


def test_a_geo_series_with_no_values_offers_its_idat_files(study, tmp_path, monkeypatch):
    samples = [f"GSM{number}" for number in range(1, 13)]
    lines = [
        ["!Series_title", "Simulated"],
        ["!Sample_geo_accession", *samples],
        ["!Sample_characteristics_ch1", *["group: control", "group: case"] * 6],
    ]
    lines += [["!series_matrix_table_begin"], ["ID_REF", *samples], ["!series_matrix_table_end"]]
    files = {
        "/GSEnnn/GSE7/matrix/GSE7_series_matrix.txt.gz": gzip.compress(
            "".join("\t".join(line) + "\n" for line in lines).encode()
        ),
        "/GSEnnn/GSE7/suppl/GSE7_RAW.tar": as_geo_packs(study, tmp_path / "raw.tar").read_bytes(),
    }
    with geo_server(files) as (url, requests):
        monkeypatch.setenv("METHYLSIFT_GEO_URL", url)
        assert "add -IDAT" in command("read", "GSE7")[2]
        assert not any("RAW" in each for each in requests)
        assert command("differences", "GSE7-IDAT", "--case", "case", "--out", tmp_path / "out")[::2] == (0, "")
    assert summary_in(tmp_path / "out")["verdict"] == "signal"
