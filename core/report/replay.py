"""The command that redoes a run, and the sheets that it needs."""

import pandas as pd

from core.io.names import without_folders
from core.method import Method
from core.msspca.method import MsSpca
from core.pipelines.plan import CohortFiles, Plan
from core.pipelines.private_parts import free_text_columns
from core.pipelines.snapshot import Snapshot
from core.project.stored import StoredFile
from core.report.commands import command_line, launch_words
from core.study.study import cohort_id


def sheet_name(number: int) -> str:
    """The name of the file that holds a cohort's sheet as it was used."""
    return f"test{number}_samples_as_used.csv" if number else "samples_as_used.csv"


def sheets_as_used(snapshot: Snapshot, kind: str) -> dict[str, pd.DataFrame]:
    """The sheets that a replay needs, by file name: each sample's file and cells, but for free text.

    Signal detection always needs them, and the other analyses only where the sheet was typed or edited in the app.
    """
    sheets = {}
    for number, (files, loaded) in enumerate(zip(snapshot.plan.cohorts, snapshot.loaded, strict=True)):
        if kind == "detect" or _was_typed(files):
            names = pd.Series(
                without_folders([each.file.name for each in files.counts]), [each.sample for each in files.counts]
            )
            sheet = loaded.sheet.drop(columns=["sample", "file", *free_text_columns(snapshot, number)], errors="ignore")
            sheet.insert(0, "file", _place(snapshot.plan, number, files.data_files) if files.matrix else names)
            sheets[sheet_name(number)] = sheet.reset_index(names="sample")
    return sheets


def replay_command(snapshot: Snapshot, method: Method, folder: str) -> str:
    """The command that redoes a method's run from the user's files and settings.toml.

    `folder` holds the method's result files.
    """
    plan = snapshot.plan
    words = [*launch_words(), method.kind]
    cohorts = plan.cohorts[: 1 if method.kind == "explore" else None]
    for number, files in enumerate(cohorts):
        data = _place(plan, number, files.data_files)
        sheet = folder + sheet_name(number)
        if method.kind != "detect" and not _was_typed(files):
            sheet = _place(plan, number, [files.sheet]) if files.sheet else "none"
        if number:
            words.append("--test")
        words += [sheet] if method.kind == "detect" else [data, sheet]
        if method.kind == "detect" and (folder or plan.cohorts[1:]):  # else the files simply lie beside the sheet
            words += ["--test-matrix" if number else "--matrix", data]
    words += [word for files in cohorts for word in ("--cohort-name", files.name)]
    for genes in filter(None, [plan.probe_genes] if method.kind == "predict" else [plan.probe_genes, plan.annotation]):
        if genes.originals[0].is_held:  # or it lay among the IDAT files
            words += ["--genes", genes.name]
    for option, own in (("--mask-list", plan.mask_list), ("--cell-table", plan.cell_table)):
        words += [option, own.name] if own else []
    for table, file in zip(snapshot.known.scores, plan.scores, strict=True):
        words += ["--score", file.name if file.originals else table.name]
    if method.kind not in ("predict", "explore"):
        words += [word for file in plan.gene_sets for word in ("--gene-sets", file.name)]
    if method.kind == "differences":
        words += [word for file in plan.feature_files for word in ("--features", file.name)]
    if isinstance(method, MsSpca) and method.is_done(MsSpca.cohort_comparison):
        words.append("--compare-cohorts")
    return command_line([*words, "--settings", f"{folder}settings.toml", "--out", f"replay/{folder}".rstrip("/")])


def _was_typed(files: CohortFiles) -> bool:
    return bool(files.sheet and not files.sheet.originals)


def _place(plan: Plan, number: int, files: list[StoredFile]) -> str:
    """A lone file goes by its name. Several, and those whose names repeat, go in a folder named after the cohort."""
    first, *others = (each.name for file in files for each in file.originals)
    if others:
        return f"{cohort_id(number)}/"
    (name,) = without_folders([first])
    return f"{cohort_id(number)}/{name}" if [file.name for file in plan.files].count(first) > 1 else name
