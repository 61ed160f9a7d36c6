"""Masks, sex, identity and cell mix, against the references and simulated truth."""

import shutil
import tomllib

import numpy as np
import pandas as pd
import pytest

import methylsift
from core.errors import InputError
from core.io.arrays.tables import probe_table
from core.io.site_lists import read_cell_table, read_mask_list
from core.io.source import SourceFile
from core.study.cell_mix import estimate_cell_mix
from tests.support import array_files, command, simulated, summary_in, write_as, write_cohort


def colon(shared, tmp_path, edit, *options):
    folder = shared / "data" / "idat" / "450k_colon_subset"
    edit(pd.read_csv(folder / "samples.csv")).to_csv(tmp_path / "sheet.csv", index=False)
    out = tmp_path / "out"
    assert (
        command(
            "differences", folder, tmp_path / "sheet.csv", "--case", "cancer", "--masks", "none", *options, "--out", out
        )[0]
        == 0
    )
    return pd.read_csv(out / "sample_checks.csv", keep_default_na=False), summary_in(out)


def test_people_and_sexes_are_found_from_the_data_alone(shared, downloads, tmp_path):
    checks, summary = colon(shared, tmp_path, lambda sheet: sheet.drop(columns=["person", "sex", "age"]))
    assert (list(checks["person"]), "".join(checks["predicted_sex"])) == ([1, 2, 1, 3, 3, 2], "MFMFFF")
    assert (summary["pairs"], checks["concern"].any(), summary["cautions"]) == (3, False, [])


def test_a_swap_is_named_and_no_label_changes(shared, downloads, tmp_path):
    checks, summary = colon(
        shared,
        tmp_path,
        lambda sheet: sheet.assign(person=sheet["person"][[1, 0, 2, 3, 4, 5]].to_numpy(), sex=list("FMMFFF")),
    )
    assert list(checks["concern"].str.contains("sex")) == [True, True, False, False, False, False]
    assert list(checks["concern"].str.contains("genotype")) == [True, True, True, False, False, True]
    assert "".join(checks["stated_sex"]) == "FMMFFF"
    assert "5723646052_R02C02 = 5723646052_R05C02" in " ".join(summary["cautions"])


def with_snps(betas, people, seed=0):
    rng = np.random.default_rng(seed)
    genotypes = np.random.default_rng(0).choice([0.05, 0.49, 0.93], (50, 100))[:, people]
    return pd.concat(
        [
            betas,
            pd.DataFrame(
                genotypes + rng.normal(0, 0.015, genotypes.shape), [f"rs{n}" for n in range(50)], betas.columns
            ),
        ]
    )


def test_one_person_under_two_names_counts_once_and_is_never_on_both_sides(tmp_path):
    betas, sheet = simulated(n_cpgs=300)
    training = write_cohort(tmp_path, "a", with_snps(betas, [0, *range(23)]), sheet.assign(patient=sheet["sample"]))
    assert command("predict", *training, "--case", "case", "--out", tmp_path / "out")[0] == 0
    assert list(pd.read_csv(tmp_path / "out" / "sample_checks.csv")["person"][:3]) == [1, 1, 2]
    assert not pd.read_csv(tmp_path / "out" / "cpgs.csv")["cpg"].str.startswith("rs").any()
    betas, sheet = simulated("T", n_cpgs=300, seed=2)
    test = write_cohort(tmp_path, "b", with_snps(betas, range(22, 46), 1), sheet)
    code, _, error = command("predict", *training, "--case", "case", "--test", *test, "--out", tmp_path / "out")
    assert (code, "S024 = T001" in error) == (2, True)


def test_failed_arrays_are_not_one_person(tmp_path):
    betas, sheet = simulated(n_cpgs=300)
    betas = with_snps(betas, range(24))
    betas.iloc[300:, :3] = 0.5
    assert methylsift.differences(sheet, betas.T, case="case").tables["sample_checks"]["person"].nunique() == 24


@pytest.mark.parametrize("kind", ["matrix", "counts"])
def test_x_and_y_are_masked_unless_the_study_is_of_one_sex_or_about_sex(tmp_path, kind, file_of):
    betas, sheet = simulated(n_cpgs=300)
    ids = [f"{chromosome}{number}" for chromosome in ("chrA", "chrX", "chrY") for number in range(100)]
    if kind == "matrix":
        ids = [f"{name[:4]}:{10 * int(name[4:]) + 5}" for name in ids]
    sheet["sex"] = ["F", "M"] * 12
    data = write_as(kind, tmp_path / "study", betas.set_axis(ids), sheet)[0]

    def chromosomes(sheet, case="case", **options):
        sites = methylsift.differences(
            sheet, data, case=case, settings={"filters": {"top_depth_share": 0}}, **options
        ).sites
        return sites["chrom"].astype(str).value_counts().to_dict()

    everything = {"chrA": 100, "chrX": 100, "chrY": 100}
    assert chromosomes(sheet) == chromosomes(sheet.drop(columns="sex")) == {"chrA": 100}
    assert chromosomes(sheet, masks="none") == chromosomes(sheet.assign(sex="female")) == everything
    assert chromosomes(sheet, "F", phenotype="sex") == everything
    # The first is at a C, the second at a G, and the last covers three sites.
    listed = file_of("chrA\t5\nA:16\nchrA:18\nchrX\t100\t130\n", "snps.txt").path
    assert chromosomes(sheet, masks="none", mask_list=listed) == {"chrA": 98, "chrX": 97, "chrY": 100}


