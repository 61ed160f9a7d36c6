"""Writes the simulated demo studies. From the top folder: python -m sample_data.make"""

from pathlib import Path
from typing import Any

import numpy as np

from core.simulation.arrays import simulate_array, simulate_cohort
from core.simulation.counts import Simulation, simulate_study, simulated_genes, write_study

SEED = 2014
N_CPGS = 5000
# File stem: sample prefix, cases, controls, severity.
COHORTS = {
    "precursor_a": ("PA", 22, 28, 0.8),
    "future_cases": ("FC", 36, 36, 0.2),
    "precursor_b": ("PB", 24, 24, 0.6),
    "cancer": ("CA", 33, 15, 2.5),
}
BISULFITE_STUDY = Simulation(n_reference=3, n_controls=6, n_cases=6, n_sites=15_000, noise_spread=0.2, seed=2019)
GZIP: Any = {"method": "gzip", "mtime": 0}


def write_predict_demo(folder: Path) -> None:
    rng = np.random.default_rng(SEED)
    array = simulate_array(N_CPGS, rng)
    folder.mkdir(exist_ok=True)
    for stem, design in COHORTS.items():
        betas, sheet = simulate_cohort(array, *design, rng)
        if stem == "precursor_a":
            # One poor array, for the Quality page to find.
            betas["PA017"] = (0.8 * betas["PA017"] + 0.2 * rng.random(N_CPGS)).round(3)
        betas.to_csv(folder / f"{stem}_betas.csv.gz", compression=GZIP)
        sheet.to_csv(folder / f"{stem}_samples.csv", index=False)


def write_detect_demo(folder: Path) -> None:
    study = simulate_study(BISULFITE_STUDY)
    folder.mkdir(exist_ok=True)
    write_study(study, folder)
    simulated_genes(study.counts.sites).to_csv(folder / "simulated_genes.bed", sep="\t", header=False, index=False)
    changed = np.flatnonzero(study.shifts)
    truth = study.counts.sites.table(changed).assign(shift=study.shifts[changed].round(3))
    truth.to_csv(folder / "truly_changed_sites.csv", index=False)


if __name__ == "__main__":
    write_predict_demo(Path(__file__).parent / "predict")
    write_detect_demo(Path(__file__).parent / "detect")
