"""All of `methylsift differences` on a simulated gzipped matrix, against R's fread and limma alone.

python -m benchmarks.differences FOLDER [CPGS [SAMPLES]]

limma fits sites with gaps one by one, so the matrix is tried with and without missing values.
"""

import gzip
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import methylsift
from benchmarks.measure import measure, simulated_once
from core.adjustment.individuals import Individuals
from core.adjustment.terms import fit_terms
from core.differences.site_tests import compare_sites
from core.outcomes.two_groups import TwoGroups
from core.report.formats import csv_chunks
from core.sheet.column_types import variables_of
from core.simulation.arrays import simulate_array, simulate_cohort
from core.study.matrix import Matrix
from core.study.measurements import Levels

COVARIATES = ["age", "batch"]
LIMMA = """
suppressMessages({library(data.table); library(limma)})
setDTthreads(0)
sheet <- read.csv("samples.csv")
betas <- pmin(pmax(as.matrix(fread("betas.csv.gz"), rownames = 1), 0.001), 0.999)
m <- log2(betas / (1 - betas))
cat(system.time(eBayes(lmFit(m, model.matrix(~ phenotype + age + factor(batch), sheet))))[["elapsed"]])
"""


def write_matrix(folder: Path, n_cpgs: int, n_samples: int, has_gaps: int) -> None:
    rng = np.random.default_rng(0)
    betas, sheet = simulate_cohort(simulate_array(n_cpgs, rng), "S", n_samples // 2, n_samples // 2, 0.2, rng)
    betas = betas if has_gaps else betas.fillna(0.5)
    with gzip.open(folder / "betas.csv.gz", "wb", compresslevel=6) as file:
        file.writelines(csv_chunks(betas.reset_index()))
    sheet.to_csv(folder / "samples.csv", index=False)


def time_fit(folder: Path) -> float:
    """Adjusted and crude tests, with the differences in betas."""
    betas = methylsift.read(folder / "betas.csv.gz").T
    sheet = pd.read_csv(folder / "samples.csv", index_col=0, dtype=str)
    matrix = Matrix(betas.index.to_numpy(str), tuple(betas.columns), np.ascontiguousarray(betas), True, ())
    is_case = sheet["phenotype"].eq("case").to_numpy()
    terms = fit_terms(
        Individuals.of(np.arange(len(sheet)), TwoGroups.of(is_case)), variables_of(sheet), dict.fromkeys(COVARIATES, "")
    )
    compare_sites(measured := Levels(matrix, matrix.samples), terms)  # loads the kernels
    started = time.perf_counter()
    compare_sites(measured, terms)
    return time.perf_counter() - started


def compare(home: Path, folder: Path) -> None:
    adjust = [word for name in COVARIATES for word in ("--adjust", name)]
    files = folder / "betas.csv.gz", folder / "samples.csv"
    ours = measure(home, "differences", *files, "--case", "case", *adjust).seconds
    started = time.perf_counter()
    their_fit = float(subprocess.check_output(["Rscript", "-e", LIMMA], cwd=folder, text=True))
    theirs = time.perf_counter() - started
    print(f"All of differences: {ours:.1f} s. fread and limma: {theirs:.1f} s. Ratio: {theirs / ours:.2f}")
    our_fit = time_fit(folder)
    print(f"The fit: {our_fit:.2f} s. lmFit and eBayes: {their_fit:.2f} s. Ratio: {their_fit / our_fit:.1f}")


def main(home: Path, n_cpgs: int = 200_000, n_samples: int = 200) -> None:
    for has_gaps, name in enumerate(("full_matrix", "matrix")):
        print("With missing values" if has_gaps else "With none missing")
        compare(home, simulated_once(home / f"{name}_{n_cpgs}_{n_samples}", write_matrix, n_cpgs, n_samples, has_gaps))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
