"""The one seam for parallel work."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from core.progress import Progress

Task = TypeVar("Task")
Result = TypeVar("Result")


def parallel_map(work: Callable[[Task], Result], tasks: Sequence[Task], progress: Progress) -> list[Result]:
    """Run on all cores, keeping the order. Threads suffice because the hot loops release the GIL."""
    _keep_blas_to_one_thread()
    results: list[Result] = []
    with Parallel(n_jobs=-1, prefer="threads", return_as="generator") as pool:
        running = pool(delayed(work)(task) for task in tasks)
        for result in running:
            results.append(result)
            try:
                progress(len(results) / len(tasks))
            except Exception as cancellation:
                running.throw(cancellation)  # so that joblib drops the queued tasks
    return results


@cache
def _keep_blas_to_one_thread() -> None:
    # Never restored: another project's job may be running in this process.
    import scipy.linalg  # noqa: F401  (its own BLAS must be loaded to be limited)

    threadpool_limits(1)
