"""Small simulated studies, and ways to run them."""

import contextlib
import io
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from core.io.counts.listing import files_named_in
from core.io.source import SourceFile
from core.project.project import Project
from core.simulation.arrays import simulate_array, simulate_cohort
from core.simulation.counts import Simulation, bismark_table, simulate_study
from core.study.contrast import Cohort
from core.study.measurements import Filters, filter_reads
from core.study.roles import CountDesign, assign_roles
from core.workflow.detect import batch as detect_batch
from core.workflow.detect.plan import DetectPlan
from core.workflow.methods import method_of
from core.workflow.predict.batch import set_up
from core.workflow.predict.plan import CohortSource, PredictPlan
from core.workflow.steps import Analysis
from methylsift.cli.command import main

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests" / "data"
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
    return CohortSource(name, [SourceFile.at(matrix)], SourceFile.at(sheet))


def predict_project(*sources, case="case", **design):
    project = Project.create(PredictPlan)
    set_up(project, sources, {}, {"case": case, **design})
    return project


def cohort_of(values, is_case, ages=None, people=None):
    n_cpgs, n_samples = values.shape
    return Cohort(
        name="simulated",
        cpgs=np.array([f"c{row:05d}" for row in range(n_cpgs)]),
        values=values.astype(np.float32),
        sheet=pd.DataFrame(index=[f"s{column:03d}" for column in range(n_samples)]),
        phenotype=None,
        is_case=is_case,
        is_control=~is_case,
        ages=np.full(n_samples, np.nan) if ages is None else ages,
        people=np.arange(n_samples) if people is None else people,
        named_people=np.arange(n_samples),
        left_out={},
    )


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


def detect_project(folder, case="case", **settings):
    project = Project.create(DetectPlan)
    sheet = SourceFile.at(folder / "samples.csv")
    detect_batch.set_up(project, files_named_in(sheet, folder), sheet, settings, {"case": case})
    return project


def simulated_reads(**design):
    study = simulate_study(Simulation(**design))
    return filter_reads(study.counts, Filters()), assign_roles(study.sheet, CountDesign(case="case"))


def change(project, design=None, **settings):
    before = Analysis.of(project)
    new_design = replace(before.plan.settings.design, **design or {})
    method_of(before).change_settings(project, replace(before.plan.settings, design=new_design, **settings))
    return project.read_plan().settings
