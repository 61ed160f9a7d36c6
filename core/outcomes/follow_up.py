"""Reading times of follow-up and their events from a sheet, as people write them."""

import re

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.errors import InputError
from core.phrases import listed, quoted
from core.sheet import columns
from core.sheet.column_types import level_key
from core.sheet.numbers import DATE, NO_UNIT, Unit, conversion, read_numbers

EVENT_LABELS = frozenset(["1", "yes", "dead", "died", "deceased", "death", "event", "1:deceased"])
"""By `level_key`, which reads “true” as “yes”."""
NAMES_NO_EVENT = re.compile(
    r"\b(cens|cnsr|alive|living|surviv(e|or|ing)|free\b|remission|cured|ned\b|lost\b|no\b)|\bsurv(ival)?$"
)
"""Under such a heading, 1 and yes may well mean that there was no event."""
USUAL_KEY = re.compile(r"0\W+no\b|\byes\W+no\b|\bno\W+yes\b", re.IGNORECASE)
"""In a heading, as in “Dead (1=yes, 0=no)”."""
CALENDAR_YEARS = (1950, 2100)
CENSORED_TIME = r"^>|\+$"
TIME_OF_EVENT = re.compile(r"(time|days|months|years) (to|until) (death|event)|death (time|days|months|years)")
NOT_DEATH = frozenset(["relapse", "recurrence", "progression", "metastasis", "pfs", "dfs", "rfs", "pfi", "dfi", "efs"])
TIME_OF_CONTACT = re.compile(r"last (follow ?up|fu|contact|known|seen)|follow ?up (time|days|months|years)")


def event_labels(cells: "pd.Series[str]") -> list[str]:
    """The distinct labels of an event column, each under its first spelling."""
    return list(cells[cells.map(level_key) != ""].groupby(cells.map(level_key)).first())


def usual_event_label(cells: "pd.Series[str]") -> str:
    """The label that plainly means an event. Empty where the user must say, as for 1 and 2."""
    keys = {level_key(label): label for label in event_labels(cells)}
    plain = [key for key in keys if key in EVENT_LABELS]
    are_codes = set(plain) <= {"1", "yes"}
    heading = " ".join(columns.words(USUAL_KEY.sub("", str(cells.name))))
    if len(plain) != 1 or (are_codes and NAMES_NO_EVENT.search(heading)):
        return ""
    return keys[plain[0]] if plain != ["1"] or keys.keys() <= {"0", "1"} else ""


def checked_event_label(cells: "pd.Series[str]", given: str, file: str) -> str:
    """The label of an event as the column spells it. Raises InputError unless that is certain."""
    labels = event_labels(cells)
    if not 1 <= len(labels) <= 2:
        raise InputError(
            f"The event column {quoted(cells.name)} has {len(labels) or 'no'} values{': ' if labels else ''}"
            f"{listed(labels)}.",
            "It needs two: one for the event, and one for people who were censored. Count any competing event as one "
            "of those.",
            file=file,
        )
    if label := next((each for each in labels if level_key(each) == level_key(given or usual_event_label(cells))), ""):
        return label
    cause = (
        f"has no {quoted(given)}, only {listed(labels)}"
        if given
        else f"holds {listed(labels)}, which could be read either way"
    )
    raise InputError(
        f"The event column {quoted(cells.name)} {cause}.",
        "Say which value means that the event happened (--case on the command line).",
        file=file,
    )


def read_events(sheet: pd.DataFrame, time: str, event: str, label: str) -> Floats:
    """1 for an event, 0 for a censored time, and NaN where the sheet does not say.

    With no column of their own, censored times are marked as in “12+”.
    """
    if not (column := columns.find_column(sheet, event)):
        return np.full(len(sheet), np.nan)
    if column == time:
        return np.asarray(~sheet[time].str.contains(CENSORED_TIME), float)
    keys = sheet[column].map(level_key)
    return np.where(keys == "", np.nan, keys == level_key(label))


def numbers_in(sheet: pd.DataFrame, column: str, unit: Unit = NO_UNIT) -> Floats:
    """A column's numbers, extreme ones included, and in this unit if its own is known."""
    numbers = read_numbers(list(sheet[column]), column)
    return numbers.values * conversion(numbers.unit, unit)


def holds_dates(cells: "pd.Series[str]") -> bool:
    """Whether a column has dates or calendar years. A spreadsheet's dates may be plain numbers."""
    numbers = pd.Series(read_numbers(list(cells)).values).dropna()
    are_years = len(numbers) > 0 and numbers.between(*CALENDAR_YEARS).all()
    is_named = "date" in columns.words(str(cells.name)) and numbers.min() > CALENDAR_YEARS[1]
    return bool(are_years or is_named or cells.str.fullmatch(DATE).sum() > (cells != "").sum() / 2)


def find_other_time(sheet: pd.DataFrame, time: str, event: str, events: Floats) -> str:
    """The column that completes the times, where the dead have theirs in one and the living in another. Else empty."""

    def any_has_time(column: str, whose: Mask) -> bool:
        return bool((numbers_in(sheet, column)[whose] > 0).any())  # 0 is often written for “none”

    has_events_only = (events == 0).any() and not any_has_time(time, events == 0)
    is_of_contact = TIME_OF_CONTACT.search(" ".join(columns.words(time))) and not NOT_DEATH & set(columns.words(event))
    if not (has_events_only or is_of_contact):
        return ""
    pattern, lacking = (TIME_OF_CONTACT, events == 0) if has_events_only else (TIME_OF_EVENT, events == 1)
    named = (name for name in sheet.columns if name != time and pattern.search(" ".join(columns.words(name))))
    found = [name for name in named if any_has_time(name, lacking) and not holds_dates(sheet[name])]
    if not has_events_only:  # a time of the event is one that no censored person has
        found = [name for name in found if not any_has_time(name, events == 0)]
    return found[0] if len(found) == 1 else ""


def joined_times(first: Floats, second: Floats, events: Floats) -> Floats:
    """One time for each person, from two columns. The one that fewer of the censored have is the events'."""
    of_events, of_censored = sorted((first, second), key=lambda times: int((times[events == 0] > 0).sum()))
    return np.where(events == 1, of_events, of_censored)
