"""A column of a sheet read as numbers, as people write them: with units, bounds and grouped digits."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.cells import is_missing
from core.sheet.columns import is_age, label_key, words

DIGITS = r"[+-]?(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*(?:e[+-]?\d+)?)"
WRITTEN_NUMBER = re.compile(
    r"(?:[^\W\d][\w ()/]*?(?::|(?<![<>])=) ?)?['\"]?"  # a key, as in GEO's “age: 40”
    r"(?P<bound>[<>]=?|[≤≥~≈]|ca?\.|circa|about|approx\.?|over|under|above|below|(?:less|more) than)? ?[$€£]? ?"
    rf"(?P<digits>{DIGITS})(?: ?(?:-|–|to) ?(?P<upper>{DIGITS}))?(?P<plus> ?\+)?"
    r" ?(?P<unit>%|[$€£]|°[cf]?|[^\W\d_][^\s()?*+]*(?: (?!or |and )[^\W\d_]+)??)?(?: old)?"
    r"(?P<remark> ?[?*]+| (?:or|and) [a-z]+| ?\(.*\))?['\"]?"
)
LONGEST_NUMBER = 60
"""In characters, with its key and unit."""
SPREADSHEET_ERROR = re.compile(r"#[\w/ ]+[!?]|#{3,}|err:\d+|[+-]?inf")
UNITS = {
    "time": {"y|yo|yrs?|years?": 1, "mo|mos|mths?|months?": 1 / 12, "w|wks?|weeks?": 7 / 365.25, "d|days?": 1 / 365.25},
    "mass": {"kgs?": 1, "g": 1e-3, "mg": 1e-6, "lbs?": 0.45359237},
    "length": {"m": 1, "cm": 0.01, "mm": 0.001, "in|inch(es)?": 0.0254},
}
"""For each quantity, the sizes of its units."""
NO_UNIT_IN_NAME = re.compile(
    r"(?:(?<![a-z])per|/)[\W_]*[a-z]+|(?:day|week|wk|month|year)[\W_]?\d+|(?<![a-z\d])\d+[\W_]?[a-z]+", re.IGNORECASE
)
"""A rate or a time point, as in “drinks_per_day”, “HAMD_week_12” and “pain_3_months”."""
DATE_FORMATS = ("ISO8601", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%Y",
                "%d-%b-%y", "%d%b%Y", "%d %b %Y")  # fmt: skip
DATE = (
    r"\d{4}[-/]\d\d[-/]\d\d(?:[ T][\d:.]+Z?)?|\d\d?[/.]\d\d?[/.](?:\d\d){1,2}|\d\d?[- ]?[A-Za-z]{3}[- ]?(?:\d\d){1,2}"
    r"|(?:19|20)\d\d[01]\d[0-3]\d"
)


Unit: TypeAlias = tuple[str, float]
"""A quantity, such as time, and the unit's size."""
NO_UNIT: Unit = ("", 1)


@dataclass(frozen=True)
class Numbers:
    """What each cell of a column says, if the column is one of numbers."""

    values: Floats
    """NaN where a cell is blank or is no number."""
    is_blank: Mask
    is_inexact: Mask
    """A bound stands for its limit, and a range for its middle."""
    is_bound: Mask
    is_converted: Mask
    """From another unit than the column's, or with a comma that could be read two ways."""
    has_units: bool = False
    unit: Unit = NO_UNIT
    """Of `values`, by the column's name or its cells."""

    @property
    def is_unread(self) -> Mask:
        """Marks the cells that are not blank and could not be read as numbers."""
        return np.isnan(self.values) & ~self.is_blank


def read_numbers(cells: Sequence[str], name: str = "") -> Numbers:
    """Read a column's cells as numbers.

    The cells settle each other's decimal marks and units. The column's `name` may give a unit too.
    """
    keys = [label_key(normalize("NFKC", cell)).replace("−", "-").replace("\u2019", "'") for cell in cells]
    is_blank = np.array([not key or is_missing(key) for key in keys], bool)
    matches = (WRITTEN_NUMBER.fullmatch(key) if len(key) <= LONGEST_NUMBER else None for key in keys)
    names = list(WRITTEN_NUMBER.groupindex)
    rows = [each.groups("") if each else [""] * len(names) for each in matches]
    parts = pd.DataFrame(rows, columns=names, dtype=str)
    values, upper = np.split(_as_floats(pd.concat([parts["digits"], parts["upper"]], ignore_index=True)), 2)
    is_range = (parts["upper"] != "").to_numpy()
    values = np.where(is_range, np.where(upper > values, (values + upper) / 2, np.nan), values)
    units = [unit.rstrip(".") for unit in parts["unit"]]
    unit, factors = _unit_factors(units, values, name)
    is_inexact = parts[["bound", "upper", "plus", "remark"]].ne("").any(axis=1).to_numpy()
    values = values * factors
    is_read = np.isfinite(values)
    is_converted = is_read & (factors != 1) & (np.array(units) != "%")
    if parts["digits"][is_read].str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():  # no cell says what the comma means
        is_converted |= is_read
    is_bound = is_read & (parts["bound"].str.match("[<>≤≥]") | (parts["plus"] != "")).to_numpy()
    return Numbers(
        np.where(is_read, values, np.nan), is_blank, is_inexact & is_read, is_bound, is_converted, any(units), unit
    )


