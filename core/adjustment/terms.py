"""The terms of a model: the phenotype, the pairs, and those covariates that the study can bear."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from core.adjustment.individuals import Individuals
from core.adjustment.permutations import permutations
from core.arrays import Floats, Integers
from core.metrics.projection import basis_of
from core.phrases import quoted
from core.sheet.column_types import Role, is_mostly_alone, is_number

SHUFFLES = 1999
MAY_CONFOUND_P = 0.2
"""The usual, liberal screen for confounders."""
FEWEST_DF = 2
COMFORTABLE_DF = 4
MOSTLY_UNKNOWN = "it is missing for most people of a group"
GIVEN_BY_PAIRS = "the pairs already adjust for it"
GIVEN_BY_OTHERS = "the other covariates give it"
TOO_FEW_EVENTS = "there are too few events"
MOSTLY_ALONE = "most samples share their value with no other"


@dataclass(frozen=True, eq=False)
class Covariate:
    """A variable coded as columns of a model, with the p-value of its association with the phenotype."""

    name: str
    kind: Role
    columns: Floats
    """Individuals × one number, or × an indicator of each level."""
    p: float
    """Against the phenotype."""
    is_mostly_unknown: bool = False
    """In some group. Its gaps cannot then be filled."""
    is_pooled: bool = False
    """Its levels of one sample were made one level, so that it is adjusted for only in part."""

    @property
    def is_factor(self) -> bool:
        """Whether it is a category with one level for each individual. Replicates in two batches break that."""
        return self.columns.shape[1] > 1 and bool(np.isin(self.columns, (0, 1)).all())

    @property
    def is_batch(self) -> bool:
        """Whether it is a category of batches."""
        return self.kind == "batch" and self.columns.shape[1] > 1

    @property
    def family(self) -> str:
        """The name under which it is blamed as a confounder. Cell fractions share one, as hidden factors do."""
        return {"cell mix": "the cell mix", "hidden": "the hidden factors"}.get(self.kind) or quoted(self.name)


@dataclass(frozen=True, eq=False)
class Terms:
    """The design of a linear model: the individuals' phenotype, their pairs and the covariates."""

    individuals: Individuals
    covariates: tuple[Covariate, ...] = ()
    has_blocks: bool = True
    dropped: Mapping[str, str] = field(default_factory=dict)
    """The reason for each chosen covariate that is not in the model, or not all of it."""
    aliased: tuple[Covariate, ...] = ()
    """Those that cannot be told from the phenotype at all."""
    contrast: Floats | None = None
    """A weight for each column of the response, to test that sum of their coefficients alone."""

    @cached_property
    def response(self) -> Floats:
        """The outcome as columns: individuals × the trait, or × an indicator of each group but the first."""
        return self.individuals.outcome.response_given(self.unstratified, self.strata)

    @cached_property
    def tested(self) -> Floats:
        """The columns under test: the response, or the one whose coefficient is the contrast."""
        if self.contrast is None:
            return self.response
        return np.asarray(self.response @ self.contrast[:, None] / np.square(self.contrast).sum())

    @cached_property
    def fixed(self) -> Floats:
        """The outcome's columns that are in the model, and not under test."""
        own = self.individuals.outcome.fixed
        return own if self.contrast is None else np.hstack([own, self.response @ null_space(self.contrast[None])])

    def columns_of(self, covariate: Covariate) -> Floats:
        """A covariate's columns as they enter the model."""
        return self.individuals.outcome.coded(covariate.columns, covariate.kind, self.individuals.people)

    @cached_property
    def strata(self) -> Integers:
        """A number for each combination of batches. Those whose batch is unknown share one."""
        levels = [
            (each.columns == 1) @ np.arange(1, each.columns.shape[1] + 1) for each in self.covariates if each.is_batch
        ]
        return np.unique(levels or np.zeros((1, len(self.individuals))), axis=1, return_inverse=True)[1].ravel()

    @cached_property
    def unstratified(self) -> Floats:
        """The columns of the covariates that are no batches, for a model that has those as strata."""
        columns = [each.columns[:, each.columns.shape[1] > 1 :] for each in self.covariates if not each.is_batch]
        return np.hstack([np.zeros((len(self.individuals), 0)), *columns])

    @cached_property
    def blocks(self) -> Integers:
        """A number for each person who is seen more than once, from 1. The others share 0."""
        people = pd.Series(self.individuals.people)
        has_blocks = self.has_blocks or self.individuals.outcome.needs_pairs
        return pd.factorize(people.where(people.duplicated(keep=False) & has_blocks))[0] + 1

    @property
    def n_blocks(self) -> int:
        """The number of people who are fitted as blocks, being seen more than once."""
        return int(self.blocks.max(initial=0))

    @cached_property
    def repeated_measures(self) -> Integers | None:
        """Each individual's visit or tissue, from 0, if there are three or more and most share a person."""
        found = np.unique(self.individuals.outcome.conditions, return_inverse=True)[1]
        are_repeated = np.mean(self.blocks > 0) > 0.5 and found.max(initial=0) > 1
        return found if are_repeated and self.tested.shape[1] > 1 else None

    @cached_property
    def nuisance(self) -> Floats:
        """An orthonormal basis of all that is adjusted for."""
        of_blocks = self.blocks[:, None] == np.unique(self.blocks)
        of_blocks = of_blocks / np.sqrt(of_blocks.sum(axis=0))  # orthonormal already, and there may be thousands
        others = np.hstack([self.fixed, *map(self.columns_of, self.covariates)])
        return np.hstack([of_blocks, basis_of(others - of_blocks @ (of_blocks.T @ others))])

    def residuals(self, values: Floats) -> Floats:
        """What is left of the values once the intercept, pairs and covariates are regressed out.

        Individuals are the last axis but one.
        """
        if values.ndim > 2:  # one large product is far quicker than a stack of small ones
            flat = np.moveaxis(values, -2, 0)
            return np.moveaxis(self.residuals(flat.reshape(len(flat), -1)).reshape(flat.shape), 0, -2)
        return np.asarray(values - self.nuisance @ (self.nuisance.T @ values))

    @cached_property
    def direction(self) -> Floats:
        """An orthonormal basis of what is left of the phenotype."""
        return basis_of(self.residuals(self.tested), np.linalg.norm(self.tested - self.tested.mean(axis=0)))

    @property
    def df(self) -> int:
        """The residual degrees of freedom."""
        return int(len(self.individuals) - self.nuisance.shape[1] - self.direction.shape[1])

    @property
    def names(self) -> list[str]:
        """The names of the covariates that are wholly adjusted for."""
        return [each.name for each in self.covariates if not each.is_pooled]

    def given(self, covariates: Iterable[Covariate] = ()) -> "Terms":
        """The same terms with just these covariates: by default, none."""
        return Terms(self.individuals, tuple(covariates), self.has_blocks, contrast=self.contrast)

    @property
    def has_enough_events(self) -> bool:
        """Whether an outcome of events has enough of them for these covariates. True for any other."""
        return self.individuals.outcome.can_bear(self.unstratified.shape[1], self.strata)


