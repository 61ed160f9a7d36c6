"""How often the verdict is “signal” on simulated studies in which a confounder goes with the phenotype.

python -m benchmarks.confounders [STUDIES]
"""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from core.arrays import Floats
from core.detection.method import SignalDetection
from core.detection.settings import DetectSettings
from core.differences.method import DifferentialMethylation
from core.differences.settings import DifferencesSettings
from core.method import Method
from core.msspca.method import MsSpca
from core.msspca.settings import PredictSettings
from core.simulation.counts import study_of
from core.study.assembly import assemble_study
from core.study.counts import SiteCounts
from core.study.design import propose_design
from core.study.matrix import Matrix
from core.study.sites import Sites, bounds_of
from core.study.study import LoadedCohort, Study

CONFOUNDERS = ("plate", "age", "sex", "cell mix")
SHARE_MOVED = 0.15
SHARE_CHANGED = 0.03
TRUE_SHIFT = 1.2
"""In logits."""
LIKE_THEIR_GROUP = 0.8


def simulated_logits(
    confounder: str, per_group: int, n_sites: int, true_shift: float, rng: np.random.Generator
) -> tuple[Floats, pd.DataFrame]:
    """Samples × sites, and the sheet. It has all four covariates, of which one moves sites and goes with the group."""
    is_case = np.arange(2 * per_group) < per_group
    n_alike = round(LIKE_THEIR_GROUP * per_group)
    sides = {name: rng.permutation(is_case) for name in CONFOUNDERS}
    sides[confounder] = is_case ^ (np.arange(2 * per_group) % per_group >= n_alike)
    leans = {name: is_case * (name == confounder) for name in CONFOUNDERS}
    ages = (rng.normal(45, 9, len(is_case)) + 14 * leans["age"]).round()
    cells = np.array(
        [
            rng.dirichlet(40 * np.array([0.5 + 0.14 * lean, 0.3 - 0.1 * lean, 0.2 - 0.04 * lean]))
            for lean in leans["cell mix"]
        ]
    )
    usual = np.where(rng.random(n_sites) < 0.5, -1.5, 1.3) + rng.normal(0, 0.6, n_sites)
    effects = (rng.random(n_sites) < SHARE_MOVED) * rng.normal(0, 1, n_sites)
    if confounder == "cell mix":  # cells mix in levels, and not in logits
        logits = special.logit(cells @ special.expit(usual + 3 * np.outer([1, -1, 0], effects)))
    else:
        logits = usual + np.outer((ages - 52) / 20 if confounder == "age" else sides[confounder], effects)
    changes = (rng.random(n_sites) < SHARE_CHANGED) * -np.sign(usual) * true_shift
    logits += np.outer(is_case, changes) + rng.normal(size=logits.shape) * rng.uniform(0.15, 0.4, n_sites)
    columns = {
        "group": np.where(is_case, "case", "control"),
        "plate": np.where(sides["plate"], "A", "B"),
        "age": ages,
        "sex": np.where(sides["sex"], "F", "M"),
        **dict(zip(("Neu", "CD4T", "Mono"), cells.T.round(4), strict=True)),
    }
    return logits, pd.DataFrame(columns, [f"S{number:03d}" for number in range(len(is_case))]).astype(str)


def array_study(confounder: str, true_shift: float, seed: int, per_group: int = 30, n_sites: int = 1000) -> Study:
    logits, sheet = simulated_logits(confounder, per_group, n_sites, true_shift, np.random.default_rng(seed))
    cpgs = np.array([f"sim{row:06d}" for row in range(n_sites)])
    matrix = Matrix(cpgs, tuple(sheet.index), special.expit(logits).T.astype(np.float32), True, ())
    return assemble_study([LoadedCohort("Simulated", matrix, sheet)], replace(propose_design(sheet), case="case"))


def count_study(confounder: str, true_shift: float, seed: int, per_group: int = 10, n_sites: int = 3000) -> Study:
    logits, sheet = simulated_logits(confounder, per_group, n_sites, true_shift, rng := np.random.default_rng(seed))
    total = rng.poisson(20, logits.shape).astype(np.uint16)
    sites = Sites(("sim1",), bounds_of([n_sites]), 1000 * np.arange(1, n_sites + 1, dtype=np.uint32))
    return study_of(SiteCounts(sites, rng.binomial(total, special.expit(logits)).astype(np.uint16), total), sheet)


ANALYSES: dict[str, Callable[[str, float, int], Method]] = {
    "differences, arrays": lambda *design: DifferentialMethylation(array_study(*design), DifferencesSettings()),
    "detect, counts": lambda *design: SignalDetection(count_study(*design), DetectSettings()),
    "predict, arrays": lambda name, shift, seed: MsSpca(array_study(name, shift, seed, 30, 300), PredictSettings()),
}


def main(n_studies: int = 100) -> None:
    for name, analyse in ANALYSES.items():
        for confounder in CONFOUNDERS:
            for shift in (0, TRUE_SHIFT):
                count = n_studies // 4 if name.startswith("predict") else n_studies
                calls = Counter(analyse(confounder, shift, seed).verdict.call for seed in range(count))
                print(f"{name}; {confounder}{' and a true signal' if shift else ' alone'}: {dict(calls)}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
