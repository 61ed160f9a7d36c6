"""How often each design gives “signal”, and lists a site, in simulated studies with no effect and with one.

python -m benchmarks.designs [STUDIES [WORDS_OF_A_ROW]]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from core.differences.method import DifferentialMethylation
from core.parallel import one_blas_thread
from core.pipelines.settings_file import overridden, settings_for
from core.simulation.counts import loaded_counts
from core.simulation.designs import StudyDesign, simulate_design
from core.study.assembly import assemble_study
from core.study.study import LoadedCohort

SURVIVAL = {"phenotype": "time", "event": "event", "types": {"time": "number"}}
CHANGE = {"visit": "visit", "case": "case"}
HIDDEN = {"case": "case", "hidden_factors": True, "adjust": "none"}
"""The plate and age go unrecorded."""


@dataclass(frozen=True)
class Analysis:
    design: StudyDesign
    options: dict[str, Any] = field(default_factory=dict)
    effect: float = 1.0
    as_counts: bool = False
    depths: Callable[[pd.DataFrame], Any] = lambda sheet: 25

    def run(self, **changes: Any) -> DifferentialMethylation:
        design = replace(self.design, **changes)
        study = simulate_design(design)
        loaded = LoadedCohort("Simulated", study.as_matrix(), study.sheet.astype(str))
        if self.as_counts:
            loaded = loaded_counts(study.as_counts(self.depths(study.sheet), design.seed), study.sheet)
        settings = settings_for(loaded.sheet, overridden({}, self.options, "", needs_case=False))
        return DifferentialMethylation(assemble_study([loaded], settings.design), settings)


ANALYSES = {
    "survival, 100 people, 50 events": Analysis(StudyDesign(100, share_with_event=0.5), SURVIVAL, 0.3),
    "survival, 60 people, 18 events": Analysis(StudyDesign(60, share_with_event=0.3), SURVIVAL, 0.6),
    "survival, counts, 60 people, 36 events": Analysis(StudyDesign(60, share_with_event=0.6), SURVIVAL, 0.6, True),
    "change, 10 against 10": Analysis(StudyDesign(20, n_visits=2), CHANGE),
    "change, 10 against 10, three visits": Analysis(StudyDesign(20, n_visits=3), CHANGE),
    "change, counts, 8 against 8": Analysis(StudyDesign(16, n_visits=2), CHANGE, 1.5, True),
    "change, one group of 12": Analysis(StudyDesign(12, n_groups=1, n_visits=2), {"visit": "visit"}),
    "three visits with drift, one group of 12": Analysis(StudyDesign(12, 1, 3, drift=1), {"visit": "visit"}),
    "three visits with drift, 10 against 10": Analysis(StudyDesign(20, 2, 3, drift=1), CHANGE),
    "three visits with drift, counts, 8 against 8": Analysis(StudyDesign(16, 2, 3, drift=1), CHANGE, 1.5, True),
    "3 against 3": Analysis(StudyDesign(6), {"case": "case"}, 2),
    "change, 3 against 3": Analysis(StudyDesign(6, n_visits=2), CHANGE, 2.5),
    "three groups of 10": Analysis(StudyDesign(30, n_groups=3)),
    "hidden factors, 20 against 20": Analysis(StudyDesign(40), HIDDEN),
    "hidden factors, 6 against 6": Analysis(StudyDesign(12), HIDDEN),
    "hidden factors, three visits with drift, 10 against 10": Analysis(StudyDesign(20, 2, 3, drift=1), HIDDEN | CHANGE),
    "hidden factors, counts, 10 against 10": Analysis(StudyDesign(20), HIDDEN, 1.5, True),
}


def rates(analysis: Analysis, n_studies: int, **changes: Any) -> str:
    methods = (analysis.run(seed=seed, **changes) for seed in range(n_studies))
    found = pd.DataFrame([(each.verdict.is_signal, each.site_summary.n_significant > 0) for each in methods]).mean()
    return f"signal {found[0]:.1%}, a site listed {found[1]:.1%}"


@one_blas_thread()
def main(n_studies: int = 200, words: str = "") -> None:
    for name, analysis in ANALYSES.items():
        cases: dict[str, dict[str, Any]] = {"null": {}, "plate": {"confounder": "plate"}, "age": {"confounder": "age"}}
        for case, changes in (cases | {"true effect": {"effect": analysis.effect}}).items():
            if words in (row := f"{name}; {case}"):
                count = n_studies // 4 if "effect" in changes else n_studies
                print(f"{row}; {count} studies: {rates(analysis, count, **changes)}", flush=True)


if __name__ == "__main__":
    main(*(kind(word) for kind, word in zip((int, str), sys.argv[1:], strict=False)))
