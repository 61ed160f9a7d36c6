"""`methylsift predict`: the same steps as the pages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from core.io.names import cohort_name
from core.io.source import SourceFile
from core.project.project import Project
from core.project.stored import file_at, files_at
from core.workflow.predict.batch import set_up
from core.workflow.predict.biology import set_probe_genes
from core.workflow.predict.cohorts import COHORTS
from core.workflow.predict.plan import CohortSource, PredictPlan
from core.workflow.steps import Announce
from methylsift.cli.options import chosen_settings
from methylsift.cli.run import Output, run_to_folder


def run_predict(
    cohorts: Sequence[Sequence[str]],
    names: Sequence[str],
    design_options: Mapping[str, object],
    options: Mapping[str, object],
    genes: Path | None,
    settings_file: Path | None,
    compare_cohorts: bool,
    output: Output,
) -> None:
    chosen, design = chosen_settings(settings_file, options, design_options)

    def load(project: Project[PredictPlan], announce: Announce) -> None:
        sources = [_source(matrix, sheet, announce) for matrix, sheet in cohorts]
        sources[: len(names)] = [replace(each, name=name) for each, name in zip(sources, names, strict=False)]
        set_up(project, sources, chosen, design, settings_file=str(settings_file or ""), announce=announce)
        if genes:
            set_probe_genes(project, SourceFile.at(genes), announce)

    run_to_folder("predict", load, output, [COHORTS] if compare_cohorts else [])


def _source(matrix: str, sheet: str, announce: Announce) -> CohortSource:
    sheet_file = None if sheet == "none" else file_at(sheet, announce)
    return CohortSource(cohort_name(matrix), files_at(matrix, announce, but=sheet_file), sheet_file)
