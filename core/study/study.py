"""One study: a training cohort and its test cohorts, of arrays or of counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Floats, evenly_spaced
from core.digests import digest
from core.outcomes.two_groups import Groups
from core.sheet import columns
from core.sheet.column_types import Column, is_number
from core.study.cell_mix import CellMix
from core.study.counts import SampleCounts
from core.study.design import Design
from core.study.fingerprints import agreement
from core.study.masks import Stretches
from core.study.matrix import Matrix, MatrixOptions, Scan
from core.study.measurements import Filters, Levels
from core.study.published_scores import Score, ScoreTable, score_samples
from core.study.samples import Samples
from core.study.sites import SiteIds, Sites

Data: TypeAlias = Matrix | Mapping[str, SampleCounts]
FEWEST_READS = Filters.min_depth
SITES_FOR_DEPTH = 5000
VERY_FEW_CPGS = 100
"""A matrix of no more is likely to be somebody's list of top CpGs."""


@dataclass(frozen=True, eq=False)
class LoadedCohort:
    """A cohort's data with its sheet, before any column has been given a role."""

    name: str
    data: Data
    sheet: pd.DataFrame
    """Indexed by the data's sample names, sorted; matched samples only."""
    data_file: str = ""
    sheet_file: str = ""
    only_in_sheet: tuple[str, ...] = ()
    keys: Mapping[str, str] = field(default_factory=dict)
    """For each sample, a digest of the data that hold it. Only a project needs them."""
    reading: MatrixOptions = MatrixOptions()
    layouts: tuple[str, ...] = ()
    """These two are what the user chose by hand in reading the files."""
    passed_over: tuple[str, ...] = ()
    origin: str = ""
    """What its files or their folder are called, where `name` does not say."""
    masked: Stretches | None = None
    """Of counts, what is left out when the sites are lined up."""
    unmatched_rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The sheet's rows that have no data yet, by their ids."""

    @property
    def has_reads(self) -> bool:
        """Whether the data are read counts, and not a matrix."""
        return not isinstance(self.data, Matrix)

    @property
    def are_betas(self) -> bool:
        """Whether the levels are shares from 0 to 1, as those from reads always are."""
        return not isinstance(self.data, Matrix) or self.data.are_betas

    @property
    def scan(self) -> Scan | None:
        """What the IDAT files tell of the samples. None for other data."""
        return self.data.scan if isinstance(self.data, Matrix) else None

    @property
    def all_samples(self) -> list[str]:
        """The sorted names of all samples in the data, whether or not the sheet has them."""
        return sorted(self.data.samples if isinstance(self.data, Matrix) else self.data)

    @cached_property
    def sites(self) -> Sites:
        """The measured sites. For counts they are the fullest sample's, since lining all of them up is long work."""
        return self.data.sites if isinstance(self.data, Matrix) else max((c.sites for c in self.data.values()), key=len)

    @cached_property
    def log_depths(self) -> "pd.Series[float]":
        """Of counts: the base-2 logarithm of each sample's mean depth, at a spread of its sites."""
        assert not isinstance(self.data, Matrix)
        totals = (self.data[sample].total for sample in self.sheet.index)
        means = [each[evenly_spaced(len(each), SITES_FOR_DEPTH)].mean() if len(each) else 0 for each in totals]
        return pd.Series(np.log2(np.maximum(means, 1)).round(4), self.sheet.index)

    def levels_by_id(self, wanted: SiteIds) -> Floats:
        """The levels as ids × the sheet's samples. It is a quick look for the checks, before any filter is chosen."""
        if isinstance(self.data, Matrix):
            return Levels(self.data, list(self.sheet.index)).levels_by_id(wanted)
        levels = np.full((len(wanted.ids), len(self.sheet)), np.nan)
        for column, sample in enumerate(self.sheet.index):
            counts = self.data[sample]
            rows = counts.sites.rows_of(wanted)
            covered = (rows >= 0) & (counts.total[rows] >= FEWEST_READS)
            levels[covered, column] = counts.methylated[rows[covered]] / counts.total[rows[covered]]
        return levels