def read_dates(cells: "pd.Series[str]") -> Floats | None:
    """Read dates as years with decimals. None unless most cells are dates, and just one format fits them all."""
    dates = cells.where(cells.str.fullmatch(DATE))
    if dates.count() <= (cells != "").sum() / 2:
        return None
    readings = [pd.to_datetime(dates, format=each, errors="coerce", utc=True) for each in DATE_FORMATS]
    whole = [each for each in readings if each.count() == dates.count()]
    if len(whole) != 1:
        return None
    years = (whole[0].dt.year + (whole[0].dt.day_of_year - 1) / 366).to_numpy(float)
    # A year of two digits, as in a date of birth, does not lie in the future.
    return np.where((years > date.today().year + 1) & ~dates.str.contains(r"\d{4}"), years - 100, years)


def _as_floats(digits: "pd.Series[str]") -> Floats:
    digits = digits.str.replace(r"[ ']|[.,]$", "", regex=True)
    for mark in ",.":
        if _groups_thousands(digits, mark):
            digits = digits.mask(digits.str.fullmatch(_grouped(mark)), digits.str.replace(mark, ""))
    return _with_decimals(digits).to_numpy(float)


def _with_decimals(digits: "pd.Series[str]") -> "pd.Series[float]":
    return pd.to_numeric(digits.str.replace(",", "."), errors="coerce").astype(float)


def _grouped(mark: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[^\d{mark}]\d+)?"


def _groups_thousands(digits: "pd.Series[str]", mark: str) -> bool:
    """“1,234” is over a thousand beside 987, and just over one beside 2."""
    has_mark = digits.str.contains(mark, regex=False)
    is_grouped = digits.str.fullmatch(_grouped(mark))
    if not has_mark.any() or is_grouped.sum() < has_mark.sum():
        return bool((is_grouped & _with_decimals(digits).isna()).sum() > has_mark.sum() / 2)
    as_decimals = _with_decimals(digits).abs()
    others = as_decimals[~has_mark & (as_decimals > 0)]
    return bool(as_decimals[has_mark].isna().any() or others.median() > np.sqrt(1000) * as_decimals[has_mark].median())


def _size_of(unit: str) -> Unit:
    """The quantity that a unit measures, and its size. An unknown unit is its own quantity."""
    sizes = (
        (quantity, size) for quantity, own in UNITS.items() for names, size in own.items() if re.fullmatch(names, unit)
    )
    return next(sizes, (re.sub(r"[\W_]", "", unit.replace("²", "2")).removesuffix("s") or unit, 1))


def years_in(unit: str) -> float:
    """The length of a unit in years. 0 if it is no unit of time."""
    quantity, size = _size_of(unit.casefold())
    return size if quantity == "time" else 0


def conversion(unit: Unit, wanted: Unit) -> float:
    """The factor that brings a value from one unit to another. 1 unless both are known units of one quantity."""
    return unit[1] / wanted[1] if unit[0] == wanted[0] and unit[0] in UNITS else 1


def _unit_factors(units: list[str], values: Floats, name: str) -> tuple[Unit, Floats]:
    """The column's unit, and what brings each cell to it: NaN where nothing does, as for the “b” of “2b”."""
    sizes = {unit: _size_of(unit) for unit in set(units) if unit}
    of_name = words(NO_UNIT_IN_NAME.sub(" ", name))
    named = [each for each in map(_size_of, of_name) if each[0] in UNITS]
    is_time = is_age(name) or "time" in words(name) or any(kind == "time" for kind, _ in (*named, *sizes.values()))
    if "m" in sizes and is_time and "f" not in sizes:  # with “38f”, it is a sex
        sizes["m"] = _size_of("months")
    sizes = {
        unit: size for unit, size in sizes.items() if size[0] in UNITS or not re.fullmatch("[a-z]|st|nd|rd|th", unit)
    }
    marked = Counter(sizes[unit] for unit in units if unit in sizes)
    is_bare = (np.array(units) == "") & np.isfinite(values)
    # Where no cell has a unit, a lone letter in the name is too little to go by.
    spelt_out = (_size_of(word) for word in of_name if len(word) > 1 and word != "in")
    usual = [*(each for each in spelt_out if each[0] in UNITS), _size_of("years") if is_age(name) else NO_UNIT]
    quantity, size = marked.most_common(1)[0][0] if marked else usual[0]
    if quantity == "%":
        size = 100 if (np.abs(values[is_bare]) <= 1).all() else 1
    elif marked and (own := [own for kind, own in named if kind == quantity]):
        size = own[0]
    elif marked and quantity == "time" and (marked.total() < is_bare.sum() or len(marked) > 1):
        size = 1  # a bare age is in years
        if marked.total() < is_bare.sum() and not is_age(name):  # any other bare time may be in any unit
            quantity = ""
    factors = {unit: own / size for unit, (kind, own) in sizes.items() if kind == quantity} | {"": 1.0}
    return (quantity, size), np.array([factors.get(unit, np.nan) for unit in units], float)
