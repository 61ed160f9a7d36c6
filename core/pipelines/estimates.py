"""Roughly how long a whole analysis takes, and how much memory it needs.

The constants are from the runs in docs/performance.md, in seconds on one core and bytes.
"""

from dataclasses import dataclass

from core import memory
from core.detection.method import SignalDetection
from core.detection.validation import PROFILE_BYTES_PER_SITE, detection_folds
from core.explore.method import Exploration
from core.method import Method
from core.msspca.components import MOST_FOR_GRAM
from core.msspca.grid import fold_bytes
from core.msspca.method import MsSpca
from core.msspca.orders import SIZES, all_orders
from core.msspca.settings import INNER_FOLDS, OUTER_FOLDS
from core.parallel import core_count
from core.prediction.method import RidgePrediction
from core.quality.examination import Examination
from core.steps import Analysis

MOST_USEFUL_CORES = 8
FEWER_SITES = "use fewer samples, or keep only the CpG rows or some chromosomes"


@dataclass(frozen=True)
class Estimate:
    """The processor time and memory that an analysis needs, and how to need less."""

    core_seconds: float
    least_bytes: float
    """With one thread; more are used only as memory allows. Mapped files can leave memory, and do not count."""
    remedy: str

    @property
    def seconds(self) -> float:
        """The time on this computer's cores, of which up to eight help."""
        return self.core_seconds / min(core_count(), MOST_USEFUL_CORES)

    @property
    def note(self) -> str:
        """A sentence on the time and, above half a gigabyte, the memory."""
        minutes = self.seconds / 60
        time = "under a minute" if minutes < 1 else f"roughly {minutes:,.0f} min"
        needs = f", and needs {self.least_bytes / 1e9:.1f} GB of free memory" if self.least_bytes > 5e8 else ""
        return f"The whole analysis should take {time}{needs}."

    def check(self) -> None:
        """Refuse the analysis if too little memory is free."""
        memory.require(self.least_bytes, "This analysis", self.remedy)


def estimate(method: Method) -> Estimate:
    """Estimate a method's time and memory from the size of its study."""
    if isinstance(method, MsSpca):
        return _of_prediction(method)
    if isinstance(method, Exploration):
        n_sites, n_samples = len(method.study.training.loaded.sites), len(method.study.training.people)
        return Estimate(
            2 + 1e-8 * n_sites * n_samples + 0.02 * n_samples, 20 * n_sites + 40 * n_samples**2, FEWER_SITES
        )
    if isinstance(method, RidgePrediction):
        return _of_ridge(method)
    return _of_detection(method) if isinstance(method, SignalDetection) else _of_differences(method)


def check_memory(analysis: Analysis) -> None:
    """Refuse a method, or the lining up of a cohort's reads, if too little memory is free."""
    if isinstance(analysis, Method):
        estimate(analysis).check()
    elif isinstance(analysis, Examination) and (cohort := analysis.cohort).loaded.has_reads:
        memory.require(6 * len(cohort.loaded.sites) * len(cohort.people), "Lining up the sites", FEWER_SITES)


def _of_prediction(method: MsSpca) -> Estimate:
    settings = method.settings
    training = method.study.training
    n_cpgs = min(len(cohort.loaded.sites) for cohort in method.study.cohorts)
    n_samples = int(training.is_labelled.sum())
    n_orders = len(all_orders(bool(settings.design.age)))
    n_values = n_cpgs * n_samples
    of_tests = 2.2e-7 * n_cpgs + 7e-10 * n_values + settings.sva * (0.25 + 3e-8 * n_values)
    of_components = 2e-4 + 1.4e-11 * min(n_cpgs, SIZES[-1]) * n_samples * min(n_samples, MOST_FOR_GRAM)
    fold = of_tests + n_orders * of_components
    light = 0.015 + of_tests + 1e-9 * n_samples**3  # an inner fold of the final score
    nested = OUTER_FOLDS * INNER_FOLDS * (fold + light + 8e-12 * n_values * n_samples) + 1.7e-7 * n_values
    n_folds = len(
        set(
            settings.grid_folds(
                training.outcome.groups[-1][training.is_labelled], training.people[training.is_labelled]
            )
        )
    )
    return Estimate(
        4 + (n_folds + 5) * fold + INNER_FOLDS * light + (1 + settings.permutations) * nested + 3e-7 * n_values,
        (12 if settings.sva else 4) * n_values + 400 * n_cpgs + fold_bytes(n_cpgs, n_samples, sva=settings.sva),
        "use fewer samples or CpGs, or no surrogate variables" if settings.sva else "use fewer samples or CpGs",
    )


def _of_ridge(method: RidgePrediction) -> Estimate:
    n_cpgs = min(len(cohort.loaded.sites) for cohort in method.study.cohorts)
    n_samples = len(method.study.training.people)
    n_columns = len(method.study.training.outcome.groups)
    fit = 0.3 + (3e-8 + 3e-11 * n_samples) * n_cpgs * n_samples + 4e-9 * n_samples**3
    return Estimate(2 + 6 * fit, (60 + 100 * n_columns) * n_cpgs + 400 * n_samples**2, "use fewer samples or CpGs")


def _of_detection(method: Method) -> Estimate:
    training = method.study.training
    n_sites = len(training.loaded.sites)
    n_samples = len(training.people)
    folds = () if training.is_reference.any() else detection_folds(training, 0)
    n_refits = sum(any(training.outcome.groups[0] & fold) for fold in folds)
    n_profiles = int(training.is_labelled.sum()) * (1 + n_refits)
    return Estimate(
        3 + 4e-7 * n_sites * n_samples + n_profiles * (0.025 + 8e-8 * n_sites),
        n_sites * (6 * n_samples + 2 * PROFILE_BYTES_PER_SITE),
        FEWER_SITES,
    )


def _of_differences(method: Method) -> Estimate:
    training = method.study.training
    n_sites = len(training.loaded.sites)
    n_values = n_sites * len(training.people)
    each = (4e-7 if method.study.has_reads else 5e-8) * (1 + len(method.study.covariates_of(0)) / 2)
    return Estimate(0.4 + each * n_values, 6 * n_values + 160 * n_sites, FEWER_SITES)
