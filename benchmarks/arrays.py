"""All of `methylsift predict` on simulated arrays of 200 samples, with a test cohort of 200 more.

python -m benchmarks.arrays FOLDER [CPGS...]
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.measure import measure, simulated_once
from core.report.out_folder import OutFolder
from core.simulation.arrays import simulate_array, simulate_cohort

SIZES = (108_125, 865_000)
PER_GROUP = 100
SEVERITY = 0.2


def write_cohorts(folder: Path, n_cpgs: int) -> None:
    array = simulate_array(n_cpgs, rng := np.random.default_rng(0))
    for name in ("train", "test"):
        betas, sheet = simulate_cohort(array, name, PER_GROUP, PER_GROUP, SEVERITY, rng)
        shuffled = betas.iloc[rng.permutation(n_cpgs)].reset_index()
        OutFolder(folder, keeps_earlier=True).write({f"{name}.csv": shuffled, f"{name}_samples.csv": sheet})


def main(home: Path, sizes: list[int]) -> None:
    for n_cpgs in sizes or SIZES:
        folder = simulated_once(home / f"array_{n_cpgs}", write_cohorts, n_cpgs)
        train, test = ([folder / f"{name}.csv", folder / f"{name}_samples.csv"] for name in ("train", "test"))
        seconds, gigabytes = measure(home, "predict", *train, "--case", "case", "--test", *test)
        print(f"{n_cpgs:,} CpGs: {seconds:.0f} s ({1e6 * seconds / n_cpgs:.0f} s per million), {gigabytes:.2f} GB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(int, sys.argv[2:])))
