"""`methylsift detect`: the same steps as the pages."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from core.data.counts.listing import files_named_in
from core.data.source import SourceFile
from core.workflow.claims import imbalance_warning, left_out_notes
from core.workflow.detect import claims, genome, results, steps
from core.workflow.detect.batch import set_up
from core.workflow.detect.plan import DetectPlan
from core.workflow.project import Project
from core.workflow.steps import Announce
from core.workflow.stored import file_at, files_at
from methylsift.options import chosen_settings
from methylsift.run import run_to_folder


def run_detect(
    sheet: str,
    matrix: str | None,
    genes: Path | None,
    design_options: Mapping[str, object],
    seed: int | None,
    settings_file: Path | None,
    out: Path,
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

    run_to_folder(DetectPlan, load, results.ALL_STEPS, results.result_files, _report, out)


def _report(analysis: steps.DetectAnalysis) -> Iterator[str]:
    roles, quality, verdict = analysis.plan.roles, analysis.result(steps.QUALITY), analysis.result(steps.VERDICT)
    yield claims.roles_note(roles)
    yield from left_out_notes(roles.left_out)
    yield from claims.file_notes(analysis)
    yield claims.depth_note(quality)
    yield from filter(None, [claims.pooled_controls_warning(roles), claims.empty_samples_warning(quality)])
    yield from map(imbalance_warning, quality.imbalances)
    yield ""
    yield f"Verdict: {verdict.call}. {claims.verdict_note(verdict, roles, quality)}"
    yield from filter(None, [claims.evidence_note(verdict)])
    yield claims.shared_sites_note(analysis.result(steps.SITE_TESTS))
    yield claims.dmps_note(results.counts_table(analysis), verdict)
    if genes := analysis.result(genome.GENES):
        yield genome.genes_note(genes)
    yield claims.people_note(analysis.result(steps.PEOPLE))
