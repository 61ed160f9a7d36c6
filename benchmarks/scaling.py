"""How much more CPU ten times the samples take, on simulated data.

python -m benchmarks.scaling FOLDER
"""

import sys
from pathlib import Path

from benchmarks import arrays, genomes

N_CPGS = 27_578
N_SITES = 200_000


def main(home: Path) -> None:
    few, many = (arrays.run(home, N_CPGS, per_group) for per_group in (50, 500))
    print(f"predict: {many.cpu_seconds / few.cpu_seconds:.1f} times")
    few, many = (genomes.run(home, N_SITES, per_group)[1] for per_group in (6, 60))
    print(f"detect: {many.cpu_seconds / few.cpu_seconds:.1f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
