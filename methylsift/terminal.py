"""Progress and messages in the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from core import progress
from core.workflow.steps import Announce


@contextmanager
def progress_bars() -> Iterator[Announce]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("", total=1)

        def announce(title: str) -> progress.Progress:
            bars.reset(task, description=title)
            return lambda done: bars.update(task, completed=done)

        yield announce
