"""Regions found and false, where each person's noise drifts along the genome. DSS runs beside, if R has it.

python -m benchmarks.regions [STUDIES]
python -m benchmarks.regions speed       from counts in memory to regions, site tests included
"""

import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd

from core.differences.method import DifferentialMethylation
from core.differences.settings import DifferencesSettings
from core.scratch import scratch_folder
from core.simulation.counts import SITES_PER_REGION, SimulatedStudy, Simulation, simulate_study, study_of, write_study

DESIGN = Simulation(n_sites=50_000, depth=15, changed_share=0.02, penetrance=1, wander=0.5)
SCENARIOS = {
    "5 against 5": DESIGN,
    "5 against 5, changes of 0.25": replace(DESIGN, effect=0.25),
    "5 against 5, 4 of a cluster's 10 sites change": replace(DESIGN, changed_sites=4),
    "3 against 3": replace(DESIGN, n_cases=3, n_controls=3),
    "5 against 5, no true change": replace(DESIGN, changed_share=0),
}
DSS = """
suppressMessages(library(DSS))
sheet <- read.csv("samples.csv")
read <- function(file) with(read.delim(file, header = FALSE), data.frame(chr = V1, pos = V2, N = V5 + V6, X = V5))
groups <- split(sheet$sample, sheet$group)
counts <- makeBSseqData(lapply(sheet$file, read), sheet$sample)
took <- system.time(found <- callDMR(DMLtest(counts, groups$case, groups$control, smoothing = TRUE, ncores = 1)))
cat("\\n", took[["elapsed"]])
write.csv(data.frame(chrom = found$chr, start = found$start, end = found$end), "dss.csv", row.names = FALSE)
"""


def our_regions(study: SimulatedStudy) -> pd.DataFrame:
    return DifferentialMethylation(study_of(study.counts, study.sheet), DifferencesSettings()).regions.table


def dss_regions(study: SimulatedStudy) -> pd.DataFrame:
    return timed_dss(study)[0]


def timed_dss(study: SimulatedStudy) -> tuple[pd.DataFrame, float]:
    with scratch_folder() as folder:
        write_study(study, folder)
        printed = subprocess.run(["Rscript", "-e", DSS], cwd=folder, check=True, capture_output=True).stdout
        found = pd.read_csv(folder / "dss.csv") if (folder / "dss.csv").stat().st_size > 5 else pd.DataFrame()
        return found, float(printed.split()[-1])


def speed() -> None:
    our_regions(simulate_study(DESIGN))  # loads the kernels
    study = simulate_study(replace(DESIGN, n_sites=300_000))
    started = time.perf_counter()
    our_regions(study)
    ours = time.perf_counter() - started
    theirs = timed_dss(study)[1]
    print(f"Methylsift: {ours:.2f} s. DMLtest with smoothing and callDMR: {theirs:.1f} s. Ratio: {theirs / ours:.0f}")


def score(study: SimulatedStudy, regions: pd.DataFrame) -> tuple[float, float, int]:
    """The share of planted regions that are touched, that of the listed which touch none, and their number."""
    changed = np.flatnonzero(study.shifts)
    sites = study.counts.sites.table(changed)
    touches = np.zeros((len(regions), len(changed)), bool)
    for row, (chromosome, start, end) in enumerate(regions.filter(["chrom", "start", "end"]).to_numpy()):
        touches[row] = (sites["chrom"] == chromosome) & sites["pos"].between(start, end)
    found = pd.Series(touches.any(axis=0)).groupby(changed // SITES_PER_REGION).any()
    return found.mean() if len(found) else np.nan, (~touches.any(axis=1)).sum() / max(len(regions), 1), len(regions)


def has_dss() -> bool:
    loading = ["Rscript", "-e", "library(DSS)"]
    return bool(shutil.which("Rscript")) and not subprocess.run(loading, check=False, capture_output=True).returncode


def main(n_studies: int = 20) -> None:
    methods = {"Methylsift": (our_regions, n_studies)} | ({"DSS": (dss_regions, 3)} if has_dss() else {})
    for name, design in SCENARIOS.items():
        for method, (find, count) in methods.items():
            studies = (simulate_study(replace(design, seed=seed)) for seed in range(count))
            found, false, listed = np.mean([score(study, find(study)) for study in studies], axis=0)
            print(
                f"{name}, {method}, {count} studies: {found:.1%} found, {false:.1%} false, {listed:.2f} listed",
                flush=True,
            )


if __name__ == "__main__":
    speed() if sys.argv[1:] == ["speed"] else main(*map(int, sys.argv[1:]))
