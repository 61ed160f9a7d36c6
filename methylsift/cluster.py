"""Sending independent jobs to the user's Dask cluster, whose workers have this version of Methylsift."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from joblib import Parallel, delayed, parallel_config

from core import VERSION
from core.errors import InputError
from core.parallel import gathered, keep_blas_to_one_thread, use_cluster
from core.progress import Progress, unreported

if TYPE_CHECKING:
    from distributed import Client

SECONDS_TO_CONNECT = 10


def use_scheduler(address: str) -> None:
    """Connects once now, so that a wrong address fails before the long work."""
    _connect(address).close()
    use_cluster(partial(_map, address))


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask.", 'Install it with: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.", "Give it as in tcp://host:8786.") from None
    answers = client.run(_version, on_error="return").values()
    if not answers or any(answer != VERSION for answer in answers):
        client.close()
        raise InputError(
            f"The cluster has no workers, or some lack Methylsift {VERSION}.", "Install it on each, and start them."
        )
    return client


def _map(address: str, work: Callable[..., Any], shared: Any, tasks: Sequence[Any], progress: Progress) -> list[Any]:
    with _connect(address) as client, parallel_config("dask", client=client):
        # A task's result, unlike scattered data, is made again if the worker that holds it dies.
        held = client.submit(_same, shared, pure=False)
        with Parallel(-1, batch_size=1, return_as="generator") as pool:
            return gathered(pool(delayed(_run)(work, held, task) for task in tasks), len(tasks), progress)


def _version() -> str:
    return VERSION


def _same(shared: Any) -> Any:
    return shared


def _run(work: Callable[..., Any], shared: Any, task: Any) -> Any:
    keep_blas_to_one_thread()
    return work(shared, task, unreported)
