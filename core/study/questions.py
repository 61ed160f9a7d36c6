"""What a study leaves open, where the answer would change the result. No analysis runs until the user has answered."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from core.errors import InputError
from core.outcomes.follow_up import CENSORED_TIME
from core.phrases import counted, listed, quoted
from core.sheet import columns
from core.sheet.column_types import Column, level_key
from core.study.design import NO_COLUMN
from core.study.fingerprints import ONE_PERSON
from core.study.samples import number_people
from core.study.study import Cohort, Study
from core.study.subjects import likely_subject_column

TECHNICAL_WORDS = frozenset(["replicate", "rep", "technical", "scan", "run", "hybridisation", "hybridization",
                             "extraction", "sequencing", "position", "well", "file", "basename",
                             "aliquot", "library", "duplicate", "operator", "pool", "row", "unnamed", "reads", "conc",
                             "conversion", "det"])  # fmt: skip
VISIT_IN_NAME = re.compile(
    r"(?<![a-z])(pre|post|before|after|baseline|follow.?up|(visit|week|wk|day|month|year|time.?point|tp).?\d+)(?![a-z])"
)
REPLICATE_MARK = re.compile(r"(rep|replicate|r|tech|dup|run|lane|l|lib|scan|s)?\d{0,3}|[a-z]|r\d\dc\d\d|\d{5,}")
TIME_WORDS = frozenset(["time", "t", "survival", "surv", "os", "pfs", "dfs", "rfs", "dss", "efs", "mfs", "pfi", "dfi",
                        "ttp", "tte", "ttr", "followup", "follow", "fu", "futime", "duration", "days", "weeks",
                        "months", "years", "death", "event", "relapse", "recurrence", "progression"])  # fmt: skip
CERTAIN_TIME = re.compile(
    r"(?<![a-z])((os|pfs|dfs|rfs|dss|efs|d?mfs|tte|ttp|aval|stime|lifespan|permth)(?![a-z])|surv|futime|follow.?up"
    r"|last.?contact|(time|days|months|years).?to(?![a-z]))|^(t|time|days|months|years)$"
)
"""Beside such a name, any column of yes and no may be the event."""
EVENT_WORDS = frozenset(["event", "events", "status", "fustat", "stat", "outcome", "censor", "censored", "censoring",
                         "cens", "vital", "dead", "death", "died", "deceased", "alive", "living", "mortality",
                         "relapse", "relapsed", "recurrence", "recurred", "progression", "progressed", "delta", "os",
                         "pfs", "dfs", "rfs", "dss", "efs", "mfs", "pfi", "dfi", "survival", "surv",
                         "cnsr", "dod"])  # fmt: skip
MOST_EVENT_LEVELS = 6
MOST_CELL_LINES = 5
"""More genotypes are enough to be tested as people."""


@dataclass(frozen=True)
class Question:
    """Something that the user must settle before any analysis runs."""

    topic: Literal["cell line", "subject", "type", "visit", "event", "clusters"]
    column: str
    """Empty where it is the samples' names that tell of visits, or their genotypes of a cell line."""
    cause: str

    @property
    def remedy(self) -> str:
        """How to answer it from the command or the API. The Data page has a control for each."""
        return {
            "cell line": "If so, say --cell-line yes. If each genotype is one person's, say --cell-line no.",
            "subject": f"If so, say --subject {self.column}. If not, say --subject none.",
            "type": f"Mend its cells, do not use it, or give its type (--type {self.column}=number or =category).",
            "visit": f"To test each person's change, name the column of visits (--visit {self.column or 'COLUMN'}). To "
            "average them all the same, say so (--visit none). Otherwise keep one sample of each person, or mend the "
            "subject column.",
            "event": f"To test survival, name the event's column (--event {self.column}). If every time is complete, "
            "say so (--event none).",
            "clusters": "If so, say --clusters-made here. If they come from other data, say --clusters-made elsewhere.",
        }[self.topic]


def open_questions(study: Study) -> list[Question]:
    """The questions that the training cohort raises and the design does not answer."""
    training = study.training
    in_use = (training.columns[name] for name in (*training.outcome.columns, *training.covariates))
    found: list[Question] = []
    # These answers decide who is one person, which the question on visits rests on.
    if study.design.join_by_snps is None and (question := cell_line_question(training)):
        return [question]
    if not (study.design.subject or study.design.has_no_subjects) and (question := subject_question(training)):
        return [question]
    if not (study.design.clusters_made or training.outcome_is_made):
        found += filter(None, [clusters_question(training)])
    if not study.design.visit:
        found += filter(None, [visit_question(training)])
    if study.design.event.casefold() != NO_COLUMN and not (study.design.event_column or study.design.visit_column):
        found += filter(None, [event_question(training)])
    return found + [Question("type", each.name, each.ambiguity) for each in in_use if each.ambiguity]


