"""Setting up a whole project at once: from the command line, or from simulated files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from core.errors import InputError
from core.io.kinds import are_count_files
from core.io.sheet import read_sheet
from core.phrases import listed, quoted
from core.pipelines.loading import CohortSource, store_cohort
from core.pipelines.plan import MethodKind, Plan, StudyProject
from core.pipelines.settings_file import layout_name, settings_for, validated
from core.pipelines.site_files import annotated, with_own_manifest
from core.pipelines.snapshot import Snapshot, load_cohort
from core.progress import Announce, unannounced
from core.project.migrations import is_detection_of_format_1, pooled_controls
from core.study.design import check_outcome
from core.study.matrix import MatrixOptions
from core.study.study import Study


def set_up(
    project: StudyProject,
    kind: MethodKind,
    sources: Sequence[CohortSource],
    chosen: Mapping[str, Any],
    announce: Announce = unannounced,
    *,
    settings_file: str = "",
    name: str = "",
    before_checks: Callable[[Plan], Plan] = lambda plan: plan,
) -> None:
    """Loads every cohort under settings that are shaped like settings.toml. Nothing is left for a user to answer."""
    pools_controls = is_detection_of_format_1(chosen)
    chosen = dict(chosen)
    reading = chosen.pop("reading", [])
    readings = validated(
        list[MatrixOptions], [reading] if isinstance(reading, dict) else reading, settings_file, "reading"
    )
    layouts = validated(dict[str, str], chosen.pop("layouts", {}), settings_file, "layouts")
    layout = validated(str, chosen.pop("layout", ""), settings_file, "layout")
    if (sheet_file := sources[0].sheet) and are_count_files(
        sources[0].files, layout
    ):  # reading whole genomes takes minutes
        sheet = read_sheet(sheet_file)
        design = settings_for(sheet, chosen, settings_file, needs_outcome=kind != "explore").design
        if not (design.excluded or pools_controls):
            check_outcome(sheet, design, sheet_file.name)

    def edit(plan: Plan) -> Plan:
        for number, source in enumerate(sources):
            prefix = layout_name(number, "")
            own = {sample.removeprefix(prefix): each for sample, each in layouts.items() if sample.startswith(prefix)}
            source = replace(
                source, layout=layout, layouts=own, reading=readings[number] if readings[number:] else source.reading
            )
            plan = plan.with_cohort(
                number, store_cohort(project.data, source, plan.cohorts, announce, is_training=number == 0)
            )
        sheet = load_cohort(project.data, plan.cohorts[0]).sheet
        plan = replace(
            plan, settings=settings_for(sheet, chosen, settings_file, needs_outcome=kind != "explore"), methods=(kind,)
        )
        plan = annotated(project.data, plan, plan.settings.annotation, announce)
        plan = before_checks(with_own_manifest(project.data, plan, sources[0].files))
        if pools_controls:
            plan = plan.with_design(controls=tuple(pooled_controls(sheet, asdict(plan.settings.design))))
        check_test_labels(Snapshot(project, plan).method_of(kind).study)
        return plan

    project.change(edit, name_if_new=lambda plan: name or plan.cohorts[0].name)


def check_test_labels(study: Study) -> None:
    """Raise InputError if a test sheet seems to hold labels, but not in the training cohort's column."""
    for number, test in enumerate(study.tests, 1):
        if study.lacks_phenotype_column(number):
            raise InputError(
                f"The test cohort {quoted(test.name)} has no column {quoted(study.design.phenotype)}; it has "
                f"{listed(test.sheet.columns, 12)}.",
                "Say which holds its labels with --test-phenotype COLUMN, once for each --test, or give none.",
            )
