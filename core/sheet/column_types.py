"""The type of each column of a sample sheet. Its contents decide; its name settles only what they leave open."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.cells import NUMBER
from core.phrases import counted, listed, quoted
from core.sheet import columns
from core.sheet.extremes import find_extremes, on_two_scales
from core.sheet.numbers import NO_UNIT, SPREADSHEET_ERROR, Numbers, Unit, conversion, read_dates, read_numbers

ColumnType: TypeAlias = Literal["number", "category", "person", "free text"]
Role: TypeAlias = Literal["age", "sex", "smoking", "batch", "date", "cell mix", "depth", "hidden", ""]
"""The usual covariate that a column is. Empty for any other, such as stage, which may follow from the phenotype."""

MOST_NUMERIC_LEVELS = 5
"""So few distinct numbers are a category, which allows for any shape of effect."""
MOST_NUMBERED_LEVELS = 12
FEWEST_IN_NUMBERED_LEVEL = 4
MOST_UNREAD = 0.1
"""Beyond this share, text among numbers may well mean something, as “never” does among pack-years."""
WORDS_IN_SENTENCE = 7
LONGEST_CODE = 4
SAME_LEVELS = dict.fromkeys(["y", "true"], "yes") | dict.fromkeys(["n", "false"], "no")


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a sheet with its type, and every cell that was not taken as it stands. Those are by sample."""

    name: str
    type: ColumnType
    values: "pd.Series[Any]"
    """Floats for a number, and otherwise a categorical. NaN where missing."""
    unread: Mapping[str, str] = field(default_factory=dict)
    """Text among numbers. It counts as missing."""
    interpreted: Mapping[str, str] = field(default_factory=dict)
    """Bounds, ranges and other units. `values` has the number that each stands for."""
    extreme: Mapping[str, str] = field(default_factory=dict)
    """They count as missing, unless the user has confirmed them."""
    ambiguity: str = ""
    """Why it cannot be used until the user gives its type."""
    is_date: bool = False
    unit: Unit = NO_UNIT
    role: Role = ""
    """Set when the study is assembled."""
    is_estimated: bool = False
    """We added it, and the user's sheet does not have it."""

    @property
    def is_variable(self) -> bool:
        """Whether it is something to adjust for or describe, as an id or a note is not."""
        return self.type in ("number", "category")

    def in_unit(self, unit: Unit) -> "Column":
        """The column in another unit of its quantity. Unchanged if either unit is unknown."""
        factor = conversion(self.unit, unit)
        return self if factor == 1 else replace(self, values=self.values * factor, unit=unit)


def type_columns(
    sheet: pd.DataFrame, given: Mapping[str, ColumnType] | None = None, keep_extremes: Collection[str] = ()
) -> dict[str, Column]:
    """Type every column of a sheet, and return them by name.

    `given` holds the types that the user chose, and `keep_extremes` the columns that they confirmed.
    """
    types = {columns.find_column(sheet, name): own for name, own in (given or {}).items()}
    confirmed = {columns.find_column(sheet, name) for name in keep_extremes}
    samples = tuple(sheet.index)
    return {
        name: _remembered(name, samples, tuple(sheet[name].tolist()), types.get(name), name in confirmed)
        for name in sheet.columns
    }


@lru_cache(maxsize=2048)
def _remembered(
    name: str, samples: tuple[str, ...], cells: tuple[str, ...], given: ColumnType | None, keeps_extremes: bool
) -> Column:
    """Every tick on the Data page assembles the study anew, and a clinical sheet has hundreds of columns."""
    return type_column(name, pd.Series(cells, list(samples), dtype=str), given, keeps_extremes=keeps_extremes)


def variables_of(sheet: pd.DataFrame) -> pd.DataFrame:
    """The numbers and categories of a sheet of text, typed by default."""
    return as_table([each for each in type_columns(sheet).values() if each.is_variable], sheet.index)


def as_table(typed: Collection[Column], samples: "pd.Index[str]") -> pd.DataFrame:
    """The typed columns' values, as a table of samples × columns."""
    return pd.DataFrame({each.name: each.values.array for each in typed}, samples)


def is_number(values: "pd.Series[Any]") -> bool:
    """Whether a typed column's values are numbers, and not a categorical."""
    return not isinstance(values.dtype, pd.CategoricalDtype)


