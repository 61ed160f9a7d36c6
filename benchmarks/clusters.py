"""How often clusters are claimed in simulated studies with none and with some, and how they match known classes.

python -m benchmarks.clusters [STUDIES [SHARED]]
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import methylsift
from core.explore.clusters import find_clusters
from core.parallel import one_blas_thread
from core.simulation.continua import simulate_continuum

STUDIES: dict[str, dict[str, Any]] = {
    "noise alone": {"n_factors": 0},
    "normal factors": {},
    "skewed factors": {"shape": "skewed"},
    "very skewed factors": {"shape": "very skewed"},
    "one uniform factor": {"shape": "uniform", "n_factors": 1},
    "heavy tails": {"shape": "heavy tails"},
    "skewed factors and 3 outliers": {"shape": "skewed", "n_outliers": 3},
    "2 true clusters": {"n_clusters": 2, "separation": 3},
    "4 true clusters and 2 outliers": {"n_clusters": 4, "separation": 3, "n_outliers": 2},
}
SIZES = (24, 120)


def claimed(n_studies: int, n_people: int, design: dict[str, Any]) -> float:
    studies = (simulate_continuum(seed, n_people, **design)[0] for seed in range(n_studies))
    return float(np.mean([find_clusters(each, np.arange(n_people), 0).number > 1 for each in studies]))


def on_public_data(shared: Path) -> None:
    for sheet in sorted([*shared.glob("data/outcomes/*/samples.csv"), *shared.glob("data/arrays/*/samples.csv")]):
        found = methylsift.explore(next(sheet.parent.glob("*.csv.gz")), sheet)
        table = found.clusters.join(
            pd.read_csv(sheet, dtype=str, index_col="sample").filter(["phenotype"]), on="sample"
        )
        line = f"{sheet.parent.name}: {found.summary['reason']}"
        if "phenotype" in table:
            known = table.dropna(subset="phenotype")
            near = cross_val_score(KNeighborsClassifier(3), known[["x", "y"]], known["phenotype"], cv=3).mean()
            line += f" Adjusted Rand index {adjusted_rand_score(known['phenotype'], known['cluster']):.2f}; "
            line += f"neighbours on the map give {near:.0%} their class."
        print(line, flush=True)


@one_blas_thread()
def main(n_studies: int = 200, shared: Path | None = None) -> None:
    for name, design in STUDIES.items() if n_studies else ():
        rates = (f"{claimed(n_studies, size, design):.1%} of {n_studies} with {size} people" for size in SIZES)
        print(f"{name}: claimed in {', '.join(rates)}", flush=True)
    if shared:
        on_public_data(shared)


if __name__ == "__main__":
    main(*(kind(word) for kind, word in zip((int, Path), sys.argv[1:], strict=False)))
