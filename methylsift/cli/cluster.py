"""Sending independent jobs to the user's Dask cluster, whose workers have this version of Methylsift."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from threading import Thread
from typing import TYPE_CHECKING, Any

from joblib import Parallel, delayed
from joblib._dask import DaskDistributedBackend

from core import VERSION
from core.errors import ClusterError
from core.parallel import gathered, keep_blas_to_one_thread, use_cluster
from core.progress import Progress, checkpoint, unreported

if TYPE_CHECKING:
    from distributed import Client

SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_LOOKS = 0.2


def use_scheduler(address: str) -> None:
    """Connects once now, so that a wrong address fails before the long work."""
    _connect(address).close()
    use_cluster(partial(_map, address))


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise ClusterError("--scheduler needs Dask.", 'Install it with: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError):
        raise ClusterError(f"No Dask scheduler answers at {address}.", "Give it as in tcp://host:8786.") from None
    if not _has_this_version(client):
        client.close()
        raise ClusterError(
            f"The cluster has no workers, or its scheduler or some workers lack Methylsift {VERSION}.",
            "Install it on each, and start them.",
        )
    return client


def _has_this_version(client: "Client") -> bool:
    workers = client.run(_version, on_error="return").values()
    try:
        return bool(workers) and all(each == VERSION for each in (*workers, client.run_on_scheduler(_version)))
    except ImportError:
        return False


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    """joblib's own hangs on a job that Dask gave up, cannot be cancelled, and skips a cluster of one thread."""

    def __init__(self, client: "Client") -> None:
        super().__init__(client=client)
        self._jobs: list[Future[Any]] = []

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, int(super().effective_n_jobs(n_jobs)))

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Future[Any]:
        job: Future[Any] = super().submit(func, callback)
        job.add_done_callback(lambda _: callback(job.exception()) if job.exception() else None)
        self._jobs.append(job)
        return job

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, BaseException):
            raise out
        return super().retrieve_result_callback(out)

    def watch_for_cancel(self) -> None:
        try:
            while self.client.status == "running":
                checkpoint()
                time.sleep(SECONDS_BETWEEN_LOOKS)
        except Exception as cancelled:
            for job in list(self._jobs):
                with suppress(InvalidStateError):  # it has just finished
                    job.set_exception(cancelled)


def _map(address: str, work: Callable[..., Any], shared: Any, tasks: Sequence[Any], progress: Progress) -> list[Any]:
    with _connect(address) as client:
        from distributed import KilledWorker

        # A partial names this module first, and only importing it lets an installed copy find `core`.
        # A task's result, unlike scattered data, is made again if the worker that holds it dies.
        held, backend = client.submit(partial(_same, shared), pure=False), _Backend(client)
        try:
            with Parallel(-1, backend, return_as="generator", batch_size=1) as pool:
                results = pool(delayed(partial(_run, work))(held, task) for task in tasks)
                Thread(target=copy_context().run, args=[backend.watch_for_cancel], daemon=True).start()
                return gathered(results, len(tasks), progress)
        except KilledWorker:
            raise ClusterError("A job stopped every worker that tried it.", "Give the workers more memory.") from None
        except (CancelledError, OSError):
            raise ClusterError(f"The cluster at {address} stopped answering.", "Start it, and run again.") from None


def _version() -> str:
    return VERSION


def _same(shared: Any) -> Any:
    return shared


def _run(work: Callable[..., Any], shared: Any, task: Any) -> Any:
    keep_blas_to_one_thread()
    return work(shared, task, unreported)
