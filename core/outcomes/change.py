"""Each person's change from a baseline visit: in everyone, or as it differs with another outcome.

People are blocks of the model, so with two visits the test is exactly that of the within-person differences.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.errors import InputError
from core.metrics.people import count_people
from core.outcomes.outcome import Labels, Outcome, Wording, cells_of, check_one_each
from core.outcomes.visits import checked_baseline, spelling_of, usual_baseline, visit_keys, visits_in
from core.phrases import joined, listed, quoted
from core.sheet.column_types import Column, Role, level_key

FEWEST_PEOPLE = 3


@dataclass(frozen=True, eq=False)
class Change(Outcome):
    """An outcome whose `column` holds visits. Its groups are each group's visits, the baseline first."""

    visit_names: tuple[str, ...] = field(kw_only=True)
    between: Outcome | None = field(default=None, kw_only=True)
    """What the change is compared by. None tests the change itself."""

    name = "change"
    offer = "No case: everyone's change over time"
    method_note = (
        "The test was of each person's change from the baseline visit, with people as blocks. Covariates that changed "
        "between visits entered as their change; where changes were compared, lasting ones entered as at baseline."
    )
    needs_pairs = True

    @classmethod
    def check(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        baseline = checked_baseline(sheet[column], labels.baseline, file)
        later = tuple(each for each in visits_in(sheet[column]) if each != baseline)
        return replace(labels, visit=column, baseline=baseline, later_visits=later)

    @classmethod
    def check_test(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        """It is compared at the training cohort's visits if it has them all, and otherwise at its own."""
        visits = visits_in(sheet[column])
        own = cls.check(sheet, column, replace(labels, baseline=spelling_of(labels.baseline, visits)), file)
        shared = tuple(spelling_of(each, visits) for each in labels.later_visits)
        if all(shared):
            return replace(own, later_visits=shared)
        if (first := usual_baseline(sheet[column])) not in ("", own.baseline):
            raise InputError(
                f"Its visits begin with {quoted(first)}, where the first cohort's baseline is {quoted(own.baseline)}.",
                "Name the visits alike in both sheets.",
                file=file,
            )
        return own

    @classmethod
    def read(cls, sheet: pd.DataFrame, column: Column | None, labels: Labels) -> Self:
        cells = cells_of(sheet, column)
        keys = visit_keys(cells)
        names = (labels.baseline, *labels.later_visits)
        numbers = {key: number for number, name in enumerate(names) for key in keys[cells == name]}
        return cls(np.asarray(keys.map(numbers), float), names, column.name if column else None, visit_names=names)

    def by(self, between: Outcome) -> Self:
        """This change, compared between the groups of another outcome, or along its trait."""
        values = np.where(between.is_known, self.values, np.nan)
        if not between.names:
            return replace(self, values=values, between=between)
        names = tuple(f"{group}, {visit}" for group in between.names for visit in self.visit_names)
        return replace(self, values=values + len(self.visit_names) * between.values, names=names, between=between)

    def describe(self) -> str:
        if not self.is_known.any():
            return "no labels"
        visits = f"the visits {listed(self._present, 12)} of the column {quoted(self.column)}"
        at_baseline = self.between and self.between.subset(self.visit_numbers == 0)
        return f"at baseline {at_baseline.describe()}, followed over {visits}" if at_baseline else visits

    @property
    def comparison(self) -> str:
        baseline, *later = self._present
        change = f"each person's change from {quoted(baseline)} to {listed(later, 12)}"
        if not self.between:
            return f"test {change}"
        if not self.between.names:
            return f"test {change} against {quoted(self.between.column)}"
        return f"compare {joined(list(map(quoted, self.between.group_names[::-1])))} on {change}"

    @property
    def wording(self) -> Wording:
        baseline, *later = self._present
        titles = {f"mean_{name}": f"Mean, {name}" for name in self.names}
        adjusted = "The means are as measured. The {}, its 95% confidence interval (CI), p and q are of each person's "
        adjusted += "own change, and adjust for any covariates."
        claim = f"Levels change from {quoted(baseline)}"
        if self.between:
            claim = f"The change from {quoted(baseline)} differs with {quoted(self.between.column)}"
        if len(later) > 1 or (self.between and len(self.between.groups) > 2):
            about = (
                "The means are as measured. p and q test all changes at once, and the size of the largest is given, "
                "whether up or down. The contrasts give each change with its sign."
            )
            titles["difference"] = "Largest change, up or down"
            axis = "Largest change in level, up or down"
            return Wording(claim, axis, "differs", "differs", about, titles=titles, size="change")
        if not self.between:
            return Wording(
                claim,
                f"Change in level ({later[0]} − {baseline})",
                f"higher at {later[0]}",
                f"lower at {later[0]}",
                adjusted.format("change"),
                "Methylation rises at {up} of them, and falls at {down}.",
                "A change in level under {size}",
                titles | {"difference": "Change"},
                "change",
            )
        own = self.between.wording
        return replace(
            own,
            claim=claim,
            axis=own.axis.replace("level", f"the change from {baseline}", 1),
            up=f"change {own.up}",
            down=f"change {own.down}",
            about_sites=adjusted.format(own.size),
            directions=own.directions.replace("Methylation", "The change").replace("methylation", "the change"),
            titles=own.titles | titles,
        )

    @property
    def columns(self) -> tuple[str, ...]:
        return *super().columns, *(self.between.columns if self.between else ())

    @property
    def key(self) -> tuple[object, ...]:
        return *super().key, len(self.visit_names), self.between and self.between.key

    def is_comparable(self, other: Self) -> bool:
        """One later visit stands for another, but several must be the same."""
        ours, theirs = (list(map(level_key, each._present)) for each in (self, other))
        has_its_visits = len(ours) == len(theirs) == 2 or ours == theirs
        return has_its_visits and (not (self.between and other.between) or self.between.is_comparable(other.between))

    def subset(self, rows: Mask | Integers) -> Self:
        return replace(self, values=self.values[rows], between=self.between and self.between.subset(rows))

    @property
    def visit_numbers(self) -> Floats:
        """Each row's visit, where the baseline is 0. NaN where it is unknown."""
        return self.values % len(self.visit_names)

    @property
    def _present(self) -> list[str]:
        return [self.visit_names[int(number)] for number in np.unique(self.visit_numbers[self.is_known])]

    @property
    def _later(self) -> Floats:
        """Rows × an indicator of each visit after the baseline."""
        numbers = self.visit_numbers
        return np.asarray(numbers[:, None] == np.unique(numbers[numbers > 0]), float)

    def _at_later_visits(self, columns: Floats) -> Floats:
        return (self._later[:, :, None] * columns[:, None]).reshape(len(columns), -1)

    @property
    def response(self) -> Floats:
        """The later visits or, to compare changes, their interaction with the other outcome."""
        return self._at_later_visits(self.between.response) if self.between else self._later

    @property
    def fixed(self) -> Floats:
        return self._later if self.between else super().fixed

    def coded(self, covariate: Floats, role: Role, people: Integers) -> Floats:
        """What changes between a person's visits enters as it is. What mostly lasts may shape the change itself."""
        in_order = np.lexsort((self.visit_numbers, people))
        _, firsts, owners = np.unique(people[in_order], return_index=True, return_inverse=True)
        at_baseline = covariate[in_order[firsts[owners]]][np.argsort(in_order)]
        changes = (covariate != at_baseline).any(axis=1) & (role != "age")
        found = [covariate if changes.any() else at_baseline]
        moves = (covariate - at_baseline)[self.visit_numbers > 0]
        # The second holds where visits correlate by over a half, as they do for weight or pack-years.
        lasts = count_people(people, changes) < len(firsts) / 2 or moves.var(axis=0).sum() < covariate.var(axis=0).sum()
        if self.between and lasts:
            found.append(self._at_later_visits(at_baseline))
        return np.hstack(found)

    @property
    def visits(self) -> Integers | None:
        return self.visit_numbers.astype(int) if self.between else None

    @property
    def conditions(self) -> Floats:
        return self.visit_numbers

    @property
    def contrasts(self) -> dict[str, Floats]:
        return self.between.contrasts if self.between and len(self._present) == 2 else {}

    def sub_outcomes(self) -> dict[str, Outcome]:
        """Each later visit against the baseline, if there are several; and each group's own change."""
        baseline, *later = self._present
        by = ""
        if self.between:
            groups = self.between.group_names
            by = f", {groups[1]} − {groups[0]}" if len(groups) == 2 else f", by {self.between.column}"
        found = {f"{name} − {baseline}{by}": self.among(self._at_baseline_or(name)) for name in later if later[1:]}
        return {**found, **self.within_groups()}

    def within_groups(self) -> dict[str, Outcome]:
        if not (self.between and self.between.names):
            return {}
        baseline, *later = self._present
        alone = replace(self, values=self.visit_numbers, names=self.visit_names, between=None)
        return {
            f"{name} − {baseline} in {group}": alone.among(self._at_baseline_or(name) & members)
            for group, members in self.between.sides().items()
            for name in later
        }

    def _at_baseline_or(self, visit: str) -> Mask:
        return np.isin(self.visit_numbers, (0, self.visit_names.index(visit)))

    @property
    def varies(self) -> bool:
        return len(self._present) > 1 and (not self.between or self.between.among(self.is_known).varies)

    def unusable(self) -> dict[str, Mask]:
        found = {"no visit": ~self.is_known}
        if self.between:
            found |= {"in no group that is compared": ~self.between.is_known} | self.between.unusable()
        return found

    def incomplete(self, people: Integers, names: Sequence[str]) -> dict[str, Mask]:
        if self.between:
            remedy = "Give a person one value there at every visit. The periods of a crossover each need a subject."
            check_one_each(self.between.values[:, None], people, names, quoted(self.between.column), remedy)
        has_baseline, has_later = (
            np.isin(people, people[each]) for each in (self.visit_numbers == 0, self.visit_numbers > 0)
        )
        return {
            "its person has no later visit": self.is_known & ~has_later,
            "its person has no baseline visit": self.is_known & ~has_baseline,
        }

    def summary(self) -> dict[str, object]:
        own = {"visit": self.column, "baseline": self.visit_names[0], "visits": self._present}
        return (self.between.summary() if self.between else super().summary()) | own

    def has_enough(self, people: Integers) -> bool:
        is_followed = (self.visit_numbers > 0) & np.isin(people, people[self.visit_numbers == 0])
        if self.between and is_followed.any():
            return self.between.among(is_followed).has_enough(people)
        return count_people(people, is_followed) >= FEWEST_PEOPLE

    def people_needed(self, people: Integers) -> str:
        return self.between.people_needed(people) if self.between else f"it takes {FEWEST_PEOPLE} with two visits."

    def check_predictable(self, method: str) -> None:
        raise InputError(
            f"{method} does not follow people over time.", "Use one visit of each person, or average them."
        )
