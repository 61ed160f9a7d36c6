"""Tables of CpGs and their weights: the user's own, and those of the published scores."""

import re
from itertools import zip_longest

import numpy as np
import pandas as pd

from core.cells import parse_number, repeated
from core.errors import InputError
from core.io import limits
from core.io.arrays.packages import SCORES, file_of
from core.io.delimited import PREVIEW_LINES, guess_separator, split_line, without_trailing_blanks
from core.io.names import sample_name
from core.io.probes import DESIGN_SUFFIX, SITE_ID, mostly_site_ids
from core.io.source import SourceFile
from core.io.text import open_text
from core.io.workbook import with_worksheet
from core.phrases import listed, quoted
from core.sheet.columns import words
from core.study.published_scores import ScoreTable

WEIGHT_HEADING = re.compile(r"weight|coef|^(beta|effect|estimate)", re.IGNORECASE)
NO_WEIGHT_WORDS = frozenset(["se", "sd", "std", "stderr", "err", "error", "var", "ci", "low", "lower", "high", "upper",
                             "p", "pval", "pvalue", "q", "fdr", "t", "z", "mean", "median", "average", "hr", "or", "rr",
                             "ratio", "n", "chr", "pos", "position", "rank"])  # fmt: skip
"""What else a table of results has. A ratio would need its logarithm."""
MEAN_HEADING = re.compile(r"^(reference.?)?(mean|median)", re.IGNORECASE)
INTERCEPT = re.compile(r"\W*(intercept|constant)\W*", re.IGNORECASE)
REMEDY = "Give a table with a column of CpG ids and a column “weight”."


def read_weights(source: SourceFile) -> ScoreTable:
    """Read a score from a table of ids and weights, with any intercept as a row. It is named after its file."""
    cells = _cells(source)
    if "mad" in cells:
        raise InputError("These weights are for scaled levels.", "Score with its model.zip instead.", file=source.name)
    is_numeric = cells.map(parse_number).notna().mean() > 0.5
    of_ids = [name for name in cells.columns if mostly_site_ids(cells[name][:100])] or list(cells.columns[~is_numeric])
    if not of_ids:
        raise InputError("No column holds the ids of CpGs.", REMEDY, file=source.name)
    # R writes its row numbers under no heading.
    others = [name for name in cells.columns if name != of_ids[0] and not (name == "column 1" and cells.shape[1] > 2)]
    means = next(filter(MEAN_HEADING.search, others), None)
    others = [name for name in others if name != means and not _names_no_weight(name)]
    found = [name for name in others if name.casefold() == "weight"] or list(filter(WEIGHT_HEADING.search, others))
    found = found or [name for name in others if is_numeric[name] or cells.shape[1] == 2]
    if len(found) != 1:
        cause = f"The weights could be in any of {listed(found)}." if found else "No column holds weights."
        raise InputError(cause, REMEDY, file=source.name)
    ids = cells[of_ids[0]].str.replace(f"{DESIGN_SUFFIX}$", "", regex=True)
    ids = ids.mask(ids.str.fullmatch(r"(?i)cg\d+"), ids.str.lower())
    if twice := repeated(ids):
        raise InputError(f"Ids are repeated: {listed(twice)}.", "Keep one row for each.", file=source.name)
    table = pd.DataFrame({"weight": _numbers(cells[found[0]], source), "mean": np.nan})
    if means:
        table["mean"] = cells[means].map(parse_number).astype(float).where(lambda each: each.between(0, 1))
    table = table.set_axis(pd.Index(ids, name="site"))
    is_intercept = table.index.str.fullmatch(INTERCEPT)
    if (weights := table[~is_intercept & (table["weight"] != 0)]).empty:
        raise InputError("No CpG has a weight.", REMEDY, file=source.name)
    return ScoreTable(sample_name(source.name), weights, float(table["weight"][is_intercept].sum()))


def _names_no_weight(heading: str) -> bool:
    named = set(words(heading))
    return bool(named & NO_WEIGHT_WORDS) and named not in ({"log", "hr"}, {"log", "or"})


def read_published(name: str) -> ScoreTable:
    """Read a published score from its download. Raises InputError if that is not on this computer."""
    entry = SCORES[name]
    source = file_of("scores", entry["weights"])
    if entry.get("transform") == "divisions":
        rates = _indexed(source)
        weights = {"weight": 2 / (rates["delta"] * (1 - rates["beta0"])), "mean": np.nan, "baseline": rates["beta0"]}
        table = ScoreTable(name, pd.DataFrame(weights))
    else:
        table = read_weights(source)
    return ScoreTable(
        name,
        table.weights,
        table.intercept + entry.get("intercept", 0),
        quantiles=_indexed(file_of("scores", entry["quantiles"])) if "quantiles" in entry else None,
        **{field: entry[field] for field in ("transform", "is_clock", "unit", "paper") if field in entry},
    )


def _indexed(source: SourceFile) -> pd.DataFrame:
    return pd.read_csv(source.path, index_col=0).rename_axis("site")


def _cells(source: SourceFile) -> pd.DataFrame:
    """The table's text, indexed by line. It need have no header."""
    lines = {}
    with open_text(with_worksheet(source, of_cpgs=True)) as text:
        for number, line in enumerate(text.stream, 1):
            limits.check(number, limits.WEIGHTS, "rows", source.name)
            if line.strip(",; \t\r\n\x1a") and not line.startswith("#"):
                lines[number] = line.rstrip("\r\n")
    separator = guess_separator(list(lines.values())[:PREVIEW_LINES])
    rows = {number: without_trailing_blanks(split_line(line, separator)) for number, line in lines.items()}
    body = next((number for number, row in rows.items() if row[1:] and any(map(_is_number, row))), None)
    if body is None:
        raise InputError("No line has a CpG and its weight as a number.", REMEDY, file=source.name)
    width = len(rows[body])
    above = [row for number, row in rows.items() if number < body and row[1:]]
    for number, row in rows.items():
        if number < body and any(SITE_ID.fullmatch(cell) or INTERCEPT.fullmatch(cell) for cell in row[:2]):
            body, above = number, above[: above.index(row)] if row in above else above  # its weight is text
            break
    names = above[-1] if above else []
    names = ["", *names] if len(names) == width - 1 else names
    below = {number: row for number, row in rows.items() if number >= body}
    cells = pd.DataFrame(zip(*zip_longest(*below.values()), strict=True), list(below))
    if cells.shape[1] > max(len(names), width):
        longest = int(cells.iloc[:, -1].dropna().index[0])
        raise InputError("This row has more cells than the others.", REMEDY, file=source.name, line=longest)
    titles = [(names[place] if names[place:] else "") or f"column {place + 1}" for place in range(cells.shape[1])]
    if twice := repeated(titles):
        raise InputError(f"Column names are repeated: {listed(twice)}.", REMEDY, file=source.name)
    return cells.fillna("").set_axis(titles, axis=1)


def _is_number(cell: str) -> bool:
    return (number := parse_number(cell)) is not None and bool(np.isfinite(number))


def _numbers(cells: "pd.Series[str]", source: SourceFile) -> "pd.Series[float]":
    for line, cell in cells[~cells.map(_is_number)].items():
        cause = f"The weight {quoted(cell)} is no number." if cell else "A weight is missing."
        raise InputError(cause, "Mend or remove that row.", file=source.name, line=int(str(line)))
    return cells.map(parse_number).astype(float)
