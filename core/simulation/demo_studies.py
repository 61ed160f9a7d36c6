"""The simulated demos of subtypes, survival and visits, on a simulated array."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from core.simulation.designs import SITES_PER_CLUSTER, StudyDesign, simulate_design

SUBTYPES = ["Alpha", "Beta", "Gamma", "Delta", "Epsilon"]
CLOCK_CPGS = 40
N_SNPS = 60


@dataclass(frozen=True)
class DemoStudy:
    """A simulated study as its files would have it."""

    betas: pd.DataFrame
    """Sites × samples."""
    sheet: pd.DataFrame
    design: dict[str, str]
    """As in settings.toml."""
    clock: pd.DataFrame | None = None


def _drawn(design: StudyDesign, cpgs: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    study = simulate_design(design)
    samples = pd.Index([f"S{number + 1:03d}" for number in range(len(study.sheet))], name="sample")
    return pd.DataFrame(study.levels.T, pd.Index(cpgs, name="cpg"), samples), study.sheet.set_axis(samples)


def subtypes(cpgs: Sequence[str]) -> DemoStudy:
    """Five subtypes of tumour, with a clock of their own. One sample's age is somebody else's."""
    rng = np.random.default_rng([1, 9])
    betas, sheet = _drawn(StudyDesign(120, n_groups=1, n_sites=len(cpgs), seed=1), cpgs)
    groups = rng.choice(len(SUBTYPES), len(sheet), p=[0.3, 0.25, 0.2, 0.15, 0.1])
    shifts = rng.normal(0, 1.4, (len(cpgs) // SITES_PER_CLUSTER, len(SUBTYPES)))
    shifts *= rng.random(shifts.shape) < 0.12
    logits = special.logit(betas) + shifts.repeat(SITES_PER_CLUSTER, axis=0)[:, groups] * rng.uniform(
        0.7, 1, len(sheet)
    )
    betas = pd.DataFrame(special.expit(logits))
    ticking = rng.choice(cpgs, CLOCK_CPGS, replace=False)
    slopes = rng.choice([-0.005, 0.005], CLOCK_CPGS)
    felt = sheet["age"] + rng.normal(0, 2, len(sheet)) + 6 * (groups == 2)
    betas.loc[ticking] = 0.5 + np.outer(slopes, felt - 50) + rng.normal(0, 0.03, (CLOCK_CPGS, len(sheet)))
    weights = 1 / slopes / CLOCK_CPGS
    clock = pd.DataFrame({"cpg": ["intercept", *ticking], "weight": [50 - weights.sum() / 2, *weights]})
    sheet = sheet.assign(group=np.array(SUBTYPES)[groups]).rename(columns={"group": "subtype"})
    sheet.loc[sheet["age"].idxmin(), "age"] = 71
    return DemoStudy(betas, sheet, {"phenotype": "subtype"}, clock)


def survival(cpgs: Sequence[str]) -> DemoStudy:
    """Times to relapse. The plate goes with them, and moves many sites."""
    design = StudyDesign(150, share_with_event=0.6, effect=0.25, confounder="plate", n_sites=len(cpgs), seed=2)
    betas, sheet = _drawn(design, cpgs)
    names = {"time": "days", "event": "relapse"}
    return DemoStudy(
        betas, sheet.rename(columns=names), {"phenotype": "days", "event": "relapse", "compares": "survival"}
    )


def visits(cpgs: Sequence[str]) -> DemoStudy:
    """A trial of a drug, with a sample before and after. Two people's later samples were swapped."""
    rng = np.random.default_rng([3, 9])
    betas, sheet = _drawn(StudyDesign(32, n_visits=2, effect=0.9, n_sites=len(cpgs), seed=3), cpgs)
    owners = pd.factorize(sheet["subject"])[0]
    genotypes = 0.05 + 0.45 * rng.binomial(2, 0.5, (N_SNPS, owners.max() + 1))[:, owners]
    snps = pd.DataFrame(genotypes + rng.normal(0, 0.01, genotypes.shape), [f"rs{n + 1}" for n in range(N_SNPS)])
    betas = pd.concat([betas, snps.set_axis(betas.columns, axis=1)]).rename_axis("cpg")
    sheet["arm"] = sheet.pop("group").map({"case": "drug", "control": "placebo"})
    first, second = sheet.index[[5, 9]]
    betas = betas.rename(columns={first: second, second: first})
    return DemoStudy(betas, sheet, {"phenotype": "arm", "case": "drug", "visit": "visit"})


STUDIES: dict[str, Callable[[Sequence[str]], DemoStudy]] = {
    "subtypes": subtypes,
    "survival": survival,
    "visits": visits,
}
