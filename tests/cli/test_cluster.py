"""A Dask cluster on loopback gives the numbers of a run without one."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import cloudpickle
import pytest

from core import parallel
from core.errors import ClusterError, InputError
from core.progress import unreported
from core.project.jobs import start_job
from methylsift.cli.cluster import use_scheduler
from tests.support import command, installed_in, simulated, summary_in, write_cohort

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


class DiesOnce(distributed.WorkerPlugin):
    """Kills the first worker that starts a job, with the data that it holds."""

    def __init__(self, mark):
        self.mark = mark

    def transition(self, key, start, finish, **details):
        if finish == "executing" and "_run" in str(key) and not self.mark.exists():
            self.mark.touch()
            os._exit(1)


@contextmanager
def installed_cluster(folder):
    """As users run it: `dask` commands that know the wheel, and nothing of this checkout."""
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(installed_in(folder / "site"))}}
    where = "--scheduler-file", folder / "scheduler.json"
    common = *where, "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"
    programs = ("scheduler", "--port", "0"), ("worker", "--nworkers", "2", "--nthreads", "1")
    running = [subprocess.Popen([sys.executable, "-m", "dask", *each, *common], **options) for each in programs]
    try:
        with distributed.Client(scheduler_file=str(where[1]), timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
            yield client
    finally:
        for process in reversed(running):
            process.terminate()
            process.wait()


@pytest.fixture(autouse=True)
def no_cluster_afterwards():
    yield
    parallel.use_cluster(None)


@pytest.mark.long
def test_same_numbers_when_a_worker_dies(tmp_path):
    train = write_cohort(tmp_path, "train", *simulated(n_cpgs=30, severity=0.3))
    test = write_cohort(tmp_path, "test", *simulated("T", n_cpgs=30, seed=2))
    run = "predict", *train, "--case", "case", "--test", *test, "--permutations", 3, "--compare-cohorts"
    code, alone, _ = command(*run, "--out", tmp_path / "alone")
    assert code == 0

    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # the workers cannot import the plugin
    with installed_cluster(tmp_path) as client:
        client.register_plugin(DiesOnce(tmp_path / "died"))
        code, together, error = command(*run, "--scheduler", client.scheduler.address, "--out", tmp_path / "together")

    assert (code, (tmp_path / "died").exists()) == (0, True), error
    assert next(line for line in alone.splitlines() if "For the true labels" in line) in together
    assert summary_in(tmp_path / "alone")["permutation_p"] == summary_in(tmp_path / "together")["permutation_p"]
    assert (tmp_path / "alone/cohort_aucs.csv").read_bytes() == (tmp_path / "together/cohort_aucs.csv").read_bytes()


@pytest.fixture
def one_worker():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
    ):
        use_scheduler(cluster.scheduler_address)
        yield


def on_cluster(job):
    return parallel.map_independent(lambda *_: job(), None, range(2), unreported)


def test_one_thread_runs_the_jobs_and_their_failures_come_back(one_worker):
    def refuse():
        raise InputError("No.", "Mend it.", file="a.csv")

    assert os.getpid() not in on_cluster(lambda: os.getpid())
    with pytest.raises(InputError, match=r"^a.csv: No. Mend it.$"):
        on_cluster(refuse)
    with pytest.raises(ClusterError, match="stopped every worker"):
        on_cluster(lambda: os._exit(1))


def test_cancelling_does_not_wait_for_a_job(one_worker, tmp_path):
    started, released = tmp_path / "started", tmp_path / "released"

    def until_released():
        started.touch()
        while not released.exists():
            time.sleep(0.05)

    job = start_job(tmp_path, "waiting", lambda announce: on_cluster(until_released))
    try:
        while job.running and not started.exists():
            time.sleep(0.05)
        job.cancel()
        job.wait(60)
        assert (job.running, job.problem) == (False, None)
    finally:
        released.touch()


def test_a_scheduler_that_does_not_answer_is_named_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr("methylsift.cli.cluster.SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        code, _, error = command("predict", "a", "b", "--scheduler", address, "--out", tmp_path)
    assert (code, f"No Dask scheduler answers at {address}" in error) == (2, True)
