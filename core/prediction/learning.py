"""Learning a model from training samples: screen the CpGs, try ridges in inner folds, blend them and calibrate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats, Integers, Mask, largest_first, row_slices
from core.outcomes.outcome import Outcome
from core.parallel import parallel_map
from core.prediction.ridge import SIZES, Components
from core.prediction.task import Task
from core.preprocessing.preparation import Copa, Filled, Preparation, fit_copa, fit_preparation
from core.saved_models.calibrations import OutcomeCalibration
from core.study.window import Values
from core.validation.assays import ASSAY_NAMES, ASSAY_SIZES
from core.validation.folds import stratified_folds

INNER_FOLDS = 5
RIDGE = "score"
FIRST_COMPONENT = "first_component"


@dataclass(frozen=True)
class Line:
    """Weighted sums of some variables, and their calibration."""

    rows: Integers
    weights: Floats
    """Rows × sums."""
    offsets: Floats
    calibration: OutcomeCalibration
    inner_sums: Floats
    """Each training sample's, from the inner fold that held it out."""

    def sums(self, z: Callable[[Integers], Floats]) -> Floats:
        """Samples × sums. `z` gives the samples' scaled values at some rows."""
        parts = (z(self.rows[block]).T @ self.weights[block] for block in row_slices(len(self.rows)))
        return np.asarray(sum(parts) - self.offsets)


@dataclass(frozen=True)
class Learned:
    """All that is learned from one set of training samples."""

    preparation: Preparation
    copa: Copa
    leading: Integers
    """The best of the kept CpGs, in order."""
    lines: dict[str, Line]
    """The model, the first component alone, and each small assay."""

    def scaled(self, values: Values) -> Callable[[Integers], Floats]:
        """What gives these samples' filled and scaled values, at some of the kept CpGs."""
        return _scaled(self.preparation, self.copa, values)


@dataclass(frozen=True)
class Nested:
    """The training samples' results, each from a model that never saw that person."""

    outputs: dict[str, Floats]
    """By the name of each line."""
    sums: Floats
    inner_sums: tuple[Floats, ...]
    leading: tuple[Integers, ...]
    """These two are each fold's, for the comparators. The second has rows of the cohort's values."""


