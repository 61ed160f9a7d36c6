"""Which columns of a sheet are adjusted for unless the user says otherwise."""

import re
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from core.phrases import numbered
from core.study import columns
from core.study.design import Design

Kind: TypeAlias = Literal["age", "sex", "smoking", "batch", "cell mix", ""]

CELL_TYPE = re.compile(
    r"cd[48]\w*|cd(14|19|56)\w*|nk|b|t|b(nv|mem|naive|memory)|treg|mono(cyte)?s?|neu(tro(phil)?)?s?|gran(ulocyte)?s?|"
    r"eos(ino(phil)?)?s?|bas(o(phil)?)?s?|lymph(o(cyte)?)?s?|leu[ck]ocytes?|nrbc|plasmablasts?|epi(thelial)?|"
    r"fib(roblast)?s?|ic|immune|neun\w*|neuron(al)?s?|glia|astro(cyte)?s?|oligo(dendrocyte)?s?"
)
SHARE_WORDS = re.compile(
    r"cell(type)?s?|frac(tion)?s?|prop(ortion)?s?|pct|percent(age)?|counts?|est(imated?)?|mix|type"
)
SMOKING_WORDS = frozenset(["smoking", "smoker", "smoke", "smokes", "tobacco", "packyears", "pack", "cigarettes"])
NO_BATCH_WORDS = frozenset(["position", "pos", "well", "row", "col", "column", "birth", "death", "diagnosis", "onset",
                            "tumour", "tumor", "tissue", "anatomic", "anatomical", "primary", "biopsy", "body",
                            "lesion", "metastasis", "metastatic", "disease", "surgery", "relapse"])  # fmt: skip
"""A tumour's site, or the date of a diagnosis, may follow from the phenotype."""
SENTRIX_NAME = r"(?<!\d)(\d{9,12})_(?:R\d\dC\d\d|[A-L](?![A-Za-z]))"
LEAST_NUMERIC_SHARE = 0.8
ESTIMATED = " (estimated)"
"""It ends the name of each column of cell fractions that we add."""


def kind_of(sheet: pd.DataFrame, column: str) -> Kind:
    """Empty for any other column, such as stage or treatment, which may follow from the phenotype."""
    if column.endswith(ESTIMATED):
        return "cell mix"
    named = set(columns.words(column))
    letters = re.sub(r"[\W_]", "", column.casefold())
    if "age" in named and (column == columns.propose_age(sheet) or named <= {"age", "group", "band", "range", "class"}):
        return "age"
    if named & {"sex", "gender"}:
        return "sex"
    if named & SMOKING_WORDS:
        return "smoking"
    cell_type = SHARE_WORDS.sub("", letters)
    names_cells = CELL_TYPE.fullmatch(cell_type) and (len(cell_type) > 1 or "cell" in letters)
    if (names_cells or ("cell" in letters and len(cell_type) <= 1)) and holds_numbers(sheet[column]):
        return "cell mix"
    is_position = sheet[column].str.fullmatch(r"R\d\dC\d\d").any()
    return "batch" if columns.is_batch(column) and not named & NO_BATCH_WORDS and not is_position else ""


def holds_numbers(cells: "pd.Series[str]") -> bool:
    """A few cells such as “90+” count as missing."""
    numbers = columns.as_numbers(cell for cell in cells if columns.label_key(cell))
    return bool(len(numbers) and np.isfinite(numbers).mean() >= LEAST_NUMERIC_SHARE)


def is_numeric(sheet: pd.DataFrame, column: str) -> bool:
    """Ages and cell fractions are, however few values a small study has."""
    is_plainly = kind_of(sheet, column) in ("age", "cell mix") and holds_numbers(sheet[column])
    return is_plainly or columns.is_measurement(sheet, column)


def usual_covariates(sheet: pd.DataFrame, design: Design, phenotype: str | None) -> list[str]:
    age = columns.find_column(sheet, design.age) if design.age else None
    kinds = {name: "age" if name == age else kind_of(sheet, name) for name in candidates(sheet, design, phenotype)}
    return [name for name, kind in kinds.items() if kind and (kind != "age" or age in (None, name))]


def candidates(sheet: pd.DataFrame, design: Design, phenotype: str | None) -> list[str]:
    """The columns that could be covariates: all but the phenotype, the subject and those that name each sample."""
    taken = (phenotype, columns.find_column(sheet, design.subject) if design.subject else None)

    def names_samples(column: str) -> bool:
        return (
            len(sheet) > 1
            and sheet[column].is_unique
            and (columns.is_batch(column) or not holds_numbers(sheet[column]))
        )

    return [name for name in sheet.columns if name not in taken and not names_samples(name)]


def chosen_covariates(sheet: pd.DataFrame, design: Design, phenotype: str | None) -> list[str]:
    """A test sheet gives those of the user's columns that it has."""
    if design.adjust is None:
        return usual_covariates(sheet, design, phenotype)
    found = (columns.find_column(sheet, name) for name in design.adjust)
    return list(dict.fromkeys(name for name in found if name and name != phenotype))


def with_chips(sheet: pd.DataFrame) -> pd.DataFrame:
    """Adds the chip in each sample's Sentrix name, unless a column has it."""
    for names in (sheet.index.to_series(), *(sheet[name] for name in sheet.columns)):
        chips = names.astype(str).str.extract(SENTRIX_NAME, expand=False).fillna("")
        if (chips != "").mean() > 0.5:
            is_known = any(columns.is_batch(name) and (sheet[name] == chips).mean() > 0.5 for name in sheet.columns)
            return sheet if is_known else sheet.assign(**{numbered("chip", sheet.columns): chips})
    return sheet
