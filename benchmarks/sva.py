"""Surrogate variables of a simulated 27K study, their count included, against R's sva."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.grid import simulated_study
from core.parallel import one_blas_thread
from core.preprocessing.preparation import fit_preparation
from core.preprocessing.sva import fit_surrogates

R = """
suppressMessages(library(sva))
people <- read.table("people.txt")
values <- matrix(readBin("values", "double", file.size("values") / 8), ncol = nrow(people), byrow = TRUE)
took <- system.time(found <- sva(values, model.matrix(~ V1 + V2, people), matrix(1, nrow(people))))
cat("\\n", found$n.sv, took[["elapsed"]])
"""


@one_blas_thread()
def main() -> None:
    values, is_case, ages = simulated_study()
    filled = fit_preparation(values).fill(values)
    started = time.perf_counter()
    count = fit_surrogates(filled, is_case, ages, seed=0).effects.shape[1]
    ours = time.perf_counter() - started
    with tempfile.TemporaryDirectory() as folder:
        filled.astype(float).tofile(Path(folder) / "values")
        np.savetxt(Path(folder) / "people.txt", np.column_stack([is_case, ages]))
        their_count, theirs = subprocess.check_output(["Rscript", "-e", R], cwd=folder, text=True).split()[-2:]
    print(
        f"Methylsift: {ours:.2f} s, {count} variables. R: {theirs} s, {their_count}. Ratio: {float(theirs) / ours:.0f}"
    )


if __name__ == "__main__":
    main()
