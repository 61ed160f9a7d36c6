"""The one seam for parallel work."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import cache
from typing import Any, Protocol, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from core import memory
from core.progress import Progress, checkpoint, part, unreported

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")


class Cluster(Protocol):
    def __call__(
        self, work: Callable[..., Any], shared: Any, tasks: Sequence[Any], progress: Progress
    ) -> list[Any]: ...


_cluster: Cluster | None = None


def use_cluster(cluster: Cluster | None) -> None:
    global _cluster
    _cluster = cluster


@cache
def core_count() -> int:
    return int(cpu_count())


def parallel_map(
    work: Callable[[Task], Result], tasks: Sequence[Task], progress: Progress = unreported, *, bytes_each: int = 0
) -> list[Result]:
    """Run on all cores, or on as many as memory allows, keeping the order.

    Threads suffice because the hot loops release the GIL.
    """
    keep_blas_to_one_thread()

    def run(task: Task) -> Result:
        checkpoint()
        return work(task)

    n_fitting = int(memory.free_bytes() / 2 / bytes_each) if bytes_each else len(tasks)
    n_threads = max(min(core_count(), len(tasks), n_fitting), 1)
    context = copy_context()
    with Parallel(n_threads, require="sharedmem", return_as="generator") as pool:
        return gathered(pool(delayed(context.copy().run)(run, task) for task in tasks), len(tasks), progress)


def map_independent(
    work: Callable[[Shared, Task, Progress], Result], shared: Shared, tasks: Sequence[Task], progress: Progress
) -> list[Result]:
    """Long jobs that each use every core: one after another here, or side by side on the user's cluster."""
    if _cluster and tasks:
        return _cluster(work, shared, tasks, progress)
    return [work(shared, task, part(progress, index, len(tasks))) for index, task in enumerate(tasks)]


def gathered(running: Any, count: int, progress: Progress) -> list[Any]:
    results = []
    for result in running:
        results.append(result)
        try:
            progress(len(results) / count)
        except Exception as cancellation:
            running.throw(cancellation)  # so that joblib drops the queued tasks
    return results


@cache
def keep_blas_to_one_thread() -> None:
    """Its sums depend on its threads. Never restored: another project's job may be running in this process."""
    import scipy.linalg  # noqa: F401  (its own BLAS must be loaded to be limited)

    threadpool_limits(1)
