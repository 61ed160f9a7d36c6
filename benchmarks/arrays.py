"""All of `methylsift predict` on simulated arrays of 200 samples, with a test cohort of 200 more.

python -m benchmarks.arrays FOLDER [CPGS...]
python -m benchmarks.arrays FOLDER against REVISION     865,000 CpGs, beside that version of Methylsift
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.measure import Run, measure, simulated_once
from core.report.out_folder import OutFolder
from core.scratch import scratch_folder
from core.simulation.arrays import simulate_array, simulate_cohort

SIZES = (108_125, 865_000)
PER_GROUP = 100
SEVERITY = 0.2


def write_cohorts(folder: Path, n_cpgs: int, per_group: int = PER_GROUP) -> None:
    array = simulate_array(n_cpgs, rng := np.random.default_rng(0))
    for name in ("train", "test"):
        betas, sheet = simulate_cohort(array, name, per_group, per_group, SEVERITY, rng)
        shuffled = betas.iloc[rng.permutation(n_cpgs)].reset_index()
        OutFolder(folder, keeps_earlier=True).write({f"{name}.csv": shuffled, f"{name}_samples.csv": sheet})


def run(home: Path, n_cpgs: int, per_group: int = PER_GROUP, checkout: Path | None = None) -> Run:
    folder = simulated_once(home / f"array_{n_cpgs}_{per_group}", write_cohorts, n_cpgs, per_group)
    train, test = ([folder / f"{name}.csv", folder / f"{name}_samples.csv"] for name in ("train", "test"))
    found = measure(checkout or home, "predict", *train, "--case", "case", "--test", *test, checkout=checkout)
    print(f"{n_cpgs:,} CpGs × {2 * per_group} samples: {found}", flush=True)
    return found


def against(home: Path, revision: str) -> None:
    with scratch_folder(home) as scratch:
        subprocess.run(["git", "archive", "--output", scratch / "code.tar", revision], check=True)
        shutil.unpack_archive(scratch / "code.tar", checkout := scratch / "code")
        run(home, 1000, 10, checkout)  # compiles its kernels
        theirs = run(home, SIZES[-1], checkout=checkout)
    print(f"Ratio: {theirs.seconds / run(home, SIZES[-1]).seconds:.2f}")


def main(home: Path, words: list[str]) -> None:
    if words[:1] == ["against"]:
        against(home, words[1])
        return
    for n_cpgs in list(map(int, words)) or SIZES:
        run(home, n_cpgs)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
