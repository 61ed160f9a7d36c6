"""Signal detection on a study in memory: its steps, in the order of the pages."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Strings
from core.detection import dmps
from core.detection.dmps import GenomeView
from core.detection.freezing import freeze_signature, profile_of
from core.detection.gene_tests import GeneTests, compare_genes
from core.detection.locus import Locus, locus_signal
from core.detection.monte_carlo import SiteClassification
from core.detection.other_cohorts import OtherSites, other_sites
from core.detection.panel import Panel
from core.detection.potential import PotentialDmps, find_potential, stack_rows
from core.detection.profile import Profile
from core.detection.rates import Rates, compare_rates
from core.detection.rivals import RivalTests, compare_with_rivals
from core.detection.settings import CutoffMethod, DetectSettings
from core.detection.site_classes import ROWS_FOR_FIT, classify_dmps, place_cutoffs
from core.detection.validation import UNSCORED, Learner, detection_folds, score_held_out
from core.detection.verdict import with_rates
from core.differences.site_testing import SiteTesting, has_enough_people
from core.errors import InputError
from core.phrases import counted, listed
from core.progress import Progress, part
from core.saved_models.formulas import Projection
from core.saved_models.model import Model
from core.saved_models.signature import CASE_LIKE_ABOVE, FEWEST_COVERED, Signature
from core.saved_models.training_profile import TrainingProfile
from core.scoring import ScoringMethod
from core.steps import Step, step
from core.study.measurements import Reads
from core.study.sites import SiteIds
from core.study.study import Cohort
from core.validation.assays import ASSAY_SIZES
from core.validation.covariates import covariates_auc
from core.validation.cross_validation import HeldOut
from core.validation.predictions import Predictions, record_of
from core.validation.verdict import Verdict

AT_CUTOFF = "cutoff_method cutoff"


class SignalDetection(SiteTesting, ScoringMethod):
    """Sanchez et al. 2019, with a verdict and held-out scores. `SignalDetection(study, settings).verdict` runs it."""

    kind = "detect"
    learns_levels = False
    title = "Signal detection"
    score_title = "Score (0 control mean, 1 case mean)"
    formula = Projection
    no_model = "too few sites recur among the training cases"
    settings: DetectSettings

    def check(self) -> None:
        """Raise InputError unless there are two groups, methylation levels, and a reference for everyone."""
        super().check()
        training = self.study.training
        if not training.loaded.are_betas:
            raise InputError(
                "Its values are transformed, and signal detection needs methylation levels.",
                "Load betas, percents or M-values.",
                file=training.loaded.data_file,
            )
        if not training.can_be_compared:
            raise InputError(
                f"Too few samples: {counted(training.n_people(training.is_case), 'case')}, "
                f"{counted(training.n_people(training.is_control), 'control')} and "
                f"{training.n_people(training.is_reference) or 'no'} reference, counted as people. "
                "Natural variation is "
                "measured by comparing a control with other healthy individuals, and there is nobody to compare.",
                "Give at least 2 controls, or a control and a reference from someone else. A verdict needs 3 cases "
                "and 3 controls.",
                file=training.loaded.sheet_file,
            )

    @property
    def first_steps(self) -> list[Step[Any]]:
        """The steps that the Performance page needs for its figure and cautions."""
        steps = type(self)
        return [steps.site_summary, steps.score_evidence, steps.covariates_auc]

    @property
    def main_steps(self) -> list[Step[Any]]:
        steps = type(self)
        along_genome: list[Step[Any]] = [steps.genome_view, steps.gene_tests]
        always: list[Step[Any]] = [*self.first_steps, steps.site_table, steps.regions]
        always += [steps.classification, steps.indicators, steps.assays]
        if self.study.tests:
            always.append(steps.test_sites)
        return always + along_genome if self.study.has_reads else always

    @property
    def cohorts(self) -> tuple[Cohort, ...]:
        return self.study.cohorts

    @property
    def assay_unit(self) -> str:
        return "region" if self.study.has_reads else "CpG"

    def values_at(self, number: int, ids: Strings) -> Floats:
        return self.measurements[number].levels_by_id(SiteIds(ids))

    def cutoff_of(self, number: int) -> float:
        """One half, in every cohort."""
        return CASE_LIKE_ABOVE

    @property
    def learner(self) -> Learner:
        """What learns a signature under these settings, reusing the samples' profiles where it can."""
        chosen = self.settings
        return Learner(
            self.measured, self.study.training, chosen.divergence, chosen.families, chosen.tv_cut, self.profiles
        )

    @step("Fitting each sample's divergences", data="study.training.key", settings="filters divergence")
    def profiles(self, progress: Progress) -> dict[str, Profile]:
        """Each case's and control's profile against its reference, by sample. Raises InputError if one has none."""
        profiles = Learner(self.measured, self.study.training, self.settings.divergence).profiles(progress=progress)
        if empty := [sample for sample, profile in profiles.items() if profile is None]:
            usable = f"{self.settings.filters.min_depth} reads or more" if self.study.has_reads else "a value"
            raise InputError(
                f"Nothing can be fitted for {listed(empty)}: there are almost no sites at which both the sample and "
                f"its reference have {usable}.",
                "Leave out nearly empty samples, on the Quality page or from the sheet.",
            )
        return {sample: profile for sample, profile in profiles.items() if profile}

    @step("Finding potential DMPs", profiles, settings="families tv_cut")
    def potential(self, progress: Progress) -> PotentialDmps:
        """Each sample's sites beyond both its critical value and the least change in level."""
        is_case = self.study.training.is_case[self.study.training.is_labelled]
        return find_potential(self.profiles, is_case, self.settings.families, self.settings.tv_cut)

    @step("Placing the cutoffs", potential, settings="sites seed")
    def cutoffs(self, progress: Progress) -> dict[CutoffMethod, float | None]:
        """The cutoff by each of the three methods; None where one finds none."""
        return place_cutoffs(self.potential, self.measured.sites, self.settings.sites, self.settings.seed)

    @property
    def cutoff(self) -> float:
        """The divergence from which a potential DMP is a DMP: as set by hand, or else by the chosen method.

        It is Youden's where that method finds none, and infinite where no case has a potential DMP.
        """
        if self.settings.cutoff is not None:
            return self.settings.cutoff
        return self.cutoffs[self.settings.cutoff_method] or self.cutoffs["youden"] or np.inf

    @property
    def dmp_counts(self) -> pd.DataFrame:
        """Each sample's numbers of DMPs, gains and losses at the cutoff."""
        return dmps.dmp_counts(self.potential, self.cutoff)

    @step("Counting large changes", data="study.training.key study.training.outcome_is_made", settings="filters seed")
    def rates(self, progress: Progress) -> Rates | None:
        """The cases' rate of large changes against the controls'.

        None with too few people, or with groups that were made from these data.
        """
        training = self.study.training
        if training.outcome_is_made or not has_enough_people(training):
            return None
        return compare_rates(self.measured, training, np.random.default_rng(self.settings.seed))

    @step("Reaching the verdict", SiteTesting.site_verdict, rates, data="site_choice", version=2)
    def verdict(self, progress: Progress) -> Verdict:
        """The verdict on the sites or, where it is stronger, on the rates of large changes."""
        of_sites = self.site_verdict.verdict
        covariates = self.study.covariates_of(0)
        return self.trusted(
            with_rates(of_sites, self.rates, self.study.training, covariates) if self.rates else of_sites
        )

    @step("Listing the sites", cutoffs, SiteTesting.site_tests, settings=AT_CUTOFF)
    def site_table(self, progress: Progress) -> pd.DataFrame:
        """The tested sites that have q < 0.05 or are somebody's DMP."""
        return dmps.site_table(self.potential, self.measured.sites, self.site_tests, self.cutoff)

    @step("Mapping the DMPs", site_table)
    def genome_view(self, progress: Progress) -> GenomeView:
        """The DMPs in bins along the whole genome."""
        return self.view_of(None)

    def view_of(self, chromosome: int | None) -> GenomeView:
        """The DMPs in bins along the chromosome with this number or, for None, along the genome."""
        return dmps.genome_view(self.potential, self.measured.sites, self.site_table, self.cutoff, chromosome)

    @step(
        "Testing the genes", cutoffs, SiteTesting.site_tests, data="genes.annotation_key", settings=AT_CUTOFF, version=2
    )
    def gene_tests(self, progress: Progress) -> GeneTests | None:
        """Each gene's test for more DMPs in cases. None without reads and genes on the genome."""
        if not (self.genes.annotation and isinstance(self.measured, Reads)):
            return None
        training = self.study.training
        return compare_genes(
            self.measured, training, self.potential, self.cutoff, self.genes.annotation, self.site_tests
        )

    def locus(self, wanted: str) -> Locus:
        """Each sample's signed divergences at `wanted`: a gene's name, or an interval."""
        return locus_signal(self.learner, self.potential, self.cutoff, self.genes.annotation, wanted)

    @step("Redoing everything without each person", profiles, settings="families tv_cut seed region_gap", version=2)
    def held_out(self, progress: Progress) -> HeldOut:
        """Each training sample's score, from a signature that was learned without that person."""
        folds = detection_folds(self.study.training, self.settings.seed)
        return score_held_out(self.learner, folds, self.settings.region_gap, progress)

    @step("Measuring performance", held_out, verdict, version=4)
    def validation(self, progress: Progress) -> Predictions:
        """The training cohort's held-out predictions, with how many of the signature's sites each sample covers."""
        found = self._validated(self.held_out.scores)
        table = found.scores.assign(reason=found.refusal)
        table.loc[table["score"].isna(), "reason"] = UNSCORED
        covered = self.held_out.others["sites_covered"][self.study.training.is_labelled]
        table.insert(4, "sites_covered", covered.astype(int))
        return replace(found, scores=table)

    def _validated(self, scores: Floats) -> Predictions:
        return self.validated(self.unjudged(scores, CASE_LIKE_ABOVE))

    @step("Learning the signature from everyone", potential)
    def candidates(self, progress: Progress) -> Signature | None:
        """The long signature, whose first sites make the model. None if a group has nobody to learn from."""
        return self.learner.candidates(progress=progress)

    @step("Saving the model", validation, candidates, data="outcome_names reading", version=2)
    def model(self, progress: Progress) -> Model | None:
        """The signature as a saved model. None when too few sites recur among the cases."""
        if self.candidates is None or len(self.candidates.sites) < FEWEST_COVERED:
            return None
        return self._frozen(self.candidates.take(), self.validation)

    def _frozen(self, signature: Signature, held_out: Predictions, assay_size: int = 0) -> Model:
        validation = record_of(held_out, self.verdict)
        return freeze_signature(
            signature, self.measured, self.groups, validation, self.reading, self._profile, assay_size
        )

    @cached_property
    def _profile(self) -> TrainingProfile | None:
        return profile_of(self.measured, self.study.training.people)

    def on_test(self, number: int) -> Predictions:
        """The saved model's predictions in a test cohort, with the sites covered and no probability."""
        found = super().on_test(number)
        if not (model := self.model):
            return found
        table = found.scores.drop(columns="probability")
        at_signature = self.values_at(number, model.ids[~np.isnan(model.arrays["case_levels"])])
        table.insert(4, "sites_covered", np.sum(~np.isnan(at_signature), axis=0))
        return replace(found, scores=table)

    @step("Scoring by the covariates alone", validation, data="training_covariates")
    def covariates_auc(self, progress: Progress) -> float | None:
        """The held-out AUC of the covariates alone. None if it cannot be measured."""
        if not self.validation.performance:
            return None
        return covariates_auc(self.study.training, self.terms.names, self.held_out)

    @property
    def panel(self) -> Panel | None:
        """The signature's sites as ranked regions, chosen from everyone. None if it has no sites."""
        if self.candidates is None or not len(self.candidates.sites):
            return None
        return Panel.of(self.candidates, self.measured.sites, self.settings.region_gap)

    def assay_models(self) -> Iterator[tuple[Model, Floats]]:
        panel = self.panel
        for size, scores in zip(ASSAY_SIZES, self.held_out.assays, strict=True):
            if panel and size <= panel.ranks.max() + 1:
                yield self._frozen(panel.first(size), self._validated(scores), size), scores

    @step("Classifying sites in 999 splits", cutoffs, settings=AT_CUTOFF)
    def classification(self, progress: Progress) -> SiteClassification:
        """How well each classifier tells the cases' DMPs from the controls'."""
        return classify_dmps(self.potential, self.measured.sites, self.cutoff, self.settings, progress)

    @step("Finding the test cohorts' DMPs", cutoffs, data="cohort_keys", settings=AT_CUTOFF, version=2)
    def test_sites(self, progress: Progress) -> tuple[OtherSites | None, ...]:
        """Each test cohort's DMPs at the training cutoff, or None where they cannot be found.

        Divergences of reads and of betas differ in scale, and are never compared.
        """
        training = stack_rows(self.potential, self.measured.sites, self.cutoff, ROWS_FOR_FIT)
        found = []
        for index, cohort in enumerate(self.study.tests):
            other = Learner(self.measurements[index + 1], cohort, self.settings.divergence)
            report = part(progress, index, len(self.study.tests))
            is_alike = cohort.loaded.has_reads == self.study.has_reads
            chosen = self.potential.tv_cut, self.cutoff, self.settings.sites
            found.append(other_sites(other, training, *chosen, report) if is_alike else None)
        return tuple(found)

    @step("Running the rival tests", cutoffs, settings=AT_CUTOFF, version=2)
    def rival_tests(self, progress: Progress) -> RivalTests:
        """The DMPs that the Fisher, root-mean-square and Wald tests find, and how well they are classified."""
        return compare_with_rivals(self.learner, self.potential, self.cutoff, self.settings, progress)