def check_answered(study: Study) -> None:
    """Raise InputError for the first open question."""
    for question in open_questions(study):
        raise InputError(question.cause, question.remedy, file=study.training.loaded.sheet_file)


def clusters_question(cohort: Cohort) -> Question | None:
    """Ask whether a phenotype that is named like clusters was made from these data. None for any other."""
    if not (cohort.phenotype and {"cluster", "clusters"} & set(columns.words(cohort.phenotype))):
        return None
    return Question(
        "clusters",
        cohort.phenotype,
        f"Was {quoted(cohort.phenotype)} made by clustering these same methylation data? Such clusters always differ, "
        "even on noise.",
    )


def few_genotypes(cohort: Cohort) -> str:
    """A sentence if most samples share a few genotypes, and the sheet's subjects do not explain it. Else empty."""
    subjects = number_people(list(cohort.subjects))
    is_alike = cohort.agreement > ONE_PERSON
    is_joined = (is_alike & (subjects[:, None] != subjects)).any(axis=1)
    n_genotypes = int(connected_components(is_alike.astype(np.int8), directed=False)[0])
    # Two samples of each person are the usual pairs.
    if n_genotypes > MOST_CELL_LINES or len(subjects) <= 2 * n_genotypes or is_joined.mean() <= 0.5:
        return ""
    return (
        f"By their SNP probes, the {len(subjects):,} samples have only {counted(n_genotypes, 'genotype')}, and "
        f"count as {counted(len(set(cohort.people)), 'person', 'people')}."
    )


def cell_line_question(cohort: Cohort) -> Question | None:
    """Ask whether samples with few genotypes are cultures of a cell line. None if nothing suggests it.

    Cultures of one line are separate experiments, whereas samples of one person are replicates.
    """
    if not (found := few_genotypes(cohort)):
        return None
    return Question("cell line", "", f"{found} Are they separate cultures of one cell line, or of a few?")


def subject_question(cohort: Cohort) -> Question | None:
    """Ask whether a column names people. None unless the samples that share its values are alike.

    Counted as two people, one person's samples would give away each other's outcome.
    """
    column = likely_subject_column(cohort)
    if not column or column == columns.propose_subject(cohort.sheet):  # the user has turned that one off
        return None
    return Question(
        "subject",
        column,
        f"Samples that share their {quoted(column)} are more like each other than like any others. "
        "Are they from one person?",
    )


def visit_question(cohort: Cohort) -> Question | None:
    """Ask whether a person's samples are separate visits. None if nothing tells them apart.

    Samples of one person and one group are merged as replicates. If a column tells them apart, they may not be.
    """
    merged = _merged_samples(cohort)
    if merged.is_unique:
        return None
    telling = {
        each.name: _with_blank(each.values) for each in cohort.columns.values() if _may_tell_visits(cohort, each)
    }
    texts = {name: cohort.sheet[name] for name in cohort.columns if name not in telling and name != cohort.phenotype}
    for name, cells in texts.items():
        telling[name] = cells.str.casefold().map(_visit_in)
    telling[""] = _visits_in_names(merged)
    varies = {name: own[merged.index].groupby(merged).nunique() > 1 for name, own in telling.items()}
    n_varying = {name: int(own.sum()) for name, own in varies.items()}
    # Of the columns that vary most often, a visit has the fewest values.
    column = max(n_varying, key=lambda name: (n_varying[name], name in cohort.variables, -telling[name].nunique()))
    if not n_varying[column]:
        return None
    where = f"column {quoted(column)}" if column else "their names"
    theirs = cohort.sheet[merged.map(varies[column])]
    return Question(
        "visit",
        column,
        f"{counted(n_varying[column], 'person has', 'people have')} samples in one group that differ in {where} "
        f"({listed(theirs[column].unique() if column else theirs.index, 3)}). They would be averaged as "
        "replicates, which hides any change between them.",
    )