def numbers_in(variables: pd.DataFrame, name: str) -> Floats:
    """A column's number for each sample. All NaN unless there is such a column of numbers."""
    column = columns.find_column(variables, name)
    has_numbers = column and is_number(variables[column])
    return variables[column].to_numpy(float) if has_numbers else np.full(len(variables), np.nan)


def for_printing(values: "pd.Series[Any]", people: Integers) -> "pd.Series[Any]":
    """A variable without its remarks. Levels that are mostly of one sample, such as wells, are ids and no remarks."""
    if is_number(values) or is_mostly_alone(values):
        return values
    labels = without_remarks(values, people)
    return labels.astype(pd.CategoricalDtype(list(dict.fromkeys([*values.cat.categories, "other"]))))


def type_column(
    name: str, cells: "pd.Series[str]", given: ColumnType | None = None, *, keeps_extremes: bool = False
) -> Column:
    """Read one column as the `given` type, or else as the type that its cells and name suggest."""
    levels = _levels(name, cells)
    numbers = read_numbers(list(cells), name)
    dates = read_dates(cells)
    if dates is not None and (given == "number" or (not given and is_mostly_alone(levels))):
        unread = dict(cells[np.isnan(dates) & ~numbers.is_blank])
        is_extreme = find_extremes(dates)
        values = pd.Series(dates, cells.index).mask(is_extreme & (not keeps_extremes))
        return Column(name, "number", values, unread, extreme=dict(cells[is_extreme]), is_date=True)
    kind = given or (_type_of_numbers if _holds_numbers(numbers, levels) else _type_of_text)(name, numbers, levels)
    if kind != "number":
        return Column(name, kind, levels, ambiguity="" if given else _ambiguity_of_text(name, kind, levels))
    is_extreme = find_extremes(numbers.values, zero_is_true=columns.is_smoking(name) or "dose" in columns.words(name))
    return Column(
        name,
        kind,
        pd.Series(numbers.values, cells.index).mask(is_extreme & (not keeps_extremes)),
        unread=dict(cells[numbers.is_unread]),
        interpreted=dict(cells[(numbers.is_inexact | numbers.is_converted) & ~is_extreme]),
        extreme=dict(cells[is_extreme]),
        ambiguity="" if given else _ambiguity_of_numbers(name, numbers, levels, is_extreme),
        unit=numbers.unit,
    )


def level_key(cell: str, name: str = "") -> str:
    """A key shared by the spellings of one level, such as “Plate 1” and “plate_1”, or 1 and 1.0. Empty if missing."""
    key = columns.label_key(cell)
    if SPREADSHEET_ERROR.fullmatch(key):
        return ""
    if NUMBER.fullmatch(key):
        return re.sub(r"^0+(?=\d)|\.0*$", "", key)
    key = re.sub(r"(?<=[\s_])-(?=\d)", "−", key)  # as in “day -7”
    key = re.sub(r"(?<=[\s_−])\.(?=\d)", "0.", key)  # as in “BPA .1”
    key = re.sub(r"(?<=[^\W\d_])[\s_.-]+(?=[^\W_]|−)", "", key)
    return (columns.SEXES if columns.is_sex(name) else SAME_LEVELS).get(key, key)


def is_mostly_alone(levels: "pd.Series[Any]") -> bool:
    """Whether half or more of the samples with a value share it with no other."""
    return bool((~levels.dropna().duplicated(keep=False)).mean() >= 0.5)


def without_remarks(labels: "pd.Series[Any]", people: Integers) -> "pd.Series[Any]":
    """The labels for printing, with “other” in place of any that may be a remark.

    One person's label may be a remark, unless it is short or begins as a shared one does.
    """
    labels = labels.astype(object)
    is_shared = pd.Series(people, labels.index).groupby(labels).transform("nunique") > 1
    first_words = labels.str.split().str[0].str.casefold()
    is_level = is_shared | (labels.str.len() <= LONGEST_CODE)
    is_level |= first_words.isin(first_words[is_shared]) & (labels.str.count(" ") <= 1)
    return labels.where(is_level | labels.isna(), "other")


def _levels(name: str, cells: "pd.Series[str]") -> "pd.Series[Any]":
    """Each level goes by its most common spelling."""
    spellings = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    first: dict[str, str] = {}
    labels = {cell: first.setdefault(key, cell) for cell in spellings if (key := level_key(cell, name))}
    return cells.map(labels).astype(pd.CategoricalDtype(pd.Index([first[key] for key in sorted(first)], dtype=str)))


