"""Writes the simulated demo studies. From the top folder: python -m sample_data.make"""

from pathlib import Path

import numpy as np

from core.data.simulate import simulate_array, simulate_cohort

SEED = 2014
N_CPGS = 5000
# File stem: sample prefix, cases, controls, severity.
COHORTS = {
    "precursor_a": ("PA", 22, 28, 0.8),
    "future_cases": ("FC", 36, 36, 0.2),
    "precursor_b": ("PB", 24, 24, 0.6),
    "cancer": ("CA", 33, 15, 2.5),
}


def write_predict_demo(folder: Path) -> None:
    rng = np.random.default_rng(SEED)
    array = simulate_array(N_CPGS, rng)
    folder.mkdir(exist_ok=True)
    for stem, design in COHORTS.items():
        betas, sheet = simulate_cohort(array, *design, rng)
        if stem == "precursor_a":
            # One poor array, for the Quality page to find.
            betas["PA017"] = (0.8 * betas["PA017"] + 0.2 * rng.random(N_CPGS)).round(3)
        betas.to_csv(folder / f"{stem}_betas.csv.gz", compression={"method": "gzip", "mtime": 0})
        sheet.to_csv(folder / f"{stem}_samples.csv", index=False)


if __name__ == "__main__":
    write_predict_demo(Path(__file__).parent / "predict")
