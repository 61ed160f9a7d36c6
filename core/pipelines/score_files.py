"""Bringing published scores, and the user's own tables of weights, into a study."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from core.errors import InputError
from core.io import limits
from core.io.arrays import packages
from core.io.probes import SITE_ID
from core.io.source import SourceFile
from core.io.weights import read_published, read_weights
from core.phrases import joined, listed, numbered, quoted
from core.pipelines.plan import Plan, StudyProject
from core.pipelines.snapshot import Snapshot, load_cohort
from core.progress import Announce, unannounced
from core.project.stored import keep
from core.study.published_scores import ScoreTable
from core.study.study import LoadedCohort

ALL = "all"
Wanted = str | PathLike[str] | SourceFile


def read_scores(wanted: Iterable[Wanted], training: LoadedCohort) -> list[tuple[ScoreTable, list[SourceFile]]]:
    """The scores that are asked for by name or as files, each with its file if it is the user's.

    Raises InputError if the data cannot give one. “all” passes over the published scores that they have no CpG of.
    """
    found: list[tuple[ScoreTable, list[SourceFile]]] = []
    for each in wanted:
        if not training.are_betas:
            raise InputError(
                "A clock or score needs betas, and these values were transformed.",
                "Load the betas.",
                file=training.data_file,
            )
        name = str(each).casefold().replace("-", "_")
        if name == ALL:
            tables = list(map(read_published, packages.SCORES))
            measured = [table for table in tables if _n_measured(table, training)]
            found += [(table, []) for table in measured or [_checked(tables[0], training)]]
        elif name in packages.SCORES:
            found.append((_checked(read_published(name), training), []))
        elif isinstance(each, SourceFile) or Path(each).is_file():
            source = each if isinstance(each, SourceFile) else SourceFile.at(Path(each))
            found.append((_checked(read_weights(source), training, source.name), [source]))
        else:
            raise InputError(
                f"{quoted(each)} is no published score, and no file.",
                f"Choose among {joined([*packages.SCORES, ALL])}, or give a table of weights.",
            )
    return found


def _n_measured(table: ScoreTable, training: LoadedCohort) -> int:
    return int((training.sites.rows_of(table.ids) >= 0).sum())


def _checked(table: ScoreTable, training: LoadedCohort, file: str = "") -> ScoreTable:
    absent = table.weights.index[training.sites.rows_of(table.ids) < 0]
    if unknown := [each for each in absent if not SITE_ID.fullmatch(each)]:
        raise InputError(
            f"These ids are no CpGs: {listed(unknown)}.", "Write each as in cg00000292 or chr1:10497.", file=file
        )
    if len(absent) == len(table.weights):
        raise InputError(
            f"The data have none of the CpGs of {quoted(table.name)}, such as {listed(absent[:2])}.",
            f"They have sites such as {listed(training.sites.ids(slice(2)))}.",
            file=file,
        )
    return table


def by_name(tables: Iterable[ScoreTable]) -> tuple[ScoreTable, ...]:
    """The scores, each published one once, and with a name of its own for each of the user's."""
    found: dict[str, ScoreTable] = {}
    for table in tables:
        name = table.name if table.paper else numbered(table.name, {*found, *packages.SCORES, "sample", "cohort"})
        found[name] = replace(table, name=name)
    limits.check(len(found), limits.SCORES, "scores", "", "Use fewer.")
    return tuple(found.values())


def with_scores(project: StudyProject, plan: Plan, wanted: Sequence[Wanted]) -> Plan:
    """The plan with these scores, beside those that it has."""
    if not wanted:
        return plan
    old = Snapshot(project, plan).known.scores
    added = read_scores(wanted, load_cohort(project.data, plan.cohorts[0]))
    files = dict(zip((each.name for each in old), plan.scores, strict=True))
    tables = list(old)
    for table, sources in added:
        tables = list(by_name([*tables, table]))
        if tables[-1].name not in files:
            files[tables[-1].name] = keep(project.data, "weights", tables[-1], sources)
    return replace(plan, scores=tuple(files.values()))


def add_scores(project: StudyProject, wanted: Sequence[Wanted], announce: Announce = unannounced) -> None:
    """Add scores to a project, and work them out. “all” first downloads the published ones, if they are not here."""
    if ALL in wanted:
        packages.get("scores", announce)
    project.change(lambda plan: with_scores(project, plan, wanted))
    announce("Working out the scores")
    if not (snapshot := Snapshot.of(project)).why_not("explore"):
        _ = [each.scores for each in snapshot.study.cohorts]


def remove_score(project: StudyProject, name: str) -> None:
    """Take one score out of a project."""

    def edit(plan: Plan) -> Plan:
        pairs = zip(Snapshot(project, plan).known.scores, plan.scores, strict=True)
        return replace(plan, scores=tuple(file for table, file in pairs if table.name != name))

    project.change(edit)
