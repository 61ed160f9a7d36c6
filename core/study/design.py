"""Which columns of the sheet, and which labels, play which role."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from core.errors import InputError
from core.outcomes.change import Change
from core.outcomes.kinds import KINDS
from core.outcomes.outcome import Labels, Outcome, OutcomeName
from core.outcomes.survival import Survival
from core.outcomes.trait import Trait
from core.outcomes.two_groups import TwoGroups
from core.outcomes.unlabelled import Unlabelled
from core.phrases import listed, quoted
from core.sheet import columns
from core.sheet.column_types import ColumnType, is_number, variables_of
from core.study.masks import RULES, Rule
from core.study.measurements import Filters

NO_COLUMN = "none"
NEARLY_FULL = 0.9


@dataclass(frozen=True)
class Design:
    """The user's choices of phenotype, contrast, covariates, samples and masks.

    An empty name means none. Cohorts are numbered from 0, which is the training cohort.
    """

    phenotype: str = ""
    case: str = ""
    controls: tuple[str, ...] = ()
    """Needed only when there is more than one group besides the case and the reference."""
    age: str = ""
    subject: str = ""
    test_cases: tuple[str, ...] = ()
    """Further labels that mean case in a test cohort's sheet."""
    test_controls: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    """See `exclusion_names`."""
    test_phenotypes: tuple[str, ...] = ()
    """For each test cohort, the column of its labels, or “none”. Empty where it is named as in training."""
    adjust: tuple[str, ...] | None = None
    """The covariates. None takes age, sex, smoking, batches and cell fractions, where a sheet has them."""
    compares: OutcomeName = TwoGroups.name
    """The others need no case."""
    sites_chosen: Literal["", "here", "elsewhere"] = ""
    """Whether the matrix's CpGs were picked for differing in these very samples. Empty until the user says."""
    masks: tuple[Rule, ...] = tuple(RULES)
    join_by_snps: bool | None = None
    """Unless False, samples with one genotype count as one person, whatever the sheet says. None until it is said."""
    also_adjust: tuple[str, ...] = ()
    never_adjust: tuple[str, ...] = ()
    """The user's ticks, kept apart from `adjust` and from the defaults, which change with the phenotype."""
    types: tuple[tuple[str, ColumnType], ...] = ()
    """The columns whose type the user gave."""
    keep_extremes: tuple[str, ...] = ()
    """The columns whose extreme values are true."""
    visit: str = ""
    """The column of visits. “none” averages a person's samples even so. Empty until the user says."""
    event: str = ""
    """The column of events. “none” takes a time as complete even so. Empty until the user says."""
    baseline: str = ""
    event_label: str = ""
    """These two are needed only where the column's labels leave them open."""
    merged: tuple[tuple[str, str], ...] = ()
    """See `Labels.merged`."""
    other_time: str = ""
    """A second column of times, or “none”. Empty finds it, where the sheet is laid out as TCGA's are."""
    made_columns: tuple[tuple[str, str], ...] = ()
    """The columns that were made from the methylation data, each with where it came from, in words."""
    clusters_made: Literal["", "here", "elsewhere"] = ""
    """Whether a phenotype that is named like clusters was made from these data. Empty until the user says."""
    has_no_subjects: bool = False
    """The user said that no column tells whose samples belong together."""

    @property
    def outcome_is_made(self) -> bool:
        """Whether the phenotype was made from the training cohort's own methylation."""
        made = (name.casefold() for name, _ in self.made_columns)
        return self.clusters_made == "here" or self.phenotype.casefold() in made

    def unlabelled(self) -> "Design":
        """A copy with no outcome, for as long as none is chosen."""
        return replace(self.without_case(Unlabelled), phenotype="", visit="", event="", test_phenotypes=())

    @property
    def is_complete(self) -> bool:
        """Whether the outcome is chosen: a case is named, or its kind needs none."""
        return bool(self.case or self.kind.offer)

    @property
    def kind(self) -> type[Outcome]:
        """The class of outcome that `compares` names."""
        return KINDS[self.compares]

    @property
    def visit_column(self) -> str:
        """The column of visits, if change over time is tested. As the phenotype, visits are just paired groups."""
        is_phenotype = self.visit.casefold() == self.phenotype.casefold() and self.compares != Change.name
        return "" if self.visit.casefold() == NO_COLUMN or is_phenotype else self.visit

    @property
    def event_column(self) -> str:
        """The column of events, if survival is tested."""
        return self.event if self.compares == Survival.name and self.event.casefold() != NO_COLUMN else ""

    @property
    def labels(self) -> Labels:
        """What the design says of the training sheet's labels."""
        other_time = "" if self.other_time.casefold() == NO_COLUMN else self.other_time or None
        of_follow_up = Labels(event=self.event_column, event_label=self.event_label, other_time=other_time)
        return replace(of_follow_up, case=self.case, controls=self.controls, merged=self.merged, baseline=self.baseline)

    def with_visits(self, column: str, baseline: str = "") -> "Design":
        """A copy that tests the change over these visits: everyone's, if there is nothing else to compare."""
        design = replace(self, visit=column, baseline=baseline)
        if column.casefold() in ("", NO_COLUMN):
            return design.with_case("") if self.compares == Change.name else design
        return design.without_case(Change) if self.phenotype in ("", column) else design

    def with_event(self, column: str) -> "Design":
        """A copy that takes the phenotype for the time to this event or, with “none”, for a plain number."""
        kind = Trait if column.casefold() == NO_COLUMN else Survival
        return replace(self.without_case(kind), event=column, event_label="", other_time="")

    def with_case(self, case: str, controls: Iterable[str] = ()) -> "Design":
        """A copy that contrasts this case with these controls. An empty case leaves the outcome to be chosen."""
        return replace(self, case=case, controls=tuple(controls), compares=TwoGroups.name)

    def without_case(self, kind: type[Outcome]) -> "Design":
        """A copy whose outcome is of a kind that needs no case."""
        return replace(self, case="", controls=(), compares=kind.name)

    @property
    def contrast(self) -> tuple[str, str, tuple[str, ...]]:
        """The phenotype's column, the case's label and the controls' labels."""
        return self.phenotype, self.case, self.controls

    def chosen_column(self, number: int) -> str:
        """The column that the user chose for a test cohort's labels. Empty if they chose none."""
        return self.test_phenotypes[number - 1] if 0 < number <= len(self.test_phenotypes) else ""

    def phenotype_column(self, number: int, sheet: pd.DataFrame, file: str) -> str | None:
        """The column that holds a cohort's labels, or None.

        It is never guessed: another column may well have the same labels, such as yes and no, for something else.
        """
        chosen = self.chosen_column(number)
        if chosen.casefold() == NO_COLUMN:
            return None
        if self.compares == Change.name:
            return columns.find_column(sheet, self.visit)
        return columns.require_column(sheet, chosen, file) if chosen else columns.find_column(sheet, self.phenotype)


