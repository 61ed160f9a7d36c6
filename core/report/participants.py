"""Who was studied: the sheet's columns by cohort and group, as in a paper's Table 1. Free text stays out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import pandas as pd

from core.arrays import Mask
from core.method import Method
from core.phrases import numbered, rounded
from core.quality.examination import Examination
from core.quality.sample_checks import SPIKE_IN_COLUMNS, sample_checks
from core.report import published_notes
from core.sheet.column_types import without_remarks
from core.study.sample_names import with_names_last
from core.study.study import Cohort, Study, cohort_id

MOST_LEVELS = 12
"""A column with more, such as an id, is given by its number of different values."""
COUNTS_PEOPLE = "It counts people. One whose samples differ in a column counts under each of their values."
SAMPLE_FILES = ("participants.csv", "sample_checks.csv")


def sample_tables(method: Method) -> dict[str, pd.DataFrame]:
    """The tables of participants and of sample checks, which every analysis writes, and of any published scores."""
    found = {"participants": participants_table(method.study), "sample_checks": checks_table(method.examinations)}
    return found | published_notes.result_tables(method)


def checks_table(examinations: Sequence[Examination]) -> pd.DataFrame:
    """Every cohort's sample checks, as one table. People are numbered on through the cohorts, which share nobody."""
    tables = [
        sample_checks(each.cohort, each.quality).assign(cohort=cohort_id(n)) for n, each in enumerate(examinations)
    ]
    for earlier, table in pairwise(tables):
        table["person"] += earlier["person"].max()
    checks = pd.concat(tables, ignore_index=True)
    return with_names_last(checks[sorted(checks.columns, key=SPIKE_IN_COLUMNS.__contains__)])


def participants_table(study: Study) -> pd.DataFrame:
    """Table 1: a row for each characteristic and level, and a column for each cohort's group.

    It counts people: someone with several samples in a group has their mean, or counts once for each level.
    """
    by_group = {
        f"{cohort_id(number)}: {name}": dict(_describe(cohort, members))
        for number, cohort in enumerate(study.cohorts)
        for name, members in cohort.outcome.parts().items()
        if members.any()
    }
    rows = list(dict.fromkeys(row for cells in by_group.values() for row in cells))
    names = [name for name, _ in rows]
    rows.sort(key=lambda row: (names.index(row[0]), row[1] == "missing"))
    cells = {title: [own.get(row, "") for row in rows] for title, own in by_group.items()}
    return pd.concat([pd.DataFrame(rows, columns=["characteristic", "level"]), pd.DataFrame(cells)], axis=1)


def with_cohort_names(participants: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Table 1 with headings for reading, which name the cohorts if there are several."""
    names = {cohort_id(number): f"{each.name}: " if study.tests else "" for number, each in enumerate(study.cohorts)}
    parts = (title.partition(": ") for title in participants.columns[2:])
    titles = [f"{names[cohort]}{group}" for cohort, _, group in parts]
    taken = ["Characteristic", "Level"]
    for title in titles:
        taken.append(numbered(title, taken))
    return participants.set_axis(taken, axis=1)


def _describe(cohort: Cohort, members: Mask) -> Iterator[tuple[tuple[str, str], str]]:
    n_people = cohort.n_people(members)
    yield ("People", "n"), str(n_people)
    yield ("Samples", "n"), str(members.sum())
    for column in cohort.columns:
        is_left_out = cohort.columns[column].type == "free text" or column == "file"
        if is_left_out or (column == cohort.phenotype and cohort.outcome.names):
            continue
        typed = cohort.columns[column]
        values = typed.values[cohort.samples]
        known = values.notna().to_numpy()
        if typed.type == "number":
            means = values[members & known].groupby(cohort.people[members & known]).mean()
            shown = "{:.1f}".format if typed.is_date else rounded
            if len(means):
                spread = f" ({rounded(means.std())})" if len(means) > 1 else ""
                yield (column, "mean (SD)"), f"{shown(means.mean())}{spread}"
                ends = f"{shown(means.min())} to {shown(means.max())}"
                yield (column, "median (range)"), f"{shown(means.median())} ({ends})"
        elif typed.type != "category" or values.nunique() > MOST_LEVELS:
            yield (column, "different values"), str(values[members].nunique())
        else:
            labels = without_remarks(values, cohort.people)
            for label in sorted(labels.dropna().unique()):
                count = cohort.n_people(members & (labels == label).to_numpy())
                yield (column, label), f"{count} ({count / n_people:.0%})"
        if not known.all():
            yield (column, "missing"), str(n_people - cohort.n_people(members & known))
