"""The simulation study's steps. Its results are kept like a project's, in a folder of their own."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import pandas as pd

from core.io.source import SourceFile
from core.phrases import counted
from core.project.project import Project, private_folder
from core.scratch import scratch_folder
from core.simulation.counts import Simulation, simulate_study, write_study
from core.simulation.studies import paper_table, power_table
from core.workflow.detect.batch import set_up
from core.workflow.detect.plan import DetectPlan
from core.workflow.steps import Analysis, Announce, Step, unannounced


@dataclass(frozen=True)
class SimulationPlan:
    kind: ClassVar[str] = "simulation"

    design: Simulation = field(default_factory=Simulation)
    repeats: int = 5

    def stored_keys(self) -> set[str]:
        return set()


def analysis_of(plan: SimulationPlan) -> Analysis[SimulationPlan]:
    return Analysis(Project(private_folder("simulations"), SimulationPlan), plan)


POWER: Step[SimulationPlan, pd.DataFrame] = Step(
    "power",
    "Simulating and analysing the studies",
    pd.DataFrame,
    lambda analysis, progress: power_table(analysis.plan.design, analysis.plan.repeats, progress),
    lambda analysis: analysis.plan,
)
PAPER_TABLE: Step[SimulationPlan, pd.DataFrame] = Step(
    "paper_table",
    "Redoing the paper's Table 1",
    pd.DataFrame,
    lambda analysis, progress: paper_table(analysis.plan.design.n_sites, analysis.plan.design.seed, progress),
    lambda analysis: (analysis.plan.design.n_sites, analysis.plan.design.seed),
)


def load_simulated(project: Project[DetectPlan], design: Simulation, announce: Announce = unannounced) -> None:
    """Through Bismark files, as a real study would come."""
    with scratch_folder(project.folder) as scratch:
        sheet = write_study(simulate_study(design), scratch)
        files = [replace(SourceFile.at(path), is_upload=True) for path in sorted(scratch.glob("*.gz"))]
        name = f"Simulated: {design.n_cases} cases, {design.n_controls} controls, {design.changed_share:.0%} changed"
        set_up(project, files, SourceFile.at(sheet), {}, {"case": "case"}, name=name, announce=announce)


def with_design(table: pd.DataFrame, design: Simulation) -> pd.DataFrame:
    names = ("n_cases", "n_controls", "n_reference", "n_sites", "depth", "effect", "changed_share")
    return table.assign(**{name: getattr(design, name) for name in names})


def power_note(table: pd.DataFrame, design: Simulation) -> str:
    changed = f"{design.changed_share:.0%} of regions changed by {design.effect:g}"
    return (
        f"Design: {design.n_cases} cases, {design.n_controls} controls, {counted(design.n_reference, 'reference')}, "
        f"{design.depth:g} reads per site and {changed if design.changed_share else 'no true change'}. "
        f"{_outcome(table, design)}"
    )


def _outcome(table: pd.DataFrame, design: Simulation) -> str:
    mean, verdicts = (
        table.mean(numeric_only=True),
        f"{(table['verdict'] == 'signal').sum()} of {len(table)} simulated studies",
    )
    if design.changed_share:
        return (
            f"The verdict is “signal” in {verdicts}. Shared sites find {mean['power']:.0%} of the changed sites, and "
            f"{mean['false_share']:.0%} of those found are false. One case's DMPs find {mean['dmp_power']:.0%}, with "
            f"{mean['dmp_false_share']:.0%} false."
        )
    return (
        f"Nothing differs between these groups, and the verdict is “signal” in {verdicts}. Yet a case has "
        f"{mean['dmps_per_case']:,.0f} DMPs, and classifying sites as published reaches an accuracy of up to "
        f"{table['site_accuracy_with_log_p'].fillna(0).max():.0%}. The classifier learns whose site it is, and "
        "profits when one group has more rows; neither says anything about a new person."
    )
