"""Counts through MS-SPCA, betas through signal detection, and reading files again with overrides."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.detection.divergence import hellinger
from core.io.counts.reader import SampleCounts
from core.io.matrices.reader import MatrixOptions
from core.io.source import SourceFile
from core.project.project import Project
from core.workflow.detect import loading
from core.workflow.detect.plan import DetectPlan, change_settings
from core.workflow.detect.results import ALL_STEPS
from core.workflow.predict.plan import CohortSource, read_again
from core.workflow.predict.steps import study_of
from core.workflow.steps import Analysis
from tests.pages_driver import read_every_view
from tests.support import (
    command,
    detect_project,
    predict_project,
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
    betas, sheet = simulated(n_cases=8, n_controls=8, n_cpgs=1500, severity=severity)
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


def test_every_detection_page_shows_a_beta_matrix(tmp_path):
    matrix, sheet = map(SourceFile.at, write_cohort(tmp_path, "array", *simulated(n_cpgs=600, severity=2.5)))
    loading.add_files(project := Project.create(DetectPlan), [matrix], sheet)
    settings = project.read_plan().settings
    change_settings(project, replace(settings, design=replace(settings.design, case="case")))
    Analysis.of(project).run(ALL_STEPS)
    assert "A typical sample has values at" in read_every_view(project)["quality"]


def test_cohorts_on_other_scales_and_array_versions_meet(tmp_path):
    betas, sheet = simulated("T", seed=2)
    training, training_sheet = simulated()
    as_probes = {"index": lambda name: name.replace("sim", "cg")}
    m_values = np.log2(betas / (1 - betas)).rename(**as_probes).add_suffix("_TC21", axis=0)
    sources = (
        source(tmp_path, "a", training.rename(**as_probes) * 100, training_sheet),
        source(tmp_path, "b", m_values, sheet),
    )
    study = study_of(Analysis.of(predict_project(*sources)))
    np.testing.assert_allclose(study.training.values[:], training, atol=1e-6)
    np.testing.assert_allclose(study.tests[0].values, betas, atol=1e-6)


def test_an_upload_can_be_read_again_and_its_name_is_never_a_path(tmp_path):
    matrix, sheet = write_cohort(tmp_path, "a", *simulated())
    project = predict_project(
        CohortSource("a", [SourceFile(matrix, "../../escaped.csv", is_upload=True)], SourceFile.at(sheet))
    )
    before = study_of(Analysis.of(project)).training.values[:]
    matrix.unlink()
    read_again(project, 0, MatrixOptions(scale="percents"))
    np.testing.assert_allclose(study_of(Analysis.of(project)).training.values[:], before / 100)
    assert not list(tmp_path.rglob("*escaped*"))


def test_count_files_can_be_read_again_in_another_layout(tmp_path):
    project = detect_project(write_counts(tmp_path / "study").parent)

    def first_position():
        return project.data.load(project.read_plan().samples[0].file.key, SampleCounts).sites.positions[0]

    before = first_position()
    loading.read_counts_again(project, list(project.read_plan().sheet.index), "bismark-zero")
    assert first_position() == before + 1
