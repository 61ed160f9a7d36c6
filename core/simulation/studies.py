"""Simulation studies: the paper's Table 1, and power and false discoveries against known truth."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from core.adjustment.individuals import Individuals
from core.adjustment.terms import Terms
from core.detection.classifiers import case_log_odds
from core.detection.cutoff import youden_cutoff
from core.detection.method import SignalDetection
from core.detection.monte_carlo import all_indicators, classify_sites, confusion_counts, has_enough_rows
from core.detection.potential import PREDICTORS, PotentialDmps, Rows, find_potential, stack_rows
from core.detection.profile import DivergenceSettings
from core.detection.settings import DetectSettings
from core.detection.validation import Learner
from core.differences.site_tests import compare_sites
from core.metrics.qvalues import SIGNIFICANT_Q
from core.progress import Progress, unreported
from core.simulation.counts import Simulation, roles_of, simulate_study, study_of
from core.simulation.paper import EFFECTS, simulate_as_in_paper
from core.steps import Analysis, step
from core.study.counts import SiteCounts
from core.study.measurements import Filters, Reads, filter_reads
from core.study.samples import Samples

ROWS = 5000
GROUP_SIZES = (3, 4, 6, 8, 12, 16, 24)
SITES_FOR_CURVE = 5000
RUNS_KEPT = 7
COMPONENTS = 4
LARGE_GROUP = 50
TABLE_INDICATORS = {
    "Accuracy": "accuracy",
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "FDR (control rows)": "fdr",
}
PUBLISHED = {
    # Training samples per group and mean TV: cut-point, cross-validated accuracy, external accuracy.
    (3, 0.0356): (0.3500, 1.0, 1.0),
    (3, 0.1332): (0.9404, 0.9998, 0.9998),
    (3, 0.1845): (0.9251, 1.0, 1.0),
    (50, 0.0356): (0.3500, 1.0, 1.0),
    (50, 0.1332): (0.8667, 1.0, 1.0),
    (50, 0.1845): (0.8306, 1.0, 1.0),
}
"""From Table 1 of Sanchez et al. 2019, to show beside ours."""


@dataclass(frozen=True)
class SimulatedRun:
    """A simulated study, analysed as far as its potential DMPs."""

    reads: Reads
    roles: Samples
    potential: PotentialDmps

    @classmethod
    def of(
        cls,
        counts: SiteCounts,
        sheet: pd.DataFrame,
        filters: Filters | None = None,
        family: str = "",
        tv_cut: float | None = None,
    ) -> "SimulatedRun":
        """Filter the counts, fit each sample's divergences and find its potential DMPs."""
        reads = filter_reads(counts, filters or Filters())
        roles = roles_of(sheet)
        found = Learner(reads, roles, DivergenceSettings()).profiles()
        profiles = {name: profile for name, profile in found.items() if profile}
        is_case = roles.is_case[roles.sheet.index.isin(profiles)]
        return cls(reads, roles, find_potential(profiles, is_case, dict.fromkeys(profiles, family), tv_cut))

    @property
    def cutoff(self) -> float:
        """Youden's cutoff; infinite where no case has a potential DMP."""
        return self.potential.youden_cutoff or np.inf

    def rows(self, cutoff: float) -> Rows:
        """The DMPs at a cutoff as a classifier's input, thinned to about 5,000 at most."""
        return stack_rows(self.potential, self.reads.sites, cutoff, ROWS)


def paper_table(n_sites: int, seed: int, progress: Progress = unreported) -> pd.DataFrame:
    """Our version of the paper's Table 1, with the published numbers beside it.

    PCA + QDA on all four of the paper's predictors, over the potential DMPs of a two-parameter gamma fit.
    """
    table = []
    filters = Filters(top_depth_share=0)
    for index, effect in enumerate(EFFECTS):
        rng = np.random.default_rng([seed, index])
        external = simulate_as_in_paper(effect, LARGE_GROUP, n_sites, rng)
        for place, per_group in enumerate((3, LARGE_GROUP)):
            run = SimulatedRun.of(*simulate_as_in_paper(effect, per_group, n_sites, rng), filters, "Gamma2P")
            rows = run.rows(0)
            other = SimulatedRun.of(*external, filters, "Gamma2P", run.potential.tv_cut).rows(0)
            odds = case_log_odds(
                "pca.qda", rows.matrix(PREDICTORS)[None], rows.is_case, other.matrix(PREDICTORS)[None], COMPONENTS
            )
            outside = {
                name: float(values[0])
                for name, values in all_indicators(confusion_counts(odds > 0, other.is_case)).items()
            }
            tv = rows.predictors["tv"]
            cuts = youden_cutoff(np.sort(tv[rows.is_case]), np.sort(tv[~rows.is_case])), run.cutoff
            published = PUBLISHED[per_group, effect]
            for test, found, accuracy in (
                ("cross-validation", _site_indicators(rows, PREDICTORS, seed), published[1]),
                ("external", outside, published[2]),
            ):
                table.append(
                    (
                        per_group,
                        test,
                        effect,
                        *cuts,
                        *(found.get(name, np.nan) for name in TABLE_INDICATORS),
                        published[0],
                        accuracy,
                    )
                )
            progress((2 * index + place + 1) / (2 * len(EFFECTS)))
    columns = [
        "per_group",
        "test",
        "mean_tv",
        "tv_cut",
        "hellinger_cut",
        *TABLE_INDICATORS.values(),
        "paper_cut",
        "paper_accuracy",
    ]
    return pd.DataFrame(table, columns=columns).sort_values(["per_group", "test", "mean_tv"], ignore_index=True)


