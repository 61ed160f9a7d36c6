"""The one seam for parallel work."""

import threading

import pytest

from core import parallel
from core.arrays import row_blocks
from core.project import jobs
from tests.support import command, simulated, write_cohort, write_counts

pytestmark = pytest.mark.threads


@pytest.mark.parametrize("method", ["predict", "detect"])
def test_results_do_not_depend_on_the_number_of_threads(tmp_path, monkeypatch, method):
    monkeypatch.setattr("core.study.measurements.BLOCK_SITES", 300)
    cohort = write_cohort(tmp_path, "train", *simulated(n_cpgs=60))
    files, tables = cohort if method == "predict" else [write_counts(tmp_path / "counts", n_cases=3, n_controls=4)], []
    for n_threads in (1, 5):
        monkeypatch.setattr(parallel, "core_count", lambda n=n_threads: n)
        assert command(method, *files, "--case", "case", "--out", tmp_path / str(n_threads))[0] == 0
        tables.append({path.name: path.read_bytes() for path in (tmp_path / str(n_threads)).glob("*.csv")})
    assert tables[0] == tables[1]
    assert "scores.csv" in tables[0]


def test_fewer_threads_run_when_memory_is_short(monkeypatch):
    monkeypatch.setenv("METHYLSIFT_MEMORY_GB", "1")
    threads = parallel.parallel_map(lambda _: threading.get_ident(), range(8), bytes_each=400_000_000)
    assert set(threads) == {threading.get_ident()}


def test_cancelling_reaches_loops_on_other_threads(tmp_path):
    started, go_on, blocks_done = threading.Event(), threading.Event(), []

    def loop(task):
        for block in row_blocks(100, 1):
            started.set()
            go_on.wait()
            blocks_done.append(block)

    job = jobs.start_job(tmp_path, "loops", lambda announce: parallel.parallel_map(loop, range(2)))
    started.wait()
    job.cancel()
    go_on.set()
    job.wait()
    assert (job.cancelled, job.problem, len(blocks_done) <= 2) == (True, None, True)
