"""Time and memory for simulated IDAT files of the 450K array, whose annotation must be on this computer.

python -m benchmarks.idat FOLDER [SAMPLES]
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.measure import measure, simulated_once
from core.io.arrays.bundles import raw_files_in
from core.io.arrays.reader import read_idat_files
from core.io.arrays.tables import downloaded_manifest
from core.simulation.scans import usual_betas, write_scan
from core.study.matrix import MatrixOptions


def simulate(folder: Path, n_samples: int) -> None:
    manifest = downloaded_manifest("HM450")
    rng = np.random.default_rng(0)
    usual = special.logit(usual_betas(len(manifest.ids), rng))
    is_snp = np.strings.startswith(manifest.ids, "rs")
    samples = [
        f"{2000000000 + number // 12}_R{number % 6 + 1:02d}C{number % 12 // 6 + 1:02d}" for number in range(n_samples)
    ]
    for sample in samples:
        betas = special.expit(usual + rng.normal(0, 0.3, len(usual)))
        betas[is_snp] = rng.choice([0.03, 0.5, 0.5, 0.97], is_snp.sum())
        write_scan(folder, sample, manifest, betas, rng)
    pd.DataFrame({"sample": samples, "group": np.resize(["case", "control"], n_samples)}).to_csv(
        folder / "samples.csv", index=False
    )


def main(folder: Path, n_samples: int = 200) -> None:
    study = simulated_once(folder / f"idat{n_samples}", simulate, n_samples)
    found = measure(folder / "home", "differences", study, "--case", "case")
    print(f"All of differences: {found} The matrix takes {4e-9 * 485_512 * n_samples:.2f} GB")
    started = time.perf_counter()
    read_idat_files(raw_files_in(study), MatrixOptions())
    print(f"IDAT files to betas: {n_samples / (time.perf_counter() - started):.1f} samples a second")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
