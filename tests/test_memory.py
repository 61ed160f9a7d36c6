"""Refusing work that would not fit in memory, before the system kills it."""

from core import memory
from core.msspca.method import MsSpca
from tests.pages_driver import open_page, text_of
from tests.support import command, predict_project, predicting, simulated, source, write_counts


def test_work_that_cannot_fit_is_refused_before_it_starts(tmp_path, monkeypatch):
    project = predict_project(source(tmp_path, "train", *simulated()))
    monkeypatch.setenv("METHYLSIFT_MEMORY_GB", "0.00005")
    assert "use fewer samples" in text_of(open_page(project, "ranking"))
    assert not predicting(project).is_done(MsSpca.ranking)
    code, _, error = command("detect", write_counts(tmp_path / "counts"), "--case", "case", "--out", tmp_path / "out")
    assert (code, "This analysis needs about" in error, (tmp_path / "out").exists()) == (2, True, False)
    monkeypatch.setenv("METHYLSIFT_MEMORY_GB", "0.000001")
    assert "Reading it needs about" in command("read", tmp_path / "train.csv")[2]


def test_what_a_container_already_holds_is_not_free(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text("5000\n")
    (tmp_path / "memory.stat").write_text("anon 3000\nfile 1500\n")
    monkeypatch.setattr(memory, "CONTAINER_LIMIT", tmp_path / "memory.max")
    assert memory.free_bytes() == 2000