def fit_terms(individuals: Individuals, variables: pd.DataFrame, roles: Mapping[str, Role]) -> Terms:
    """The model's terms, with those of the variables in `roles` that the study can bear.

    They enter by how much they differ between the groups, so that a small study keeps those that matter.
    """
    terms = Terms(individuals)
    comfortable = max(COMFORTABLE_DF, terms.df // 2)
    dropped = {}
    aliased = []
    for covariate in sorted(
        (covariate_of(individuals, variables, *each) for each in roles.items()), key=lambda each: each.p
    ):
        wider = terms.given([*terms.covariates, covariate])
        if covariate.is_mostly_unknown:
            dropped[covariate.name] = MOSTLY_UNKNOWN
        elif not np.ptp(covariate.columns, axis=0).any():
            dropped[covariate.name] = "it is the same for every person"
        elif wider.nuisance.shape[1] == terms.nuisance.shape[1]:
            within = Terms(individuals, (covariate,)).nuisance.shape[1] == terms.given().nuisance.shape[1]
            dropped[covariate.name] = GIVEN_BY_PAIRS if within else GIVEN_BY_OTHERS
        elif not wider.has_enough_events:
            dropped[covariate.name] = TOO_FEW_EVENTS
        elif not wider.direction.size and wider.df > 0:
            aliased.append(covariate)
        elif wider.df < (FEWEST_DF if covariate.p < MAY_CONFOUND_P else comfortable):
            dropped[covariate.name] = "there are too few people"
        else:
            terms = wider
        if covariate.is_pooled and not covariate.is_mostly_unknown and covariate not in aliased:
            dropped[covariate.name] = MOSTLY_ALONE
    in_order = sorted(terms.covariates, key=lambda each: list(roles).index(each.name))
    return Terms(individuals, tuple(in_order), dropped=dropped, aliased=tuple(aliased))


def covariate_of(individuals: Individuals, variables: pd.DataFrame, name: str, role: Role = "") -> Covariate:
    """Code one variable for the individuals, fill its gaps, and test it against the phenotype by permutation."""
    column = variables[name]
    is_pooled = not is_number(column) and is_mostly_alone(column) and column.nunique() > 1
    values = column.to_numpy(float)[None] if is_number(column) else _indicators(column, pools=is_pooled)
    table = pd.DataFrame(individuals.mean(values).T)
    table = table.fillna(table.groupby(individuals.people).transform("mean"))
    share_known = individuals.groups @ table.notna().any(axis=1).to_numpy(float) / individuals.groups.sum(axis=1)
    filled = _with_gaps_filled(table, individuals)
    if filled.shape[1] == 1:
        filled = (filled - filled.mean()) / (filled.std() if np.ptp(filled) else np.inf)
    p = association_p(individuals, filled, role)
    return Covariate(name, role, filled, p, bool(share_known.min() < 0.5), is_pooled)


def _indicators(column: "pd.Series[Any]", *, pools: bool) -> Floats:
    """Levels × samples. A level of one sample takes that sample out of the model, so many such are pooled."""
    codes = column.cat.codes.where(column.notna())
    is_alone = ~codes.duplicated(keep=False) & codes.notna()
    levels = pd.factorize(codes.mask(is_alone & pools, -1), sort=True)[0]
    return np.where(levels < 0, np.nan, np.arange(max(levels.max(), 0) + 1)[:, None] == levels)


def _with_gaps_filled(table: pd.DataFrame, individuals: Individuals) -> Floats:
    """With what the phenotype predicts, such as the group's mean: the overall mean would hide some confounding."""
    known = table.notna().all(axis=1).to_numpy()
    phenotype = np.column_stack([np.ones(len(table)), Terms(individuals).tested])
    expected = pd.DataFrame(phenotype @ np.linalg.lstsq(phenotype[known], table[known].to_numpy(float))[0])
    return table.fillna(expected.groupby(individuals.people).transform("mean")).to_numpy(float)


def association_p(individuals: Individuals, covariate: Floats, role: Role) -> float:
    """How often a shuffled phenotype is explained as well. Unlike an F test, it holds for chips of a few samples."""
    terms = Terms(individuals)
    rng = np.random.default_rng(0)
    if individuals.outcome.visits is None:
        explaining, explained = (basis_of(each - each.mean(axis=0)) for each in (covariate, terms.tested))
        orders = rng.permuted(np.tile(np.arange(len(individuals)), (SHUFFLES, 1)), axis=1)
    else:
        explaining = basis_of(terms.residuals(individuals.outcome.coded(covariate, role, individuals.people)))
        explained = terms.direction
        orders = permutations(individuals, terms.blocks, [], SHUFFLES, rng)
    if explained.shape[1] > explaining.shape[1]:  # moving the narrower one back gives the same products
        explained, explaining, orders = explaining, explained, np.argsort(orders, axis=1)
    shares = sum((np.square(column[orders] @ explaining).sum(axis=1) for column in explained.T), np.zeros(SHUFFLES))
    return float(1 + np.sum(shares >= ((explaining.T @ explained) ** 2).sum() - 1e-9)) / (SHUFFLES + 1)
