"""Whole runs of signal detection: real studies, bad input and odd but valid input."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

from core.detection.divergence import hellinger
from core.detection.method import SignalDetection
from core.errors import InputError
from core.io.source import SourceFile
from core.pipelines.loading import CohortSource, add_count_files
from tests.detection.support import detection_of
from tests.pages_driver import open_page, read_every_view, text_of
from tests.support import (
    command,
    detect_project,
    detecting,
    finished,
    folder_contents,
    kept_project,
    simulated,
    simulated_reads,
    summary_in,
    write_cohort,
    write_counts,
)


def edited(lines, number, change):
    return "".join([*lines[: number - 1], change(lines[number - 1]), *lines[number:]]).encode()


def shifted(lines, chromosome="{}", by=0):
    rows = (line.split("\t") for line in lines)
    return "".join(
        "\t".join([chromosome.format(row[0]), *[str(int(row[1]) + by)] * 2, *row[3:]]) for row in rows
    ).encode()


BAD_FILES = {
    "cut gzip": (
        lambda lines: gzip.compress("".join(lines).encode())[:-900],
        r"new\.cov: The compressed file is cut short",
    ),
    "cut text": (lambda lines: "".join(lines[:100]).encode() + b"sim3\t99", r"new\.cov, line 101: .*cut short"),
    "cut in the last count": (
        lambda lines: "".join(lines[:9]).encode() + b"sim3\t9\t9\t50\t12\t1",
        "line 10: .*cut short",
    ),
    "short row": (
        lambda lines: edited(lines, 40, lambda line: line.rsplit("\t", 1)[0] + "\n"),
        "line 40: The row has 5 columns",
    ),
    "short first row": (lambda lines: edited(lines, 1, lambda line: line.rsplit("\t", 1)[0] + "\n"), "line 1: "),
    "negative count": (
        lambda lines: edited(lines, 7, lambda _: "sim1\t5\t5\t120\t12\t-2\n"),
        "line 7: .*unmethylated reads is -2",
    ),
    "over 100%": (
        lambda lines: edited(lines, 7, lambda _: "sim1\t5\t5\t120\t12\t10\n"),
        "line 7: .*more methylated reads",
    ),
    "text": (lambda lines: edited(lines, 8, lambda _: "sim1\t5\t5\t50\tten\t10\n"), "line 8: Column 5 holds “ten”"),
    "a copy, zipped and reversed": (
        lambda lines: gzip.compress("".join(lines[::-1]).encode()),
        "“case01”.*“new”.*same content",
    ),
    "no shared sites": (lambda lines: shifted(lines, "other_{}"), "“new” has no shared sites"),
    "off by one": (lambda lines: shifted(lines, by=-1), "moved by one base"),
}


@pytest.mark.parametrize(
    ("study", "case", "verdict"), [("aml_nbm", "AML", "signal"), ("survival_rrbs", "STS", "no signal")]
)
def test_public_studies_by_command_and_by_page(shared, tmp_path, study, case, verdict):
    folder = shared / "data" / "counts" / study
    assert command("detect", folder / "samples.csv", "--case", case, "--keep-project", "--out", tmp_path)[0] == 0
    summary, scores = summary_in(tmp_path), pd.read_csv(tmp_path / "scores.csv")
    assert summary["verdict"] == verdict
    if verdict == "signal":
        assert summary["auc"]["held_out_people"] >= 0.9
        assert list(scores["call"]) == list(scores["group"] + "-like")
    else:
        assert set(scores["call"]) == {"cannot tell"}
    texts = read_every_view(project := finished(kept_project()))
    for sentence in summary["reason"].split(". "):
        assert sentence in texts["differences"]
        assert sentence in texts["performance"]
    assert all(
        f"Verdict: {verdict}" in "".join(each.value for each in open_page(project, page).markdown)
        for page in ("fits", "dmps")
    )
    assert f"Verdict: {verdict}" in " ".join(each.value for each in open_page(project, "performance").markdown)
    assert ("treat these lists as background" in texts["dmps"]) == (verdict == "no signal")


def test_one_sample_a_group_is_refused(shared, tmp_path):
    sheet = shared / "data" / "counts" / "arabidopsis_met1" / "samples.csv"
    code, _, error = command("detect", sheet, "--case", "met1", "--out", tmp_path)
    assert code == 2
    assert "Too few samples: 1 case, 1 control and no reference" in error


def test_result_files_and_replay(tmp_path):
    sheet, first, second = write_counts(tmp_path / "study", n_reference=2), tmp_path / "first", tmp_path / "second"
    (tmp_path / "chosen.toml").write_text('cutoff_method = "mixture"\n[families]\ncase01 = "Weibull2P"\n')
    assert command("detect", sheet, "--case", "case", "--settings", tmp_path / "chosen.toml", "--out", first)[0] == 0
    for name, header in {
        "fits": "sample,family,shape,scale,mu,psi,meanlog,sdlog,aic,critical,best",
        "dmps": "sample,chrom,pos,tv,hdiv",
        "sites": "chrom,pos,difference,p,q,cases_with_dmp,controls_with_dmp,gene",
        "scores": "cohort,sample,score,call",
    }.items():
        assert (first / f"{name}.csv").read_text("utf-8").startswith(header)
    summary, dmps, sites = summary_in(first), pd.read_csv(first / "dmps.csv"), pd.read_csv(first / "sites.csv")
    assert summary["cutoff"] == summary["cutoffs"]["mixture"] <= dmps["hdiv"].min()
    assert pd.read_csv(first / "fits.csv").query("best and sample == 'case01'")["family"].item() == "Weibull2P"
    carriers = dmps[dmps["sample"].str.startswith("case")].groupby(["chrom", "pos"]).size().rename("n").reset_index()
    both = sites.merge(carriers, how="left").fillna({"n": 0})
    assert (both["cases_with_dmp"] == both["n"]).all()

    assert command("detect", sheet, "--settings", first / "settings.toml", "--out", second)[0] == 0
    assert all(path.read_bytes() == (second / path.name).read_bytes() for path in first.glob("*.csv"))


@pytest.mark.parametrize(
    "design", [{"n_cases": 2, "n_controls": 2}, {"n_cases": 1, "n_controls": 1, "n_reference": 1}], ids=["2v2", "1v1"]
)
def test_small_studies_get_dmps_but_no_verdict(tmp_path, design):
    code, printed, _ = command(
        "detect", write_counts(tmp_path / "study", **design), "--case", "case", "--out", tmp_path
    )
    summary = summary_in(tmp_path)
    assert (code, summary["verdict"], summary["auc"]["held_out_people"]) == (0, "too few samples", None)
    assert "it takes 3 cases and 3 controls" in printed
    project = detect_project(tmp_path / "study")
    finished(project)
    assert "Too few people for a verdict" in read_every_view(project)["data"]


def test_pages_cope_when_nothing_passes_the_filters(tmp_path):
    project = detect_project(write_counts(tmp_path / "study").parent, tv_cut=1)
    finished(project)
    assert "No case has a potential DMP" in read_every_view(project)["cutoff"]


@pytest.mark.parametrize(("damage", "message"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_named_and_nothing_is_lost(tmp_path, damage, message):
    folder = write_counts(tmp_path / "study", n_cases=2, n_controls=2).parent
    project = detect_project(folder)
    before = folder_contents(project.folder)
    (tmp_path / "new.cov").write_bytes(damage((folder / "case01.cov").read_text().splitlines(keepends=True)))
    with pytest.raises(InputError, match=message):
        add_count_files(project, CohortSource([SourceFile.at(tmp_path / "new.cov")]))
    assert folder_contents(project.folder) == before


def test_a_nearly_empty_sample_is_named_and_can_be_left_out(tmp_path):
    sheet = write_counts(tmp_path / "study")
    path = sheet.parent / "control02.cov"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:12]))
    code, _, error = command("detect", sheet, "--case", "case", "--out", tmp_path / "out")
    assert code == 2
    assert "Nothing can be fitted for “control02”" in error
    project = detect_project(sheet.parent)
    detecting(project).quality()
    app = open_page(project, "quality")
    assert "Nearly empty: “control02”" in text_of(app)
    next(button for button in app.button if button.label == "Exclude 1 nearly empty sample").click().run()
    assert "control02" not in detecting(project).profiles


def test_row_order_sheet_order_and_chromosome_prefix_change_no_result(tmp_path):
    tidy = write_counts(tmp_path / "tidy").parent
    messy = shutil.copytree(tidy, tmp_path / "messy")
    pd.read_csv(tidy / "samples.csv")[::-1].to_csv(messy / "samples.csv", index=False)
    for path in messy.glob("control*.cov"):
        lines = list(np.random.default_rng(0).permutation(path.read_text().splitlines(keepends=True)))
        path.write_bytes(shifted(lines, "chr{}"))
    for folder in (tidy, messy):
        command("detect", folder / "samples.csv", "--case", "case", "--out", folder / "out")
    assert all(path.read_bytes() == (messy / "out" / path.name).read_bytes() for path in (tidy / "out").glob("*.csv"))
    assert len(list((tidy / "out").glob("*.csv"))) >= 4


def test_the_slider_updates_counts_and_moves_no_score(tmp_path):
    project = detect_project(write_counts(tmp_path / "study", n_reference=2).parent)
    finished(project)
    app = open_page(project, "cutoff")
    before = [metric.value for metric in app.metric]
    app.select_slider[0].set_value(float(app.select_slider[0].options[-30])).run()
    assert all(metric.value != old for metric, old in zip(app.metric, before, strict=True))
    assert detecting(project).is_done(SignalDetection.predictions)
    assert not detecting(project).is_done(SignalDetection.site_table)


def test_references_from_another_batch_are_set_aside_and_others_are_not():
    for share in (0.02, 0):
        reads, roles = simulated_reads(
            n_controls=3, n_reference=8, changed_share=0, reference_shift_share=share, n_sites=4000
        )
        method = detection_of(reads, roles)
        assert (method.sets_references_aside, np.sum(method.site_tests.q < 0.05)) == (share > 0, 0)


@pytest.mark.parametrize(("severity", "verdict"), [(2.5, "signal"), (0, "no signal")])
def test_betas_go_through_signal_detection(tmp_path, severity, verdict):
    betas, sheet = simulated(n_cases=8, n_controls=8, n_cpgs=1500, severity=severity, seed=2)
    matrix, sheet_file = write_cohort(tmp_path, "array", betas, sheet.assign(file="array.csv"))
    assert command("detect", sheet_file, "--case", "case", "--out", tmp_path / "named")[0] == 0
    assert command("detect", sheet_file, "--matrix", matrix, "--case", "case", "--out", tmp_path / "given")[0] == 0
    assert summary_in(tmp_path / "named") == summary_in(tmp_path / "given")
    assert summary_in(tmp_path / "given")["verdict"] == verdict
    cases = list(sheet["sample"][sheet["phenotype"] == "case"])
    dmps = pd.read_csv(tmp_path / "given" / "dmps.csv").query("sample in @cases")
    own = [betas.loc[row.cpg, row.sample] for row in dmps.itertuples()]
    unweighted = hellinger(betas.drop(columns=cases).mean(axis=1)[dmps["cpg"]].to_numpy(), np.array(own), 1.0)
    np.testing.assert_allclose(dmps["hdiv"], unweighted, rtol=0.01)
