"""The one seam for parallel work."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, Protocol, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from core import memory
from core.progress import Progress, checkpoint, part, unreported

MOST_READING_THREADS = 4
Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")


class Cluster(Protocol):
    """A function that runs `work(shared, task, progress)` elsewhere for each task, and returns the results in order."""

    def __call__(
        self, work: Callable[..., Any], shared: Any, tasks: Sequence[Any], progress: Progress
    ) -> list[Any]: ...


_cluster: Cluster | None = None
_limiting = threading.Lock()
_limits: list[Any] = []
_is_worker = ContextVar("is_worker", default=False)


def use_cluster(cluster: Cluster | None) -> None:
    """Send the jobs of `map_independent` to this cluster from now on; for None, run them here."""
    global _cluster
    _cluster = cluster


@cache
def core_count() -> int:
    """The number of cores that this process may use."""
    return int(cpu_count())


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its own BLAS must be loaded to be limited)

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A context in which BLAS uses one thread.

    BLAS's sums depend on its threads. The setting is the whole process's, so the last to leave restores it.
    """
    with _limiting:
        _limits.append(None if _limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _limiting:
            if first := _limits.pop():
                first.restore_original_limits()


@one_blas_thread()
def parallel_map(
    work: Callable[[Task], Result], tasks: Sequence[Task], progress: Progress = unreported, *, bytes_each: int = 0
) -> list[Result]:
    """Run on all cores, or on as many as memory allows, keeping the order.

    Threads suffice because the hot loops release the GIL.
    """

    def run(task: Task) -> Result:
        checkpoint()
        return work(task)

    n_fitting = int(memory.free_bytes() / 2 / bytes_each) if bytes_each else len(tasks)
    if (n_threads := min(core_count(), len(tasks), n_fitting)) < 2 or _is_worker.get():
        return gathered(map(run, tasks), len(tasks), progress)
    (context := copy_context()).run(_is_worker.set, True)
    # Not joblib's threads, whose polling costs 10 ms a call.
    pool = ThreadPoolExecutor(n_threads)
    try:
        return gathered(pool.map(lambda task: context.copy().run(run, task), tasks), len(tasks), progress)
    finally:
        pool.shutdown(cancel_futures=True)


def streamed_map(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Map on a few threads, in order, over the pieces of a file that is read or written. Few are held at once."""
    if _is_worker.get():
        yield from map(work, tasks)
        return
    n_threads = min(core_count(), MOST_READING_THREADS)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(n_threads) as pool:
        for task in tasks:
            running.append(pool.submit(copy_context().run, work, task))
            if len(running) > n_threads:
                yield running.popleft().result()
        yield from (each.result() for each in running)


def map_independent(
    work: Callable[[Shared, Task, Progress], Result], shared: Shared, tasks: Sequence[Task], progress: Progress
) -> list[Result]:
    """Long jobs that each use every core: one after another here, or side by side on the user's cluster."""
    if _cluster and tasks:
        return _cluster(work, shared, tasks, progress)
    return [work(shared, task, part(progress, index, len(tasks))) for index, task in enumerate(tasks)]


def gathered(running: Iterable[Result], count: int, progress: Progress) -> list[Result]:
    """Collect `count` results into a list, and report progress after each."""
    results = []
    for result in running:
        results.append(result)
        progress(len(results) / count)
    return results
