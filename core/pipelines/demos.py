"""Projects of simulated data: the demos, and a study of the user's design."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import pandas as pd
from filelock import FileLock, Timeout

from core import VERSION
from core.home import home_folder
from core.io.counts.listing import files_named_in
from core.io.sheet import read_sheet
from core.io.source import SourceFile
from core.pipelines.batch import set_up
from core.pipelines.gene_files import add_gene_sets, set_genes
from core.pipelines.loading import CohortSource
from core.pipelines.plan import MethodKind, Plan, StudyProject
from core.pipelines.score_files import add_scores
from core.pipelines.snapshot import Snapshot
from core.progress import Announce, checkpoint, unannounced
from core.project.archive import copy_into
from core.project.home import private_folder
from core.project.jobs import latest_job, start_job
from core.project.project import MANIFEST, Project
from core.scratch import delete_folder, scratch_folder
from core.simulation.counts import Simulation, simulate_study, write_study
from core.simulation.demo_studies import STUDIES

SAMPLE_DATA = Path(__file__).resolve().parents[2] / "sample_data"
ARRAY_COHORTS = {
    "precursor_a": "Simulated precursor lesions A",
    "future_cases": "Simulated future cases",
    "precursor_b": "Simulated precursor lesions B",
    "cancer": "Simulated cancer",
}
COUNT_COHORTS = {"training": "Simulated bisulfite study", "test": "Simulated test cohort"}
NAMES = {
    "predict": "Demo: simulated cervical cohorts",
    "detect": "Demo: simulated bisulfite study",
    "subtypes": "Demo: simulated subtypes",
    "survival": "Demo: simulated survival",
    "visits": "Demo: simulated trial",
}
REPORTED: dict[str, tuple[MethodKind, ...]] = {
    "predict": ("differences", "predict"),
    "detect": ("differences", "detect"),
    "subtypes": ("differences", "explore", "predict"),
    "survival": ("differences", "predict"),
    "visits": ("differences",),
}
GENES = {
    "predict": ("predict/simulated_probes.csv.gz", "predict/simulated_genes.bed"),
    "detect": ("detect/simulated_genes.bed",),
}
GENE_SETS = {"predict": "predict/simulated_gene_sets.gmt", "detect": "detect_later/simulated_gene_sets.gmt"}
SIMULATED_DESIGN = {"design": {"case": "case"}}


def build_demo(project: StudyProject, name: str, announce: Announce = unannounced) -> None:
    """Fill a project with a demo's study and its genes, unless it has them, and run the analyses."""
    if not project.read_plan().gene_sets:
        if name in STUDIES:
            _load_simulated_array(project, name, announce)
        else:
            sources = _array_cohorts() if name == "predict" else _count_cohorts()
            set_up(project, cast(MethodKind, name), sources, SIMULATED_DESIGN, announce, name=NAMES[name])
        for file in GENES.get(name, GENES["predict"]):
            set_genes(project, "differences", _shipped(file), announce)
        project.change(lambda plan: replace(plan, methods=REPORTED[name]))
        add_gene_sets(project, [_shipped(GENE_SETS.get(name, GENE_SETS["predict"]))])
    for method in Snapshot.of(project).reported:
        method.run(method.main_steps, announce)


def _load_simulated_array(project: StudyProject, name: str, announce: Announce) -> None:
    probes = pd.read_csv(SAMPLE_DATA / GENES["predict"][0]).sort_values(["chrom", "pos"])
    study = STUDIES[name](list(probes["cpg"]))
    with scratch_folder(project.folder) as scratch:

        def saved(table: pd.DataFrame, stem: str, *, index: bool = True) -> SourceFile:
            table.to_csv(path := scratch / f"simulated_{stem}.csv", index=index)
            return replace(SourceFile.at(path), is_upload=True)

        files = [saved(study.betas.round(3), name)], saved(study.sheet, "samples")
        source = CohortSource(*files, NAMES[name].removeprefix("Demo: ").capitalize())
        set_up(project, "differences", [source], {"design": study.design}, announce, name=NAMES[name])
        if study.clock is not None:
            add_scores(project, [saved(study.clock, "clock", index=False)], announce)


def open_demo(project: StudyProject, name: str, announce: Announce = unannounced) -> None:
    """Make a new project a copy of a finished demo. That is worked out once, and kept in the data directory."""
    stop_preparing()
    finished = _finished(name, announce)
    copy_into(project.folder, finished, Snapshot.of(finished).finished(), with_manifest=False)
    project.change(lambda _: finished.read_plan(), name_if_new=lambda _: NAMES[name])


def _finished(name: str, announce: Announce) -> StudyProject:
    folder = private_folder("demos") / f"{name}-{VERSION}"
    lock = FileLock(folder.parent / f"{name}.lock")
    while not lock.is_locked:  # another tab, or the background, is at it
        checkpoint()
        with suppress(Timeout):
            lock.acquire(timeout=0.1)
    try:
        for old in folder.parent.glob(f"{name}-*"):
            if old != folder or not ((old / MANIFEST).is_file() and Project(old, Plan).read_plan().gene_sets):
                delete_folder(old)
        build_demo(
            project := Project(folder, Plan) if folder.exists() else Project.create(Plan, folder), name, announce
        )
    finally:
        lock.release()
    return project


def prepare_in_background(names: Sequence[str]) -> None:
    """Start working out the demos, so that they open at once."""
    start_job(home_folder() / "demos", "demos", partial(_prepare, names))


def _prepare(names: Sequence[str], announce: Announce) -> None:
    for name in names:
        _finished(name, announce)


def stop_preparing() -> None:
    """Leave the processor to the user's own work. What has been worked out of the demos is kept."""
    if job := latest_job(home_folder() / "demos"):
        job.cancel()


def _shipped(name: str) -> SourceFile:
    return SourceFile.at(SAMPLE_DATA / name)


def _array_cohorts() -> list[CohortSource]:
    return [
        CohortSource([_shipped(f"predict/{stem}_betas.csv.gz")], _shipped(f"predict/{stem}_samples.csv"), name)
        for stem, name in ARRAY_COHORTS.items()
    ]


def _count_cohorts() -> list[CohortSource]:
    files = {path.name.removesuffix(".cov.gz"): SourceFile.at(path) for path in SAMPLE_DATA.glob("detect*/*.cov.gz")}
    sheets = {name: _shipped(f"detect_later/{stem}.csv") for stem, name in COUNT_COHORTS.items()}
    return [
        CohortSource([files[sample] for sample in read_sheet(sheet)["sample"]], sheet, name)
        for name, sheet in sheets.items()
    ]


def load_simulated(project: StudyProject, design: Simulation, announce: Announce = unannounced) -> None:
    """Simulate a study, and load it through Bismark files, as a real one would come."""
    with scratch_folder(project.folder) as scratch:
        sheet = replace(SourceFile.at(write_study(simulate_study(design), scratch)), is_upload=True)
        files = [replace(file, is_upload=True) for file in files_named_in(sheet, scratch)]
        name = f"Simulated: {design.n_cases} cases, {design.n_controls} controls, {design.changed_share:.0%} changed"
        set_up(project, "detect", [CohortSource(files, sheet, name)], SIMULATED_DESIGN, announce)
