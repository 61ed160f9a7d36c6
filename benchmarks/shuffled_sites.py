"""How often a site's p-value is small when a real study's labels are shuffled.

python -m benchmarks.shuffled_sites SHEET CASE [SHUFFLES]
"""

import sys
from dataclasses import replace

import numpy as np

from core.adjustment.individuals import Individuals
from core.adjustment.terms import Terms
from core.differences.method import DifferentialMethylation
from core.differences.settings import DifferencesSettings
from core.differences.site_tests import compare_sites
from core.study.assembly import assemble_study
from core.study.design import propose_design
from methylsift.tables import load_cohort

LEVELS = (0.01, 0.001, 0.0001)


def main(sheet: str, case: str, n_shuffles: str = "100") -> None:
    loaded = load_cohort("Study", sheet, None)
    method = DifferentialMethylation(
        assemble_study([loaded], replace(propose_design(loaded.sheet), case=case)), DifferencesSettings()
    )
    cohort = method.study.training
    shares = []
    n_with_hits = 0
    for seed in range(int(n_shuffles)):
        outcome = cohort.outcome.shuffled(cohort.people, np.random.default_rng(seed))
        tests = compare_sites(method.measured, Terms(Individuals.of(cohort.people, outcome)))
        shares.append([np.mean(tests.p[~np.isnan(tests.p)] < level) / level for level in LEVELS])
        n_with_hits += bool(np.nanmin(tests.q) < 0.05)
    for level, ratio in zip(LEVELS, np.mean(shares, axis=0), strict=True):
        print(f"p < {level:g}: {ratio:.2f} times as often as it should be")
    print(f"Some site has q < 0.05 in {n_with_hits} of {n_shuffles} shuffles")


if __name__ == "__main__":
    main(*sys.argv[1:])
