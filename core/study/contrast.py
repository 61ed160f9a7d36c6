"""Arrays ready for analysis."""

from dataclasses import dataclass, replace

from core.arrays import Floats, Integers, Mask, Strings
from core.study.samples import Groups, Samples
from core.study.window import Values, of_samples


@dataclass(frozen=True, kw_only=True)
class Cohort(Samples):
    name: str
    cpgs: Strings
    """Sorted."""
    values: Values
    """CpGs × samples; NaN where missing."""
    ages: Floats
    named_people: Integers
    """As the sheet has it. Without a subject column, `people` also joins samples that look like replicates."""

    def subset(self, samples: Mask, name: str = "") -> "Cohort":
        arrays = {
            field: getattr(self, field)[samples]
            for field in ("is_case", "is_control", "people", "named_people", "ages")
        }
        return replace(
            self, name=name or self.name, values=of_samples(self.values, samples), sheet=self.sheet[samples], **arrays
        )


@dataclass(frozen=True)
class Study:
    """A training cohort and its test cohorts, on the CpGs that all of them list."""

    training: Cohort
    tests: tuple[Cohort, ...]
    groups: Groups
    subjects: tuple[dict[str, str], ...]
    """For each cohort, the subject of each sample that names one."""

    @property
    def cohorts(self) -> tuple[Cohort, ...]:
        return (self.training, *self.tests)
