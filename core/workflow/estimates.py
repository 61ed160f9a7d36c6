"""Roughly how long a whole analysis takes, and how much memory it needs.

The constants are from the runs in docs/performance.md, in seconds on one core and bytes.
"""

from dataclasses import dataclass

from core import memory
from core.detection.validation import PROFILE_BYTES_PER_SITE, held_out_groups
from core.io.counts.reader import SampleCounts
from core.io.matrices.reader import Matrix
from core.msspca.grid import fold_bytes
from core.msspca.orders import SIZES, all_orders
from core.msspca.validation import INNER_FOLDS, OUTER_FOLDS
from core.parallel import core_count
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.predict.steps import PredictAnalysis, study_of

MOST_USEFUL_CORES = 8


@dataclass(frozen=True)
class Estimate:
    core_seconds: float
    least_bytes: float
    """With one thread; more are used only as memory allows. Mapped files can leave memory, and do not count."""
    remedy: str

    @property
    def note(self) -> str:
        minutes = self.core_seconds / min(core_count(), MOST_USEFUL_CORES) / 60
        time = "under a minute" if minutes < 1 else f"roughly {minutes:,.0f} min"
        needs = f", and needs {self.least_bytes / 1e9:.1f} GB of free memory" * (self.least_bytes > 5e8)
        return f"The whole analysis should take {time}{needs}."

    def check(self) -> None:
        memory.require(self.least_bytes, "This analysis", self.remedy)


def of_prediction(analysis: PredictAnalysis) -> Estimate:
    study, settings = study_of(analysis), analysis.plan.settings
    n_cpgs, n_samples = study.training.values.shape
    n_orders = len(all_orders(bool(settings.design.age)))
    values, cells = n_cpgs * n_samples, min(n_cpgs, SIZES[-1]) * n_samples**2
    fold = 6e-7 * n_cpgs + 1e-9 * values + n_orders * (2.5e-4 + 3e-11 * cells)
    fold += settings.sva * (0.1 + 4e-8 * values)
    nested = OUTER_FOLDS * (INNER_FOLDS + 2) * fold + 2e-7 * values
    n_folds = len(set(settings.recipe.grid_folds(study.training)))
    return Estimate(
        (n_folds + 2 * OUTER_FOLDS * INNER_FOLDS) * fold + (1 + settings.permutations) * nested + 7e-7 * values,
        4 * values * (1 + 2 * settings.sva) + 400 * n_cpgs + fold_bytes(n_cpgs, n_samples, sva=settings.sva),
        "use fewer samples or CpGs" + ", or no surrogate variables" * settings.sva,
    )


def of_detection(analysis: DetectAnalysis) -> Estimate:
    plan, roles = analysis.plan, analysis.plan.roles
    data, keys = analysis.project.data, {each.file.key for each in plan.samples}
    n_sites = max(
        len(data.open(key, Matrix).cpgs if plan.has_matrix else data.open(key, SampleCounts).total) for key in keys
    )
    n_samples, n_compared = len(roles.people), int(roles.is_labelled.sum())
    n_refits = (
        0 if roles.is_reference.any() else sum(any(roles.is_control & fold) for fold in held_out_groups(roles, 0))
    )
    return Estimate(
        n_sites * (4e-7 * n_samples + 1e-7 * n_compared * (1 + n_refits)),
        n_sites * (6 * n_samples + 2 * PROFILE_BYTES_PER_SITE),
        "use fewer samples, or keep only the CpG rows or some chromosomes",
    )
