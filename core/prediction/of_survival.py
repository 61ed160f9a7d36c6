"""Predicting the risk of an event."""

import numpy as np
import pandas as pd

from core.adjustment.terms import Terms
from core.arrays import Floats, Integers
from core.errors import InputError
from core.metrics.cox import CoxModel
from core.metrics.measures import Measure, Z, concordance, concordances, mean_with_limits
from core.metrics.people import count_people
from core.metrics.survival_curves import kaplan_meier
from core.outcomes.survival import Survival
from core.prediction.task import Rows, Task, near_best, rising_slope
from core.saved_models.calibrations import RiskCalibration

FEWEST_EVENTS = 15
FEWEST_TO_MEASURE = 5
SE_OF_C = 0.3
"""Over the root of the number of events."""
N_TIMES = 101
LARGEST_SE = 5


class OfSurvival(Task[Survival]):
    """One sum, fitted to martingale residuals; Cox's model for calibration; and Harrell's C."""

    metric = "c_index"
    metric_title = "C-index"
    response_title = "the martingale residuals of a Cox model with no terms"
    method_note = (
        "Those near the best by Harrell's C were averaged. Risk groups were cut at the median of the inner held-out "
        "scores, and a Cox model of those scores gave the probabilities of survival."
    )

    def check(self, people: Integers) -> None:
        if (n_events := count_people(people, self.training.events)) < FEWEST_EVENTS:
            raise InputError(
                f"Predicting survival needs {FEWEST_EVENTS} events, and there are {n_events}.",
                "It takes more people, or a longer follow-up.",
            )

    @property
    def usual_horizon(self) -> float:
        """The median time of the events, to two digits."""
        return float(f"{np.median(self.training.values[self.training.events]):.2g}")

    def scales(self, fitted: Floats) -> Floats:
        sds = fitted.std(axis=1, keepdims=True)
        return np.where(sds > 0, sds, 1)

    def shares(self, sums: Floats, outcome: Survival, people: Integers) -> Floats:
        se = SE_OF_C / np.sqrt(max(count_people(people, outcome.events), 1))
        return near_best(concordances(sums[:, :, 0], outcome.values, outcome.events), se)

    def calibrate(self, sums: Floats, outcome: Survival, people: Integers) -> RiskCalibration:
        median, sd = float(np.median(sums)), float(sums.std() or 1)
        scores = (sums[:, 0] - median) / sd
        found = outcome.cox_model().with_each(scores[None], np.ones((1, len(scores)), bool))
        slope = rising_slope(found.coefficient[0], found.se[0]) if found.se[0] < LARGEST_SE else 0.0
        event_times = np.sort(outcome.values[outcome.events])
        steps = 1 / ((outcome.values >= event_times[:, None]) @ np.exp(slope * scores))  # Breslow's
        times = self.training.values.max() * np.linspace(0, 1, N_TIMES) ** 2  # most events come early
        hazards = np.append(0, np.cumsum(steps))[np.searchsorted(event_times, times, side="right")]
        return RiskCalibration(
            median, sd, float(slope), tuple(times.tolist()), tuple(hazards.tolist()), self.usual_horizon
        )

    def _measure(self, outputs: Floats, outcome: Survival, people: Integers, inflation: float) -> Measure | None:
        if outcome.events.sum() < FEWEST_TO_MEASURE:
            return None
        return concordance(outputs[:, 0], outcome.values, outcome.events, inflation)

    def indicators(self, table: pd.DataFrame, outcome: Survival) -> Rows:
        time = table["survival_time"].to_numpy()[:1]
        rows = {f"Predicted to be free of the event at {time[0]:g}": mean_with_limits(table["survival"].to_numpy())}
        if time[0] <= outcome.values.max():
            rows[f"Observed to be free of it at {time[0]:g}"] = kaplan_meier(
                outcome.values, outcome.events
            ).with_limits_at(time[0])
        return rows

    def truth(self, outcome: Survival) -> pd.DataFrame:
        return pd.DataFrame(
            {"time": outcome.values, "event": pd.Series(outcome.events, dtype="Int8").where(outcome.is_known)}
        )


def hazard_ratios(scores: Floats, terms: Terms, variables: pd.DataFrame, inflation: float) -> Rows:
    """The hazard ratios of a score, alone and beside each covariate's. `variables` has a row for each individual.

    Batches are strata, and have none. `inflation` multiplies the score's variance, as cross-validation needs.
    """
    outcome = terms.individuals.outcome
    assert isinstance(outcome, Survival)
    standard = (scores - scores.mean()) / (scores.std(ddof=1) or 1)
    rows = {
        "high against low risk": _hazard_ratio(outcome.cox_model(), 1.0 * (scores > 0), inflation),
        "score, for one SD": _hazard_ratio(outcome.cox_model(), standard, inflation),
    }
    if not terms.covariates:
        return rows
    columns = np.column_stack([standard, terms.unstratified])
    names = ["score, for one SD, adjusted"]
    for each in (each for each in terms.covariates if not each.is_batch):
        first, *others = (str(variables[each.name].iloc[own.argmax()]) for own in each.columns.T)
        names += [f"{each.name}: {level} against {first}" for level in others] or [f"{each.name}, for one SD"]
    for place, name in enumerate(names):
        model = outcome.cox_model(np.delete(columns, place, axis=1), terms.strata)
        rows[name] = _hazard_ratio(model, columns[:, place], 1 if place else inflation)
    return rows


def _hazard_ratio(model: CoxModel, values: Floats, inflation: float) -> tuple[float, float, float]:
    found = model.with_each(values[None], np.ones((1, len(values)), bool))
    se = found.se[0] if found.se[0] < LARGEST_SE else np.nan
    value, low, high = np.exp(found.coefficient[0] + Z * se * np.sqrt(inflation) * np.array([0, -1, 1]))
    return value, low, high