@dataclass(frozen=True)
class StudySettings:
    """The settings that every method shares."""

    design: Design = Design()
    seed: Annotated[int, Field(ge=0)] = 0
    filters: Filters = Filters()
    annotation: tuple[str, ...] | None = None
    """The names of the downloads in use. None takes those on this computer that suit the array."""
    assay_files: bool = False
    """Whether a predictor's result files include each small assay's model and weights."""


def propose_design(sheet: pd.DataFrame) -> Design:
    """A design with the phenotype, age and subject columns that the sheet's names suggest.

    The case is never guessed: a wrong guess would turn every result around.
    """
    return Design(
        phenotype=columns.propose_phenotype(sheet) or "",
        age=propose_age(variables_of(sheet[[name for name in sheet.columns if columns.is_age(name)]])) or "",
        subject=columns.propose_subject(sheet) or "",
    )


def propose_age(variables: pd.DataFrame) -> str | None:
    """The numeric column whose name is likeliest to mean the age at sampling, or None."""
    ages = [name for name in variables.columns if columns.is_age(name) and is_number(variables[name])]
    known = variables[ages].count()
    has_gaps = known < NEARLY_FULL * known.max()
    return min(known.index, key=lambda name: columns.age_rank(name, has_gaps=bool(has_gaps[name])), default=None)


def without_old_answers(old: Design, new: Design) -> Design:
    """The new design, without the answers on visits and events if its phenotype or subject column has changed.

    Such a change merges other samples, so the questions are asked again. A column of visits stays one.
    """
    if old.phenotype.casefold() != new.phenotype.casefold():
        new = replace(new, event="", event_label="", other_time="", merged=(), clusters_made="")
    is_same = all(getattr(old, name).casefold() == getattr(new, name).casefold() for name in ("phenotype", "subject"))
    return new if is_same or new.visit.casefold() != NO_COLUMN else replace(new, visit="")


