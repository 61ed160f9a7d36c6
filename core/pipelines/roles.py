"""Changing the type or the role of a sheet's column. Each change touches that column alone."""

from dataclasses import replace
from typing import Literal, TypeAlias

import pandas as pd

from core.outcomes.change import Change
from core.outcomes.outcome import Outcome
from core.outcomes.survival import Survival
from core.outcomes.trait import Trait
from core.sheet import columns
from core.sheet.column_types import ColumnType, type_columns
from core.study.design import Design
from core.study.questions import event_columns

Role: TypeAlias = Literal["outcome", "event", "visit", "subject", "covariate", "unused"]


def with_covariate(design: Design, column: str, is_on: bool) -> Design:
    """The design with a column adjusted for, or not.

    The choice is kept as the user's own, whatever the defaults are now, since those change with the phenotype.
    """
    return replace(
        design,
        also_adjust=_with(design.also_adjust, column, is_on),
        never_adjust=_with(design.never_adjust, column, not is_on),
    )


def with_type(design: Design, column: str, kind: ColumnType) -> Design:
    """The design with a column's type set, and its roles made to suit.

    An id or a note is no covariate, and only a person column names the subjects.
    """
    design = replace(design, types=tuple((dict(design.types) | {column: kind}).items()))
    if column == design.subject and kind != "person":
        design = replace(design, subject="")
    if kind == "person":
        design = replace(design, subject=design.subject or column)
    if column == design.phenotype and not (design.case or design.event_column or column == design.visit):
        design = design.without_case(Trait) if kind == Trait.column_type else design.with_case("")
    if kind in ("person", "free text"):
        return with_covariate(design, column, is_on=False)
    return design


def with_role(design: Design, column: str, role: Role) -> Design:
    """The design with a column given one role, and relieved of any other."""
    if column == design.event_column and role != "event":
        design = design.with_event("")
    if column == design.visit_column and role != "visit":
        design = design.with_visits("")
    if column == design.subject or role == "subject":
        design = replace(design, subject=column if role == "subject" else "")
    if (column == design.phenotype) != (role == "outcome"):
        phenotype = column if role == "outcome" else ""
        design = replace(design.with_case(""), phenotype=phenotype)
    if role == "event":
        return design.with_event(column)
    if role == "visit":
        return design.with_visits(column)
    return with_covariate(design, column, role == "covariate") if role in ("covariate", "unused") else design


def with_kind(design: Design, kind: type[Outcome], sheet: pd.DataFrame) -> Design:
    """The design with a kind of outcome that needs no case, and the likeliest further column that this needs."""
    time = columns.find_column(sheet, design.phenotype)
    if kind is Survival and time:
        return design.with_event(next(iter(event_columns(type_columns(sheet), time)), ""))
    if kind is Change and not design.visit_column:
        return design.with_visits(design.phenotype)
    return design.without_case(kind)


def with_extremes(design: Design, column: str, are_true: bool) -> Design:
    """The design with a column's extreme values taken as true, or as missing."""
    return replace(design, keep_extremes=_with(design.keep_extremes, column, are_true))


def _with(names: tuple[str, ...], name: str, is_in: bool) -> tuple[str, ...]:
    others = tuple(each for each in names if each.casefold() != name.casefold())
    return (*others, name) if is_in else others
