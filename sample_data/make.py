"""Writes the simulated demo studies. From the top folder: python -m sample_data.make"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Mask
from core.simulation.arrays import SimulatedArray, simulate_array, simulate_cohort
from core.simulation.counts import SimulatedStudy, Simulation, simulate_study, simulated_genes, write_study
from core.study.counts import SiteCounts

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
# Cases, and as many controls, in the second run of the training cohort and in the test cohort.
SECOND_RUN = 3
TEST_COHORT = 5
UNCONVERTED = 0.04
"""The share of unmethylated reads that the second run's bisulfite missed: a batch effect."""
CPGS_IN_GENE = 5
GENES_IN_SET = 40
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
    write_array_annotation(array, folder, rng)


def write_array_annotation(array: SimulatedArray, folder: Path, rng: np.random.Generator) -> None:
    """Each gene has five CpGs at its start. CpGs that change the same way are neighbours, as in real regions."""
    alike = np.argsort(np.sign(array.risk_effect), kind="stable").reshape(-1, CPGS_IN_GENE)
    rows = rng.permutation(alike)
    number = np.arange(len(rows))
    genes = pd.DataFrame({"chrom": [f"sim{each * 5 // len(rows) + 1}" for each in number]})
    genes["start"] = pd.Series(rng.integers(20_000, 400_000, len(rows))).groupby(genes["chrom"]).cumsum()
    genes["end"] = genes["start"] + rng.integers(2000, 9000, len(rows))
    genes["gene"] = [f"SIM{each + 1}" for each in number]
    genes.assign(score=0, strand="+").to_csv(folder / "simulated_genes.bed", sep="\t", header=False, index=False)
    positions = genes["start"].to_numpy()[:, None] - 400 + rng.integers(20, 200, rows.shape).cumsum(axis=1)
    probes = genes.loc[number.repeat(CPGS_IN_GENE), ["chrom", "gene"]].assign(pos=positions.ravel())
    probes.index = pd.Index(np.array(array.cpgs)[rows.ravel()], name="cpg")
    probes.sort_index().to_csv(folder / "simulated_probes.csv.gz", compression=GZIP)
    write_gene_sets(folder, list(genes["gene"]), array.risk_effect[rows].any(axis=1), rng)


def write_gene_sets(folder: Path, genes: Sequence[str], is_changed: Mask, rng: np.random.Generator) -> None:
    """One set is rich in genes that truly change, and the others are drawn at random."""
    odds = {"Simulated pathway": 1 + 9.0 * is_changed} | {f"Random set {n}": np.ones(len(genes)) for n in range(1, 5)}
    lines = (
        "\t".join([name, "simulated", *rng.choice(genes, GENES_IN_SET, replace=False, p=each / each.sum())]) + "\n"
        for name, each in odds.items()
    )
    (folder / "simulated_gene_sets.gmt").write_text("".join(lines), "utf-8")


def write_detect_demo(folder: Path) -> None:
    study = simulate_study(BISULFITE_STUDY)
    folder.mkdir(exist_ok=True)
    write_study(study, folder)
    simulated_genes(study.counts.sites).to_csv(folder / "simulated_genes.bed", sep="\t", header=False, index=False)
    changed = np.flatnonzero(study.shifts)
    truth = study.counts.sites.table(changed).assign(shift=study.shifts[changed].round(3))
    truth.to_csv(folder / "truly_changed_sites.csv", index=False)
    write_later_runs(study, folder.with_name("detect_later"))


def write_later_runs(first: SimulatedStudy, folder: Path) -> None:
    """Further people with the same true changes, and the sheets that the demo reads."""
    n_new = SECOND_RUN + TEST_COHORT
    n_all = BISULFITE_STUDY.n_cases + n_new
    larger = simulate_study(replace(BISULFITE_STUDY, n_cases=n_all, n_controls=n_all, n_reference=0))
    rows = np.flatnonzero(~larger.sheet.index.isin(first.sheet.index))
    in_second_run = np.tile(np.arange(n_new) < SECOND_RUN, 2)
    methylated, total = larger.counts.methylated[rows], larger.counts.total[rows]
    rng = np.random.default_rng(SEED)
    methylated += rng.binomial(total - methylated, UNCONVERTED * in_second_run[:, None]).astype(methylated.dtype)
    sheet = larger.sheet.iloc[rows]
    folder.mkdir(exist_ok=True)
    write_study(SimulatedStudy(SiteCounts(first.counts.sites, methylated, total), sheet, first.shifts), folder).unlink()
    training = pd.concat([first.sheet.assign(batch="run 1"), sheet[in_second_run].assign(batch="run 2")])
    training.to_csv(folder / "training.csv", index_label="sample")
    sheet[~in_second_run].to_csv(folder / "test.csv", index_label="sample")
    genes = simulated_genes(first.counts.sites)
    changed = first.counts.sites.table(np.flatnonzero(first.shifts))
    is_changed = [
        changed["pos"][changed["chrom"] == chromosome].between(start, end).any()
        for chromosome, start, end in genes[[0, 1, 2]].to_numpy()
    ]
    write_gene_sets(folder, list(genes[3]), np.array(is_changed), rng)


if __name__ == "__main__":
    write_predict_demo(Path(__file__).parent / "predict")
    write_detect_demo(Path(__file__).parent / "detect")
