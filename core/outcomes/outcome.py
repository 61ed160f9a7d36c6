"""What every kind of outcome can do. Other code asks the outcome, and does not test which kind it is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal, NoReturn, Self, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.errors import InputError
from core.metrics.calibration import Calibration
from core.metrics.people import count_people
from core.metrics.performance import FEWEST_PER_GROUP, Performance
from core.phrases import listed, quoted
from core.sheet.column_types import Column, ColumnType, Role

OutcomeName: TypeAlias = Literal["two groups", "all groups", "trait", "survival", "change", "none"]
FEWEST_PEOPLE = 6


@dataclass(frozen=True)
class Labels:
    """What the user said the sheet's labels mean, and which further columns the outcome has. Empty means none."""

    case: str = ""
    controls: tuple[str, ...] = ()
    test_cases: tuple[str, ...] = ()
    test_controls: tuple[str, ...] = ()
    merged: tuple[tuple[str, str], ...] = ()
    """Of several groups: each that is merged, with the one that it joins. One that joins none is left out."""
    event: str = ""
    event_label: str = ""
    censored_label: str = ""
    other_time: str | None = None
    """A second column of times, as in TCGA. None until it has been looked for."""
    visit: str = ""
    baseline: str = ""
    later_visits: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wording:
    """How pages, figures and the report speak of an outcome's effect on methylation."""

    claim: str
    """As in ““tumour” and “normal” differ”."""
    axis: str
    up: str
    down: str
    """These three are for a figure's axis and legend."""
    about_sites: str
    """What the table of sites shows, and which of it is adjusted."""
    directions: str = ""
    """A sentence with {up} and {down} for the numbers of sites. Empty where a change has no direction."""
    least: str = "A difference in level under {size}"
    titles: dict[str, str] = field(default_factory=dict)
    """The headings of columns whose usual ones would mislead."""
    size: str = "difference"
    """What the column `difference` holds, as in “a difference of at least 0.05”."""


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """The outcome of some samples, or of the individuals that they belong to."""

    values: Floats
    """Each one's number, or their group's, counted from 0. NaN where it is unknown."""
    names: tuple[str, ...] = ()
    """Of the groups, by their numbers."""
    column: str | None = None
    """Of the sheet. None where a test sheet has no such column."""

    name: ClassVar[OutcomeName]
    """As settings.toml and summary.json give it."""
    offer: ClassVar[str] = ""
    """Its entry in the Data page's list of cases, if it needs no case."""
    column_type: ClassVar[ColumnType] = "category"
    method_note: ClassVar[str] = ""
    """What a paper's methods should say of it, beyond the model of a site."""
    needs_pairs: ClassVar[bool] = False
    """Whether even its crude test compares people with themselves."""
    weighs_reads: ClassVar[bool] = True
    """Whether its test of counts weighs each level by its reads. If not, depth is a covariate."""

    @classmethod
    def suits(cls, cells: "pd.Series[str]", given: ColumnType | None) -> int:
        """How likely a column is meant this way when no case is named: 0 if it cannot be. `given` is its type."""
        return 0

    @classmethod
    @abstractmethod
    def check(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        """Check the training samples' cells, and return the labels as the sheet spells them.

        Raises InputError unless they can be used.
        """

    @classmethod
    def check_test(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        """The labels of a test sheet that has the outcome's column, from the training sheet's.

        Raises InputError if they could be misread.
        """
        return labels

    @classmethod
    @abstractmethod
    def read(cls, sheet: pd.DataFrame, column: Column | None, labels: Labels) -> Self:
        """Build a cohort's outcome from its sheet as it was written, and the outcome's column as it was typed."""

    @abstractmethod
    def describe(self) -> str:
        """The groups with their sizes, and their column."""

    @property
    @abstractmethod
    def wording(self) -> Wording:
        """The words for this outcome's effect, for pages, figures and the report."""
        ...

    @property
    def comparison(self) -> str:
        """What every site is tested for. It follows “Ready to”."""
        return f"test every site against {quoted(self.column)}"

    @property
    def definition(self) -> str:
        """How it was read from the sheet, for the report."""
        return self.describe()

    @property
    def columns(self) -> tuple[str, ...]:
        """All of the sheet's columns that it is read from. None of them can be a covariate."""
        return (self.column,) if self.column else ()

    @property
    def key(self) -> tuple[object, ...]:
        """All that a test of it depends on, for the keys of steps."""
        return self.values, self.name

    def is_comparable(self, other: Self) -> bool:
        """Whether another cohort's outcome of this kind asks the same question."""
        return True

    def subset(self, rows: Mask | Integers) -> Self:
        """The outcome of these rows alone."""
        return replace(self, values=self.values[rows])

    def among(self, rows: Mask) -> Self:
        """The same outcome, made unknown outside these rows."""
        return replace(self, values=np.where(rows, self.values, np.nan))

    def shuffled(self, people: Integers, rng: np.random.Generator) -> Self:
        """A random permutation of the outcome.

        Whole people trade values. Someone who has several values trades them among their own samples.
        """
        table = pd.DataFrame({"person": people, "value": self.values})
        old = table.drop_duplicates().sort_values(["person", "value"], ignore_index=True)
        new = old["value"].to_numpy(copy=True)
        has_one = ~old["person"].duplicated(keep=False).to_numpy()
        new[has_one] = rng.permutation(new[has_one])
        several = np.flatnonzero(~has_one)
        new[several] = new[several][np.lexsort((rng.random(len(several)), old["person"][several]))]
        return replace(self, values=table.merge(old.assign(new=new), how="left")["new"].to_numpy())

    @cached_property
    def is_known(self) -> Mask:
        """Marks the rows that have a value."""
        return ~np.isnan(self.values)

    @cached_property
    def groups(self) -> Mask:
        """A mask of groups × rows. Empty groups are left out."""
        return np.asarray(np.unique(self.values[self.is_known])[:, None] == self.values)

    @property
    def group_names(self) -> list[str]:
        """The name of each of `groups`, in order."""
        return [self.names[int(number)] for number in np.unique(self.values[self.is_known])]

    @property
    def response(self) -> Floats:
        """What linear models fit: rows × an indicator of each group but the first."""
        return self.groups[1:].T.astype(float)

    @property
    def strata(self) -> Floats:
        """A number for each row. Folds spread the rows of each number evenly, and near numbers are alike."""
        return self.values

    def response_given(self, covariates: Floats, strata: Integers) -> Floats:
        """The response, for an outcome whose own model takes the covariates (rows × columns) and the batches."""
        return self.response

    @property
    def fixed(self) -> Floats:
        """Rows × the columns that every model of it holds, and does not test."""
        return np.zeros((len(self.values), 0))

    def coded(self, covariate: Floats, role: Role, people: Integers) -> Floats:
        """A covariate's columns as they enter a model. `people` gives each row's person."""
        return covariate

    def can_bear(self, n_columns: int, strata: Integers) -> bool:
        """Whether it has enough events for so many columns of covariates. Only people count for most outcomes."""
        return True

    @property
    def visits(self) -> Integers | None:
        """Each row's visit, where a person's rows are tested together and so must be permuted together."""
        return None

    @property
    def conditions(self) -> Floats:
        """What tells one person's rows apart: each row's group, or its visit. All 0 for a number."""
        return self.values if self.names else np.zeros(len(self.values))

    @property
    def contrasts(self) -> dict[str, Floats]:
        """Further questions for the same fit, by name: each is a weight for every column of the response."""
        return {}

    def sub_outcomes(self) -> dict[str, "Outcome"]:
        """Further questions that each need a fit of their own, by name."""
        return {}

    def within_groups(self) -> dict[str, "Outcome"]:
        """Those of `sub_outcomes` that look at one group alone, and so cannot show that the groups differ."""
        return {}

    def incomplete(self, people: Integers, names: Sequence[str]) -> dict[str, Mask]:
        """Masks, by reason, of the rows that cannot be used for lack of their person's others.

        Raises InputError if one person's rows contradict each other. `names` are the rows' samples.
        """
        return {}

    def sides(self) -> dict[str, Mask]:
        """The rows that figures colour alike, by their legend."""
        return dict(zip(self.group_names, self.groups, strict=True))

    def effect_columns(self, table: pd.DataFrame) -> dict[str, "pd.Series[float]"]:
        """Further columns for a table that has `difference`, and perhaps its limits `low` and `high`."""
        return {}

    @property
    def varies(self) -> bool:
        """Whether the known values are not all the same."""
        return len(np.unique(self.values[self.is_known])) > 1

    @property
    def roles(self) -> list[str]:
        """Each row's “case”, “control” or “reference”. Empty where it has no such role."""
        return [""] * len(self.values)

    def unusable(self) -> dict[str, Mask]:
        """Masks, by reason, of the training samples that have a cell and still take no part."""
        return {}

    def unknown_labels(self, cells: "pd.Series[str]") -> list[str]:
        """A test cohort's labels that the user could still give a role."""
        return []

    def parts(self) -> dict[str, Mask]:
        """The rows that each column of Table 1 describes, by its heading."""
        return dict(sorted(zip(self.group_names, self.groups, strict=True), key=lambda part: part[0]))

    def mean_columns(self, means: Floats) -> dict[str, Floats]:
        """The columns of means for the table of sites, by name. `means` is sites × groups."""
        return {f"mean_{name}": own for name, own in zip(self.group_names, means.T, strict=True)}

    def summary(self) -> dict[str, object]:
        """The entries that describe the outcome in summary.json."""
        return {"groups": self.group_names, "phenotype": self.column, "compares": self.name}

    def has_enough(self, people: Integers) -> bool:
        """Whether there are enough people for a verdict on sites. `people` gives each row's person."""
        n_individuals = len(np.unique(np.column_stack([people, self.values])[self.is_known], axis=0))
        smallest = min(count_people(people, group) for group in self.groups)
        return n_individuals >= FEWEST_PEOPLE and smallest >= FEWEST_PER_GROUP

    def people_needed(self, people: Integers) -> str:
        """What `has_enough` asks, in words."""
        return f"it takes {FEWEST_PEOPLE} people, and {FEWEST_PER_GROUP} in any group."

    def with_references(self) -> Self:
        """The same outcome, with any reference samples counted as controls."""
        return self

    def of_references(self, people: Integers) -> Self | None:
        """An outcome that contrasts the controls with the references. None where there are too few to compare."""
        return None

    def depth_ratio(self, depths: Floats) -> float:
        """The cases' median depth over the controls'. 1 where that has no meaning."""
        return 1.0

    def check_predictable(self, method: str) -> None:
        """Raises InputError unless a score can be learned for this kind."""
        self._refuse(method)

    def assess(
        self,
        scores: Floats,
        calls: Mask,
        people: Integers,
        *,
        cross_validated: bool,
        seed: int,
        is_called: Mask | None = None,
    ) -> Performance | None:
        """How good the rows' scores are, with an interval. None where too few people have one.

        `is_called` marks the rows that got a call, if some did not.
        """
        self._refuse("A score")

    def estimate(
        self, scores: Floats, people: Integers, *, cross_validated: bool, by_newcombe: bool = False
    ) -> tuple[float, float, float] | None:
        """The metric alone, with its 95% limits. `by_newcombe` asks for limits that rest on it and the sizes alone."""
        self._refuse("A score")

    def calibrate(self, scores: Floats, people: Integers) -> Calibration:
        """Fit the map from score to probability, on held-out scores."""
        self._refuse("A score")

    def _refuse(self, what: str) -> NoReturn:
        raise InputError(f"{what} compares two groups.", "Say which group is the case.")


def cells_of(sheet: pd.DataFrame, column: Column | None) -> "pd.Series[str]":
    """A column's cells as they were written. All are empty where a test sheet lacks it."""
    return sheet[column.name] if column else pd.Series("", sheet.index)


def check_one_each(values: Floats, people: Integers, names: Sequence[str], what: str, remedy: str) -> None:
    """Raise InputError if one person's rows differ in `values` (rows × columns)."""
    differs = pd.DataFrame(values).groupby(people).transform("nunique").gt(1).any(axis=1).to_numpy()
    if differs.any():
        own = np.asarray(names)[people == people[differs.argmax()]]
        raise InputError(f"{listed(own, 3)} are one person's samples, but differ in {what}.", remedy)


def sizes_in_words(names: Sequence[str], groups: Mask) -> list[str]:
    """Each group's size and name, as in “12 tumour”."""
    return [f"{members.sum():,} {name}" for name, members in zip(names, groups, strict=True)]
