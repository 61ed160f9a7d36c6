"""Counts through MS-SPCA, betas through signal detection, and reading files again with overrides."""

import re

import numpy as np
import pandas as pd
import pytest

from core.detection.divergence import hellinger
from core.io.source import SourceFile
from core.msspca.method import MsSpca
from core.pipelines.loading import CohortSource, read_again
from core.pipelines.snapshot import Snapshot
from core.report.bundle import result_files
from core.study.matrix import MatrixOptions
from tests.pages_driver import read_every_view
from tests.support import (
    command,
    detect_project,
    detecting,
    finished,
    predict_project,
    predicting,
    project_of,
    simulated,
    source,
    summary_in,
    write_cohort,
    write_counts,
)


def test_counts_become_a_level_matrix(tmp_path):
    sheet = write_counts(tmp_path / "study", n_cases=8, n_controls=8, n_sites=400, changed_share=0.25)
    assert command("read", sheet.parent, "--out", tmp_path / "levels.csv")[0] == 0
    levels = pd.read_csv(tmp_path / "levels.csv", index_col=0)["case01"].dropna()
    rows = pd.read_csv(sheet.parent / "case01.cov", sep="\t", names=["chrom", "pos", "end", "percent", "m", "u"])
    expected = rows.set_index("chr" + rows["chrom"].str.upper() + ":" + rows["pos"].astype(str)).loc[levels.index]
    assert (expected["m"] + expected["u"]).min() >= 4
    np.testing.assert_allclose(levels, expected["percent"] / 100, atol=1e-4)
    assert command("predict", sheet.parent, sheet, "--case", "case", "--out", tmp_path)[0] == 0
    assert summary_in(tmp_path)["auc"]["nested_cv"] > 0.9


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


def test_a_matrix_is_never_described_as_reads_or_placed_on_a_chromosome(tmp_path):
    project = finished(project_of("detect", source(tmp_path, "array", *simulated(n_cpgs=600, severity=2.5))))
    detecting(project).quality()
    predicting(project).run([MsSpca.adjusted])
    texts = read_every_view(project)
    files = result_files(Snapshot.of(project))
    words = re.sub(r"(?s)<script.*?</script>", "", files["report.html"].decode())
    for text in (*texts.values(), words):
        assert not re.search(r"\breads\b|\bdepth\b|chromosome", text, re.IGNORECASE)
    for name in ("sites.csv", "dmps.csv"):
        assert len(files[name])
        assert files[name][["chrom", "pos"]].isna().all(axis=None)


def test_cohorts_on_other_scales_and_array_versions_meet(tmp_path):
    betas, sheet = simulated("T", seed=2)
    training, training_sheet = simulated()
    as_probes = {"index": lambda name: name.replace("sim", "cg")}
    m_values = np.log2(betas / (1 - betas)).rename(**as_probes).add_suffix("_TC21", axis=0)
    sources = (
        source(tmp_path, "a", training.rename(**as_probes) * 100, training_sheet),
        source(tmp_path, "b", m_values, sheet),
    )
    training_cohort, test = predicting(predict_project(*sources)).cohorts
    np.testing.assert_allclose(training_cohort.values[:], training, atol=1e-6)
    np.testing.assert_allclose(test.values[:], betas, atol=1e-6)


def test_an_upload_can_be_read_again_and_its_name_is_never_a_path(tmp_path):
    matrix, sheet = write_cohort(tmp_path, "a", *simulated())
    project = predict_project(
        CohortSource([SourceFile(matrix, "../../escaped.csv", is_upload=True)], SourceFile.at(sheet))
    )
    before = predicting(project).training.values[:]
    matrix.unlink()
    read_again(project, 0, MatrixOptions(scale="percents"), {})
    np.testing.assert_allclose(predicting(project).training.values[:], before / 100)
    assert not list(tmp_path.rglob("*escaped*"))


def test_count_files_can_be_read_again_in_another_layout(tmp_path):
    project = detect_project(write_counts(tmp_path / "study").parent)

    def first_position():
        return Snapshot.of(project).loaded[0].data["case01"].sites.positions[0]

    before = first_position()
    read_again(project, 0, MatrixOptions(), dict.fromkeys(Snapshot.of(project).loaded[0].data, "bismark-zero"))
    assert first_position() == before + 1