def test_a_list_of_sites_with_a_bad_line_is_refused(file_of):
    assert list(read_mask_list(file_of('"probe"\r\n"cg00000029_TC21"\r\ncg00000108,SNP\r\n'))["cpg"]) == [
        "cg00000029",
        "cg00000108",
    ]
    for text in ("chr1:10,001-50,000\n", "chr1\t10000\t50000\n", 'End,Start,Chr\n"50,000","10,000",chr1\n'):
        assert read_mask_list(file_of(text)).to_numpy().tolist() == [["", "chr1", 10001, 50000]]
    vcf = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\n1\t10497\trs123\n"
    assert read_mask_list(file_of(vcf)).to_numpy().tolist() == [["", "1", 10497, 10497]]
    with pytest.raises(InputError, match="line 2"):
        read_mask_list(file_of("cg00000029\nTP53\n"))


def test_the_masks_are_zhous_and_a_replay_uses_just_what_was_used(shared, downloads, tmp_path, monkeypatch):
    assert [probe_table(array)["unreliable"].sum() for array in ("HM27", "HM450")] == [1017, 29504]
    run = "differences", *array_files(shared, "liver_hcc"), "--case", "tumour"
    assert command(*run, "--keep-project", "--out", tmp_path / "masked")[0] == 0
    assert tomllib.loads((tmp_path / "masked" / "settings.toml").read_text("utf-8"))["annotation"][:2] == [
        "HM27",
        "hg38",
    ]
    table = pd.read_csv(tmp_path / "masked" / "differences.csv")
    assert not {"chrX", "chrY"} & set(table["chrom"])
    assert not table["site"].isin(probe_table("HM27").query("unreliable")["cpg"]).any()
    monkeypatch.delenv("METHYLSIFT_DOWNLOADS")
    code, _, error = command(*run, "--settings", tmp_path / "masked" / "settings.toml", "--out", tmp_path / "replay")
    assert (code, "methylsift get HM27" in error) == (2, True)
    (project,) = (tmp_path / "home" / "projects").glob("*/")
    shutil.rmtree(project / "results")
    assert command("export", project, "--out", tmp_path / "exported")[0] == 0
    assert pd.read_csv(tmp_path / "exported" / "differences.csv").equals(table)
    assert command(*run, "--out", tmp_path / "plain")[0] == 0
    monkeypatch.setenv("METHYLSIFT_DOWNLOADS", str(downloads))
    assert command(*run, "--settings", tmp_path / "plain" / "settings.toml", "--out", tmp_path / "replay")[0] == 0
    assert len(pd.read_csv(tmp_path / "replay" / "differences.csv")) == 948 > len(table)


@pytest.mark.parametrize(
    ("data", "reference"),
    [
        ("blood_cetygo_450k/betas.csv.gz", "blood_cetygo_reinius_qp"),
        ("purified_blood_epic/betas.csv", "purified_blood_fractions_reinius_nnls"),
    ],
)
def test_fractions_match_quadprog(shared, downloads, data, reference):
    table = read_cell_table(SourceFile.at(downloads / "cells" / "450K_reinius_12_reference.csv"))
    betas = methylsift.read(shared / "data" / "checks" / data)
    found = estimate_cell_mix("", table, betas.T.reindex(table.index).to_numpy(), list(betas.index))
    expected = pd.read_csv(shared / "reference" / "raw-arrays" / f"{reference}.csv", index_col=0)
    np.testing.assert_allclose(found.fractions.loc[expected.index, expected.columns], expected, atol=1e-5)


def test_fractions_are_covariates_only_where_the_table_fits(tmp_path):
    rng = np.random.default_rng(0)
    cpgs = [f"sim{number}" for number in range(600)]
    cells = pd.DataFrame(rng.beta(0.5, 0.5, (600, 3)), pd.Index(cpgs, name="cpg"), ["alpha", "beta", "duct"])
    cells[:90].to_csv(tmp_path / "cells.csv")
    is_case = np.arange(40) < 20
    shares = np.array([rng.dirichlet([30 + 12 * each, 30 - 12 * each, 20]) for each in is_case])
    sheet = pd.DataFrame({"group": np.where(is_case, "case", "control")}, [f"s{number:02d}" for number in range(40)])
    betas = pd.DataFrame(shares @ cells.to_numpy().T + rng.normal(0, 0.02, (40, 600)), sheet.index, cpgs).clip(
        0.01, 0.99
    )
    assert methylsift.differences(sheet, betas, case="case").verdict == "signal"
    found = methylsift.differences(sheet, betas, case="case", cell_table=tmp_path / "cells.csv")
    assert (found.verdict, "the cell mix" in found.summary["reason"]) == ("confounded", True)
    np.testing.assert_allclose(found.tables["sample_checks"][cells.columns], shares, atol=0.03)
    other = methylsift.differences(
        sheet, betas.set_axis(cpgs[::-1], axis=1), case="case", cell_table=tmp_path / "cells.csv"
    )
    assert (other.summary["adjusted_for"], "No table of cell types fits" in " ".join(other.findings)) == ([], True)


def test_real_blood_gets_its_fractions_from_idat_files(shared, downloads):
    folder = shared / "data" / "idat" / "450k_blood_subset"
    sheet = pd.read_csv(folder / "samples.csv", dtype=str).assign(group=["case", "control"] * 2)
    sheet["sample"] = sheet["Sentrix_ID"] + "_" + sheet["Sentrix_Position"]
    checks = methylsift.differences(sheet, folder, case="case").tables["sample_checks"].set_index("sample")
    expected = pd.read_csv(shared / "reference" / "raw-arrays" / "blood_subset_fractions_reinius_nnls.csv", index_col=0)
    np.testing.assert_allclose(checks.loc[expected.index, expected.columns], expected, atol=0.05)
