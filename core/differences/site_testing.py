"""The tests of sites, regions and genes: the steps that Differences and signal detection share."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.adjustment.terms import Terms, fit_terms
from core.arrays import Floats, Integers, Mask
from core.differences.enrichment import enrichment
from core.differences.gene_table import gene_table
from core.differences.hidden_factors import find_hidden_factors, with_hidden_factors
from core.differences.locus import LocusLevels, locus_levels
from core.differences.on_genome import OnGenome
from core.differences.regions import Regions, find_regions, no_regions
from core.differences.settings import Thresholds
from core.differences.shuffles import SiteVerdict, judge_sites
from core.differences.site_tests import (
    SiteTests,
    compare_sites,
    compared_individuals,
    references_differ,
)
from core.differences.tables import SiteSummary, summarise_sites
from core.progress import Progress
from core.steps import step
from core.study.samples import Samples
from core.validation.verdict import Verdict
from core.withheld import only

TESTED = "study.training.key phenotype_key training_covariates"
PLACED = "genes.probes_key"
OF_GENES = {PLACED: "of_probes", "genes.annotation_key": "annotation", "genes.features_key": "features"}
"""The field of `Genes` that each key covers."""


class SiteTesting(OnGenome):
    """An analysis that tests the training cohort's sites, regions and genes.

    Its steps have the same keys in either analysis, so that each is worked out once.
    """

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        data = super().data_for(declared)
        data["genes"] = only(self.genes, [field for key, field in OF_GENES.items() if key in declared])
        data |= {name: getattr(self, name) for name in ("thresholds", "wants_hidden_factors") if name in declared}
        if PLACED in declared:
            data["placement"] = self.placement
        if PLACED in declared and "genes.annotation_key" in declared:
            data["site_genes"] = self.site_genes
        return data

    @cached_property
    def thresholds(self) -> Thresholds:
        """What counts as significant."""
        return Thresholds()

    @cached_property
    def wants_hidden_factors(self) -> bool:
        """Whether surrogate variables are adjusted for too."""
        return False

    @property
    def significance(self) -> str:
        """What counts as significant, in words."""
        return self.thresholds.in_words(self.study.training.outcome.wording.size)

    @property
    def phenotype_key(self) -> tuple[object, ...]:
        """All that the outcome's tests depend on, for the keys of steps."""
        return *self.study.training.outcome.key, self.study.training.outcome_is_made

    @step("Checking the references against the controls", data="study.training.key", settings="filters", version=2)
    def sets_references_aside(self, progress: Progress) -> bool:
        """Whether the references differ from the controls, and so do not join them."""
        return references_differ(self.measured, self.study.training, progress)

    @cached_property
    def terms(self) -> Terms:
        """The pairs and the sheet's covariates. References that resemble the controls count among them."""
        training = self.study.training
        with_references = training.is_reference.any() and not self.sets_references_aside
        individuals = compared_individuals(training, with_references=bool(with_references))
        return fit_terms(individuals, training.variables, training.with_roles(training.covariates))

    @property
    def can_be_judged(self) -> bool:
        """Whether there are enough people for a verdict on sites, and an outcome that was not made from them."""
        individuals = self.terms.individuals
        return individuals.outcome.has_enough(individuals.people) and not self.study.training.outcome_is_made

    @step(
        "Looking for hidden factors", sets_references_aside, data=f"{TESTED} wants_hidden_factors", settings="filters"
    )
    def hidden_factors(self, progress: Progress) -> Floats:
        """Individuals × the surrogate variables. There are none unless they are wanted."""
        if self.wants_hidden_factors and self.can_be_judged:
            return find_hidden_factors(self.measured, self.terms)
        return np.zeros((len(self.terms.individuals), 0))

    @cached_property
    def site_terms(self) -> Terms:
        """The terms of the sites' model: `terms`, and any hidden factors."""
        return with_hidden_factors(self.terms, self.hidden_factors) if self.wants_hidden_factors else self.terms

    @property
    def adjusted_for(self) -> list[str]:
        return self.site_terms.names

    @step("Testing every site", hidden_factors, version=6)
    def site_tests(self, progress: Progress) -> SiteTests:
        """Each site's difference, standard error, p-value and q-value.

        With too few people, or a covariate that is the phenotype over again, sites get no p-value.
        """
        tests = compare_sites(self.measured, self.site_terms, progress)
        is_sound = self.can_be_judged and not self.terms.aliased
        return tests if is_sound else tests.without_p(crude_too=not self.can_be_judged)

    @step("Checking against permuted labels", site_tests, settings="seed", version=5)
    def site_verdict(self, progress: Progress) -> SiteVerdict:
        """The verdict on the sites, by a permutation test."""
        if not self.can_be_judged:
            return SiteVerdict(Verdict("too few samples"))
        return judge_sites(self.measured, self.site_terms, self.site_tests, self.settings.seed, progress)

    @property
    def is_significant(self) -> Mask:
        """Marks the sites that pass the thresholds."""
        return self.thresholds.passes(self.site_tests.q, self.site_tests.difference)

    @property
    def has_direction(self) -> bool:
        """Whether a site goes up or down, as it does not in a joint test of several groups or visits."""
        return bool(self.terms.tested.shape[1] == 1)

    @step("Counting sites", site_tests, data="thresholds", version=3)
    def site_summary(self, progress: Progress) -> SiteSummary:
        """The numbers of tested and significant sites, with the inflation."""
        return summarise_sites(self.site_tests, self.terms, self.thresholds)

    @step("Testing regions", site_summary, data=PLACED, version=4)
    def regions(self, progress: Progress) -> Regions:
        """The regions that differ. There are none without positions or tested sites."""
        if not self.placement or not self.site_summary.n_tested:
            return no_regions()
        return find_regions(self.measured, self.placement, self.site_terms, self.thresholds, progress)

    @cached_property
    def region_table(self) -> pd.DataFrame:
        """The significant regions, with their genes where those are known."""
        table = self.regions.table
        table = table.assign(**self.study.training.outcome.effect_columns(table))
        return (
            table.join(self.site_genes.of_regions(table)) if self.site_genes and len(table) else table.assign(gene="")
        )

    @cached_property
    def gene_table(self) -> pd.DataFrame:
        """The genes that hold a significant site or touch a region, best first."""
        assert self.site_genes
        found = self.site_tests, self.is_significant, self.regions.table
        return gene_table(self.site_genes, *found, has_direction=self.has_direction)

    @property
    def gene_lists(self) -> dict[str, set[str]]:
        """The genes that hold a significant site, and those that touch a region."""
        table = self.gene_table
        lists = {"sites": set(table["gene"][table["significant_sites"] > 0])}
        return lists | ({"regions": set(table["gene"][table["regions"] > 0])} if self.regions.n_tested else {})

    def enrichment(self, hits: Collection[str]) -> pd.DataFrame:
        """A table of each gene set's enrichment in these genes."""
        assert self.site_genes
        return enrichment(hits, self.site_genes.sites_per_gene, self.genes.sets)

    def locus_levels(self, wanted: str) -> LocusLevels:
        """Each individual's levels at a locus. `wanted` is a gene's name, or an interval."""
        assert self.placement
        tests = self.site_tests
        found = locus_levels(wanted, self.placement, self.gene_models, self.islands, self.levels_at, tests.p)
        rows = found.sites.index
        is_significant = self.thresholds.passes(tests.q[rows], tests.difference[rows])
        return replace(found, sites=found.sites.assign(q=tests.q[rows], significant=is_significant))

    @property
    def group_names(self) -> list[str]:
        """The groups' names, in the order of `Individuals.groups`; empty for a trait."""
        return self.terms.individuals.outcome.group_names

    @property
    def individual_names(self) -> list[str]:
        """A name for each individual: that of their first sample."""
        return list(self.study.training.sheet.index[self.terms.individuals.membership.argmax(axis=1)])

    def levels_at(self, rows: Integers) -> Floats:
        """The levels at these rows, as sites × individuals; NaN where missing."""
        levels, depth = self.terms.individuals.observe(self.measured, rows)
        return np.where(depth > 0, levels, np.nan)


def has_enough_people(roles: Samples) -> bool:
    """Whether there are enough people for a verdict on sites, if any references turn out to resemble the controls."""
    return roles.outcome.with_references().has_enough(roles.people)
