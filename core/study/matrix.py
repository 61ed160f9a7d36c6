"""Methylation levels as a file gave them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask, Strings
from core.study.sites import Sites
from core.study.window import Window

Scale: TypeAlias = Literal["betas", "percents", "M-values", "transformed"]


@dataclass(frozen=True)
class MatrixOptions:
    """The user's choices in reading a matrix. None leaves one to our guess."""

    samples_in: Literal["columns", "rows"] | None = None
    scale: Scale | None = None
    worksheet: str | None = None
    mask_undetected: bool = True
    merge_replicates: bool = True


@dataclass(frozen=True, eq=False)
class Scan:
    """What IDAT files tell about each sample, besides its betas. Both tables have a row for each."""

    checks: pd.DataFrame
    """array, detected (a share, Y apart), intensity, y_minus_x, and the control metrics."""
    snps: pd.DataFrame
    unread: dict[str, str]
    """The reason for each sample that could not be read."""
    places: dict[str, str] = field(default_factory=dict)
    """The chip and position that the scanner stored, for the samples whose files have them."""

    def of(self, samples: Sequence[str]) -> "Scan":
        """The scan of these samples alone."""
        places = {sample: self.places[sample] for sample in samples if sample in self.places}
        return Scan(self.checks.loc[list(samples)], self.snps.loc[list(samples)], self.unread, places)


@dataclass(frozen=True, eq=False)
class Matrix:
    """A file's methylation values, with the names of its CpGs and samples."""

    cpgs: Strings
    samples: tuple[str, ...]
    values: Floats
    """CpGs × samples, in the file's order; NaN where missing."""
    are_betas: bool
    notes: tuple[str, ...]
    """What was understood, dropped and masked."""
    text_columns: dict[str, str] = field(default_factory=dict)
    """Dropped for holding no numbers, each with an example."""
    scan: Scan | None = None
    is_in_range: bool = False
    """Known to hold possible betas alone, so that opening a project need not read every value."""

    def __post_init__(self) -> None:
        """A damaged project could hold anything."""
        if self.values.shape != (len(self.cpgs), len(self.samples)) or self.values.dtype.kind != "f":
            raise ValueError("the values do not fit their names")

    @cached_property
    def order(self) -> Integers:
        """The rows by id, so that the order of a file changes no result."""
        return np.argsort(self.cpgs, kind="stable")

    @cached_property
    def sites(self) -> Sites:
        """The CpGs as `Sites`, sorted by id."""
        return Sites.of_probes(self.cpgs[self.order])

    def without(self, masked: Mask) -> "Matrix":
        """A view whose `sites` lack these of its own. The values stay where they are."""
        view = replace(self)
        view.__dict__["order"] = self.order[~masked]
        return view

    def window(self, samples: Sequence[str], sites: Integers | slice = slice(None)) -> Window:
        """A view of these samples at these sites, read only when asked for. `sites` are rows of `self.sites`."""
        return Window(self.values, self.order[sites], pd.Index(self.samples).get_indexer(pd.Index(samples)))
