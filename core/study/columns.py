"""What the columns of a sample sheet mean, judged by their names and contents."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.cells import is_missing, parse_number
from core.errors import InputError
from core.phrases import listed, quoted

# Most telling first.
PHENOTYPE_WORDS = ("phenotype", "pheno", "group", "diagnosis", "disease", "diseasestatus", "status",
                   "condition", "class",
                   "outcome", "label", "case")  # fmt: skip
SUBJECT_WORDS = ("subject", "patient", "individual", "participant", "donor", "person", "animal", "mouse")
ID_WORDS = frozenset(["id", "ids", "no", "nr", "number", "code", "name", "barcode", "identifier"])
BATCH_WORDS = frozenset(["batch", "chip", "slide", "sentrix", "beadchip", "plate", "array", "run", "lane",
                         "flowcell", "site", "centre", "center", "lab", "date"])  # fmt: skip
UNKNOWN_CODES = frozenset(["unknown", "missing", "not available", "not reported"])
CHIP_AND_POSITION = "chip and position"
LAST_PHENOTYPE_GUESSES = (["sample", "type"], ["tissue", "type"])
"""The GDC's."""
UNITS_OF_TIME = {
    r"y|yo|yrs?|years?": 1,
    r"mo|mos|mths?|months?": 1 / 12,
    r"w|wks?|weeks?": 7 / 365.25,
    r"d|days?": 1 / 365.25,
}
WITH_UNIT = re.compile(r"([\d.,]+) ?([a-z]+)\.?(?: old)?", re.IGNORECASE)
MOST_NUMERIC_LEVELS = 5
NUMERIC_CODES = (-9999, -999, -99, -9, 999, 9999)


def words(name: str) -> list[str]:
    """“patientID” and “Patient_id” both give patient, id."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def label_key(label: str) -> str:
    """Equal for labels that differ only in letter case or spacing; empty for a missing one."""
    key = " ".join(label.casefold().split())
    # A lone dash is a missing number, but in a label it is the partner of a plus.
    return "" if (is_missing(key) and key != "-") or key in UNKNOWN_CODES else key


def group_sizes(cells: Iterable[str]) -> dict[str, int]:
    """The size of each group, under its most common spelling, in alphabetical order."""
    labels = pd.Series([cell for cell in cells if label_key(cell)], dtype=str)
    return {same.mode()[0]: len(same) for _, same in labels.groupby(labels.map(label_key))}


def find_column(sheet: pd.DataFrame, name: str) -> str | None:
    if name in sheet.columns:
        return name
    return next((column for column in sheet.columns if column.casefold() == name.strip().casefold()), None)


def require_column(sheet: pd.DataFrame, name: str, file: str) -> str:
    if column := find_column(sheet, name):
        return column
    raise InputError(f"There is no column {quoted(name)}.", f"The columns are {listed(sheet.columns, 12)}.", file=file)


def propose_phenotype(sheet: pd.DataFrame) -> str | None:
    """By name: an exact one before one that only contains the word, as “age group” does. It should have groups."""
    filled = [column for column in sheet.columns if sheet[column].any()]
    varied = [column for column in filled if len(set(map(label_key, sheet[column].unique())) - {""}) > 1]
    by_type = (column for column in varied if words(column) in LAST_PHENOTYPE_GUESSES)
    return _named_like_a_phenotype(varied) or next(by_type, None) or _named_like_a_phenotype(filled)


def _named_like_a_phenotype(filled: list[str]) -> str | None:
    for word in PHENOTYPE_WORDS:
        if exact := [column for column in filled if words(column) in ([word], ["sample", word])]:
            return exact[0]
    others = {"age", "id", "smoking", *BATCH_WORDS}
    for word in PHENOTYPE_WORDS:
        for column in filled:
            if word in words(column) and not others & set(words(column)):
                return column
    return None


def propose_age(sheet: pd.DataFrame) -> str | None:
    named = [column for column in sheet.columns if "age" in words(column)]
    numeric = [column for column in named if np.isfinite(as_numbers(sheet[column])).any()]
    return min(numeric, key=len, default=None)


def propose_subject(sheet: pd.DataFrame) -> str | None:
    for word in SUBJECT_WORDS:
        for column in sheet.columns:
            if "".join(words(column)) in {word, *(word + suffix for suffix in ID_WORDS)}:
                return column
    return next(
        (column for column in sheet.columns if words(column) in (["case", "id"], ["case", "submitter", "id"])), None
    )


def years_in(unit: str) -> float:
    """0 if it is no unit of time."""
    return next((years for names, years in UNITS_OF_TIME.items() if re.fullmatch(names, unit.casefold())), 0)


def as_numbers(cells: Iterable[str]) -> Floats:
    """NaN for anything that is not a number. A unit of time is dropped; where units differ, all become years."""
    parts = [
        (found[1], years_in(found[2])) if (found := WITH_UNIT.fullmatch(cell)) and years_in(found[2]) else (cell, 1)
        for cell in cells
    ]
    numbers = np.array([parse_number(number) for number, _ in parts], dtype=float)
    years = np.array([each for _, each in parts], float)
    return numbers * years if len(set(years[~np.isnan(numbers)])) > 1 else numbers


def as_measurements(cells: Iterable[str]) -> Floats:
    """As numbers, but NaN for a code such as 999 that lies well outside the rest."""
    numbers = as_numbers(cells)
    is_code = np.isin(numbers, NUMERIC_CODES)
    if len(others := numbers[np.isfinite(numbers) & ~is_code]):
        is_code &= (numbers < others.min() - others.std()) | (numbers > others.max() + others.std())
    return np.where(np.isfinite(numbers) & ~is_code, numbers, np.nan)


def read_ages(sheet: pd.DataFrame, column: str, file: str) -> Floats:
    ages = as_numbers(sheet[column])
    for sample, cell, age in zip(sheet.index, sheet[column], ages, strict=True):
        if not np.isfinite(age) and label_key(cell) and not is_missing(cell):
            raise InputError(
                f"The age of {quoted(sample)} in column {quoted(column)} is {quoted(cell)}, not a number.",
                "Put a number there or leave it blank, or go on without an age column.",
                file=file,
            )
    return ages


def is_batch(column: str) -> bool:
    return bool(BATCH_WORDS & set(words(column)))


def is_measurement(sheet: pd.DataFrame, column: str) -> bool:
    """Numbers on a scale, as opposed to numbers that name chips, people or a few classes."""
    if is_batch(column) or ({"id", *SUBJECT_WORDS} & set(words(column)) and "age" not in words(column)):
        return False
    numbers = as_numbers(cell for cell in sheet[column] if label_key(cell) and not is_missing(cell))
    return bool(np.isfinite(numbers).all() and len(np.unique(numbers)) > MOST_NUMERIC_LEVELS)
