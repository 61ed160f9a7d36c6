"""Differences on a study in memory, and the steps that signal detection shares with it."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.adjustment.terms import Terms, fit_terms
from core.annotation.genes import GeneModels
from core.annotation.site_genes import SiteGenes, site_genes
from core.arrays import Floats, Integers
from core.differences.enrichment import enrichment
from core.differences.gene_table import gene_table
from core.differences.locus import LocusLevels, locus_levels
from core.differences.models import SiteModel
from core.differences.regions import Regions, find_regions, no_regions
from core.differences.shuffles import SiteVerdict, judge_sites
from core.differences.site_tests import (
    SiteTests,
    compare_sites,
    compared_individuals,
    model_of_sites,
    references_differ,
)
from core.differences.tables import Overview, SiteSummary, overview_of, site_table, summarise_sites
from core.errors import InputError
from core.method import Method
from core.progress import Progress
from core.steps import Step, step
from core.study.design import StudySettings
from core.study.measurements import Measurements
from core.study.placement import Placement, place_sites
from core.study.samples import Samples
from core.study.sites import SiteIds
from core.validation.verdict import Verdict
from core.withheld import only

TESTED = "study.training.key phenotype_key training_covariates"
PLACED = "genes.probes_key"


class SiteTesting(Method):
    """An analysis that tests the training cohort's sites, regions and genes.

    Its steps have the same keys in either analysis, so that each is worked out once.
    """

    @property
    def measured(self) -> Measurements:
        """The training cohort's measurements."""
        return self.measurements[0]

    def data_for(self, declared: Collection[str]) -> dict[str, Any]:
        data = super().data_for(declared)
        covered = {"genes.probes_key": "of_probes", "genes.annotation_key": "annotation"}
        data["genes"] = only(self.genes, [field for key, field in covered.items() if key in declared])
        if PLACED in declared:
            data["placement"] = self.placement
        if covered.keys() <= set(declared):
            data["site_genes"] = self.site_genes
        return data

    @property
    def phenotype_key(self) -> tuple[Floats, str]:
        """The outcome's values and kind, for the keys of steps that test it."""
        outcome = self.study.training.outcome
        return outcome.values, outcome.name

    @step("Checking the references against the controls", data="study.training.key", settings="filters", version=2)
    def sets_references_aside(self, progress: Progress) -> bool:
        """Whether the references differ from the controls, and so do not join them."""
        return references_differ(self.measured, self.study.training, progress)

    @cached_property
    def terms(self) -> Terms:
        """The terms of the sites' model. References that resemble the controls count among them."""
        training = self.study.training
        with_references = training.is_reference.any() and not self.sets_references_aside
        individuals = compared_individuals(training, with_references=bool(with_references))
        return fit_terms(individuals, training.variables, training.with_roles(training.covariates))

    @property
    def can_be_judged(self) -> bool:
        """Whether there are enough people for a verdict on sites."""
        return self.terms.individuals.outcome.has_enough(self.terms.individuals.people)

    @step("Testing every site", sets_references_aside, data=TESTED, settings="filters", version=4)
    def site_tests(self, progress: Progress) -> SiteTests:
        """Each site's difference, standard error, p-value and q-value.

        With too few people, or a covariate that is the phenotype over again, sites get no p-value.
        """
        tests = compare_sites(self.measured, self.terms, progress)
        is_sound = self.can_be_judged and not self.terms.aliased
        return tests if is_sound else tests.without_p(crude_too=not self.can_be_judged)

    @step("Checking against shuffled labels", site_tests, settings="seed", version=5)
    def site_verdict(self, progress: Progress) -> SiteVerdict:
        """The verdict on the sites, by a permutation test."""
        if not self.can_be_judged:
            return SiteVerdict(Verdict("too few samples"))
        return judge_sites(self.measured, self.terms, self.site_tests, self.settings.seed, progress)

    @step("Counting sites", site_tests, version=2)
    def site_summary(self, progress: Progress) -> SiteSummary:
        """The numbers of tested and significant sites, with the inflation."""
        return summarise_sites(self.site_tests, self.terms)

    @cached_property
    def placement(self) -> Placement | None:
        """Where the sites lie on the genome. None if none has a position."""
        return place_sites(self.measured.sites, self.genes.of_probes)

    @cached_property
    def site_genes(self) -> SiteGenes | None:
        """The join of sites and genes. None without genes."""
        return site_genes(self.genes, self.measured.sites, self.placement)

    @step("Testing regions", site_summary, data=PLACED, version=3)
    def regions(self, progress: Progress) -> Regions:
        """The regions that differ. There are none without positions or tested sites."""
        if not self.placement or not self.site_summary.n_tested:
            return no_regions()
        return find_regions(self.measured, self.placement, self.terms, progress)

    @cached_property
    def region_table(self) -> pd.DataFrame:
        """The significant regions, with their genes where those are known."""
        table = self.regions.table
        return (
            table.join(self.site_genes.of_regions(table)) if self.site_genes and len(table) else table.assign(gene="")
        )

    @cached_property
    def gene_table(self) -> pd.DataFrame:
        """The genes that hold a significant site or touch a region, best first."""
        assert self.site_genes
        has_direction = self.terms.tested.shape[1] == 1
        return gene_table(self.site_genes, self.site_tests, self.regions.table, has_direction=has_direction)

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
        return locus_levels(
            self.measured, self.placement, self.terms.individuals, self.site_tests, self.gene_models, wanted
        )

    @cached_property
    def gene_models(self) -> GeneModels | None:
        """The genes to draw, or None. A probe table gives only the stretch that each gene's probes cover."""
        if self.genes.annotation or not self.site_genes:
            return self.genes.annotation
        return GeneModels(self.site_genes.spans.assign(strand="."), pd.DataFrame(columns=["gene", "start", "end"]))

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


