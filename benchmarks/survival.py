"""All of `methylsift differences` on a simulated survival study, against a loop of R's coxph.

python -m benchmarks.survival FOLDER [CPGS [PEOPLE]]

The loop runs on 5,000 CpGs that are already in memory, and its time is scaled up.
"""

import gzip
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import measure, simulated_once
from core.report.formats import csv_chunks
from core.simulation.designs import StudyDesign, simulate_design

CPGS_IN_LOOP = 5000
COXPH = f"""
suppressMessages(library(survival))
sheet <- read.csv("samples.csv")
betas <- as.matrix(read.csv("betas.csv.gz", row.names = 1, nrows = {CPGS_IN_LOOP}))
m <- log2(betas / (1 - betas))
fit <- function(x) coef(summary(coxph(Surv(time, event) ~ x + age + strata(plate), sheet)))[1, ]
cat(system.time(apply(m, 1, fit))[["elapsed"]] / nrow(m))
"""


def write_study(folder: Path, n_cpgs: int, n_people: int) -> None:
    study = simulate_design(StudyDesign(n_people, share_with_event=0.5, effect=0.3, n_sites=n_cpgs))
    with gzip.open(folder / "betas.csv.gz", "wb", compresslevel=6) as file:
        file.writelines(csv_chunks(study.betas.T.round(4).reset_index(names="cpg")))
    study.sheet.to_csv(folder / "samples.csv")


def main(home: Path, n_cpgs: int = 200_000, n_people: int = 200) -> None:
    folder = simulated_once(home / f"survival_{n_cpgs}_{n_people}", write_study, n_cpgs, n_people)
    files = folder / "betas.csv.gz", folder / "samples.csv"
    ours = measure(home, "differences", *files, "--phenotype", "time", "--event", "event")
    theirs = n_cpgs * float(subprocess.check_output(["Rscript", "-e", COXPH], cwd=folder, text=True))
    print(f"All of differences: {ours} The loop of coxph: {theirs:.0f} s. Ratio: {theirs / ours.seconds:.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
