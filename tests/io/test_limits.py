"""Input past a limit, or damaged, is refused with one message."""

import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from core.errors import InputError
from core.pipelines.projects import export_project, import_project
from core.report.formats import zip_bytes
from tests.support import (
    ROOT,
    command,
    finished,
    predict_project,
    simulated,
    source,
    summary_in,
    write_cohort,
    write_counts,
)

WITH_FEW_FILES = """
import resource
from core.project import codec
from methylsift.cli.command import main
codec.LEAST_MAPPED_BYTES = 0  # as for whole genomes
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
main()
"""
HUGE_SHAPE = b"\x93NUMPY\x01\x00F\x00" + b"{'descr':'<f8','fortran_order':False,'shape':(10**30,)}".ljust(69) + b"\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_many_count_files_need_few_open_files(tmp_path):
    sheet = write_counts(tmp_path, n_cases=30, n_controls=30, n_reference=3, n_sites=300)
    arguments = "detect", sheet, "--case", "case", "--out", tmp_path / "out"
    subprocess.run([sys.executable, "-c", WITH_FEW_FILES, *arguments], cwd=ROOT, check=True)
    assert summary_in(tmp_path / "out")["verdict"] == "signal"


@pytest.mark.parametrize("start", [b"", b"id,a\ncg1,0.5\n", b"chr1\t5\t5\t50\t1\t1\n"])
def test_blank_lines_without_end_are_refused(file_of, start):
    code, _, error = command("read", file_of(gzip.compress(start + b"\n" * 40_000_000, 1)).path)
    assert code == 2
    assert "blank lines" in error or "is empty" in error


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ("", ["--permutations", 10**9], "at most 100,000"),
        ("permutations = 1000000000", [], "at most 100,000"),
        ("[look]\nwidth_mm = 400\nheight_mm = 500\ndpi = 1200", ["--figures", "png"], "million pixels"),
        ("seed = " + "9" * 30, [], "seed cannot be used"),
        ("seed = " + "9" * 5000, [], "not valid TOML"),
        ("shortlist_accuracy = nan", [], "shortlist_accuracy cannot be used"),
        ("seed = " + "[" * 5000 + "]" * 5000, [], "nested far too deeply"),
        ("a." * 200_000 + "a = 1", [], "nested far too deeply"),
        (f"look.case_name = '{'x' * 10_000}'", [], "over 1,000 characters"),
        ("#" * 2_000_000, [], "over 1,000,000 characters"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_absurd_settings_are_refused_before_the_work(tmp_path, file_of, settings, options, message):
    files = write_cohort(tmp_path, "train", *simulated(n_cpgs=30))
    chosen = "--settings", file_of(settings, "mine.toml").path, *options
    code, printed, error = command("predict", *files, "--case", "case", *chosen, "--out", tmp_path / "out")
    assert (code, printed, error.count("\n"), message in error) == (2, "", 1, True)


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def damaged(members, names=None):
    """Each member in turn, in each of several ways."""
    for name in names or members:
        content = members[name]
        for other in (
            b"",
            content[: len(content) // 2],
            b"[" * 100_000,
            b"{}",
            HUGE_SHAPE,
            content.replace(b"}", b"(", 1),
        ):
            if other != content and not (name.endswith("parquet") and len(other) == len(content)):
                yield name, zip_bytes(members | {name: other})


def test_a_model_with_any_damaged_member_is_refused(tmp_path, file_of):
    matrix, sheet = write_cohort(tmp_path, "train", *simulated(n_cpgs=30))
    command("predict", matrix, sheet, "--case", "case", "--out", tmp_path / "out")
    for name, content in damaged(members_of((tmp_path / "out" / "model.zip").read_bytes())):
        code, _, error = command("score", file_of(content, "model.zip").path, matrix, "--out", tmp_path / "new")
        assert (code, "damaged" in error) == (2, True), name


def test_an_archive_with_any_damaged_member_is_refused(tmp_path):
    project = finished(predict_project(source(tmp_path, "train", *simulated(n_cpgs=30))))
    members = members_of(export_project(project))
    some = {name for name in members if name.startswith(("project", "data", "results/grid"))}
    for _, content in damaged(members, sorted(some)):
        with pytest.raises(InputError, match="damaged"):
            import_project(io.BytesIO(content), "project.zip")
    assert list(project.folder.parent.iterdir()) == [project.folder]


def test_an_archive_that_unpacks_hugely_is_refused(tmp_path):
    project = predict_project(source(tmp_path, "train", *simulated(n_cpgs=30)))
    with zipfile.ZipFile(buffer := io.BytesIO(export_project(project)), "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("results/grid-00/0.npy", np.zeros(60_000_000, np.uint8).tobytes())
    with pytest.raises(InputError, match="unpacks to over 300 times"):
        import_project(buffer, "project.zip")