def power_table(design: Simulation, repeats: int, progress: Progress = unreported) -> pd.DataFrame:
    """The verdict, power and false discoveries of each simulated study, a row each, at the default settings."""
    table = []
    for index in range(repeats):
        study = simulate_study(replace(design, seed=design.seed + index))
        run = SimulatedRun.of(study.counts, study.sheet)
        changed = study.shifts != 0
        progress(index / repeats)
        method = SignalDetection(study_of(study.counts, study.sheet), DetectSettings())
        shared = np.zeros_like(changed)
        shared[study.counts.total.any(axis=0)] = method.site_tests.q < SIGNIFICANT_Q
        rows = run.rows(run.cutoff)
        own = [
            changed[tail.sites]
            for tail, is_case in zip(run.potential.dmps(run.cutoff), run.potential.is_case, strict=True)
            if is_case
        ]
        n_changed = changed.sum() or np.nan
        table.append(
            {
                "study": index + 1,
                "verdict": method.verdict.call,
                "shared_sites": shared.sum(),
                "power": (shared & changed).sum() / n_changed,
                "false_share": (shared & ~changed).sum() / max(shared.sum(), 1),
                "dmps_per_case": np.mean([len(each) for each in own]),
                "dmp_power": np.mean([each.sum() for each in own]) / n_changed,
                "dmp_false_share": sum((~each).sum() for each in own) / max(sum(map(len, own)), 1),
                "site_accuracy_with_log_p": _site_indicators(rows, PREDICTORS, 0).get("Accuracy", np.nan),
                "site_accuracy": _site_indicators(rows, PREDICTORS[:-1], 0).get("Accuracy", np.nan),
            }
        )
    return pd.DataFrame(table)


def power_curve(design: Simulation, repeats: int, progress: Progress = unreported) -> pd.DataFrame:
    """For each number of people in a group: the share of changed sites that Differences finds, and of false finds."""
    rows = []
    for done, (size, index) in enumerate(product(GROUP_SIZES, range(repeats))):
        progress(done / len(GROUP_SIZES) / repeats)
        changes: dict[str, Any] = {"n_cases": size, "n_controls": size, "n_reference": 0, "n_sites": SITES_FOR_CURVE}
        study = simulate_study(replace(design, **changes, seed=design.seed + index))
        terms = Terms(Individuals.of_cohort(roles_of(study.sheet)))
        found = compare_sites(filter_reads(study.counts, Filters()), terms).q < SIGNIFICANT_Q
        changed = study.shifts != 0
        rows.append(
            (size, (found & changed).sum() / (changed.sum() or np.nan), (found & ~changed).sum() / max(found.sum(), 1))
        )
    return pd.DataFrame(rows, columns=["per_group", "power", "false_share"]).groupby("per_group", as_index=False).mean()


def _site_indicators(rows: Rows, predictors: tuple[str, ...], seed: int) -> dict[str, float]:
    if not has_enough_rows(rows.is_case):
        return {}
    found = classify_sites(rows.matrix(predictors), rows.is_case, COMPONENTS, seed, classifiers=("pca.qda",)).indicators
    return dict(zip(found["indicator"], found["value"], strict=True))


@dataclass(frozen=True)
class SimulationSettings:
    """A design, and how many studies to simulate from it."""

    design: Simulation = Simulation()
    repeats: int = 5


class SimulationStudy(Analysis):
    """Simulations as steps, so that their results are kept."""

    settings: SimulationSettings

    @step("Simulating and analysing the studies", settings="design repeats", version=2, n_kept=2 * RUNS_KEPT)
    def power(self, progress: Progress) -> pd.DataFrame:
        """Each simulated study's power and false discoveries, with the design beside it."""
        design = self.settings.design
        names = ("n_cases", "n_controls", "n_reference", "n_sites", "depth", "effect", "changed_share")
        return power_table(design, self.settings.repeats, progress).assign(
            **{name: getattr(design, name) for name in names}
        )

    @step(
        "Simulating studies of each size",
        settings="design.depth design.effect design.changed_share repeats",
        n_kept=2 * RUNS_KEPT,
    )
    def curve(self, progress: Progress) -> pd.DataFrame:
        """The power at each number of people, with the design beside it."""
        own = {name: getattr(self.settings.design, name) for name in ("depth", "effect", "changed_share")}
        return power_curve(Simulation(**own), self.settings.repeats, progress).assign(
            **own, repeats=self.settings.repeats
        )

    def earlier_curves(self) -> list[pd.DataFrame]:
        """The latest curves that were worked out on this computer, the oldest first."""
        assert self.results
        return [self.results.load(key, pd.DataFrame) for key in self.results.keys(type(self).curve.name)[-RUNS_KEPT:]]

    @step("Redoing the paper's Table 1", settings="design.n_sites design.seed")
    def table_1(self, progress: Progress) -> pd.DataFrame:
        """Our version of the paper's Table 1, at the design's number of sites."""
        return paper_table(self.settings.design.n_sites, self.settings.design.seed, progress)
