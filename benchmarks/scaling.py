"""How much more CPU ten times the samples, groups or batches take, on simulated data.

python -m benchmarks.scaling [FOLDER]     with no folder, Differences alone
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import methylsift
from benchmarks import arrays, genomes

N_CPGS = 27_578
N_SITES = 200_000
FEW_CPGS = 300
DESIGNS = {
    "200 to 2,000 samples": ({"n": 200}, {"n": 2000}),
    "the same in pairs": ({"n": 200, "per_person": 2}, {"n": 2000, "per_person": 2}),
    "5 to 50 groups": ({"n_groups": 5}, {"n_groups": 50}),
    "5 to 50 batches": ({"n_batches": 5}, {"n_batches": 50}),
}


def cpu_of_differences(n: int = 500, per_person: int = 1, n_groups: int = 2, n_batches: int = 1) -> float:
    rng = np.random.default_rng(0)
    numbers = np.arange(n)
    codes = {"group": numbers % n_groups, "patient": numbers // per_person, "batch": numbers // 2 % n_batches}
    names = pd.Index([f"S{each}" for each in numbers], name="sample")
    sheet = ("N" + pd.DataFrame(codes, names).astype(str)).assign(age=rng.integers(20, 80, n)[codes["patient"]])
    betas = pd.DataFrame(rng.beta(5, 5, (n, FEW_CPGS)), names, [f"cg{each:08d}" for each in range(FEW_CPGS)])
    started = time.process_time()
    methylsift.differences(sheet, betas, case="N1" if n_groups == 2 else None)
    return time.process_time() - started


def time_differences() -> None:
    cpu_of_differences(100)  # loads the kernels
    for name, designs in DESIGNS.items():
        few, many = (cpu_of_differences(**each) for each in designs)
        print(f"differences, {name}: {many / few:.1f} times")


def time_commands(home: Path) -> None:
    few, many = (arrays.run(home, N_CPGS, per_group) for per_group in (50, 500))
    print(f"predict: {many.cpu_seconds / few.cpu_seconds:.1f} times")
    few, many = (genomes.run(home, N_SITES, per_group)[1] for per_group in (6, 60))
    print(f"detect: {many.cpu_seconds / few.cpu_seconds:.1f} times")


if __name__ == "__main__":
    time_differences()
    if sys.argv[1:]:
        time_commands(Path(sys.argv[1]))
