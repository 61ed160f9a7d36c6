"""`methylsift predict`: the same steps as the pages."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from core.data.names import cohort_name
from core.data.source import SourceFile
from core.phrases import counted, quoted
from core.workflow.claims import imbalance_warning
from core.workflow.predict import claims, comparison, review, steps
from core.workflow.predict.batch import set_up
from core.workflow.predict.biology import set_probe_genes
from core.workflow.predict.plan import CohortSource, PredictPlan, load_cohort
from core.workflow.predict.results import ALL_STEPS, result_files
from core.workflow.project import Project
from core.workflow.steps import Announce
from core.workflow.stored import file_at, files_at
from methylsift.options import chosen_settings
from methylsift.run import run_to_folder


def run_predict(
    cohorts: Sequence[Sequence[str]],
    design_options: Mapping[str, object],
    options: Mapping[str, object],
    genes: Path | None,
    settings_file: Path | None,
    out: Path,
) -> None:
    chosen, design = chosen_settings(settings_file, options, design_options)

    def load(project: Project[PredictPlan], announce: Announce) -> None:
        sources = [_source(matrix, sheet, announce) for matrix, sheet in cohorts]
        set_up(project, sources, chosen, design, settings_file=str(settings_file or ""), announce=announce)
        if genes:
            set_probe_genes(project, SourceFile.at(genes), announce)

    run_to_folder(PredictPlan, load, (*ALL_STEPS, review.PERMUTATIONS), result_files, _report, out)


def _source(matrix: str, sheet: str, announce: Announce) -> CohortSource:
    sheet_file = None if sheet == "none" else file_at(sheet, announce)
    return CohortSource(cohort_name(matrix), files_at(matrix, announce, but=sheet_file), sheet_file)


def _report(analysis: steps.PredictAnalysis) -> Iterator[str]:
    study, settings = steps.study_of(analysis), analysis.plan.settings
    design = settings.design
    yield f"{quoted(study.groups.case)} against {quoted(study.groups.control)} in column {quoted(design.phenotype)}."
    yield f"Age column: {design.age or 'none'}. Subject column: {design.subject or 'none'}."
    yield claims.cpg_note(study, analysis.result(steps.RANKING))
    results = analysis.result(steps.QUALITY), analysis.result(steps.OUTCOMES), analysis.result(comparison.RIVALS)
    for files, cohort, quality, outcome, rivals in zip(analysis.plan.cohorts, study.cohorts, *results, strict=True):
        yield f"\n{outcome.id}: {counted(len(cohort.samples), 'sample')}"
        loaded = load_cohort(analysis.project.data, files)
        yield " ".join(loaded.matrix.notes)
        yield from claims.sample_notes(loaded, cohort)
        yield from map(imbalance_warning, quality.imbalances)
        yield claims.claim(outcome, quality, study.groups)
        yield claims.score_kind(outcome.selection, settings.frozen)
        yield from filter(None, [comparison.rivals_note(rivals)])
    if settings.permutations:
        yield f"\n{review.permutation_note(analysis)}"
