"""The visits of a sheet: their order, and which is the baseline."""

import re

import pandas as pd

from core.errors import InputError
from core.phrases import listed, quoted
from core.sheet import columns
from core.sheet.column_types import level_key

MOST_VISITS = 12
BASELINE = re.compile(r"(pre|before)(treatment|treat|therapy|dose|op|intervention)?|base(line)?|bl")
JOINED_MINUS = re.compile(r"(?<=[^\W\d_])-(?=\d)")
NUMBERED = re.compile(r"(\D*?)(-?\d+(?:\.\d+)?)(\D*)")
UNCLEAR_NUMBER = re.compile(r"\d\d?\.(19|20)?\d\d|(d|day|w|wk|week|m|month)-0*[1-9]\d*")
"""“11.2019” comes before “02.2020”, and “D-7” may come before “D-1” or after it."""


def visit_keys(cells: "pd.Series[str]") -> "pd.Series[str]":
    """A key shared by the spellings of each visit. The hyphen of “D-7” is a minus if other visits have none."""
    is_joined = cells.str.contains(JOINED_MINUS)
    has_plain_number = (cells.str.contains(r"\d") & ~is_joined).any()
    return (cells.str.replace(JOINED_MINUS, " -", regex=True) if has_plain_number else cells).map(level_key)


def visits_in(cells: "pd.Series[str]") -> list[str]:
    """A column's visits, each under one spelling. Those that are numbered alike come in the order of their numbers."""
    spelt = _by_key(cells)
    return [spelt[key] for key in sorted(spelt, key=_order)]


def _by_key(cells: "pd.Series[str]") -> dict[str, str]:
    return {key: cell for key, cell in reversed(list(zip(visit_keys(cells), cells, strict=True))) if key}


def _order(key: str) -> tuple[str, str, float]:
    found = NUMBERED.fullmatch(key.replace("−", "-"))
    return (found[1].strip(), found[3].strip().removesuffix("s"), float(found[2])) if found else (key, "", 0)


def usual_baseline(cells: "pd.Series[str]") -> str:
    """The visit that is named as the baseline, or the lowest of visits numbered alike. Else empty."""
    visits = visits_in(cells)
    if len(named := [each for each in visits if BASELINE.fullmatch("".join(columns.words(each)))]) == 1:
        return named[0]
    is_unclear = all(UNCLEAR_NUMBER.fullmatch(each.casefold()) for each in visits)
    return visits[0] if len({_order(each)[:2] for each in _by_key(cells)}) == 1 and not is_unclear else ""


def spelling_of(wanted: str, visits: list[str]) -> str:
    """The visit that is spelt as `wanted` is, or else nearly so. Empty if there is none."""
    return wanted if wanted in visits else next((each for each in visits if level_key(each) == level_key(wanted)), "")


def checked_baseline(cells: "pd.Series[str]", given: str, file: str) -> str:
    """The baseline as the column spells it. Raises InputError unless the column has visits, and that is certain."""
    visits = visits_in(cells)
    if not 2 <= len(visits) <= MOST_VISITS:
        raise InputError(
            f"The visit column {quoted(cells.name)} has {len(visits)} different values.",
            f"Choose a column that names 2 to {MOST_VISITS} visits, which people share.",
            file=file,
        )
    if baseline := spelling_of(given or usual_baseline(cells), visits):
        return baseline
    cause = f"has no {quoted(given)}, only {listed(visits, 12)}" if given else f"has the visits {listed(visits, 12)}"
    raise InputError(
        f"Column {quoted(cells.name)} {cause}.",
        "Say which is the baseline (--baseline on the command line).",
        file=file,
    )