def _with_blank(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column with one value is often left blank at baseline."""
    return values.notna() if values.nunique() == 1 else values


def _visit_in(text: str) -> str | None:
    return found[0] if (found := VISIT_IN_NAME.search(text)) else None


def _visits_in_names(merged: "pd.Series[int]") -> "pd.Series[Any]":
    """A visit's word, or parts that most people's names have, as BL and FU, and that mark no replicate."""
    names = merged.index.to_series().str.casefold()
    parts = names.str.split(r"[\W_]+", regex=True).explode()
    parts = parts[~parts.str.fullmatch(REPLICATE_MARK)]
    n_people = merged[parts.index].groupby(parts.to_numpy()).transform("nunique")
    shared = parts[n_people.to_numpy() >= max(2, merged[merged.duplicated()].nunique() / 2)]
    return names.map(_visit_in).fillna(shared.groupby(level=0).sum()).fillna("")


def _merged_samples(cohort: Cohort) -> "pd.Series[int]":
    """Equal for samples that are averaged. Two subjects with one genotype are a swap, which Quality reports."""
    keys = pd.DataFrame({"person": cohort.people, "subject": cohort.subjects, "outcome": cohort.outcome.values})
    return keys.groupby(list(keys.columns), observed=True, dropna=False).ngroup()


def _may_tell_visits(cohort: Cohort, column: Column) -> bool:
    """Replicates differ in their batches and their measured cell fractions."""
    if not column.is_variable or column.name == cohort.phenotype or TECHNICAL_WORDS & set(columns.words(column.name)):
        return False
    is_batch = column.role == "batch"
    may_matter = {"date", "site"} & set(columns.words(column.name))
    is_place = column.name == columns.CHIP_AND_POSITION or cohort.sheet[column.name].str.fullmatch(r"R\d\dC\d\d").any()
    return not (is_place or (is_batch and not may_matter) or column.role == "cell mix")


def event_question(cohort: Cohort) -> Question | None:
    """Ask whether a numeric phenotype is a censored time. None if nothing suggests it.

    A time of follow-up is only a lower limit for whoever has had no event.
    """
    if not (time := cohort.phenotype) or cohort.columns[time].type != "number":
        return None
    events = event_columns(cohort.columns, time)
    marked = cohort.sheet[time][cohort.sheet[time].str.contains(CENSORED_TIME)]
    if events:
        where = f"with its event in {quoted(events[0])}"
    elif len(marked) and _may_be_time(time):
        where = f"with censored times such as {quoted(marked.iloc[0])}"
    else:
        return None
    return Question(
        "event",
        events[0] if events else time,
        f"Column {quoted(time)} looks like a time of follow-up, {where}. Tested as a number, a censored time would "
        "count as if the event had happened then.",
    )


def event_columns(typed: Mapping[str, Column], time: str) -> list[str]:
    """The columns that may hold the events of a column of times, the likeliest first."""
    others = [each for each in typed.values() if each.name != time and not columns.is_smoking(each.name)]
    named = [each for each in others if _is_named_as_event(each)]
    sharing = [each for each in named if _shares_name(each, _words_of_time(time))]
    found = [*sharing, *(named if _may_be_time(time) else [])]
    if _is_certainly_time(time):
        found += filter(_is_yes_or_no, others)
    return list(dict.fromkeys(each.name for each in found))


def _words_of_time(name: str) -> set[str]:
    return set(columns.words(name)) - ({"years", "months", "weeks", "days"} if columns.is_age(name) else set())


def _is_certainly_time(name: str) -> bool:
    return bool(CERTAIN_TIME.search(" ".join(columns.words(name))))


def _may_be_time(name: str) -> bool:
    return _is_certainly_time(name) or bool(_words_of_time(name) & TIME_WORDS and not columns.is_smoking(name))


def _is_named_as_event(column: Column) -> bool:
    """By its name or its labels. A date of death is blank for the living."""
    own = set(columns.words(column.name))
    if column.values.nunique() > MOST_EVENT_LEVELS:
        return bool("date" in own and own & EVENT_WORDS and column.values.hasnans)
    labels = {word for label in column.values.dropna().unique() for word in columns.words(str(label))}
    return bool(_with_blank(column.values).nunique() > 1 and (own | labels) & EVENT_WORDS and "marital" not in own)


def _shares_name(column: Column, of_time: set[str]) -> bool:
    own = set(columns.words(column.name))
    return bool((own & of_time) - {"age"} and own & {"event", "censored", "status"})


def _is_yes_or_no(column: Column) -> bool:
    keys = {level_key(str(label)) for label in column.values.dropna().unique()}
    return column.is_variable and keys in ({"0", "1"}, {"yes", "no"}) and not column.role
