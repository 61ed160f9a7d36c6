"""Running every step in a project that lasts for one command."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from core import progress
from core.workflow.exports import write_files
from core.workflow.project import Plan, Project
from core.workflow.steps import Analysis, Announce, Step


def run_to_folder(
    plan_type: type[Plan],
    load: Callable[[Project[Plan], Announce], None],
    steps: Sequence[Step[Plan, Any]],
    result_files: Callable[[Analysis[Plan]], Mapping[str, bytes]],
    report: Callable[[Analysis[Plan]], Iterable[str]],
    out: Path,
) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        project = Project.create(plan_type, Path(scratch))
        with progress_bars() as announce:
            load(project, announce)
            write_files({}, out)  # a folder that cannot be written should fail before the long work
            analysis = Analysis.of(project)
            analysis.run(steps, announce)
        write_files(result_files(analysis), out)
        click.echo("\n".join([*report(analysis), "", f"Result files are in {out}"]))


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
