"""The one download, and the command in its report that replays it."""

import html
import io
import re
import shlex
import zipfile
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook

from core.digests import file_digest
from core.figures.look import Look
from core.io.source import SourceFile
from core.pipelines.edits import edit_cells, report_on
from core.pipelines.loading import CohortSource, set_training
from core.pipelines.plan import Plan
from core.pipelines.snapshot import METHODS, Snapshot
from core.project.project import Project
from core.report.bundle import Download, result_files
from core.report.formats import workbook_bytes, zip_bytes
from tests.support import (
    ODD_NAMES,
    change,
    command,
    finished,
    predict_project,
    simulated,
    source,
    write_cohort,
    write_counts,
)


def changed(project, design=None, **settings):
    change(project, design, **settings)
    return Snapshot.of(finished(project))


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def replay(files, folder, monkeypatch, *options):
    """Does as the report says, beside the input files, and checks that every table comes out the same."""
    for name in (name for name in files if name.endswith(("settings.toml", "samples_as_used.csv"))):
        (folder / name).write_bytes(files[name])
    line = html.unescape(re.search(r"<code>(methylsift .*?)</code>", files["report.html"].decode())[1])
    monkeypatch.chdir(folder)
    code, _, error = command(*shlex.split(line)[1:], *options)
    assert code == 0, error
    for name in (name for name in files if "/" not in name and name.endswith((".csv", ".toml"))):
        assert (folder / "replay" / name).read_bytes() == files[name], name


def test_a_prediction_replays_with_its_settings(tmp_path, monkeypatch):
    project = predict_project(
        source(tmp_path, "train", *simulated(n_cpgs=40)), source(tmp_path, "test", *simulated("T", n_cpgs=40, seed=2))
    )
    design = {"excluded": ("S001",), "age": ""}
    files = unzipped(
        zip_bytes(result_files(changed(project, seed=3, shortlist_accuracy=0.6, design=design, frozen=True)))
    )
    replay(files, tmp_path, monkeypatch)
    report = files["report.html"].decode()
    for fact in (
        file_digest(tmp_path / "test.csv"),
        "those reaching 0.6",
        "random seed 3",
        "S001",
        "The selected score was the mean of the whole shortlist",
    ):
        assert fact in report
    assert "age-correlation" not in report


def test_groups_typed_in_the_app_replay_from_the_one_download(tmp_path, monkeypatch):
    sheet, project = write_counts(tmp_path, n_cases=3, n_controls=4), Project.create(Plan)
    paths = sorted(sheet.parent.glob("*.cov"))
    paths[:2] = [path.rename(path.with_stem(name)) for path, name in zip(paths, ("=1+1", "001"), strict=False)]
    set_training(project, CohortSource(list(map(SourceFile.at, paths))))
    cells = {path.stem: {"group": "+ve" if row < 3 else "-ve"} for row, path in enumerate(paths)}
    edit_cells(project, 0, cells)
    change(project, {"case": "+ve", "excluded": (paths[-1].stem,)})
    snapshot = changed(project, cutoff=2.5, look=Look(case_name="Ill"))

    files = unzipped(Download(snapshot).download.tobytes())
    assert {"model.zip", "tables.xlsx", "figures/captions.txt", "figures/people_scores.pdf"} <= set(files)
    assert b"cutoff of 2.5, set by hand" in files["report.html"]
    replay(files, tmp_path, monkeypatch, "--figures", "svg")
    assert b"Ill (n = 3)" in (tmp_path / "replay" / "figures" / "people_scores.svg").read_bytes()


def test_detection_on_a_matrix_replays(tmp_path, monkeypatch):
    matrix, sheet = write_cohort(tmp_path, "betas", *simulated(n_cases=4, n_controls=5, n_cpgs=600))
    assert command("detect", sheet, "--matrix", matrix, "--case", "case", "--seed", 2, "--out", tmp_path / "a")[0] == 0
    replay({path.name: path.read_bytes() for path in (tmp_path / "a").iterdir()}, tmp_path, monkeypatch)


def test_odd_names_stay_text_in_the_workbook():
    names = [*ODD_NAMES, "{=1+1}", "http://localhost/x"]
    book = workbook_bytes({"scores": pd.DataFrame({"sample": names, "score": 0.5})})
    rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(book))
        .get_sheet_by_name("scores", load_merged_cells=False)
        .to_python()
    )
    assert rows[1:] == [[name, 0.5] for name in names]
    assert not re.search(rb"<f[ >]|hyperlink", zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml"))


def test_cohorts_whose_files_share_names_replay(tmp_path, monkeypatch):
    sources = []
    for seed, name in enumerate(("train", "test1")):
        (tmp_path / name).mkdir()
        sources.append(source(tmp_path / name, "betas", *simulated(name, n_cpgs=20, seed=seed)))
    replay(unzipped(zip_bytes(result_files(Snapshot.of(predict_project(*sources))))), tmp_path, monkeypatch)


def test_both_methods_replay_from_one_copy_of_the_inputs(tmp_path, monkeypatch):
    sources = (source(tmp_path, name, *simulated(name, 5, 5, 200, 3, seed)) for seed, name in enumerate("ab"))
    report_on(project := predict_project(*sources), METHODS)
    assert command("export", project.folder, "--out", tmp_path)[0] == 0
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"<code>(methylsift .*?)</code>", (tmp_path / "report.html").read_text("utf-8")):
        assert command(*shlex.split(html.unescape(line))[1:])[0] == 0
    for kind in METHODS:
        table = Path(kind, {"differences": "differences.csv", "explore": "clusters.csv"}.get(kind, "scores.csv"))
        assert (tmp_path / "replay" / table).read_bytes() == (tmp_path / table).read_bytes()
