"""The time to an event, such as death or relapse, which some people have not had yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.errors import InputError
from core.metrics.cox import CoxModel
from core.metrics.people import count_people
from core.metrics.survival_curves import SurvivalCurve, kaplan_meier
from core.outcomes import follow_up
from core.outcomes.outcome import Labels, Wording, check_one_each
from core.outcomes.trait import Trait
from core.phrases import counted, listed, quoted
from core.sheet import columns
from core.sheet.column_types import Column, ColumnType

FEWEST_EVENTS = 10
EVENTS_PER_TERM = 5
"""With fewer, Cox's estimates and intervals go wrong (Vittinghoff and McCulloch 2007)."""


@dataclass(frozen=True, eq=False)
class Survival(Trait):
    """Times of follow-up, each of which ended in the event or was censored."""

    events: Mask = field(kw_only=True)
    labels: Labels = field(default=Labels(), kw_only=True)

    name = "survival"
    offer = "No case: it is a time to an event"
    method_note = "Hazard ratios are for one standard deviation of a site. Any batches were strata."

    @classmethod
    def suits(cls, cells: "pd.Series[str]", given: ColumnType | None) -> int:
        """0: a column alone is never taken for survival, which needs its event."""
        return 0

    @classmethod
    def check(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        """Raise InputError for an unclear event, a negative time, censored people with no time, or too few events."""
        super().check(sheet, column, labels, file)
        if not labels.event:
            raise InputError("Survival needs the event.", "Choose its column (--event on the command line).", file=file)
        event = columns.require_column(sheet, labels.event, file)
        label = "" if event == column else follow_up.checked_event_label(sheet[event], labels.event_label, file)
        events = follow_up.read_events(sheet, column, event, label)
        other = labels.other_time and columns.require_column(sheet, labels.other_time, file)
        other = follow_up.find_other_time(sheet, column, events) if other is None else other
        times = follow_up.numbers_in(sheet, column)
        if other:
            times = follow_up.joined_times(times, follow_up.numbers_in(sheet, other), events)
        _check_times(times, events, sheet.index, column, file)
        return replace(labels, event=event, event_label=label, other_time=other)

    @classmethod
    def read(cls, sheet: pd.DataFrame, column: Column | None, labels: Labels) -> Self:
        if not column:
            return cls(np.full(len(sheet), np.nan), events=np.zeros(len(sheet), bool))
        events = follow_up.read_events(sheet, column.name, labels.event, labels.event_label)
        times = column.values.to_numpy(float)
        other = columns.find_column(sheet, labels.other_time or "")
        if other:
            times = follow_up.joined_times(times, follow_up.numbers_in(sheet, other), events)
        own = replace(labels, event=columns.find_column(sheet, labels.event) or "", other_time=other)
        is_known = (times >= 0) & ~np.isnan(events)
        return cls(np.where(is_known, times, np.nan), (), column.name, events=is_known & (events == 1), labels=own)

    def describe(self) -> str:
        if not self.is_known.any():
            return "no labels"
        return f"{counted(int(self.events.sum()), 'event')} and {np.sum(self.is_known & ~self.events):,} censored times"

    @property
    def comparison(self) -> str:
        labels = self.labels
        times = listed(filter(None, [self.column, labels.other_time]))
        event = f"{quoted(labels.event)} is {quoted(labels.event_label)}" if labels.event_label else "a time has no +"
        return f"test every site against the time to an event. The time is in {times}, and an event is where {event}"

    @property
    def wording(self) -> Wording:
        return Wording(
            claim="Survival goes with methylation",
            axis="Log hazard ratio for one SD of the site",
            up="higher hazard",
            down="lower hazard",
            about_sites="The hazard ratio is for one standard deviation more methylation at the site. It, its 95% "
            "confidence interval (CI), p and q allow for any covariates.",
            directions="More methylation goes with a higher hazard at {up} of them, and with a lower one at {down}.",
            least="A log hazard ratio under {size} for one SD",
            titles={"difference": "Log hazard ratio", "sites_up": "Higher hazard", "sites_down": "Lower hazard"},
            size="log hazard ratio",
        )

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, [self.column, self.labels.event, self.labels.other_time])))

    @property
    def key(self) -> tuple[object, ...]:
        return *super().key, self.events

    def subset(self, rows: Mask | Integers) -> Self:
        return replace(self, values=self.values[rows], events=self.events[rows])

    def shuffled(self, people: Integers, rng: np.random.Generator) -> Self:
        """Whole people trade their times, and the events with them."""
        _, first, owners = np.unique(people, return_index=True, return_inverse=True)
        return self.subset(rng.permutation(first)[owners])

    def cox_model(self, covariates: Floats | None = None, strata: Integers | None = None) -> CoxModel:
        """Cox's model of these rows: by default, with no terms and one stratum."""
        n = len(self.values)
        covariates = np.zeros((n, 0)) if covariates is None else covariates
        return CoxModel(self.values, self.events, covariates, np.zeros(n, int) if strata is None else strata)

    @property
    def response(self) -> Floats:
        """The martingale residuals of a model with no terms, as rows × 1."""
        return self.cox_model().martingale_residuals[:, None]

    def response_given(self, covariates: Floats, strata: Integers) -> Floats:
        return self.cox_model(covariates, strata).martingale_residuals[:, None]

    def can_bear(self, n_columns: int, strata: Integers) -> bool:
        """The site is a term too. An event counts only if somebody else in its stratum was at risk."""
        n_at_risk = pd.Series(self.values).groupby(strata).rank(method="max", ascending=False).to_numpy()
        return bool(
            np.sum(self.events & (n_at_risk > 1)) >= max(EVENTS_PER_TERM * (n_columns + 1), self.events.sum() / 2)
        )

    @property
    def varies(self) -> bool:
        return super().varies and bool(self.events.any())

    def unusable(self) -> dict[str, Mask]:
        return {"its time or event is unknown, or its time is extreme": ~self.is_known}

    def incomplete(self, people: Integers, names: Sequence[str]) -> dict[str, Mask]:
        follow = np.column_stack([self.values, np.where(self.is_known, self.events, np.nan)])
        check_one_each(follow, people, names, "their time or event", "Keep one sample of each person.")
        return {}

    def sides(self) -> dict[str, Mask]:
        """By whether the event had come by the median time of the events."""
        time = np.median(self.values[self.events])
        is_later = self.values > time
        found = {
            f"no event by {time:.4g}": is_later,
            f"event by {time:.4g}": self.events & ~is_later,
            "censored earlier": ~self.events & ~is_later,
        }
        return {name: members for name, members in found.items() if members.any()}

    def curves_by(self, values: Floats, n_groups: int) -> dict[str, SurvivalCurve]:
        """The curves of the halves or thirds of some values, by their legend. No cut is ever searched for."""
        places = np.searchsorted(np.nanquantile(values, np.arange(1, n_groups) / n_groups), values)
        names = ("low", "high") if n_groups == 2 else ("low", "middle", "high")
        groups = {name: (places == place) & ~np.isnan(values) for place, name in enumerate(names)}
        return {
            f"{name} ({counted(int(self.events[members].sum()), 'event')} in {members.sum():,})": kaplan_meier(
                self.values[members], self.events[members]
            )
            for name, members in groups.items()
            if members.any()
        }

    def effect_columns(self, table: pd.DataFrame) -> dict[str, "pd.Series[float]"]:
        names = {"difference": "hazard_ratio", "low": "hazard_ratio_low", "high": "hazard_ratio_high"}
        return {new: table[old].astype(float).apply(np.exp) for old, new in names.items() if old in table}

    def summary(self) -> dict[str, object]:
        labels = self.labels
        own = {"event": labels.event, "event_label": labels.event_label, "other_time": labels.other_time or None}
        return super().summary() | own | {"events": int(self.events.sum())}

    def has_enough(self, people: Integers) -> bool:
        return count_people(people, self.events) >= FEWEST_EVENTS

    def people_needed(self, people: Integers) -> str:
        return f"it takes {FEWEST_EVENTS} with the event, and there are {count_people(people, self.events)}."


def _check_times(times: Floats, events: Floats, samples: "pd.Index[str]", column: str, file: str) -> None:
    if (is_negative := times < 0).any():
        raise InputError(
            f"The time of follow-up is negative for {listed(samples[is_negative])} ({times[is_negative][0]:g}).",
            "Mend the cell, leave it empty if the time is unknown, or exclude the sample.",
            file=file,
        )
    if (events == 0).any() and np.isnan(times[events == 0]).mean() > 0.5:
        raise InputError(
            f"Column {quoted(column)} has no time for most people without the event. Leaving them out would mislead.",
            "Choose the column that has their last follow-up too (--other-time on the command line).",
            file=file,
        )
    if (n_events := int(np.sum((events == 1) & ~np.isnan(times)))) < FEWEST_EVENTS:
        raise InputError(
            f"There {'is' if n_events == 1 else 'are'} only {counted(n_events, 'event')} with a time, and survival "
            f"needs at least {FEWEST_EVENTS}.",
            "Check which value means the event. Otherwise the study needs more people, or a longer follow-up.",
            file=file,
        )
