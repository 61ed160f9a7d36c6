"""Small simulated studies, and ways to run them."""

import contextlib
import io
import json
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from core.detection.method import SignalDetection
from core.differences.method import DifferentialMethylation
from core.io.counts.listing import files_named_in
from core.io.source import SourceFile
from core.msspca.contrast import Contrast
from core.msspca.method import MsSpca
from core.pipelines.batch import set_up
from core.pipelines.edits import change_settings
from core.pipelines.loading import CohortSource
from core.pipelines.plan import Plan
from core.pipelines.snapshot import Snapshot
from core.project.project import Project, list_projects
from core.simulation.arrays import simulate_array, simulate_cohort
from core.simulation.counts import Simulation, bismark_table, roles_of, simulate_study
from core.simulation.designs import StudyDesign, simulate_design
from core.study.measurements import Filters, filter_reads
from methylsift.cli.command import main

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests" / "data"
READS = 200
ODD_NAMES = ["<b>x", "$a_b$", "=1+1", "001", "样本"]


def simulated(prefix="S", n_cases=12, n_controls=12, n_cpgs=120, severity=1.5, seed=1):
    """Betas and sheet. All cohorts with the same number of CpGs share one truth."""
    array = simulate_array(n_cpgs, np.random.default_rng(0))
    return simulate_cohort(array, prefix, n_cases, n_controls, severity, np.random.default_rng(seed))


def write_cohort(folder, name, betas, sheet):
    matrix_path, sheet_path = folder / f"{name}.csv", folder / f"{name}_sheet.csv"
    betas.to_csv(matrix_path)
    sheet.to_csv(sheet_path, index=False)
    return matrix_path, sheet_path


def source(folder, name, betas, sheet):
    return source_at(name, *write_cohort(folder, name, betas, sheet))


def source_at(name, matrix, sheet):
    return CohortSource([SourceFile.at(matrix)], SourceFile.at(sheet), name)


def project_of(kind, *sources, case="case", **design):
    set_up(project := Project.create(Plan), kind, sources, {"design": {"case": case, **design}})
    return project


predict_project = partial(project_of, "predict")


def predicting(project):
    return Snapshot.of(project).method(MsSpca)


def detecting(project):
    return Snapshot.of(project).method(SignalDetection)


def finished(project):
    snapshot = Snapshot.of(project)
    for method in (*snapshot.reported, snapshot.method(DifferentialMethylation)):
        method.run(method.main_steps)
    return project


def kept_project():
    """The one that a command left with --keep-project."""
    (listing,) = list_projects()
    return Project.find(Plan, listing.id)


def cohort_of(values, is_case, ages=None, people=None):
    people = np.arange(len(is_case)) if people is None else people
    return Contrast.of_values(values, is_case, people, np.full(len(is_case), np.nan) if ages is None else ages)


def command(*arguments):
    """Exit code, standard output and standard error of `methylsift`."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["methylsift", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            return stop.code, out.getvalue(), err.getvalue()


def installed_in(site):
    """The wheel's files, in a folder of their own."""
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--quiet"]
    subprocess.run([*pip, "--target", site, ROOT], check=True)
    return site


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text("utf-8"))


def folder_contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


ARRAY_STUDIES = {
    "blood_hnscc": "case",
    "blood_ra_100": "RA",
    "cervix_cin3_farkas": "precursor",
    "colon_tcga_siteA6": "tumour",
    "colon_tcga_siteAA": "tumour",
    "kidney_kirp_27k": "tumour",
    "liver_hcc": "tumour",
}


def array_files(shared, study):
    folder = shared / "data" / "arrays" / study
    return next(folder.glob("*.csv.gz")), folder / "samples.csv"


def write_counts(folder, **design):
    """Bismark files of a small simulated study; returns the sheet's path."""
    study = simulate_study(Simulation(**{"n_sites": 2000, "changed_share": 0.05} | design))
    folder.mkdir(exist_ok=True)
    sheet = study.sheet.assign(file=study.sheet.index + ".cov")
    for row, name in enumerate(sheet["file"]):
        bismark_table(study.counts, row).to_csv(folder / name, sep="\t", header=False, index=False)
    sheet.to_csv(folder / "samples.csv", index_label="sample")
    return folder / "samples.csv"


def counts_source(folder):
    sheet = SourceFile.at(folder / "samples.csv")
    return CohortSource(files_named_in(sheet, folder), sheet)


def detect_project(folder, case="case", **settings):
    set_up(project := Project.create(Plan), "detect", [counts_source(folder)], settings | {"design": {"case": case}})
    return project


def simulated_reads(**design):
    study = simulate_study(Simulation(**design))
    return filter_reads(study.counts, Filters()), roles_of(study.sheet)


def change(project, design=None, **settings):
    change_settings(project, lambda now: replace(now, design=replace(now.design, **design or {}), **settings))
    return project.read_plan().settings


def write_as(kind, folder, levels, sheet):
    """The same levels as one matrix or as count files. Returns the data's path and the sheet's."""
    folder.mkdir(exist_ok=True)
    if kind == "matrix":
        return write_cohort(folder, folder.name, levels, sheet)
    positions = levels.index.str.extract(r"(\d+)", expand=False).astype(int) * 10 + 5
    chromosomes = levels.index.str.extract(r"(\D+)", expand=False)
    for sample in levels:
        methylated = (levels[sample].to_numpy() * READS).round()
        columns = [chromosomes, positions, positions, 100 * methylated / READS, methylated, READS - methylated]
        rows = pd.DataFrame(dict(enumerate(columns))).dropna().astype({4: int, 5: int})
        rows.to_csv(folder / f"{sample}.cov", sep="\t", header=False, index=False)
    sheet.to_csv(folder / "samples.csv", index=False)
    return folder, folder / "samples.csv"


def run_method(method, training, *options, test=None):
    """Each cohort is its data's path and its sheet's."""
    if method == "predict":
        cohorts = [*training, *(["--test", *test] if test else [])]
    else:
        cohorts = [
            training[1],
            "--matrix",
            training[0],
            *(["--test", test[1], "--test-matrix", test[0]] if test else []),
        ]
    return command(method, *cohorts, *options)


def designed(**design):
    """The sheet and betas of a simulated study, as `methylsift.differences` takes them."""
    study = simulate_design(StudyDesign(**{"n_sites": 400} | design))
    return study.sheet, study.betas


def write_designed(folder, name="study", **design):
    """The paths of its matrix and its sheet."""
    sheet, betas = designed(**design)
    return write_cohort(folder, name, betas.T.round(4), sheet.reset_index())


def against_r(name):
    """The sheet and betas of a simulated study in tests/data/r/designs, and R's results."""
    sheet, betas, expected = (
        DATA / "r" / "designs" / f"{name}_{each}" for each in ("sheet.csv", "betas.csv.gz", "expected.csv")
    )
    return pd.read_csv(sheet, index_col=0), pd.read_csv(betas, index_col=0).T, pd.read_csv(expected)


def assert_as_in_r(table, expected, *columns):
    keys = list(expected.columns.intersection(["contrast", "site"]))
    found = expected[keys].merge(table.astype(dict.fromkeys(keys, str)), how="left")
    for column in ("coefficient", "statistic", "p", *columns):
        np.testing.assert_allclose(
            found[column], expected[column], rtol=2e-4, atol=1e-5 * (column != "p"), err_msg=column
        )
