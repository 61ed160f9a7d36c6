"""Simulated bisulfite studies with known changed regions."""

import gzip
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from core.arrays import Floats, Integers
from core.outcomes.outcome import Labels
from core.outcomes.two_groups import TwoGroups
from core.sheet.column_types import type_column, variables_of
from core.study.assembly import assemble_study
from core.study.counts import SampleCounts, SiteCounts
from core.study.design import propose_design
from core.study.samples import Samples, number_people
from core.study.sites import Sites, bounds_of
from core.study.study import LoadedCohort, Study

SITES_PER_REGION = 10
DEPTH_SHAPE = 6.0
CORRELATION_LENGTH = 400


@dataclass(frozen=True)
class Simulation:
    """The design of a simulated bisulfite study: its groups, depth, true changes and noise."""

    n_reference: int = 0
    n_controls: int = 5
    n_cases: int = 5
    n_sites: int = 20_000
    depth: float = 25.0
    changed_share: float = 0.03
    """The share of regions that differ in cases. 0 gives a null study."""
    effect: float = 0.35
    """The mean change in level there."""
    changed_sites: int = SITES_PER_REGION
    """How many of a changed region's sites change."""
    penetrance: float = 0.85
    """The chance that a case carries any one changed region."""
    noise: float = 0.02
    """Variation between people, as the beta-binomial correlation."""
    noise_spread: float = 0.0
    """How much people differ in noise and in overall level: the SD of the logarithm of their noise."""
    case_depth_ratio: float = 1.0
    case_noise_ratio: float = 1.0
    snp_share: float = 0.0
    """The share of sites at which a common variant removes the CpG."""
    reference_shift_share: float = 0.0
    """The share of sites at which the references, as if from another batch, differ from everyone else."""
    n_crossing: int | None = None
    """With a number, the cases are in one batch and the rest in another, but for this many of each group."""
    batch_share: float = 0.15
    """The share of sites that such a batch moves, by standard normal logits."""
    missing_share: float = 0.05
    wander: float = 0.0
    """The SD of each person's own drift along the genome, in logits."""
    seed: int = 0


@dataclass(frozen=True)
class SimulatedStudy:
    """Simulated counts, with their sheet and the truth."""

    counts: SiteCounts
    sheet: pd.DataFrame
    """Indexed by sample, in the order of the counts, with the column group, and batch if there are two."""
    shifts: Floats
    """The true change at each site."""


def simulate_study(design: Simulation) -> SimulatedStudy:
    """Draw a study's beta-binomial counts from its design. The same design always gives the same study."""
    rng = np.random.default_rng(design.seed)
    region = np.arange(design.n_sites) // SITES_PER_REGION
    n_regions = int(region[-1]) + 1
    usual = np.where(rng.random(n_regions) < 0.7, rng.beta(9, 1.6, n_regions), rng.beta(1, 10, n_regions))
    levels = (usual[region] + rng.normal(0, 0.03, design.n_sites)).clip(0.005, 0.995)
    is_changed = rng.permutation(n_regions) < round(design.changed_share * n_regions)
    shifts = (is_changed * np.sign(0.5 - usual) * design.effect * rng.uniform(0.7, 1.3, n_regions))[region]
    shifts *= np.arange(design.n_sites) % SITES_PER_REGION < design.changed_sites
    site_depths = design.depth * rng.gamma(DEPTH_SHAPE, 1 / DEPTH_SHAPE, design.n_sites)
    site_noise = design.noise * rng.lognormal(-0.125, 0.5, design.n_sites)
    sizes = {"case": design.n_cases, "control": design.n_controls, "reference": design.n_reference}
    groups = {f"{group}{number:02d}": group for group, size in sizes.items() for number in range(1, size + 1)}

    traps = np.random.default_rng([design.seed, 1])
    variant_shares = (traps.random(design.n_sites) < design.snp_share) * traps.uniform(0.05, 0.5, design.n_sites)
    batch = (traps.random(design.n_sites) < design.reference_shift_share) * np.sign(0.5 - levels) * design.effect

    sheet = pd.DataFrame({"group": groups})
    if design.n_crossing is not None:
        crosses = sheet.groupby("group").cumcount() < design.n_crossing
        sheet["batch"] = np.where((sheet["group"] == "case") != crosses, "A", "B")
    of_batch = np.random.default_rng([design.seed, 3])
    batch_logits = (of_batch.random(design.n_sites) < design.batch_share) * of_batch.normal(size=design.n_sites)

    sites = _sites(region, np.random.default_rng([design.seed, 2])) if design.wander else None
    methylated, total = np.zeros((2, len(groups), design.n_sites), np.uint16)
    for row, group in enumerate(groups.values()):
        is_case = group == "case"
        carried = is_case & (rng.random(n_regions) < design.penetrance)[region]
        own = levels + carried * shifts + rng.normal(0, 0.1 * design.noise_spread) * levels * (1 - levels)
        own = ((own + batch * (group == "reference")) * (1 - traps.binomial(2, variant_shares) / 2)).clip(0.002, 0.998)
        if "batch" in sheet and sheet["batch"].iloc[row] == "A":
            own = special.expit(special.logit(own) + batch_logits)
        if sites:
            own = special.expit(special.logit(own) + design.wander * _drift(sites, traps))
        noise = site_noise * (design.case_noise_ratio if is_case else 1)
        precision = 1 / (noise * rng.lognormal(0, design.noise_spread)).clip(1e-6, 0.9) - 1
        depths = rng.poisson(site_depths * rng.lognormal(0, 0.15) * (design.case_depth_ratio if is_case else 1))
        total[row] = depths * (rng.random(design.n_sites) >= design.missing_share)
        methylated[row] = rng.binomial(total[row], rng.beta(own * precision, (1 - own) * precision))
    counts = SiteCounts(sites or _sites(region, rng), methylated, total)
    return SimulatedStudy(counts, sheet, shifts)