class DifferentialMethylation(SiteTesting):
    """Sites and regions, with no model trained. `DifferentialMethylation(study, settings).site_table()` runs it."""

    kind = "differences"
    title = "Differences"
    settings: StudySettings

    def check(self) -> None:
        """Raise InputError if the outcome does not vary among the samples in use."""
        training = self.study.training
        if not training.outcome.varies:
            raise InputError("Only one group is left.", "Bring samples back.", file=training.loaded.sheet_file)

    @property
    def main_steps(self) -> list[Step[Any]]:
        steps = type(self)
        return [steps.verdict, steps.site_summary, steps.regions, steps.overview]

    @step("Reaching the verdict", SiteTesting.site_verdict, data="site_choice")
    def verdict(self, progress: Progress) -> Verdict:
        """The verdict on the sites, made inconclusive if they were picked on these samples."""
        return self.trusted(self.site_verdict.verdict)

    @step(
        "Choosing the sites to draw",
        SiteTesting.site_tests,
        data=f"{PLACED} genes.annotation_key outcome_names",
        version=2,
    )
    def overview(self, progress: Progress) -> Overview:
        """The sites and quantiles that the figures of all sites draw."""
        return overview_of(self.site_tests, self.site_table, self.placement)

    @cached_property
    def site_model(self) -> SiteModel:
        """The model that weighs people in the table's means."""
        return model_of_sites(self.measured, self.terms)

    def find(self, name: str) -> Integers:
        """The rows of the site or gene with this name, best first."""
        rows = self.measured.sites.rows_of(SiteIds(np.array([name])))
        if self.site_genes:
            rows = np.append(rows, self.site_genes.rows_in(name))
        rows = np.unique(rows[rows >= 0])
        return rows[np.argsort(self.site_tests.p[rows], kind="stable")]

    def site_table(self, rows: Integers | None = None) -> pd.DataFrame:
        """The table of sites: for these rows, or for every tested site in the order of its p-value."""
        tests = self.site_tests
        if rows is None:
            rows = np.flatnonzero(~np.isnan(tests.difference))
            rows = rows[np.lexsort((tests.crude_p[rows], tests.p[rows]))]
        table = site_table(self.measured, self.site_model, tests, rows, self.placement, self.site_genes)
        if (probes := self.genes.of_probes) is not None and "island" in probes:
            islands = table["site"].map(probes.drop_duplicates("cpg").set_index("cpg")["island"]).fillna("")
            table.insert(list(table).index("opposes_means"), "island", islands)
        return table


def has_enough_people(roles: Samples) -> bool:
    """Whether there are enough people for a verdict on sites, if any references turn out to resemble the controls."""
    return roles.outcome.with_references().has_enough(roles.people)