@dataclass(frozen=True, kw_only=True, eq=False)
class Cohort(Samples):
    """The samples in use, with their data."""

    loaded: LoadedCohort
    columns: Mapping[str, Column]
    """Every column of the sheet, typed on all loaded samples."""
    covariates: tuple[str, ...]
    """The columns that were chosen. `Terms` has those that the study can bear."""
    subjects: "pd.Series[str]"
    """As the sheet names them; empty where it does not. `people` also joins samples that look like replicates."""
    sexes: pd.DataFrame
    """See `predict_sexes`."""
    snps: pd.DataFrame
    """The betas that identify people. It has no columns where they cannot, or may not."""
    cell_mix: CellMix | None
    has_cell_tables: bool
    lacks_blood_fractions: bool
    """It is blood, and neither the sheet nor our estimate gives its cell fractions."""
    n_masked: dict[str, int]
    """By each rule that is applied, in order: a site counts for the first that catches it."""
    unmasked: LoadedCohort
    score_tables: tuple[ScoreTable, ...]
    ages: Floats
    """NaN where unknown."""
    outcome_is_made: bool
    """The outcome was made from these same data, as clusters are. Nothing can then be tested against it."""

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Each published score by name, from the betas before any mask."""
        return {each.name: _score(self.unmasked, each, tuple(self.samples)) for each in self.score_tables}

    @cached_property
    def score_values(self) -> pd.DataFrame:
        """Samples × the scores that have values."""
        usable = {name: each.values(self.ages) for name, each in self.scores.items() if each.is_usable}
        return pd.DataFrame(usable, self.sheet.index)

    @property
    def name(self) -> str:
        """The name under which the cohort was loaded."""
        return self.loaded.name

    @cached_property
    def data_key(self) -> str:
        """A digest of the samples in use and their data."""
        return digest(self.samples, [self.loaded.keys[sample] for sample in self.samples])

    @cached_property
    def key(self) -> str:
        """A digest of the data, the roles and the people."""
        return digest(self.data_key, self.roles, self.people)

    @cached_property
    def outcome_key(self) -> str:
        """A digest of the outcome, and of the columns that it is read from."""
        return digest(self.outcome.key, self.outcome.columns, self.outcome_is_made)

    @cached_property
    def variables_key(self) -> str:
        """A digest of all the variables, with their types and roles."""
        return self.key_of(list(self.variables.columns))

    @property
    def odd_cells(self) -> dict[str, list[str]]:
        """For each column, the samples whose cell holds no exact number."""
        return {name: [*each.unread, *each.interpreted] for name, each in self.columns.items()}

    def key_of(self, names: Sequence[str]) -> str:
        """A digest of some variables, with their types and roles."""
        return digest(
            self.variables[list(names)], [is_number(self.variables[name]) for name in names], self.with_roles(names)
        )

    @cached_property
    def agreement(self) -> Floats:
        """The share of genotypes that agree, as samples × samples."""
        return agreement(self.snps, self.snps)

    @property
    def unknown_labels(self) -> list[str]:
        """A test cohort's labels that have no role."""
        return self.outcome.unknown_labels(self.sheet[self.phenotype]) if self.phenotype else []


@lru_cache(maxsize=32)
def _score(loaded: LoadedCohort, table: ScoreTable, samples: tuple[str, ...]) -> Score:
    """Every tick on the Data page assembles the study anew."""
    in_use = loaded.sheet.index.isin(samples)
    return score_samples(table, lambda ids: np.where(loaded.are_betas, loaded.levels_by_id(ids)[:, in_use], np.nan))


@dataclass(frozen=True, eq=False)
class Study:
    """A training cohort and its test cohorts, with their design.

    It is made by `assemble_study`, which runs every check. Either method takes it.
    """

    cohorts: tuple[Cohort, ...]
    """The training cohort, then the test cohorts."""
    design: Design
    notes: tuple[str, ...] = ()
    keeps_xy: str = ""
    """Why X and Y are not masked, though the rule is on."""

    @property
    def training(self) -> Cohort:
        """The cohort that is tested for differences, and that models learn from."""
        return self.cohorts[0]

    @property
    def tests(self) -> tuple[Cohort, ...]:
        """The cohorts that only test a model."""
        return self.cohorts[1:]

    @property
    def groups(self) -> Groups:
        """What the user calls the cases and the controls."""
        return self.training.groups

    @property
    def has_reads(self) -> bool:
        """Whether the training data are read counts."""
        return self.training.loaded.has_reads

    @property
    def has_very_few_cpgs(self) -> bool:
        """Whether the training data are a matrix of no more than 100 CpGs."""
        return not self.has_reads and len(self.training.loaded.sites) <= VERY_FEW_CPGS

    def covariates_of(self, number: int) -> list[str]:
        """The names of the covariates that were chosen for a cohort."""
        return list(self.cohorts[number].covariates)

    def lacks_phenotype_column(self, number: int) -> bool:
        """Whether a test sheet lacks the training's column, yet seems to hold labels. The user must then choose."""
        sheet = self.cohorts[number].sheet
        if self.cohorts[number].phenotype or self.design.chosen_column(number):
            return False
        has_case = sheet.map(columns.label_key).eq(columns.label_key(self.groups.case)).any(axis=None)
        return bool(has_case or columns.propose_phenotype(sheet))


def cohort_id(number: int) -> str:
    """A cohort's name in result files: “train”, “test1” and so on."""
    return f"test{number}" if number else "train"
