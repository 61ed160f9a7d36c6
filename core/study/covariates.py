"""Which of a sheet's typed columns are adjusted for."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from core.phrases import numbered
from core.sheet import columns
from core.sheet.column_types import Column, Role, as_table, is_number
from core.study.design import Design, propose_age

SENTRIX_NAME = r"(?<!\d)(\d{9,12})_(?:R\d\dC\d\d|[A-L](?![A-Za-z]))"
ESTIMATED = " (estimated)"
"""It ends the name of each column that we add, for the reader."""
READ_DEPTH = f"log read depth{ESTIMATED}"


def with_roles(typed: Mapping[str, Column], samples: "pd.Index[str]") -> dict[str, Column]:
    """The columns, with the role that its name suggests for each variable that has none yet."""
    variables = as_table([each for each in typed.values() if each.is_variable], samples)
    return {
        name: replace(each, role=_suggested_role(variables, name)) if each.is_variable and not each.role else each
        for name, each in typed.items()
    }


def _suggested_role(variables: pd.DataFrame, name: str) -> Role:
    named = set(columns.words(name))
    values = variables[name]
    if "age" in named and (name == propose_age(variables) or named <= {"age", "group", "band", "range", "class"}):
        return "age"
    if columns.is_sex(name):
        return "sex"
    if columns.is_smoking(name):
        return "smoking"
    if is_number(values) and columns.is_cell_type(name):
        return "cell mix"
    if not columns.is_batch(name) or named & columns.NOT_BATCH_WORDS or columns.ends_follow_up(name):
        return ""
    if is_number(values):
        return "date" if "date" in named else ""
    return "" if values.cat.categories.str.fullmatch(r"R\d\dC\d\d").any() else "batch"


def usual_covariates(
    variables: pd.DataFrame, typed: Mapping[str, Column], design: Design, of_outcome: Collection[str]
) -> list[str]:
    """The columns that are adjusted for unless the user says otherwise."""
    age = columns.find_column(variables, design.age) if design.age else None
    kinds = {name: "age" if name == age else typed[name].role for name in candidates(variables, of_outcome)}
    usual = [name for name, kind in kinds.items() if kind and (kind != "age" or age in (None, name))]
    return [name for name in usual if not _restates_outcome(name, kinds[name], design)]


def _restates_outcome(name: str, role: Role, design: Design) -> bool:
    """A person's dates tell their visit or their time of follow-up. An age at death tells the latter too.

    A date that many people share may be a visit's, but it is not the day of anybody's death.
    """
    is_survival = bool(design.event_column)
    is_dated = (bool(design.visit_column) or (is_survival and role == "date")) and columns.is_date_of_person(name)
    return is_dated or (is_survival and columns.ends_follow_up(name))


def candidates(variables: pd.DataFrame, of_outcome: Collection[str]) -> list[str]:
    """The columns that could be covariates: all but the outcome's, and barcodes that name each sample."""

    def names_samples(name: str) -> bool:
        return columns.is_batch(name) and not is_number(variables[name]) and variables[name].is_unique

    return [name for name in variables.columns if name not in of_outcome and not names_samples(name)]


def chosen_covariates(sheet: pd.DataFrame, usual: list[str], design: Design, of_outcome: Collection[str]) -> list[str]:
    """The covariates: the usual ones or the user's list, with their additions and removals.

    A test sheet gives those that it has.
    """
    wanted = (*(usual if design.adjust is None else design.adjust), *design.also_adjust)
    unwanted = {None, *of_outcome, *(columns.find_column(sheet, name) for name in design.never_adjust)}
    found = (columns.find_column(sheet, name) for name in wanted)
    return list(dict.fromkeys(name for name in found if name and name not in unwanted))


def with_chips(sheet: pd.DataFrame) -> pd.DataFrame:
    """Adds the chip in each sample's Sentrix name, unless a column has it."""
    for names in (sheet.index.to_series(), *(sheet[name] for name in sheet.columns)):
        chips = names.astype(str).str.extract(SENTRIX_NAME, expand=False).fillna("")
        if (chips != "").mean() > 0.5:
            is_known = any(columns.is_batch(name) and (sheet[name] == chips).mean() > 0.5 for name in sheet.columns)
            return sheet if is_known else sheet.assign(**{numbered("chip", sheet.columns): chips})
    return sheet
