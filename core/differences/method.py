"""Differences on a study in memory."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.adjustment.individuals import Individuals
from core.adjustment.terms import Terms, fit_terms
from core.annotation.features import Features, features_in, tiles
from core.arrays import Integers
from core.differences.contrasts import Contrasts, can_be_tested, compare_contrasts
from core.differences.feature_tests import compare_features
from core.differences.gains_and_losses import gains_and_losses
from core.differences.hazards import HazardTest, hazard_test
from core.differences.hidden_factors import WithoutHidden, find_hidden_factors, with_hidden_factors
from core.differences.models import SiteModel
from core.differences.replication import CohortTests, patterns, pooled, replicated, why_not_replicable
from core.differences.settings import DifferencesSettings, FeatureKind, Thresholds
from core.differences.shuffles import judge_sites
from core.differences.site_testing import PLACED, SiteTesting
from core.differences.site_tests import compare_sites, model_of_sites
from core.differences.tables import Overview, overview_of, site_names, site_table, summarise_sites
from core.errors import InputError
from core.outcomes.outcome import Outcome
from core.progress import Progress, part
from core.steps import Step, step
from core.study.measurements import Measurements
from core.study.sites import SiteIds
from core.study.study import Cohort
from core.validation.verdict import Verdict

NO_LABELS = "it lacks the labels to compare"
OF_FEATURES = f"{PLACED} genes.annotation_key genes.features_key"


class DifferentialMethylation(SiteTesting):
    """Sites and regions, with no model trained. `DifferentialMethylation(study, settings).site_table()` runs it."""

    kind = "differences"
    title = "Differences"
    settings: DifferencesSettings

    def check(self) -> None:
        """Raise InputError if the outcome does not vary among the samples in use."""
        training = self.study.training
        if not training.outcome.varies:
            raise InputError("Only one group is left.", "Bring samples back.", file=training.loaded.sheet_file)

    def check_options(self) -> None:
        super().check_options()
        if self.settings.min_difference >= 1 and self.is_in_shares:
            raise InputError(
                f"No level can differ by {self.settings.min_difference:g}, since levels run from 0 to 1.",
                "For five percentage points, give 0.05.",
            )
        for kind in self.settings.features:
            if kind not in self.possible_features:
                needs = "the sites' positions" if kind == "tiles" else "genes with their promoters"
                raise InputError(f"Testing {kind} needs {needs}.", "Get the annotation, or give the genes (--genes).")

    @property
    def is_in_shares(self) -> bool:
        """Whether a difference is one of two shares, and so lies between -1 and 1."""
        return self.study.training.loaded.are_betas and self.study.training.outcome.wording.size in (
            "difference",
            "range",
        )

    @cached_property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.settings.q, self.settings.min_difference)

    @cached_property
    def wants_hidden_factors(self) -> bool:
        return self.settings.hidden_factors

    @property
    def first_steps(self) -> list[Step[Any]]:
        """The steps that the page needs before it can show anything."""
        steps = type(self)
        return [steps.verdict, steps.site_summary, steps.regions, steps.overview, steps.without_hidden]

    @property
    def main_steps(self) -> list[Step[Any]]:
        steps = type(self)
        return [*self.first_steps, steps.contrasts, steps.features, steps.site_classes, steps.replication]

    @step("Reaching the verdict", SiteTesting.site_verdict, data="site_choice")
    def verdict(self, progress: Progress) -> Verdict:
        """The verdict on the sites, made inconclusive if they were picked on these samples."""
        return self.trusted(self.site_verdict.verdict)

    @step("Testing without the hidden factors", SiteTesting.site_summary, data="site_choice", settings="seed")
    def without_hidden(self, progress: Progress) -> WithoutHidden | None:
        """The result with the sheet's covariates alone. None unless hidden factors were found."""
        if self.site_terms is self.terms:
            return None
        tests = compare_sites(self.measured, self.terms, part(progress, 0, 2))
        verdict = judge_sites(self.measured, self.terms, tests, self.settings.seed, part(progress, 1, 2)).verdict
        return WithoutHidden(tests.p, summarise_sites(tests, self.terms, self.thresholds), self.trusted(verdict))

    @step(
        "Choosing the sites to draw",
        SiteTesting.site_summary,
        data=f"{PLACED} genes.annotation_key outcome_names",
        version=4,
    )
    def overview(self, progress: Progress) -> Overview:
        """The sites and quantiles that the figures of all sites draw."""
        return overview_of(self.site_tests, self.is_significant, self.site_table, self.placement)

    @cached_property
    def site_model(self) -> SiteModel:
        """The model that weighs people in the table's means."""
        return model_of_sites(self.measured, self.site_terms)

    @cached_property
    def hazard_test(self) -> HazardTest | None:
        """Cox's model of a site, if the outcome is a time to an event."""
        return hazard_test(self.measured, self.site_terms)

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
            if self.study.training.outcome_is_made:  # markers, with no p-values
                rows = rows[np.argsort(-np.abs(tests.difference[rows]), kind="stable")]
        table = site_table(
            self.measured, self.site_model, tests, rows, self.placement, self.site_genes, self.thresholds
        )
        if self.islands is not None:
            table.insert(list(table).index("opposes_means"), "island", self.islands[rows])
        return table

    @property
    def has_contrasts(self) -> bool:
        """Whether the outcome raises single questions besides its own test."""
        outcome = self.study.training.outcome
        return bool(outcome.contrasts or outcome.sub_outcomes())

    @step("Testing each contrast", SiteTesting.site_summary, data="outcome_names")
    def contrasts(self, progress: Progress) -> Contrasts | None:
        """Each pair of groups, each against the rest, and each visit. None where there are none to test."""
        if not (self.has_contrasts and self.site_summary.n_tested):
            return None
        training = self.study.training
        outcomes = training.outcome.sub_outcomes()
        found = compare_contrasts(
            self.measured,
            self.site_terms,
            outcomes,
            lambda each: self._terms_of(training, each, self.measured),
            self.thresholds,
            progress,
        )
        return found if len(found.tested) else None

    @property
    def ranked_contrasts(self) -> pd.DataFrame:
        """The tested contrasts' counts, with the most significant sites first, but any change within one group last."""
        assert self.contrasts
        counts = self.contrasts.tested
        is_within = counts["contrast"].isin(self.study.training.outcome.within_groups())
        return counts.assign(is_within=is_within).sort_values(["is_within", "significant"], ascending=[True, False])

    def contrast_table(self, sites: pd.DataFrame) -> pd.DataFrame:
        """Some rows of `contrasts.sites`, with each site's name, place and gene, and indexed by its row."""
        rows, places = np.unique(sites["row"].to_numpy(), return_inverse=True)
        names = (
            site_names(self.measured.sites, rows, self.placement, self.site_genes).iloc[places].set_axis(sites.index)
        )
        return pd.concat([sites["contrast"], names, sites.drop(columns=["contrast", "row"])], axis=1).set_axis(
            rows[places]
        )

    def _terms_of(self, cohort: Cohort, outcome: Outcome, measured: Measurements) -> Terms:
        """The terms of another cohort or question: the covariates that it can bear, and its own hidden factors."""
        for rows in outcome.incomplete(cohort.people, cohort.samples).values():
            outcome = outcome.among(~rows)
        terms = fit_terms(
            Individuals.of(cohort.people, outcome), cohort.variables, cohort.with_roles(cohort.covariates)
        )
        wants_them = self.wants_hidden_factors and can_be_tested(terms)
        return with_hidden_factors(terms, find_hidden_factors(measured, terms)) if wants_them else terms

    @cached_property
    def possible_features(self) -> list[FeatureKind]:
        """The kinds of feature that these data can give."""
        found: list[FeatureKind] = []
        if self.site_genes and len(self.site_genes.promoters.table):
            found.append("promoters")
        if self.placement:
            found.append("tiles")
        return found

    @cached_property
    def _own_features(self) -> dict[str, Features]:
        placement = self.placement
        return (
            {name: features_in(spans, placement, name) for name, spans in self.genes.features.items()}
            if placement
            else {}
        )

    @step("Testing features", SiteTesting.hidden_factors, data=OF_FEATURES, settings="features")
    def features(self, progress: Progress) -> pd.DataFrame:
        """Each promoter, tile or feature of the user's that was asked for, with its p-value and q-value."""
        kinds = {}
        if "promoters" in self.settings.features and self.site_genes:
            kinds["promoter"] = self.site_genes.promoters
        if "tiles" in self.settings.features and self.placement:
            kinds["tile"] = tiles(self.placement)
        wanted = {kind: each for kind, each in (kinds | self._own_features).items() if len(each.table)}
        return compare_features(
            self.measured, wanted if can_be_tested(self.terms) and self.can_be_judged else {}, self.site_terms, progress
        )

    @cached_property
    def feature_table(self) -> pd.DataFrame:
        """The table of features.csv."""
        table = self.features
        table = table.assign(significant=self.thresholds.passes(table["q"], table["difference"]))
        return table.assign(**self.study.training.outcome.effect_columns(table))

    @step("Counting gains and losses", SiteTesting.site_summary, data=OF_FEATURES)
    def site_classes(self, progress: Progress) -> pd.DataFrame | None:
        """The significant sites by class, against the tested ones. None without a direction, a hit or any classes."""
        has_classes = self.site_genes or self.islands is not None or self._own_features
        if not (has_classes and self.has_direction and self.site_summary.n_significant):
            return None
        sites = self.site_tests.difference, ~np.isnan(self.site_tests.p), self.is_significant
        table = gains_and_losses(*sites, self.site_genes, self.islands, self._own_features)
        return table if len(table) > 1 else None

    @step(
        "Testing the other cohorts",
        SiteTesting.hidden_factors,
        data="cohort_keys covariate_keys outcome_keys outcome_names",
    )
    def replication(self, progress: Progress) -> tuple[CohortTests, ...]:
        """Each test cohort's own tests, at the training cohort's sites."""
        found = []
        for number, cohort in enumerate(self.study.tests, 1):
            if not cohort.outcome.varies:
                found.append(CohortTests.untested(len(self.measured), NO_LABELS))
                continue
            measured = self.measurements[number]
            terms = self._terms_of(cohort, cohort.outcome, measured)
            if why_not := why_not_replicable(terms, self.terms):
                found.append(CohortTests.untested(len(self.measured), why_not))
                continue
            tests = compare_sites(measured, terms, part(progress, number - 1, len(self.study.tests)), crude_too=False)
            rows = measured.sites.rows_of_sites(self.measured.sites)
            found.append(CohortTests.of(tests, terms, rows))
            if not self.has_direction:
                products = patterns(self.measured, self.site_terms) * patterns(measured, terms)[rows]
                found[-1] = replace(found[-1], agrees=products.sum(axis=1) > 0)
        return tuple(found)

    @cached_property
    def cohort_tests(self) -> list[CohortTests]:
        """The tests of the training cohort, and then of each test cohort."""
        return [CohortTests.of(self.site_tests, self.site_terms), *self.replication]

    def replicated(self, number: int) -> pd.DataFrame:
        """How the significant sites fare in a test cohort, which is numbered from 1."""
        return replicated(self.site_tests, self.is_significant, self.cohort_tests[number], self.thresholds.q)

    def pooled(self, rows: Integers) -> pd.DataFrame:
        """The difference and p-value of all cohorts together, at these rows."""
        return pooled(self.cohort_tests, rows, has_direction=self.has_direction)
