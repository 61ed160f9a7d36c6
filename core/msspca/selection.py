"""Model selection: refit the shortlist, rank it on a new cohort, and score that cohort.

Nothing here is given the new cohort's labels.
"""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.msspca.components import first_components, loadings
from core.msspca.leading import leading_in
from core.msspca.linear import LinearScore
from core.msspca.orders import Order, sizes_up_to
from core.msspca.training import Training
from core.parallel import parallel_map
from core.preprocessing.preparation import fit_copa
from core.progress import Progress, unreported
from core.study.window import Values

FEWEST_FOR_SELECTION = 10
MODELS_COMBINED = 5
MODEL_COLUMNS = [*(field.name for field in fields(Order)), "n_cpgs"]


@dataclass(frozen=True)
class ModelFamily:
    """The shortlisted models that share one order. A risk score is (v · z - midpoint) × scale."""

    rows: Integers
    sizes: Integers
    loadings: Floats
    midpoints: Floats
    scales: Floats

    def risk_scores(self, z: Floats) -> Floats:
        """The risk scores as models × samples, from z at this family's rows."""
        return (self.loadings @ z - self.midpoints[:, None]) * self.scales[:, None]


@dataclass(frozen=True)
class Prediction:
    """The shortlist ranked on a new cohort, with each model's scores of its samples."""

    models: pd.DataFrame
    """The shortlist with eval1, ev1dist and rank, best first."""
    model_scores: Floats
    """Risk scores (ranked models × samples)."""
    frozen: bool
    """The score is the mean of the whole shortlist, not of the best-ranked few."""
    chosen_cpgs: tuple[Integers, ...]
    """The rows, in the study's matrices, that each of the best-ranked few uses."""

    @property
    def scores(self) -> Floats:
        """Each sample's mean risk score over the five best-ranked models, or over all if frozen."""
        return np.asarray(self.model_scores[: None if self.frozen else MODELS_COMBINED].mean(axis=0))

    @property
    def votes(self) -> Floats:
        """Each sample's mean risk score over the whole shortlist."""
        return np.asarray(self.model_scores.mean(axis=0))

    @property
    def cumulative_scores(self) -> Floats:
        """The mean risk scores of the best 1, 2, 3 … models, as models × samples."""
        return np.cumsum(self.model_scores, axis=0) / np.arange(1, len(self.models) + 1)[:, None]


@dataclass(frozen=True)
class Shortlist:
    """The best models of the grid, refitted and grouped by their order."""

    training: Training
    models: pd.DataFrame
    families: list[ModelFamily]

    @property
    def vote(self) -> LinearScore:
        """The mean risk score of the models."""
        rows = np.concatenate([family.rows for family in self.families])
        weights = np.concatenate([family.scales @ family.loadings for family in self.families])
        intercept = -sum(float(family.scales @ family.midpoints) for family in self.families)
        return LinearScore.summed(rows, weights, intercept).rescaled(0, 1 / len(self.models))

    def predict(
        self, values: Values, *, frozen: bool, own_scaling: bool = False, progress: Progress = unreported
    ) -> Prediction:
        """Score a cohort with the training matrix's CpGs. A small cohort always gets the frozen score."""
        frozen = frozen or values.shape[1] < FEWEST_FOR_SELECTION
        filled = self.training.prepare_new(values)
        copa = fit_copa(filled) if own_scaling and not frozen else self.training.copa

        def apply(family: ModelFamily) -> tuple[Floats, Floats, Floats]:
            z = copa.apply(filled[family.rows], family.rows)
            return family.risk_scores(z), *_fit_to_cohort(family, z)

        by_family = parallel_map(apply, self.families, progress)
        scores, eval1, ev1dist = (np.concatenate(pieces) for pieces in zip(*by_family, strict=True))
        best_first = np.argsort(_standardised(ev1dist) - _standardised(eval1), kind="stable")
        models = self.models.assign(eval1=eval1, ev1dist=ev1dist).iloc[best_first].reset_index(drop=True)
        used = [family.rows[:size] for family in self.families for size in family.sizes]
        chosen = tuple(self.training.preparation.kept[used[index]] for index in best_first[:MODELS_COMBINED].tolist())
        return Prediction(models.assign(rank=np.arange(1, len(models) + 1)), scores[best_first], frozen, chosen)


def refit_shortlist(
    training: Training,
    models: pd.DataFrame,
    progress: Progress = unreported,
    used: Mask | None = None,
) -> Shortlist:
    """Fit some rows of the grid, still under their row numbers, on all training samples or on those `used`."""
    samples = training.everyone if used is None else used
    sizes = sizes_up_to(len(training.filled))
    order_of, size_of = np.divmod(models.index.to_numpy(), len(sizes))
    numbers = np.unique(order_of).tolist()
    leading = leading_in(training, samples).of_orders

    def fit(order: int) -> ModelFamily:
        return _fit_family(training, samples, leading[order], sizes[size_of[order_of == order]])

    return Shortlist(training, models, parallel_map(fit, numbers, progress))


def _fit_family(training: Training, used: Mask, leading: Integers, sizes: Integers) -> ModelFamily:
    rows = leading[: sizes[-1]]
    z = training.z(rows)[:, used]
    is_case = training.is_case[used]
    centred = z - z.mean(axis=1, keepdims=True)
    vectors = loadings(centred, sizes, first_components(centred, sizes))
    raw = vectors @ z
    cases = raw[:, is_case].mean(axis=1)
    controls = raw[:, ~is_case].mean(axis=1)
    spread = raw.std(axis=1, ddof=1)
    scales = np.sign(cases - controls) / np.where(spread > 0, spread, np.inf)
    return ModelFamily(rows, sizes, vectors, (cases + controls) / 2, scales)


def _fit_to_cohort(family: ModelFamily, z: Floats) -> tuple[Floats, Floats]:
    """Eval1 and EV1dist of each model."""
    centred = z - z.mean(axis=1, keepdims=True)
    components = first_components(centred, family.sizes)
    total_variance = np.cumsum(np.square(centred, dtype=np.float64).sum(axis=1))[family.sizes - 1]
    cosine = np.abs((family.loadings * loadings(centred, family.sizes, components)).sum(axis=1))
    eval1 = components.eigenvalues / np.where(total_variance > 0, total_variance, np.inf)
    return eval1, np.sqrt(np.maximum(2 - 2 * cosine, 0))


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1.0))
