"""How often Cox's tests pass small levels on real methylation with random follow-up, as multiples of the right rate.

python -m benchmarks.cox_tails SHARED
"""

import sys
from pathlib import Path

import numpy as np
from scipy import stats

import methylsift
from core.differences.models import m_values
from core.metrics.cox import CoxModel

SIZES = ((60, 18), (100, 50), (200, 100))
LEVEL = 1e-4
STUDIES = 150


def main(shared: Path) -> None:
    rng = np.random.default_rng(0)
    for name in ("survival_lung", "survival_bladder"):
        values = m_values(methylsift.read(shared / "data" / "outcomes" / name / "betas.csv.gz").T.dropna().to_numpy())
        for n_people, n_events in SIZES:
            squares = []
            for _ in range(STUDIES):
                own = values[:, rng.permutation(values.shape[1])[:n_people]]
                follow_up = rng.random(n_people), np.arange(n_people) < n_events
                model = CoxModel(*follow_up, rng.normal(size=(n_people, 2)), np.zeros(n_people, int))
                found = model.with_each(own, np.ones(own.shape, bool))
                squares.append([(found.coefficient / found.se) ** 2, found.likelihood_ratio])
            passes = np.hstack(squares) > stats.chi2.isf(LEVEL, 1)
            wald, ratio, both = (each.mean() / LEVEL for each in (*passes, passes.all(axis=0)))
            print(f"{name}, {n_events} events: Wald {wald:.1f}, likelihood ratio {ratio:.1f}, the larger p {both:.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
