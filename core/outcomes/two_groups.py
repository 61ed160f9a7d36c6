"""Cases against controls, with any reference samples beside them."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.errors import InputError
from core.metrics.calibration import Calibration, fit_calibration
from core.metrics.held_out_roc import held_out_roc
from core.metrics.indicators import confusion, indicators
from core.metrics.people import count_people
from core.metrics.performance import FEWEST_PER_GROUP, Performance, assess
from core.metrics.roc import auc, newcombe_interval
from core.outcomes.outcome import Labels, Outcome, Wording, cells_of, sizes_in_words
from core.phrases import counted, joined, listed, quoted
from core.sheet import columns
from core.sheet.column_types import Column

REFERENCE = "reference"
FEWEST_CASES = 3


@dataclass(frozen=True)
class Groups:
    """What the user calls the two groups."""

    case: str
    control: str


@dataclass(frozen=True, eq=False)
class TwoGroups(Outcome):
    """An outcome of cases and controls. A control's value is 0, and a case's 1. A reference sample has none."""

    is_reference: Mask = field(kw_only=True)

    name = "two groups"

    @classmethod
    def of(cls, is_case: Mask, is_control: Mask | None = None, is_reference: Mask | None = None) -> Self:
        """Build an outcome from masks, with no sheet. By default, all rows that are not cases are controls."""
        is_known = np.ones_like(is_case) if is_control is None else is_case | is_control
        references = np.zeros_like(is_case) if is_reference is None else is_reference
        return cls(np.where(is_known, is_case, np.nan), ("control", "case"), is_reference=references)

    @classmethod
    def check(cls, sheet: pd.DataFrame, column: str, labels: Labels, file: str) -> Labels:
        """Find the case and control labels in the cells, or raise InputError.

        A third label is never taken for a control.
        """
        groups = {columns.label_key(label): label for label in columns.group_sizes(sheet[column])}
        for label in (labels.case, *labels.controls):
            if columns.label_key(label) not in groups:
                raise InputError(
                    f"No sample has the label {quoted(label)} in column {quoted(column)}.",
                    f"Choose among {listed(groups.values(), 12)}.",
                    file=file,
                )
        case = groups.pop(columns.label_key(labels.case))
        named = set(map(columns.label_key, labels.controls))
        if columns.label_key(case) in named:
            raise InputError(f"{quoted(case)} is named as both case and control.", "Choose one role for it.")
        controls = [label for key, label in groups.items() if key in named] or possible_controls(groups.values())
        if len(controls) > 1 and not named:
            raise InputError(
                f"Besides {quoted(case)}, column {quoted(column)} has {listed(controls, 12)}.",
                "Say which are the controls (--control on the command line), or mend a misspelt label.",
                file=file,
            )
        return replace(labels, case=case, controls=tuple(controls))

    @classmethod
    def read(cls, sheet: pd.DataFrame, column: Column | None, labels: Labels) -> Self:
        keys = cells_of(sheet, column).map(columns.label_key)
        is_case = keys.isin(map(columns.label_key, (labels.case, *labels.test_cases))).to_numpy()
        is_control = keys.isin(map(columns.label_key, (*labels.controls, *labels.test_controls))).to_numpy() & ~is_case
        found = cls.of(is_case, is_control, (keys == REFERENCE).to_numpy() & ~is_case & ~is_control)
        return replace(found, names=(" / ".join(labels.controls), labels.case), column=column.name if column else None)

    @property
    def is_case(self) -> Mask:
        """Marks the cases."""
        return np.asarray(self.values == 1)

    @property
    def is_control(self) -> Mask:
        """Marks the controls."""
        return np.asarray(self.values == 0)

    def describe(self) -> str:
        if not self.is_known.any():
            return "no labels"
        sizes = sizes_in_words(list(map(quoted, self.names[::-1])), np.array([self.is_case, self.is_control]))
        if self.is_reference.any():
            sizes.append(counted(int(self.is_reference.sum()), "reference sample"))
        return f"{joined(sizes)}, by the column {quoted(self.column)}"

    @property
    def wording(self) -> Wording:
        control, case = self.names
        return Wording(
            claim=f"{quoted(case)} and {quoted(control)} differ",
            axis=f"Difference in level ({case} − {control})",
            up=f"higher in {case}",
            down=f"lower in {case}",
            about_sites="The means are as measured. The difference, its 95% confidence interval (CI), p and q allow "
            "for any covariates and pairs, which can turn a difference against the means.",
            directions=f"In {quoted(case)}, methylation is higher at {{up}} of them and lower at {{down}}.",
        )

    @property
    def comparison(self) -> str:
        return f"compare {quoted(self.names[1])} with {quoted(self.names[0])}"

    def subset(self, rows: Mask | Integers) -> Self:
        return replace(self, values=self.values[rows], is_reference=self.is_reference[rows])

    @property
    def roles(self) -> list[str]:
        masks = [self.is_case, self.is_control, self.is_reference]
        return list(map(str, np.select(masks, ["case", "control", REFERENCE], "")))

    def unusable(self) -> dict[str, Mask]:
        return {"in neither group": ~self.is_known & ~self.is_reference}

    def unknown_labels(self, cells: "pd.Series[str]") -> list[str]:
        return list(columns.group_sizes(cells[~self.is_known & ~self.is_reference]))

    def parts(self) -> dict[str, Mask]:
        control, case = self.names
        others = {"reference samples": self.is_reference, "no label": ~self.is_known & ~self.is_reference}
        return {case: self.is_case, control: self.is_control} | others

    def mean_columns(self, means: Floats) -> dict[str, Floats]:
        return {"case_mean": means[:, -1], "control_mean": means[:, 0]}

    def summary(self) -> dict[str, object]:
        return super().summary() | {"groups": vars(Groups(*self.names[::-1]))}

    def has_enough(self, people: Integers) -> bool:
        """Whether there are three cases and three controls, counted as people.

        References that count as controls can make up the third, but two controls must be there to check them.
        """
        fewest = min(count_people(people, group) for group in (self.is_case, self.is_control))
        return fewest >= FEWEST_CASES and count_people(people, self.is_control & ~self.is_reference) >= FEWEST_PER_GROUP

    def people_needed(self, people: Integers) -> str:
        return (
            f"it takes {FEWEST_CASES} cases and {FEWEST_CASES} controls (references that resemble the controls can "
            f"make up the third), and there are {count_people(people, self.is_case)} and "
            f"{count_people(people, self.is_control)}."
        )

    def with_references(self) -> Self:
        return replace(self, values=np.where(self.is_reference, 0, self.values))

    def of_references(self, people: Integers) -> Self | None:
        references = self.is_reference & ~np.isin(people, people[self.is_control])
        if min(count_people(people, references), count_people(people, self.is_control)) < FEWEST_PER_GROUP:
            return None
        return self.of(self.is_control, references)

    def depth_ratio(self, depths: Floats) -> float:
        if not self.varies:
            return 1.0
        return float(np.median(depths[self.is_case])) / max(float(np.median(depths[self.is_control])), 1)

    def check_predictable(self, method: str) -> None:
        """Never raises: a score can be learned for two groups."""
        pass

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
        known = self.is_known & ~np.isnan(scores)
        labels = self.is_case[known], people[known]
        found = assess(scores[known], calls[known], *labels, cross_validated=cross_validated, seed=seed)
        if found and is_called is not None and is_called.any():
            made = calls[is_called], self.is_case[is_called]
            found = replace(found, confusion=confusion(*made), indicators=indicators(*made, people[is_called]))
        return found and replace(found, n_unscored=count_people(people, self.is_known) - found.n_people)

    def estimate(
        self, scores: Floats, people: Integers, *, cross_validated: bool, by_newcombe: bool = False
    ) -> tuple[float, float, float] | None:
        """The AUC with its 95% limits. None where either group has too few people with a score."""
        known = self.is_known & ~np.isnan(scores)
        if min(count_people(people, known & group) for group in (self.is_case, self.is_control)) < FEWEST_PER_GROUP:
            return None
        labels = self.is_case[known], people[known]
        if by_newcombe and not cross_validated:
            area = float(auc(scores[known], self.is_case[known]))
            return area, *newcombe_interval(area, *labels)
        roc = held_out_roc(scores[known], *labels, 0, cross_validated=cross_validated, with_band=False)
        return roc.auc, roc.low, roc.high

    def calibrate(self, scores: Floats, people: Integers) -> Calibration:
        return fit_calibration(scores, self.is_case, people)


def possible_controls(others: Collection[str]) -> list[str]:
    """The labels that could be controls, among those besides the case.

    “reference” has a role of its own, unless it is the only one.
    """
    return [label for label in others if columns.label_key(label) != REFERENCE] or list(others)
