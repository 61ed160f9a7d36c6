"""Seconds for every step and feature, on a small and a large simulated study of each kind.

python -m benchmarks.features FOLDER [NAME...]
"""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import methylsift
from benchmarks.arrays import write_cohorts
from benchmarks.genomes import write_genome
from benchmarks.measure import simulated_once
from core.detection.method import SignalDetection
from core.msspca.method import MsSpca
from core.pipelines import projects
from core.pipelines.batch import set_up
from core.pipelines.demos import SIMULATED_DESIGN
from core.pipelines.estimates import estimate
from core.pipelines.places import source_at
from core.pipelines.plan import MethodKind, Plan
from core.pipelines.snapshot import METHODS, Snapshot
from core.project.project import Project
from core.report.bundle import Download, report_bytes
from core.report.formats import model_bytes

STUDIES: dict[str, tuple[MethodKind, int, int]] = {
    "small-array": ("predict", 20_000, 30),
    "large-array": ("predict", 400_000, 60),
    "small-counts": ("detect", 50_000, 4),
    "large-counts": ("detect", 3_000_000, 8),
}
SHUFFLES = 2
LEAST_SECONDS_SHOWN = 0.3


def timed(name: str, work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    if (seconds := time.perf_counter() - started) >= LEAST_SECONDS_SHOWN:
        print(f"  {name}: {seconds:.1f}", flush=True)
    return seconds


def time_study(home: Path, kind: MethodKind, n_sites: int, per_group: int) -> None:
    if kind == "predict":
        folder = simulated_once(home / f"array_{n_sites}_{per_group}", write_cohorts, n_sites, per_group)
        cohorts = [(str(folder / f"{name}.csv"), str(folder / f"{name}_samples.csv")) for name in ("train", "test")]
        sources, new_samples = [source_at(*each) for each in cohorts], folder / "test.csv"
    else:
        folder = simulated_once(home / f"genome_{n_sites}_{per_group}", write_genome, n_sites, per_group)
        sources, new_samples = [source_at(None, str(folder / "samples.csv"))], folder / "case01.cov"
    project = Project.create(Plan, None)
    timed("loading", partial(set_up, project, kind, sources, SIMULATED_DESIGN))
    snapshot = Snapshot.of(project)
    for method in (snapshot.method(METHODS[kind]), snapshot.method(METHODS["differences"])):
        steps = method.pending(method.main_steps)
        seconds = sum(timed(step.name, partial(analysis.run, [step])) for analysis, step in steps)
        print(f"  ALL OF {method.kind}: {seconds:.1f} (estimated: {estimate(method).seconds:.1f})")
    method = snapshot.method(METHODS[kind])
    assert isinstance(method, MsSpca | SignalDetection)
    assert method.model
    timed("report", partial(report_bytes, snapshot))
    timed("Prepare everything", lambda: Download(snapshot).download)
    (model := home / "model.zip").write_bytes(model_bytes(method.model))
    timed("scoring", lambda: methylsift.load_model(model).score(new_samples))
    timed("exporting", partial(projects.export_project, project))
    for step in method.all_steps():
        timed(step.name, partial(method.run, [step]))
    if kind == "predict":
        for name, changes in (("with SVA", {"sva": True}), (f"{SHUFFLES} shuffles", {"permutations": SHUFFLES})):
            other = Snapshot(project, replace(snapshot.plan, settings=replace(snapshot.settings, **changes)))
            changed = other.method(METHODS[kind])
            timed(
                f"{name} (estimated in all: {estimate(changed).seconds:.0f})", partial(changed.run, changed.main_steps)
            )


def main(home: Path, names: list[str]) -> None:
    os.environ["METHYLSIFT_HOME"] = str(home / "features")
    for name in names or STUDIES:
        print(name, STUDIES[name][1:])
        time_study(home, *STUDIES[name])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
