"""`methylsift read`: what the Data pages would make of a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from core.errors import InputError
from core.io.matrices.reader import MatrixOptions
from core.project.out_folder import OutFolder
from core.project.stored import files_at
from core.workflow.inspection import understand
from methylsift.cli.run import progress_bars

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 6


def run_read(place: str, layout: str, overrides: Mapping[str, Any], out: Path | None) -> None:
    folder = OutFolder(out.parent if out else Path(), ".methylsift-tables")
    with progress_bars() as announce:
        sources = files_at(place, announce)
        if out and any(out.resolve() == source.path.resolve() for source in sources):
            raise InputError("--out would overwrite the file being read.", "Choose another name.", file=out.name)
        if out:
            folder.check(lambda name: name == out.name)
        found = understand(sources, layout, MatrixOptions(**overrides), announce("Reading"))
    preview = found.table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].to_string(index=False, float_format="{:.4g}".format)
    click.echo("\n".join([*found.notes, "", preview]))
    if out:
        folder.write({out.name: found.table}, keep_earlier=True)
