"""All of `methylsift detect` on simulated Bismark files. With no reference, each fold must refit every sample.

python -m benchmarks.genomes FOLDER [SITES...]     12 samples
python -m benchmarks.genomes FOLDER dss            a million sites × 10 samples, against R's DSS
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Run, measure, simulated_once
from core.report.formats import csv_chunks
from core.simulation.counts import Simulation, bismark_table, simulate_study

SIZES = (7_000_000, 28_000_000)
DSS = """
suppressMessages(library(DSS))
sheet <- read.csv("samples.csv")
read <- function(file) with(read.delim(file, header = FALSE), data.frame(chr = V1, pos = V2, N = V5 + V6, X = V5))
counts <- makeBSseqData(lapply(sheet$file, read), sheet$sample)
groups <- split(sheet$sample, sheet$group)
took <- sapply(1:2, function(n) system.time(DMLtest(counts, groups$case, groups$control, ncores = n))[["elapsed"]])
cat("\\n", took)
"""


def write_genome(folder: Path, n_sites: int, per_group: int) -> None:
    study = simulate_study(Simulation(n_cases=per_group, n_controls=per_group, n_sites=n_sites))
    sheet = study.sheet.assign(file=study.sheet.index + ".cov")
    for row, name in enumerate(sheet["file"]):
        _header, *chunks = csv_chunks(bismark_table(study.counts, row), "\t")
        with (folder / name).open("wb") as file:
            file.writelines(chunks)
    sheet.to_csv(folder / "samples.csv", index_label="sample")


def run(home: Path, n_sites: int, per_group: int) -> tuple[Path, Run]:
    folder = simulated_once(home / f"genome_{n_sites}_{per_group}", write_genome, n_sites, per_group)
    found = measure(home, "detect", folder / "samples.csv", "--case", "case")
    print(f"{n_sites:,} sites × {2 * per_group} samples: {found}", flush=True)
    return folder, found


def main(home: Path, words: list[str]) -> None:
    if words == ["dss"]:
        folder, ours = run(home, 1_000_000, 5)
        printed = subprocess.check_output(["Rscript", "-e", DSS], cwd=folder, text=True)
        for cores, theirs in enumerate(map(float, printed.split()[-2:]), 1):
            print(f"DMLtest alone, ncores = {cores}: {theirs:.0f} s. Ratio: {theirs / ours.seconds:.1f}")
        return
    for n_sites in list(map(int, words)) or SIZES:
        run(home, n_sites, 6)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
