"""`methylsift detect`: the same steps as the pages."""

from collections.abc import Mapping
from pathlib import Path

from core.io.counts.listing import files_named_in
from core.io.source import SourceFile
from core.project.project import Project
from core.project.stored import file_at, files_at
from core.workflow.detect import genome
from core.workflow.detect.batch import set_up
from core.workflow.detect.plan import DetectPlan
from core.workflow.steps import Announce
from methylsift.cli.options import chosen_settings
from methylsift.cli.run import Output, run_to_folder


def run_detect(
    sheet: str,
    matrix: str | None,
    genes: Path | None,
    design_options: Mapping[str, object],
    seed: int | None,
    settings_file: Path | None,
    output: Output,
) -> None:
    chosen, design = chosen_settings(settings_file, {"seed": seed}, design_options)

    def load(project: Project[DetectPlan], announce: Announce) -> None:
        sheet_file = file_at(sheet, announce)
        files = (
            files_at(matrix, announce, but=sheet_file) if matrix else files_named_in(sheet_file, sheet_file.path.parent)
        )
        set_up(project, files, sheet_file, chosen, design, settings_file=str(settings_file or ""), announce=announce)
        if genes:
            genome.set_annotation(project, SourceFile.at(genes), announce)

    run_to_folder("detect", load, output)
