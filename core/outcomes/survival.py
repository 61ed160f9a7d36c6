"""The time to an event, such as death or relapse, which some people have not had yet."""

from collections.abc import Mapping, Sequence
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
from core.outcomes.trait import Trait, as_number
from core.phrases import counted, listed, quoted
from core.sheet import columns
from core.sheet.column_types import Column, ColumnType, level_key

FEWEST_EVENTS = 10
MOST_LOST = 0.25
"""How much more often the time may be missing among those with the event than among the rest, or the reverse."""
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
    weighs_reads = False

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
        found = _checked(sheet, column, labels, file)
        events = cls.read(sheet, as_number(sheet[column]), found).events
        if events.sum() < FEWEST_EVENTS:
            raise InputError(
                f"There {'is' if events.sum() == 1 else 'are'} only {counted(int(events.sum()), 'event')} with a time, "
                f"and survival needs at least {FEWEST_EVENTS}.",
                "Check which value means the event. Otherwise the study needs more people, or a longer follow-up.",
                file=file,
            )
        return found

    @classmethod
    def check_test(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        """It gets the training sheet's checks. Its events are written as there, or else plainly in both sheets."""
        other_time = labels.other_time and columns.find_column(sheet, labels.other_time)
        own = replace(labels, other_time=other_time or None)
        if not labels.event_label:
            return _checked(sheet, column, replace(own, event=column), file)
        cells = sheet[columns.require_column(sheet, labels.event, file)]
        ours = pd.Series([labels.event_label, labels.censored_label], name=labels.event)
        if set(cells.map(level_key)) - {""} <= set(ours.map(level_key)):
            return _checked_times(sheet, column, own, file)
        if not (follow_up.usual_event_label(ours) == labels.event_label and follow_up.usual_event_label(cells)):
            raise InputError(
                f"Its event column {quoted(cells.name)} holds {listed(follow_up.event_labels(cells))}, where the "
                f"first cohort's has {listed(filter(None, ours))}.",
                "Write the events alike in both sheets.",
                file=file,
            )
        return _checked(sheet, column, replace(own, event_label=""), file)

    @classmethod
    def read(cls, sheet: pd.DataFrame, column: Column | None, labels: Labels) -> Self:
        if not column:
            return cls(np.full(len(sheet), np.nan), events=np.zeros(len(sheet), bool))
        events = follow_up.read_events(sheet, column.name, labels.event, labels.event_label)
        times = column.values.to_numpy(float)
        other = columns.find_column(sheet, labels.other_time or "")
        if other:
            times = follow_up.joined_times(times, follow_up.numbers_in(sheet, other, column.unit), events)
        own = replace(labels, event=columns.find_column(sheet, labels.event) or "", other_time=other)
        is_known = (times >= 0) & ~np.isnan(events)
        return cls(np.where(is_known, times, np.nan), (), column.name, events=is_known & (events == 1), labels=own)

    def describe(self) -> str:
        if not self.is_known.any():
            return "no labels"
        unknown = "" if self.is_known.all() else f"; {np.sum(~self.is_known):,} with no usable time or event"
        censored = counted(int(np.sum(self.is_known & ~self.events)), "censored time")
        return f"{counted(int(self.events.sum()), 'event')} and {censored}{unknown}"

    @property
    def comparison(self) -> str:
        return f"test every site against {self.definition}"

    @property
    def definition(self) -> str:
        labels = self.labels
        times = listed(filter(None, [self.column, labels.other_time]))
        event = f"{quoted(labels.event)} is {quoted(labels.event_label)}" if labels.event_label else "a time has no +"
        return f"the time in {times}, where an event means that {event}"

    @property
    def wording(self) -> Wording:
        return Wording(
            claim="Survival goes with methylation",
            axis="Log hazard ratio for one SD of the site",
            up="higher hazard",
            down="lower hazard",
            about_sites="The hazard ratio is for one standard deviation more methylation at the site. It, its 95% "
            "confidence interval (CI), p and q adjust for any covariates.",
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

    @property
    def strata(self) -> Floats:
        """Each row's fifth of the times, with the events apart."""
        return np.asarray(super().strata + 5 * self.events)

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
        return self.curves_of({name: (places == place) & ~np.isnan(values) for place, name in enumerate(names)})

    def curves_of(self, groups: Mapping[str, Mask]) -> dict[str, SurvivalCurve]:
        """The curve of each group that has anybody, by a legend with its size."""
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


def _checked(sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
    event = columns.require_column(sheet, labels.event, file)
    if event == column:
        return _checked_times(sheet, column, replace(labels, event=event, event_label=""), file)
    label = follow_up.checked_event_label(sheet[event], labels.event_label, file)
    censored = next((each for each in follow_up.event_labels(sheet[event]) if each != label), "")
    return _checked_times(sheet, column, replace(labels, event=event, event_label=label, censored_label=censored), file)


def _checked_times(sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
    events = follow_up.read_events(sheet, column, labels.event, labels.event_label)
    other = labels.other_time and columns.require_column(sheet, labels.other_time, file)
    other = follow_up.find_other_time(sheet, column, labels.event, events) if other is None else other
    for name in (name for name in (column, other) if name and follow_up.holds_dates(sheet[name])):
        raise InputError(
            f"Column {quoted(name)} holds dates, and survival needs each person's time since their start.",
            "In the spreadsheet, subtract the date of diagnosis or sampling from it, and choose that column.",
            file=file,
        )
    times = follow_up.numbers_in(sheet, column)
    if other:
        times = follow_up.joined_times(times, follow_up.numbers_in(sheet, other), events)
    if (is_negative := times < 0).any():
        raise InputError(
            f"The time of follow-up is negative for {listed(sheet.index[is_negative])} ({times[is_negative][0]:g}).",
            "Mend the cell, leave it empty if the time is unknown, or exclude the sample.",
            file=file,
        )
    if (events == 1).any() and not (events == 0).any() and (is_blank := np.isnan(events) & (times > 0)).any():
        raise InputError(
            f"The event column {quoted(labels.event)} holds only {quoted(labels.event_label)}, and is blank for "
            f"{counted(int(is_blank.sum()), 'sample')} with a time. That may mean censored, or unknown.",
            "Write a word such as “censored” in those cells, or exclude the samples.",
            file=file,
        )
    is_missing = np.isnan(times) | ((times == 0) & (events == 0))
    for side, whose in ((0, "without"), (1, "with")):
        own, others = is_missing[events == side], is_missing[events == 1 - side]
        if len(own) and own.mean() > MOST_LOST + (others.mean() if len(others) else 0):
            raise InputError(
                f"Column {quoted(column)} has no time for {own.sum():,} of the {len(own):,} people {whose} the event. "
                "Leaving them out would mislead.",
                "Choose the second column that has their times (--other-time on the command line).",
                file=file,
            )
    return replace(labels, other_time=other)
