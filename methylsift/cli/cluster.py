"""Sending independent jobs to the user's Dask cluster, whose workers have this version of Methylsift."""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import TYPE_CHECKING, Any

from core import VERSION
from core.errors import ClusterError
from core.parallel import gathered, one_blas_thread, use_cluster
from core.progress import Progress, checkpoint, unreported
from core.report.commands import command_line

if TYPE_CHECKING:
    from distributed import Client, Future

SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_LOOKS = 0.05


def use_scheduler(address: str) -> None:
    """Connects once now, so that a wrong address fails before the long work."""
    _connect(address).close()
    use_cluster(partial(_map, address))


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        install = command_line([sys.executable, "-m", "pip", "install", "distributed"])
        raise ClusterError("--scheduler needs Dask.", f"Install it with: {install}") from None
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


def _map(address: str, work: Callable[..., Any], shared: Any, tasks: Sequence[Any], progress: Progress) -> list[Any]:
    with _connect(address) as client:
        from distributed import KilledWorker

        # A partial names this module first, and only importing it lets an installed copy find `core`.
        # A task's result, unlike scattered data, is made again if the worker that holds it dies.
        held = client.submit(partial(_same, shared), pure=False)
        try:
            jobs = [client.submit(partial(_run, work, task), held, pure=False) for task in tasks]
            return gathered(map(_result, jobs), len(tasks), progress)
        except KilledWorker:
            raise ClusterError("A job stopped every worker that tried it.", "Give the workers more memory.") from None
        except (CancelledError, OSError):
            raise ClusterError(f"The cluster at {address} stopped answering.", "Start it, and run again.") from None


def _result(job: "Future[Any]") -> Any:
    """Waits in short spells, so that Cancel is heard."""
    while not job.done():
        checkpoint()
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return job.result()


def _version() -> str:
    return VERSION


def _same(shared: Any) -> Any:
    return shared


@one_blas_thread()
def _run(work: Callable[..., Any], task: Any, shared: Any) -> Any:
    return work(shared, task, unreported)
