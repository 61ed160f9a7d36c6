"""Running every step for one command."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from core import progress
from core.figures.look import Format
from core.project.out_folder import OutFolder
from core.project.project import Project
from core.project.store import writing_to
from core.report.bundle import result_files
from core.scratch import scratch_folder
from core.workflow.methods import METHODS
from core.workflow.steps import Analysis, Announce, Step


@dataclass(frozen=True)
class Output:
    folder: Path
    figure_formats: Sequence[Format]
    keep_project: bool
    names: Sequence[str] = ()
    """Of the files that only some runs write, those that this one will."""


def run_to_folder(
    kind: str, load: Callable[[Project[Any], Announce], None], output: Output, further: Sequence[Step[Any, Any]] = ()
) -> None:
    method = METHODS[kind]
    folder = OutFolder(output.folder)
    names = {*method.file_names, *output.names}
    figures = re.compile(
        rf"figures/(captions\.txt|({method.figure_names}|panels)\.(csv|{'|'.join(output.figure_formats)}))"
    )
    folder.check(lambda name: name in names or (output.figure_formats and figures.fullmatch(name)))
    with scratch_folder() as scratch:
        project = Project.create(method.plan_type, None if output.keep_project else scratch)
        with progress_bars() as announce:
            load(project, announce)
            (needs := method.estimate(analysis := Analysis.of(project))).check()
            if output.figure_formats:
                analysis.plan.settings.look.check_sizes()
            with writing_to(output.folder), scratch_folder(output.folder):
                pass  # a folder that cannot be written should fail before the long work
            click.echo(needs.note)
            analysis.run([*method.steps, *further], announce)
            files = result_files(analysis, output.figure_formats, progress=announce("Writing the results"))
            folder.write(files)
        story = method.story(analysis)
    click.echo("\n".join([*story.sample_flow, *story.quality, "", *story.verdict]))
    click.echo(f"\nResult files are in {output.folder}")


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
