"""Setting up a whole prediction at once: from the command line, or from the demo's files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, repeat

from core.errors import InputError
from core.io import limits
from core.io.matrices.reader import MatrixOptions
from core.io.source import SourceFile
from core.phrases import listed, quoted
from core.project.project import Project
from core.project.stored import SAMPLE_DATA
from core.study.assembly import needs_phenotype_column, propose_design
from core.workflow.exports import validated
from core.workflow.predict.plan import (
    CohortSource,
    PredictPlan,
    PredictSettings,
    load_cohort,
    load_study,
    with_cohort,
)
from core.workflow.predict.results import ALL_STEPS
from core.workflow.steps import Analysis, Announce, unannounced

DEMO_FOLDER = SAMPLE_DATA / "predict"
DEMO_COHORTS = {
    "precursor_a": "Simulated precursor lesions A",
    "future_cases": "Simulated future cases",
    "precursor_b": "Simulated precursor lesions B",
    "cancer": "Simulated cancer",
}


def set_up(
    project: Project[PredictPlan],
    sources: Sequence[CohortSource],
    chosen: Mapping[str, object],
    chosen_design: Mapping[str, object],
    *,
    settings_file: str = "",
    name: str = "",
    announce: Announce = unannounced,
) -> None:
    """Load the training cohort and the tests. Columns that were not chosen are found by name."""

    chosen = dict(chosen)
    readings = validated(list[MatrixOptions], chosen.pop("reading", []), settings_file)

    def edit(plan: PredictPlan) -> PredictPlan:
        for source, reading in zip(sources, chain(readings, repeat(MatrixOptions())), strict=False):
            plan = with_cohort(project.data, plan, replace(source, reading=reading), announce)
        proposed = asdict(propose_design(load_cohort(project.data, plan.cohorts[0]).sheet))
        settings = validated(PredictSettings, {**chosen, "design": {**proposed, **chosen_design}}, settings_file)
        if settings.permutations > limits.PERMUTATIONS:
            raise InputError(
                f"{settings.permutations:,} permutations would never finish.",
                f"Ask for at most {limits.PERMUTATIONS:,}; 99 or 999 are usual.",
            )
        study = load_study(project.data, plan.cohorts, settings.design)
        for number, test in enumerate(study.tests, 1):
            if needs_phenotype_column(test, settings.design, number, study.groups):
                raise InputError(
                    f"The test cohort {quoted(test.name)} has no column {quoted(settings.design.phenotype)}; it has "
                    f"{listed(test.sheet.columns, 12)}.",
                    "Say which holds its labels with --test-phenotype COLUMN, once for each --test, or give none.",
                )
        return replace(plan, settings=settings)

    project.change(edit, name_if_new=name or sources[0].name)


def build_demo(project: Project[PredictPlan], announce: Announce = unannounced) -> None:
    sources = [
        CohortSource(
            name,
            [SourceFile.at(DEMO_FOLDER / f"{stem}_betas.csv.gz")],
            SourceFile.at(DEMO_FOLDER / f"{stem}_samples.csv"),
        )
        for stem, name in DEMO_COHORTS.items()
    ]
    set_up(project, sources, {}, {"case": "case"}, name="Demo: simulated cervical cohorts", announce=announce)
    Analysis.of(project).run(ALL_STEPS, announce)
