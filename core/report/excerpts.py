"""The tops of the result tables, titled and worded for the report."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import pandas as pd

from core.method import Method
from core.report.headings import (
    NUMBERS,
    OPPOSES_MEANS_NOTE,
    for_reading,
    indicator_notes,
    indicators_in_words,
    title_of,
)
from core.report.participants import COUNTS_PEOPLE, with_cohort_names
from core.study.study import Study, cohort_id

MAIN_TABLES = 3
ROWS_SHOWN = 10
MOST_ROWS = 1000
MAIN_INDICATORS = "AUC|Sensitivity|Specificity|Calibration slope|Brier score"
MAIN_OF_RIDGE = (
    "Balanced accuracy|Share .*|Accuracy of the rest|Correlation|Mean absolute error|C-index|Hazard ratio: score.*"
)


@dataclass(frozen=True)
class TableFormat:
    """How the report shows a result table: its title, its columns, its rows and its place."""

    title: str
    columns: str = ".*"
    """A pattern for those that are shown."""
    is_main: bool = False
    is_whole: bool = False
    is_finding: bool = False
    """It is a main table only where the verdict backs the sites."""
    best_first: tuple[str, bool] | None = None
    """A column, and whether its smallest values are the best."""
    significant_first: bool = False


FORMS = {
    "participants": TableFormat("Participants", is_main=True, is_whole=True),
    "differences": TableFormat(
        "The best sites",
        "site|gene|feature|.*mean.*|difference|low|high|hazard.*|p|q|pooled_p",
        significant_first=True,
        is_main=True,
        is_finding=True,
    ),
    "regions": TableFormat(
        "Significant DMRs",
        "chrom|start|end|sites|difference|hazard.*|p|q|gene|feature",
        is_main=True,
        is_finding=True,
    ),
    "features": TableFormat(
        "The best features",
        "name|kind|sites|difference|low|high|hazard.*|p|q|significant",
        is_finding=True,
        significant_first=True,
    ),
    "contrasts": TableFormat(
        "The best sites of the contrasts",
        "contrast|site|gene|difference|low|high|p|q|significant",
        is_finding=True,
        significant_first=True,
    ),
    "gains_and_losses": TableFormat("Where the significant sites lie", is_whole=True, is_finding=True),
    "cluster_columns": TableFormat("What the clusters go with", "column|strength|p|q", is_main=True),
    "score_tests": TableFormat("Published scores", "(?!crude_p).*", is_main=True, is_whole=True),
    "performance": TableFormat("Every indicator of performance", is_whole=True),
    "genes": TableFormat("Genes", "(?!start|end|case_gains).*"),
    "enrichment": TableFormat("Gene sets", "genes_from|set|measured|hits|expected|p|q", best_first=("p", True)),
    "scores": TableFormat(
        "Each sample's score",
        "cohort|sample|score|call|group|probability|reason|95% .*|true|time|event|survival",
        is_whole=True,
    ),
    "panel": TableFormat("Small assays", "cpgs|regions|scored|auc|balanced_accuracy|r|c_index|low|high", is_whole=True),
    "markers": TableFormat("The first group's marker CpGs", "group|site|r"),
    "coefficients": TableFormat("The model's heaviest sites"),
    "cohort_aucs": TableFormat("Cohort against cohort", is_whole=True),
    "cohort_overlaps": TableFormat("Top CpGs that cohorts share"),
    "sites": TableFormat("Shared sites, and who has a DMP there", best_first=("p", True)),
    "dmps": TableFormat("The largest DMPs", best_first=("hdiv", False)),
    "fits": TableFormat("Curves fitted to each sample's divergences"),
    "sample_checks": TableFormat(
        "Samples with a concern", "cohort|sample|person|concern|.*_sex|detected|conversion|methylated_control"
    ),
    "checklist": TableFormat("Checklist of TRIPOD+AI and STARD", is_whole=True),
}


@dataclass(frozen=True)
class Excerpt:
    """A table as the report prints it, with every cell as text."""

    title: str
    note: str
    columns: list[str]
    rows: list[list[str]]
    is_main: bool


def excerpts(study: Study, tables: Mapping[str, pd.DataFrame], analyses: Mapping[str, Method]) -> list[Excerpt]:
    """The report's excerpts of the result tables, the main ones first.

    `tables` and their `analyses` are by file name. What two analyses both write is given once.
    """
    found: list[Excerpt] = []
    for stem, form in FORMS.items():
        own = {name: table for name, table in tables.items() if PurePosixPath(name).stem == stem}
        first = next(iter(own), "")
        own = {name: table for name, table in own.items() if name == first or not table.equals(own[first])}
        for name, table in own.items():
            title = f"{form.title}: {analyses[name].title}" if len(own) > 1 else form.title
            if stem == "performance" and len(table):
                main = table[
                    table["indicator"].str.fullmatch(MAIN_INDICATORS if study.groups.case else MAIN_OF_RIDGE)
                    & (table["subgroup"] == "")
                ]
                found.append(_main_performance(study, main, f"{analyses[name].title}: performance in held-out people"))
            found.append(_excerpt(analyses[name], name, table, form, title))
    main_first = sorted(found, key=lambda each: (not each.is_main, "held-out people" not in each.title))
    return [replace(each, is_main=each.is_main and place < MAIN_TABLES) for place, each in enumerate(main_first)]


def _main_performance(study: Study, table: pd.DataFrame, title: str) -> Excerpt:
    words = indicators_in_words(table)
    cells = words["Value"] + (" (" + words["95% interval"] + ")").replace(" ()", "")
    cohorts = table["cohort"].map(_cohort_names(study)).to_numpy()
    by_cohort = cells.groupby([cohorts, words["Indicator"]], sort=False).first().unstack(sort=False)
    rows = by_cohort.fillna("").reset_index().to_numpy().tolist()
    notes = ["With 95% intervals.", *(["An AUC of 0.5 is guessing, and 1 is perfect."] if study.groups.case else [])]
    notes += [f"{name}, {note}" for name, own in table.groupby(cohorts, sort=False) for note in indicator_notes(own)]
    return Excerpt(title, " ".join(notes), ["Cohort", *by_cohort.columns], rows, is_main=True)


def _excerpt(method: Method, name: str, table: pd.DataFrame, form: TableFormat, title: str) -> Excerpt:
    study = method.study
    wording = study.training.outcome.wording
    shown = table.head(MOST_ROWS if form.is_whole else ROWS_SHOWN)
    if form.best_first and len(table):
        column, is_smallest = form.best_first
        shown = (table.nsmallest if is_smallest else table.nlargest)(ROWS_SHOWN, column)
    if form.significant_first:
        shown = table[table["significant"]] if table["significant"].any() else table
        shown = shown.nsmallest(ROWS_SHOWN, "p") if shown["p"].count() else shown.head(ROWS_SHOWN)
    if "concern" in table:
        shown = table[table["concern"] != ""].head(MOST_ROWS)
    if "characteristic" in table:
        shown = with_cohort_names(shown, study)
    if "cohort" in shown:
        shown = shown.assign(cohort=shown["cohort"].replace(_cohort_names(study) if study.tests else {"train": ""}))
    shown = for_reading(shown).filter(regex=f"(?s)^({form.columns})$")
    rows = [[_cell(value, column) for column, value in row.items()] for row in shown.to_dict("records")]
    note = f"From {name}." if len(shown) == len(table) else f"{len(shown):,} of the {len(table):,} rows of {name}."
    if shown.empty:
        note = "There are none."
    if form is FORMS["participants"] and any(len(set(each.people)) < len(each.people) for each in study.cohorts):
        note += f" {COUNTS_PEOPLE}"
    if form is FORMS["differences"]:
        note += f" {wording.about_sites}"
        if table["opposes_means"][shown.index].any():
            note += f" {OPPOSES_MEANS_NOTE}"
    is_unsupported = form.is_finding and not method.verdict.backs_sites
    if is_unsupported and rows:
        note += f" With the verdict “{method.verdict.call}”, these are no findings."
    elif form.is_finding and rows and not method.verdict.is_signal:
        note += " In so small a study, these are candidates to confirm."
    titles = {} if form is FORMS["contrasts"] else wording.titles
    columns = [titles.get(column) or title_of(column, study.groups) for column in shown.columns]
    return Excerpt(title, note, columns, rows, form.is_main and bool(rows) and not is_unsupported)


def _cohort_names(study: Study) -> dict[str, str]:
    return {cohort_id(number): cohort.name for number, cohort in enumerate(study.cohorts)}


def _cell(value: object, column: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return value if isinstance(value, str) else ""
    form = NUMBERS.get(str(column), ("", "%.3g"))[1]
    return "" if pd.isna(value) else f"{value:.0%}" if form == "percent" else form % value