def _holds_numbers(numbers: Numbers, levels: "pd.Series[Any]") -> bool:
    """Distinct cells are counted, so that a word in many cells weighs no more than in one. Bands are no numbers."""
    is_exact = np.isfinite(numbers.values) & ~numbers.is_inexact
    is_plain = np.isfinite(numbers.values) & (levels.nunique() > MOST_NUMBERED_LEVELS)
    return levels[is_exact | is_plain].nunique() > levels[~(is_exact | is_plain) & ~numbers.is_blank].nunique()


def _type_of_numbers(name: str, numbers: Numbers, levels: "pd.Series[Any]") -> ColumnType:
    distinct = np.unique(numbers.values[np.isfinite(numbers.values)])
    are_whole = not (numbers.has_units or (distinct % 1).any())
    repeat = not is_mostly_alone(levels)
    if columns.is_age(name) or columns.is_cell_type(name) or ("date" in columns.words(name) and not repeat):
        return "number"
    if are_whole and columns.names_people(name):
        return "person"
    if (are_whole or repeat) and columns.names_batches(name):
        return "category"
    are_codes = levels.cat.categories.str.fullmatch(r"0\d+|\d{9,}").any() and not columns.is_quantity(name)
    if are_whole and (are_codes or columns.is_id(name)):
        return "category" if repeat else "free text"
    is_few = len(distinct) <= MOST_NUMERIC_LEVELS or (
        len(distinct) <= MOST_NUMBERED_LEVELS and _may_number_levels(name, numbers)
    )
    return "category" if (is_few and repeat) or len(distinct) < 3 else "number"


def _may_number_levels(name: str, numbers: Numbers) -> bool:
    """Whether they may number wards or kits: each value in several samples, and 1, 2, 3 … or single digits."""
    known = numbers.values[np.isfinite(numbers.values)]
    distinct = np.unique(known)
    are_consecutive = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
    are_codes = np.isin(distinct, range(10)).all() or (columns.names_categories(name) and not (distinct % 1).any())
    is_quantity = numbers.has_units or columns.is_quantity(name)
    repeat = len(known) >= FEWEST_IN_NUMBERED_LEVEL * len(distinct)
    return bool((are_consecutive or are_codes) and repeat and not is_quantity)


def _type_of_text(name: str, numbers: Numbers, levels: "pd.Series[Any]") -> ColumnType:
    if columns.names_people(name):
        return "person"
    sizes = levels.value_counts()
    has_sentence = any(len(str(label).split()) >= WORDS_IN_SENTENCE for label in sizes.index[sizes == 1])
    if columns.is_note(name) or has_sentence:
        return "free text"
    is_usual = columns.is_age(name) or columns.is_sex(name) or columns.is_smoking(name) or columns.is_batch(name)
    return "free text" if is_mostly_alone(levels) and not is_usual else "category"


def _ambiguity_of_numbers(name: str, numbers: Numbers, levels: "pd.Series[Any]", is_extreme: Mask) -> str:
    texts = levels[numbers.is_unread].dropna()
    n_read = int(np.isfinite(numbers.values).sum())
    if len(texts) > max(1, MOST_UNREAD * (n_read + len(texts))):
        return (
            f"Column {quoted(name)} holds {counted(n_read, 'number')}, and {len(texts)} cells of text: "
            f"{listed(texts.unique(), 3)}. As a number, it would count those as missing."
        )
    if numbers.is_bound.sum() >= n_read / 2 > 0:
        return (
            f"Column {quoted(name)} gives only a limit for {numbers.is_bound.sum()} samples, such as "
            f"{listed(levels[numbers.is_bound].unique()[:1])}. As a number, it would put each at that limit."
        )
    if medians := on_two_scales(numbers.values[~is_extreme]):
        return f"Column {quoted(name)} has values near {medians[0]:.3g} and near {medians[1]:.5g}, as if in two units."
    if levels.nunique() > MOST_NUMBERED_LEVELS and _may_number_levels(name, numbers):
        return f"Column {quoted(name)} counts up to {np.nanmax(numbers.values):g}: amounts, or the numbers of groups."
    return ""


def _ambiguity_of_text(name: str, kind: ColumnType, levels: "pd.Series[Any]") -> str:
    if kind == "person" or columns.names_batches(name) or not (is_mostly_alone(levels) and levels.nunique() > 3):
        return ""
    return (
        f"Column {quoted(name)} holds {levels.nunique()} different texts, such as "
        f"{listed(levels.dropna().unique()[:2])}. They are not numbers, and too few samples share one."
    )
