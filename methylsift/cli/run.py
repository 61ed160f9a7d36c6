"""Running a method, or a saved project, into a folder of result files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from core import progress
from core.errors import InputError
from core.figures.look import Format
from core.io.arrays.bundles import are_raw, manifests_among
from core.io.source import SourceFile
from core.pipelines import projects
from core.pipelines.batch import set_up
from core.pipelines.estimates import check_memory, estimate
from core.pipelines.gene_files import add_features, add_gene_sets, split_features, with_genes
from core.pipelines.places import source_at
from core.pipelines.plan import MethodKind, Plan, StudyProject
from core.pipelines.score_files import with_scores
from core.pipelines.settings_file import overridden, read_toml
from core.pipelines.site_files import with_cell_table, with_mask_list
from core.pipelines.snapshot import Snapshot
from core.progress import Announce
from core.project.project import Project
from core.project.store import writing_to
from core.report import published_notes
from core.report.bundle import result_files, will_write
from core.report.out_folder import OutFolder
from core.report.story import findings_of
from core.report.study_files import ASSAY_FILES
from core.report.upgrade_notes import upgrade_note
from core.scratch import delete_folder, scratch_folder

COHORT_TABLES = ("cohort_aucs.csv", "cohort_overlaps.csv")


def run_method(
    kind: MethodKind,
    cohorts: Sequence[tuple[str | None, str]],
    *,
    names: Sequence[str],
    settings: Path | None,
    genes: Sequence[Path],
    out: Path,
    figures: Sequence[Format],
    keep_project: bool,
    compare_cohorts: bool = False,
    gene_sets: Sequence[Path] = (),
    features: Sequence[str] = (),
    scores: Sequence[str] = (),
    mask_list: Path | None = None,
    cell_table: Path | None = None,
    **options: Any,
) -> None:
    """Load the cohorts into a new project, run a method, and write its result files.

    Each cohort is its data and its sheet. `options` are named as the settings that they override.
    """
    check_paired("--test-phenotype", options.get("test_phenotypes", ()), len(cohorts) - 1)
    kinds, feature_files = split_features(features)
    options["features"] = list(kinds) if features else None
    given = {name: value for name, value in options.items() if value is not False and value != ()}
    chosen = overridden(
        read_toml(SourceFile.at(settings)) if settings else {},
        given,
        str(settings or ""),
        needs_case=kind == "detect",
    )
    further = list(COHORT_TABLES) if compare_cohorts else []
    if chosen.get("assay_files"):
        further += ASSAY_FILES
    if scores:
        further += published_notes.FILE_NAMES
    if genes and kind not in ("predict", "explore"):
        further.append("genes.csv")
    if gene_sets:
        further.append("enrichment.csv")
    if features:
        further.append("features.csv")
    gene_files = list(map(SourceFile.at, genes))
    OutFolder(out).check(will_write([kind], figures, further))
    with _new_project(is_kept=keep_project) as project:
        with progress_bars() as announce:
            named = zip(cohorts, chain(names, repeat("")), strict=False)
            sources = [replace(source_at(data, sheet, announce), name=name) for (data, sheet), name in named]
            if manifests := manifests_among(gene_files):  # IDAT files may need it to be read at all
                sources = [
                    replace(each, files=[*each.files, *manifests]) if are_raw(each.files) else each for each in sources
                ]

            def with_own_files(plan: Plan) -> Plan:
                plan = with_genes(project, replace(plan, compares_cohorts=compare_cohorts), kind, gene_files, announce)
                plan = with_mask_list(project, plan, SourceFile.at(mask_list)) if mask_list else plan
                plan = with_scores(project, plan, scores)
                return with_cell_table(project, plan, SourceFile.at(cell_table)) if cell_table else plan

            set_up(
                project,
                kind,
                sources,
                chosen,
                announce,
                settings_file=str(settings or ""),
                before_checks=with_own_files,
            )
            if gene_sets and not Snapshot.of(project).genes.are_known:
                raise InputError("Gene sets need the sites' genes.", "Give --genes too.")
            add_gene_sets(project, list(map(SourceFile.at, gene_sets)))
            add_features(project, feature_files)
            (method := Snapshot.of(project).method_of(kind)).check_options()
            if compare_cohorts and not method.groups.case:
                raise InputError("--compare-cohorts is for two groups.", "Leave it out, or name the case.")
        _write_results(project, figures, out)


@contextmanager
def _new_project(*, is_kept: bool) -> Iterator[StudyProject]:
    """One that is to be kept goes too if its files are refused: it would have no name, and so never be listed."""
    with scratch_folder() as scratch:
        project = Project.create(Plan, None if is_kept else scratch)
        try:
            yield project
        finally:
            if is_kept and not project.name:
                delete_folder(project.folder)


def run_export(place: Path, figures: Sequence[Format], out: Path) -> None:
    """Finish a saved project's analyses, and write its result files."""
    with scratch_folder() as scratch:
        project = projects.saved_project(place, scratch)
        if reason := (snapshot := Snapshot.of(project)).why_not_ready:
            raise InputError(f"The project is not ready. {reason}", "Open it in the app to finish it.", file=place.name)
        further = [*COHORT_TABLES * snapshot.plan.compares_cohorts, *ASSAY_FILES * snapshot.settings.assay_files]
        OutFolder(out).check(will_write(snapshot.reported_kinds, figures, further))
        _write_results(project, figures, out)
        if snapshot.plan.upgraded_from:
            click.echo(upgrade_note(snapshot.plan.upgraded_from))


def check_paired(option: str, values: Sequence[str], n_tests: int) -> None:
    """Raise InputError unless an option is given once for each --test, or not at all."""
    if values and len(values) != n_tests:
        raise InputError(f"{option} and --test do not pair up.", "Give it once for each --test, in their order.")


def _write_results(project: StudyProject, figures: Sequence[Format], out: Path) -> None:
    snapshot = Snapshot.of(project)
    if figures:
        snapshot.settings.look.check_sizes()
    unfinished = [method for method in snapshot.reported if method.pending(snapshot.steps_to_report(method))]
    for method in unfinished:
        check_memory(method)
    with writing_to(out), scratch_folder(out):
        pass  # a folder that cannot be written should fail before the long work
    with progress_bars() as announce:
        for method in unfinished:
            click.echo(estimate(method).note)
            method.run(snapshot.steps_to_report(method), announce)
        OutFolder(out).write(result_files(snapshot, figures, progress=announce("Writing the results")))
    click.echo("\n".join(findings_of(snapshot.reported)))
    click.echo(f"\nResult files are in {out}")


@contextmanager
def progress_bars() -> Iterator[Announce]:
    """A context that gives a function to announce each task. Its bar is drawn on stderr, in a terminal only."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("", total=1)

        def announce(title: str) -> progress.Progress:
            bars.reset(task, description=title)
            return lambda done: bars.update(task, completed=done)

        yield announce
