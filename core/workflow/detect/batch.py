"""Setting up a whole detection at once: from the command line, or from the demo's files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from core.io.counts.listing import files_named_in
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.project.project import Project
from core.project.stored import SAMPLE_DATA
from core.study.roles import assign_roles
from core.workflow.detect.genome import set_annotation
from core.workflow.detect.loading import propose_design, with_files
from core.workflow.detect.people import roles_of
from core.workflow.detect.plan import DetectPlan, DetectSettings
from core.workflow.detect.results import ALL_STEPS
from core.workflow.exports import validated
from core.workflow.steps import Analysis, Announce, unannounced


def set_up(
    project: Project[DetectPlan],
    files: Sequence[SourceFile],
    sheet: SourceFile,
    chosen: Mapping[str, object],
    chosen_design: Mapping[str, object],
    *,
    settings_file: str = "",
    name: str = "",
    announce: Announce = unannounced,
) -> None:
    """The design is checked first, because reading whole genomes takes minutes."""
    table = read_sheet(sheet)
    design = {**asdict(propose_design(table)), **chosen_design}
    settings = validated(DetectSettings, {**chosen, "design": design}, settings_file)
    assign_roles(table, settings.design, sheet.name)

    def edit(plan: DetectPlan) -> DetectPlan:
        loaded = with_files(project.data, replace(plan, settings=settings), files, sheet, announce)
        assign_roles(loaded.sheet, settings.design, sheet.name)
        roles_of(Analysis(project, loaded))
        return loaded

    project.change(edit, name_if_new=name or sheet.name)


def build_demo(project: Project[DetectPlan], announce: Announce = unannounced) -> None:
    sheet = SourceFile.at(SAMPLE_DATA / "detect" / "samples.csv")
    files = files_named_in(sheet, sheet.path.parent)
    set_up(project, files, sheet, {}, {"case": "case"}, name="Demo: simulated bisulfite study", announce=announce)
    set_annotation(project, SourceFile.at(sheet.path.parent / "simulated_genes.bed"), announce)
    Analysis.of(project).run(ALL_STEPS, announce)
