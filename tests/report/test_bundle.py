"""The files of a finished project."""

import html
import re

from core.msspca.method import MsSpca
from core.pipelines.snapshot import Snapshot
from core.report.bundle import result_files
from pages.widgets.navigation import DETECT
from tests.pages_driver import open_page, read_every_view
from tests.pipelines.support import BETAS, NEW, NEW_SHEET, SHEET
from tests.support import (
    command,
    detecting,
    finished,
    predict_project,
    predicting,
    project_of,
    run_method,
    simulated,
    source,
    summary_in,
)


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


def test_both_methods_run_on_one_load_and_share_one_report(tmp_path):
    project = finished(
        predict_project(source(tmp_path, "Leeds", BETAS, SHEET), source(tmp_path, "York", NEW, NEW_SHEET))
    )
    app = open_page(project, "differences")
    assert {"Next: Predict a phenotype", "Detect a signal"} <= {button.label for button in app.button}
    app.switch_page(str(DETECT.page("performance"))).run()
    assert project.read_plan().methods == ("detect", "differences", "predict")
    assert command("export", finished(project).folder, "--out", tmp_path / "out")[0] == 0
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    for method in ("predict", "detect"):
        assert html.escape(summary_in(tmp_path / "out" / method)["cohorts"]["test1"]["claim"][:40]) in report
        files = [(tmp_path / f"{name}.csv", tmp_path / f"{name}_sheet.csv") for name in ("Leeds", "York")]
        run_method(method, files[0], "--case", "case", "--out", tmp_path / method, test=files[1])
        assert (tmp_path / method / "scores.csv").read_bytes() == (
            tmp_path / "out" / method / "scores.csv"
        ).read_bytes()
