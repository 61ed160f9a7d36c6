"""`methylsift score`."""

from collections.abc import Sequence
from pathlib import Path

import click

from core.data.source import SourceFile
from core.scoring.model_file import read_model
from core.scoring.new_samples import score_files
from core.workflow.exports import write_files
from core.workflow.scoring import calls_note, model_note
from core.workflow.stored import files_at
from methylsift.run import progress_bars


def run_score(model_file: Path, places: Sequence[str], out: Path) -> None:
    model = read_model(SourceFile.at(model_file))
    with progress_bars() as announce:
        sources = [source for place in places for source in files_at(place, announce)]
        scores = score_files(model, sources, announce("Scoring"))
    write_files({"scores.csv": scores}, out)
    click.echo(f"{model_note(model)}\n{calls_note(scores, model.card.groups)}\nThe scores are in {out / 'scores.csv'}")
