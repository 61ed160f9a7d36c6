"""Running every step in a project that lasts for one command."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from core import progress
from core.workflow.exports import write_files
from core.workflow.methods import METHODS
from core.workflow.project import Project
from core.workflow.report.bundle import result_files
from core.workflow.steps import Analysis, Announce


def run_to_folder(kind: str, load: Callable[[Project[Any], Announce], None], out: Path, formats: Sequence[Any]) -> None:
    method = METHODS[kind]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        project = Project.create(method.plan_type, Path(scratch))
        with progress_bars() as announce:
            load(project, announce)
            write_files({}, out)  # a folder that cannot be written should fail before the long work
            analysis = Analysis.of(project)
            analysis.run(method.steps, announce)
            write_files(result_files(analysis, formats, progress=announce("Writing the results")), out)
        story = method.story(analysis)
        click.echo(
            "\n".join([*story.sample_flow, *story.quality, "", *story.verdict, "", f"Result files are in {out}"])
        )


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
