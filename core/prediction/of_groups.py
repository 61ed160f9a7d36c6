"""Predicting one of several groups."""

from dataclasses import replace
from itertools import starmap

import numpy as np
import pandas as pd
from scipy import optimize, special

from core.arrays import Floats, Integers, Mask, Strings
from core.errors import InputError
from core.metrics.measures import Measure, balanced_accuracy, correlations, mean_with_limits, share_with_limits
from core.metrics.people import count_people
from core.outcomes.outcome import Outcome
from core.outcomes.several_groups import SeveralGroups
from core.phrases import counted, joined, quoted
from core.prediction.task import Rows, Task
from core.saved_models.calibrations import LEAST_PROBABILITY, UNSURE, GroupCalibration
from core.sheet.column_types import level_key

FEWEST_PEOPLE = 5
MARKERS = 10
PRIORS = ((10, 1), (10, 0.25), (1, 1), (1, 0.25), (0.05, 0.05))
"""SDs for the slopes of standardised sums: of one that all groups share, and of each one's departure from it."""


class OfGroups(Task[SeveralGroups]):
    """A sum for each group, a multinomial calibration, and balanced accuracy."""

    metric = "balanced_accuracy"
    metric_title = "balanced accuracy"
    response_title = "each group's indicator, taking a CpG's best rank"
    method_note = (
        "The best was calibrated by a multinomial logistic regression of its held-out scores, with the groups weighted "
        f"equally. A call needed a probability of {LEAST_PROBABILITY:.0%}."
    )

    def too_small(self, people: Integers) -> dict[str, int]:
        """The number of people in each group that is too small to hold out."""
        sizes = {name: count_people(people, members) for name, members in self.training.sides().items()}
        return {name: size for name, size in sizes.items() if size < FEWEST_PEOPLE}

    def check(self, people: Integers) -> None:
        if small := self.too_small(people):
            sizes = joined([f"{quoted(name)} has {counted(size, 'person', 'people')}" for name, size in small.items()])
            raise InputError(
                f"A group needs {FEWEST_PEOPLE} people to be held out, and {sizes}.",
                "Leave such a group out, or merge it into another (--drop GROUP or --merge GROUP=OTHER on the command "
                "line).",
            )

    def aligned(self, outcome: SeveralGroups) -> SeveralGroups:
        """Its groups get the training cohort's numbers. A group that training never saw becomes unknown."""
        names = self.training.group_names
        numbers = {level_key(name): number for number, name in enumerate(names)}
        own = pd.Series(outcome.values).map({n: numbers.get(level_key(name)) for n, name in enumerate(outcome.names)})
        return replace(outcome, values=np.asarray(own, float), names=tuple(names))

    def response(self, outcome: SeveralGroups) -> Floats:
        indicators = outcome.values[:, None] == np.arange(len(outcome.names))
        return np.asarray(indicators - indicators.mean(axis=0))

    def shares(self, sums: Floats, outcome: SeveralGroups, people: Integers) -> Floats:
        """All goes to the candidate whose sums have the best mean correlation with their groups."""
        fits = correlations(sums.transpose(0, 2, 1), self.response(outcome).T).mean(axis=1)
        return np.asarray(np.arange(len(fits)) == fits.argmax(), float)

    def unflattered(self, sums: Floats, shares: Floats, outcome: SeveralGroups, people: Integers, sets: Mask) -> Floats:
        """The best of many candidates looks too good where it was chosen. So each fold gets the choice of the rest."""
        spreads = np.maximum(sums.std(axis=(1, 2)), 1e-300)
        found = np.zeros(sums.shape[1:])
        for rest in sets:
            best = self.shares(sums[:, rest], outcome.subset(rest), people[rest]).argmax()
            found[~rest] = sums[best, ~rest] * (shares @ spreads) / spreads[best]
        return found

    def calibrate(self, sums: Floats, outcome: SeveralGroups, people: Integers) -> GroupCalibration:
        groups = outcome.values.astype(int)
        k = sums.shape[1]
        weights = 1 / np.bincount(groups)[groups]
        weights *= len(set(people)) / weights.sum()
        scale = sums.std(axis=0) + (sums.std() or 1.0)
        x = 2 * sums / scale

        def parts(parameters: Floats) -> tuple[Floats, Floats]:
            return parameters[0] * np.eye(k) + parameters[1 + k :].reshape(k, k), parameters[1 : 1 + k]

        def loss(parameters: Floats, precisions: Floats) -> tuple[float, Floats]:
            slopes, intercepts = parts(parameters)
            logs = special.log_softmax(x @ slopes + intercepts, axis=1)
            errors = weights[:, None] * (np.exp(logs) - np.eye(k)[groups])
            of_slopes = x.T @ errors
            gradient = np.concatenate([[np.trace(of_slopes)], errors.sum(axis=0), of_slopes.ravel()])
            value = precisions @ parameters**2 / 2 - weights @ logs[np.arange(len(x)), groups]
            return float(value), gradient + precisions * parameters

        def fitted(shared: float, departure: float) -> tuple[Floats, float]:
            """The parameters, and the prior's log evidence by Laplace's method with a diagonal curvature."""
            precisions = np.repeat([shared, 10, departure], [1, k, k * k]) ** -2.0
            found = optimize.minimize(loss, 0 * precisions, (precisions,), "L-BFGS-B", jac=True)
            slopes, intercepts = parts(found.x)
            p = special.softmax(x @ slopes + intercepts, axis=1)
            spread = weights[:, None] * p * (1 - p)
            of_shared = weights @ ((p * x**2).sum(axis=1) - (p * x).sum(axis=1) ** 2)
            curvatures = np.concatenate([[of_shared], spread.sum(axis=0), (np.square(x).T @ spread).ravel()])
            return found.x, -found.fun - np.log1p(curvatures / precisions).sum() / 2

        # Averaging over the priors keeps weak evidence from giving sure probabilities.
        parameters, evidence = zip(*starmap(fitted, PRIORS), strict=True)
        slopes, intercepts = parts(special.softmax(evidence) @ np.array(parameters))
        of_sums = (2 * slopes / scale[:, None]).tolist()
        return GroupCalibration(outcome.names, tuple(map(tuple, of_sums)), tuple(intercepts.tolist()))

    def scores(self, outputs: Floats) -> Floats:
        return outputs.T

    def _measure(self, outputs: Floats, outcome: SeveralGroups, people: Integers, inflation: float) -> Measure | None:
        if np.sum(outcome.groups.sum(axis=1) >= 2) < 2:
            return None
        groups = outcome.values.astype(int)
        return balanced_accuracy(outputs.argmax(axis=1) == groups, groups, len(set(people)), inflation)

    def indicators(self, table: pd.DataFrame, outcome: SeveralGroups) -> Rows:
        is_right = (table["likeliest"] == self.truth(outcome)["group"]).to_numpy()
        is_sure = (table["reason"] != UNSURE).to_numpy()
        probabilities = table.filter(regex="^probability_").to_numpy()
        errors = probabilities - (outcome.values[:, None] == np.arange(len(outcome.names)))
        return {
            **{f"Recall of {name}": share_with_limits(is_right[members]) for name, members in outcome.sides().items()},
            "Accuracy": share_with_limits(is_right),
            "Mean probability of the likeliest group": mean_with_limits(table["score"].to_numpy()),
            "Share too unsure to call": share_with_limits(~is_sure),
            "Accuracy of the rest": share_with_limits(is_right[is_sure]),
            "Brier score": mean_with_limits(np.square(errors).sum(axis=1)),
        }

    def markers(self, cpgs: Strings, values: Floats, outcome: Outcome) -> pd.DataFrame:
        """Each group's CpGs that go most with it, with their correlation and every group's mean level."""
        levels = pd.DataFrame(values.T, columns=cpgs, dtype=float)
        means = levels.groupby(outcome.values).mean().T.set_axis([f"mean_{name}" for name in outcome.names], axis=1)
        tables = []
        for name, members in outcome.sides().items():
            r = pd.Series(correlations(levels.fillna(levels.mean()).to_numpy().T, 1.0 * members), cpgs)
            best = r.abs().nlargest(MARKERS).index
            tables.append(pd.DataFrame({"group": name, "site": best, "r": r[best]}).join(means))
        return pd.concat(tables, ignore_index=True)

    def truth(self, outcome: SeveralGroups) -> pd.DataFrame:
        return pd.DataFrame({"group": pd.Series(outcome.values).map(dict(enumerate(outcome.names))).fillna("")})
