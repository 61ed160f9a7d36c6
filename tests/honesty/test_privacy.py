"""Patients' data stay private."""

import io
import os
import signal
import stat
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from core.io.source import SourceFile
from core.pipelines.loading import CohortSource
from core.pipelines.projects import duplicate_project, export_project
from core.pipelines.snapshot import Snapshot
from tests.pages_driver import open_page, widget
from tests.support import (
    ROOT,
    change,
    command,
    detect_project,
    finished,
    folder_contents,
    predict_project,
    project_of,
    simulated,
    source,
    write_cohort,
    write_counts,
)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither these signals nor these modes")


def mentions(files, text):
    """The files that hold the text, as JSON, as a NumPy string or in a table."""
    readable = {
        name: pd.read_parquet(io.BytesIO(content)).to_csv().encode() if str(name).endswith("parquet") else content
        for name, content in files.items()
    }
    return [
        name for name, content in readable.items() if text.encode() in content or text.encode("utf-32-le") in content
    ]


def exported(project):
    with zipfile.ZipFile(io.BytesIO(export_project(project))) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def test_a_removed_cohort_leaves_no_trace(tmp_path):
    sources = (
        source(tmp_path, "train", *simulated(n_cpgs=30)),
        source(tmp_path, "b", *simulated("Gone", n_cpgs=30, seed=2)),
    )
    project = finished(predict_project(*sources, excluded=["Gone001"]))
    assert mentions(exported(project), "Gone0")
    widget(open_page(project, "data").button, "Remove it from the project for good").click().run()
    assert mentions(exported(project), "Gone0") == mentions(folder_contents(project.folder), "Gone0") == []


@pytest.mark.parametrize("kind", ["counts", "matrix"])
def test_a_removed_sample_leaves_no_trace(tmp_path, kind):
    if kind == "counts":
        sample = "case01"
        project = detect_project(write_counts(tmp_path, n_sites=300).parent, families={sample: "Gamma2P"})
    else:
        sample = "S001"
        matrix, sheet = write_cohort(tmp_path, "betas", *simulated(n_cases=5, n_controls=5, n_cpgs=300))
        project = project_of("detect", CohortSource([SourceFile(matrix, "betas.csv", True)], SourceFile.at(sheet)))
    change(finished(project), {"excluded": (sample,)})
    app = open_page(project, "data", **{"The samples-0": True})
    app.session_state["The samples-0"] = True
    widget(app.button, "Remove 1 sample from the project for good").click().run()
    assert mentions(exported(project), sample) == mentions(folder_contents(project.folder), sample) == []
    assert len(Snapshot.of(finished(project)).loaded[0].all_samples) == 9


def test_reports_and_exports_hold_no_path_of_this_computer(tmp_path):
    sheet = write_counts(tmp_path / "study", n_sites=300)
    rows = pd.read_csv(sheet)
    rows.assign(file=[sheet.parent / name for name in rows["file"]]).to_csv(sheet, index=False)
    assert command("detect", sheet, "--case", "case", "--out", tmp_path / "out")[0] == 0
    assert mentions(folder_contents(tmp_path / "out"), tmp_path.name) == []
    assert mentions(exported(detect_project(sheet.parent)), tmp_path.name) == []


@posix_only
def test_only_the_owner_can_read_the_data_folder(tmp_path, home):
    (home / "projects").mkdir(0o755, parents=True)
    project = predict_project(source(tmp_path, "train", *simulated(n_cpgs=30)))
    for folder in (home / "projects", project.folder, duplicate_project(project).folder):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@posix_only
@pytest.mark.parametrize("how", ["SIGTERM", "SIGKILL"])
def test_a_killed_command_leaves_no_study_behind(tmp_path, how):
    (temporary := tmp_path / "temporary").mkdir()
    files = write_cohort(tmp_path, "train", *simulated(n_cpgs=30))
    program = [sys.executable, "-u", "-m", "methylsift"]
    options = {"cwd": ROOT, "env": os.environ | {"TMPDIR": str(temporary)}, "stdout": subprocess.PIPE}
    long_run = "predict", *files, "--case", "case", "--permutations", "9999", "--out", tmp_path / "out"
    with subprocess.Popen([*program, *long_run], **options) as running:
        try:
            running.stdout.readline()
            subprocess.run([*program, "--help"], check=True, **options)
            assert list(temporary.rglob("*.npy")), "a run that is still going must keep its files"
        finally:
            running.send_signal(getattr(signal, how))
    if how == "SIGKILL":
        subprocess.run([*program, "--help"], check=True, **options)
    assert list(temporary.iterdir()) == []