def _drift(sites: Sites, rng: np.random.Generator) -> Floats:
    """Standard normal values, whose correlation falls by e over 400 bases."""
    kept = np.exp(-np.abs(np.diff(sites.positions.astype(float), prepend=-np.inf)) / CORRELATION_LENGTH)
    steps = zip(kept, rng.normal(size=len(kept)) * np.sqrt(1 - kept**2), strict=True)
    return np.array(list(accumulate(steps, lambda last, step: step[0] * last + step[1], initial=0.0))[1:])


def _sites(region: Integers, rng: np.random.Generator) -> Sites:
    """Clusters of close sites with long gaps between, on three chromosomes."""
    gaps = np.where(
        np.diff(region, prepend=-1) > 0, rng.integers(500, 5000, len(region)), rng.integers(2, 60, len(region))
    )
    n_regions = int(region[-1]) + 1
    pieces = np.split(gaps, [SITES_PER_REGION * int(n_regions * share) for share in (0.45, 0.78)])
    positions = np.concatenate([np.cumsum(piece) for piece in pieces]).astype(np.uint32)
    return Sites(("sim1", "sim2", "sim3"), bounds_of([len(piece) for piece in pieces]), positions)


def write_study(study: SimulatedStudy, folder: Path) -> Path:
    """Write a study as gzipped Bismark files, and return the path of their sheet."""
    sheet = study.sheet.assign(file=study.sheet.index + ".cov.gz").filter(["file", "group", "batch"])
    for row, name in enumerate(sheet["file"]):
        text = bismark_table(study.counts, row).to_csv(sep="\t", header=False, index=False, lineterminator="\n")
        (folder / name).write_bytes(gzip.compress(text.encode(), 6, mtime=0))
    sheet.to_csv(folder / "samples.csv", index_label="sample")
    return folder / "samples.csv"


def simulated_genes(sites: Sites, regions_per_gene: int = 3) -> pd.DataFrame:
    """Invented genes over simulated sites, as a BED12 table with an exon on each cluster."""
    genes: list[tuple[object, ...]] = []
    for name, rows in sites.by_chromosome():
        clusters = (
            sites.positions[rows]
            .astype(int)[: (rows.stop - rows.start) // SITES_PER_REGION * SITES_PER_REGION]
            .reshape(-1, SITES_PER_REGION)
        )
        for first in range(0, len(clusters) - regions_per_gene, regions_per_gene + 1):
            starts = clusters[first : first + regions_per_gene, 0] - 1
            ends = clusters[first : first + regions_per_gene, -1]
            blocks = (",".join(map(str, each)) for each in (ends - starts, starts - starts[0]))
            place = starts[0], ends[-1]
            genes.append(
                (name, *place, f"SIM{len(genes) + 1}", 0, "+-"[len(genes) % 2], *place, 0, regions_per_gene, *blocks)
            )
    return pd.DataFrame(genes)


def bismark_table(counts: SiteCounts, sample: int) -> pd.DataFrame:
    """One sample in the six columns of a Bismark coverage file."""
    rows = np.flatnonzero(counts.total[sample])
    methylated = counts.methylated[sample, rows]
    total = counts.total[sample, rows]
    table = counts.sites.table(rows)
    return table.assign(
        end=table["pos"], percent=(methylated / total * 100).round(2), m=methylated, u=total - methylated
    )


def roles_of(sheet: pd.DataFrame) -> Samples:
    """The samples of a simulated sheet, in which each group is named after its role."""
    return Samples(
        sheet=sheet,
        variables=variables_of(sheet.astype(str)),
        outcome=TwoGroups.read(sheet, type_column("group", sheet["group"]), Labels("case", ("control",))),
        people=number_people(list(sheet.get("subject", [""] * len(sheet)))),
        left_out={},
    )


def study_of(counts: SiteCounts, sheet: pd.DataFrame) -> Study:
    """Simulated counts as a `Study`, as if loaded from files with the default design."""
    loaded = loaded_counts(counts, sheet)
    return assemble_study([loaded], replace(propose_design(loaded.sheet), case="case"))


def loaded_counts(counts: SiteCounts, sheet: pd.DataFrame) -> LoadedCohort:
    """Simulated counts as a cohort that has been loaded from files."""
    samples = {}
    for name, methylated, total in zip(sheet.index, counts.methylated, counts.total, strict=True):
        rows = np.flatnonzero(total)
        sites = Sites(
            counts.sites.chromosomes, np.searchsorted(rows, counts.sites.bounds), counts.sites.positions[rows]
        )
        samples[name] = SampleCounts("bismark", sites, methylated[rows], total[rows], None, None, 0)
    return LoadedCohort("Simulated", samples, sheet.astype(str).sort_index())
