"""Who was studied: every column of the sheet by cohort and group, as in a paper's Table 1."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from core.arrays import Mask
from core.method import Method
from core.phrases import numbered
from core.quality.examination import Examination
from core.quality.sample_checks import sample_checks
from core.study import columns
from core.study.covariates import is_numeric
from core.study.study import Cohort, Study, cohort_id

MOST_LEVELS = 12
"""A column with more, such as an id, is given by its number of different values."""
SAMPLE_FILES = ("participants.csv", "sample_checks.csv")


def sample_tables(method: Method) -> dict[str, pd.DataFrame]:
    """Those that every analysis writes."""
    return {"participants": participants_table(method.study), "sample_checks": checks_table(method.examinations)}


def checks_table(examinations: Sequence[Examination]) -> pd.DataFrame:
    """People are numbered on through the cohorts, which share nobody."""
    tables = [
        sample_checks(each.cohort, each.quality).assign(cohort=cohort_id(n)) for n, each in enumerate(examinations)
    ]
    for earlier, table in pairwise(tables):
        table["person"] += earlier["person"].max()
    return pd.concat(tables, ignore_index=True)


def participants_table(study: Study) -> pd.DataFrame:
    """It counts people: someone with several samples in a group has their mean, or counts once for each level."""
    by_group = {
        f"{cohort_id(number)}: {name}": dict(_describe(cohort, members))
        for number, cohort in enumerate(study.cohorts)
        for name, members in _groups(cohort).items()
        if members.any()
    }
    rows = list(dict.fromkeys(row for cells in by_group.values() for row in cells))
    names = [name for name, _ in rows]
    rows.sort(key=lambda row: (names.index(row[0]), row[1] == "missing"))
    cells = {title: [own.get(row, "") for row in rows] for title, own in by_group.items()}
    return pd.concat([pd.DataFrame(rows, columns=["characteristic", "level"]), pd.DataFrame(cells)], axis=1)


def with_cohort_names(participants: pd.DataFrame, study: Study) -> pd.DataFrame:
    """For reading. A lone cohort needs no name."""
    names = {cohort_id(number): f"{each.name}: " if study.tests else "" for number, each in enumerate(study.cohorts)}
    parts = (title.partition(": ") for title in participants.columns[2:])
    titles = [f"{names[cohort]}{group}" for cohort, _, group in parts]
    taken = ["Characteristic", "Level"]
    for title in titles:
        taken.append(numbered(title, taken))
    return participants.set_axis(taken, axis=1)


def _groups(cohort: Cohort) -> dict[str, Mask]:
    if cohort.compares == "trait":
        return {"everyone": np.ones(len(cohort.people), bool)}
    if cohort.compares == "all groups" and cohort.phenotype:
        return _levels(cohort.sheet[cohort.phenotype])
    return {
        cohort.groups.case: cohort.is_case,
        cohort.groups.control: cohort.is_control,
        "reference samples": cohort.is_reference,
        "no label": ~cohort.is_labelled & ~cohort.is_reference,
    }


def _levels(cells: "pd.Series[str]") -> dict[str, Mask]:
    keys = cells.map(columns.label_key).to_numpy()
    return {label: keys == columns.label_key(label) for label in sorted(columns.group_sizes(cells))}


def _describe(cohort: Cohort, members: Mask) -> Iterator[tuple[tuple[str, str], str]]:
    n_people = cohort.n_people(members)
    yield ("People", "n"), str(n_people)
    yield ("Samples", "n"), str(members.sum())
    for name, cells in cohort.sheet.items():
        column = str(name)
        names_samples = column == "file" or list(cells) == cohort.samples
        if names_samples or (column == cohort.phenotype and cohort.compares != "trait"):
            continue
        is_subject = column == columns.propose_subject(cohort.sheet)
        known = (cells.map(columns.label_key) != "").to_numpy()
        if is_numeric(cohort.sheet, column) and not is_subject:
            known = np.isfinite(numbers := columns.as_measurements(cells))
            values = pd.Series(numbers[members & known]).groupby(cohort.people[members & known]).mean()
            if len(values):
                yield (column, "mean (SD)"), f"{values.mean():.3g}" + f" ({values.std():.3g})" * (len(values) > 1)
                yield (column, "median (range)"), f"{values.median():.3g} ({values.min():.3g} to {values.max():.3g})"
        elif len(columns.group_sizes(cells)) > MOST_LEVELS or is_subject:
            yield (column, "different values"), str(len(columns.group_sizes(cells[members])))
        else:
            for label, has_it in _levels(cells).items():
                count = cohort.n_people(members & has_it)
                yield (column, label), f"{count} ({count / n_people:.0%})"
        if not known.all():
            yield (column, "missing"), str(n_people - cohort.n_people(members & known))
