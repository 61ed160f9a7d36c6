"""The unit of every test: a person, with their replicates joined."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Integers, Mask
from core.outcomes.outcome import Outcome
from core.study.measurements import Measurements, Reads
from core.study.samples import Samples


@dataclass(frozen=True)
class Individuals:
    """The units of a test: each is a person's samples with one value of the phenotype.

    Someone who is in both groups is two individuals.
    """

    membership: Floats
    """Individuals × samples."""
    people: Integers
    outcome: Outcome
    """Each one's."""

    @classmethod
    def of(cls, people: Integers, outcome: Outcome) -> "Individuals":
        """Join samples into individuals, by person and outcome. Samples whose outcome is unknown take no part."""
        distinct = np.unique(np.column_stack([people, outcome.values])[outcome.is_known], axis=0)
        membership = (distinct[:, :1] == people) & (distinct[:, 1:] == outcome.values)
        return cls(membership.astype(float), distinct[:, 0].astype(int), outcome.subset(membership.argmax(axis=1)))

    @classmethod
    def of_cohort(cls, cohort: Samples) -> "Individuals":
        """Join a cohort's samples into individuals."""
        return cls.of(cohort.people, cohort.outcome)

    def __len__(self) -> int:
        return len(self.people)

    @property
    def groups(self) -> Mask:
        """A mask of groups × individuals."""
        return self.outcome.groups

    def count_people(self, is_known: Mask) -> Integers:
        """How many people have a value, in each row of a mask of sites × individuals."""
        firsts = np.flatnonzero(np.diff(self.people, prepend=-1))  # individuals are sorted by person
        of_people = is_known if len(firsts) == len(self) else np.logical_or.reduceat(is_known, firsts, axis=1)
        return np.asarray(np.count_nonzero(of_people, axis=1))

    def mean(self, values: Floats) -> Floats:
        """Each individual's mean over their samples (the last axis), ignoring NaN."""
        if self._only_samples is not None:
            return self.total(values)
        with np.errstate(invalid="ignore"):
            return np.asarray(self.total(np.nan_to_num(values)) / self.total(~np.isnan(values)))

    def total(self, values: Floats | Integers | Mask) -> Floats:
        """Each individual's sum over their samples (the last axis)."""
        if self._only_samples is not None:
            return np.take(values, self._only_samples, axis=-1).astype(float)
        return np.asarray(values @ self.membership.T)

    @cached_property
    def _only_samples(self) -> Integers | None:
        return self.membership.argmax(axis=1) if len(self) and self.membership.sum() == len(self) else None

    def observe(self, measured: Measurements, sites: slice | Integers) -> tuple[Floats, Floats]:
        """Levels and depths (sites × individuals), both 0 where missing. A level that is not from reads has depth 1."""
        if isinstance(measured, Reads):
            methylated, total = (self.total(counts.T) for counts in measured.at(measured.everyone, sites))
            return methylated / np.maximum(total, 1), total
        levels = self.mean(measured.levels(measured.everyone, sites).T)
        levels[gaps := np.isnan(levels)] = 0
        return levels, (~gaps).astype(float)
