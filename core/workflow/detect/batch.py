"""Setting up a whole detection at once: from the command line, or from the demo's files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import pandas as pd

from core.data.counts.listing import Listed, list_folder
from core.data.counts.study import assign_roles
from core.workflow.detect.plan import DetectPlan, DetectSettings, propose_design, with_samples
from core.workflow.detect.steps import ALL_STEPS
from core.workflow.exports import validated
from core.workflow.project import Project
from core.workflow.steps import Analysis, Announce, unannounced
from core.workflow.stored import SAMPLE_DATA


def set_up(
    project: Project[DetectPlan],
    found: Sequence[Listed],
    chosen: Mapping[str, object],
    chosen_design: Mapping[str, object],
    *,
    sheet_file: str = "",
    settings_file: str = "",
    name: str = "",
    announce: Announce = unannounced,
) -> None:
    """The design is checked first, because reading whole genomes takes minutes."""
    sheet = pd.DataFrame([each.cells for each in found], [each.sample for each in found], dtype=str).fillna("")
    design = {**asdict(propose_design(sheet)), **chosen_design}
    settings = validated(DetectSettings, {**chosen, "design": design}, settings_file)
    assign_roles(sheet, settings.design, sheet_file)
    project.change(
        lambda plan: replace(with_samples(project.data, plan, found, announce), settings=settings),
        name_if_new=name or sheet_file or found[0].sample,
    )


def build_demo(project: Project[DetectPlan], announce: Announce = unannounced) -> None:
    found = list_folder(SAMPLE_DATA / "detect", None)
    set_up(project, found, {}, {"case": "case"}, name="Demo: simulated bisulfite study", announce=announce)
    Analysis.of(project).run(ALL_STEPS, announce)