def with_test_labels_following(old: Design, new: Design) -> Design:
    """The new design, with the test cohorts' labels moved to suit its contrast.

    A test label was declared to mean a training group. It follows that group, or goes if that is not compared.
    """
    if (old.test_cases, old.test_controls) != (new.test_cases, new.test_controls) or not old.case:
        return new
    if columns.label_key(old.phenotype) not in ("", columns.label_key(new.phenotype)):
        return replace(new, test_cases=(), test_controls=(), test_phenotypes=())
    old_case = columns.label_key(old.case)
    new_case = columns.label_key(new.case)
    # With two groups the controls need not be named.
    old_controls = set(map(columns.label_key, old.controls)) or {new_case} - {old_case}
    new_controls = set(map(columns.label_key, new.controls)) or {old_case} - {new_case}
    cases: list[str] = []
    controls: list[str] = []
    for labels, meant in ((old.test_cases, {old_case}), (old.test_controls, old_controls)):
        if meant == {new_case}:
            cases += labels
        elif meant <= new_controls:
            controls += labels
    return replace(new, test_cases=tuple(cases), test_controls=tuple(controls))


def exclusion_names(sheets: Sequence[pd.DataFrame], number: int) -> "pd.Index[str]":
    """What a cohort's samples are called in `excluded`: as in “test1:S01” where an earlier cohort has that name."""
    taken = {sample for sheet in sheets[:number] for sample in sheet.index}
    return pd.Index([f"test{number}:{name}" if name in taken else name for name in sheets[number].index], dtype=str)


def check_outcome(sheet: pd.DataFrame, design: Design, file: str) -> Labels:
    """Raises InputError unless the training sheet has a usable outcome. Returns its labels as the sheet spells them."""
    labels = design.labels
    if not design.is_complete:
        return labels
    if design.compares != Change.name:
        labels = _check_phenotype(sheet, design, file)
    elif not design.visit_column:
        raise InputError("Change over time needs the visits.", "Choose their column (--visit on the command line).")
    if not design.visit_column:
        return labels
    if design.compares == Survival.name:
        raise InputError("Survival takes one sample of each person.", "Use one visit, or average them (--visit none).")
    return Change.check(sheet, columns.require_column(sheet, design.visit, file), labels, file)


def _check_phenotype(sheet: pd.DataFrame, design: Design, file: str) -> Labels:
    if design.compares == Survival.name and not design.phenotype:
        raise InputError(
            "Survival needs the time of follow-up.", "Choose it as the phenotype (--phenotype).", file=file
        )
    if not design.phenotype:
        raise InputError(
            f"None of the columns {listed(sheet.columns, 12)} is named like a phenotype.",
            "Choose the column that tells cases from controls (--phenotype on the command line).",
            file=file,
        )
    column = columns.require_column(sheet, design.phenotype, file)
    if len(groups := columns.group_sizes(sheet[column])) < 2:
        found = f"only one class, {listed(groups)}" if groups else "no labels"
        raise InputError(
            f"Among the samples in use, column {quoted(column)} has {found}.",
            "Both cases and controls are needed: add the other group, or choose the column that tells them apart.",
            file=file,
        )
    return design.kind.check(sheet, column, design.labels, file)


def kinds_without_case(sheet: pd.DataFrame, column: str, design: Design) -> list[type[Outcome]]:
    """The kinds of outcome that a column can be when no case is named, the likeliest first."""
    given = next((own for name, own in design.types if columns.find_column(sheet, name) == column), None)
    likelihoods = {kind: kind.suits(sheet[column], given) for kind in KINDS.values()}
    return sorted(filter(likelihoods.__getitem__, likelihoods), key=likelihoods.__getitem__, reverse=True)


def further_kinds(sheet: pd.DataFrame, column: str | None, design: Design) -> list[type[Outcome]]:
    """The kinds of outcome that the user may ask for, but that a column alone never suggests."""
    subject = columns.find_column(sheet, design.subject)
    are_visits = bool(column and subject and sheet.groupby(subject)[column].nunique().median() > 1)
    has_numbers = column and Trait.suits(sheet[column], None)
    offered: dict[type[Outcome], object] = {Survival: has_numbers, Change: are_visits or design.visit_column}
    return [kind for kind, is_offered in offered.items() if is_offered or kind is design.kind]