@dataclass(frozen=True)
class Learner:
    """A task with its training rows, and their inner folds."""

    task: Task[Any]
    outcome: Outcome
    people: Integers
    sets: Mask
    """The rows that each inner fold learns from, and last all rows."""
    responses: list[Floats]

    @classmethod
    def of(cls, task: Task[Any], outcome: Outcome, people: Integers, seed: int) -> "Learner":
        """Deal the people into inner folds, and work out each one's response from its own rows."""
        folds = stratified_folds(outcome.strata, people, INNER_FOLDS, seed)
        sets = np.array([*(folds != each for each in np.unique(folds)), folds >= 0])
        return cls(task, outcome, people, sets, [task.response(outcome.subset(used)) for used in sets])

    def learn(self, values: Values, *, with_others: bool = True, fewest_cpgs: int = 10) -> Learned:
        """The model of these CpGs × samples and, unless told otherwise, the first component's and the assays'."""
        preparation = fit_preparation(values, fewest_cpgs)
        copa = fit_copa(Filled(preparation, values))
        z = _scaled(preparation, copa, values)
        n_cpgs = len(preparation.kept)
        gram, orders = self._screened(z, n_cpgs)
        of_model = [*(size for size in SIZES if size < n_cpgs), n_cpgs]
        of_assays = [size for size in ASSAY_SIZES if size <= n_cpgs and with_others]

        def components(number: int) -> dict[int, Components]:
            leading, used = z(orders[number]), self.sets[number]
            found = {size: Components.of_values(leading[:size], used) for size in {*of_model, *of_assays} - {n_cpgs}}
            return found | {n_cpgs: Components.of_gram(gram, used)}

        by_set = parallel_map(components, range(len(self.sets)))

        def line(sizes: Sequence[int], candidates: slice = slice(-1)) -> Line:
            rows = [orders[-1][:size] if size < n_cpgs else np.arange(n_cpgs) for size in sizes]
            return self._line([[each[size] for size in sizes] for each in by_set], candidates, rows, z)

        lines = {RIDGE: line(of_model)}
        if with_others:
            lines[FIRST_COMPONENT] = line(of_model, slice(-1, None))
            lines |= {name: line([size]) for name, size in zip(ASSAY_NAMES, of_assays, strict=False)}
        return Learned(preparation, copa, orders[-1], lines)

    def learn_from(self, columns: Floats) -> Line:
        """The model of a few standardised variables (variables × samples), with no screening."""
        by_set = [[Components.of_values(columns, used)] for used in self.sets]
        return self._line(by_set, slice(-1), [np.arange(len(columns))], columns.__getitem__)

    def _screened(self, z: Callable[[Integers], Floats], n_cpgs: int) -> tuple[Floats, list[Integers]]:
        """The Gram matrix of all CpGs, and each set's leading CpGs, from one pass."""
        responses = np.zeros((len(self.people), len(self.sets), self.responses[0].shape[1]), np.float32)
        for number, (used, own) in enumerate(zip(self.sets, self.responses, strict=True)):
            responses[used, number] = own
        members = self.sets.T.astype(np.float32)
        closeness = np.empty((n_cpgs, *responses.shape[1:]), np.float32)

        def screen(block: slice) -> Floats:
            own = z(np.arange(n_cpgs)[block])
            squares = np.square(own) @ members - np.square(own @ members) / members.sum(axis=0)
            closeness[block] = np.abs(np.tensordot(own, responses, 1)) / np.sqrt(np.maximum(squares, 1e-3))[:, :, None]
            return np.asarray(own.T @ own, float)

        blocks = row_slices(n_cpgs)
        gram = sum(sum(parallel_map(screen, blocks[some])) for some in row_slices(len(blocks), 16))
        return np.asarray(gram), [_leading(closeness[:, number]) for number in range(len(self.sets))]

    def _line(
        self,
        by_set: Sequence[Sequence[Components]],
        candidates: slice,
        rows: Sequence[Integers],
        z: Callable[[Integers], Floats],
    ) -> Line:
        """Blend the candidates of several sizes by how they do in the inner folds. `rows` are the last set's."""

        def slopes_of(components: Components, response: Floats) -> Floats:
            slopes = components.slopes(response)[candidates]
            return np.asarray(slopes / self.task.scales(components.scores[components.used] @ slopes))

        *inner, whole = (
            [(each, slopes_of(each, response)) for each in own]
            for own, response in zip(by_set, self.responses, strict=True)
        )
        held_out = np.zeros((sum(len(slopes) for _, slopes in whole), *self.responses[-1].shape))
        for used, own in zip(self.sets, inner, strict=False):
            held_out[:, ~used] = np.concatenate([each.scores[~used] @ slopes for each, slopes in own])
        shares = self.task.shares(held_out, self.outcome, self.people)
        of_sizes = zip(rows, whole, np.split(shares, len(rows)), strict=True)
        chosen = [
            (own, each.duals(np.tensordot(part, slopes, 1))) for own, (each, slopes), part in of_sizes if part.any()
        ]
        in_use = np.sort(chosen[-1][0])  # each size holds the smaller ones
        weights = np.zeros((len(in_use), held_out.shape[2]))
        means = np.zeros(len(in_use))
        for of_size, duals in chosen:
            for block in row_slices(len(of_size)):
                places, values = np.searchsorted(in_use, of_size[block]), z(of_size[block])
                weights[places] += values @ duals
                means[places] = values.mean(axis=1, dtype=float)
        inner_sums = self.task.unflattered(held_out, shares, self.outcome, self.people, self.sets[:-1])
        return Line(
            in_use, weights, means @ weights, self.task.calibrate(inner_sums, self.outcome, self.people), inner_sums
        )


def _scaled(preparation: Preparation, copa: Copa, values: Values) -> Callable[[Integers], Floats]:
    filled = Filled(preparation, values)
    return lambda rows: copa.apply(filled[rows], rows)


def _leading(closeness: Floats) -> Integers:
    """The best CpGs in order. A CpG's rank is its best over the columns, so that a small group gets its share."""
    in_turn = np.column_stack([largest_first(own, SIZES[-1]) for own in closeness.T]).ravel()
    return in_turn[np.sort(np.unique(in_turn, return_index=True)[1])][: SIZES[-1]]
