"""The steps of signal detection, in the order of the pages."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Integers
from core.detection import cutoff as cutoffs
from core.detection.classifiers import case_log_odds
from core.detection.dmps import GenomeView, genome_view, site_table
from core.detection.monte_carlo import SiteClassification, classify_sites, has_enough_rows, random_splits
from core.detection.potential import PREDICTORS, Potential, find_potential, stack_rows
from core.detection.profile import Profile
from core.detection.signature import CASE_LIKE_ABOVE, FEWEST_COVERED
from core.detection.validation import HeldOut, Learner, held_out_groups, score_held_out
from core.detection.verdict import Verdict, can_be_judged, reach_verdict
from core.differences.site_tests import SiteTests, find_shared_sites
from core.errors import InputError
from core.evaluation.performance import Performance, assess
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.io.counts.reader import SampleCounts
from core.io.matrices.reader import Matrix
from core.phrases import listed
from core.progress import Progress
from core.quality.depth import CountQuality, assess_counts
from core.saved_models.freezing import freeze_signature, validation_of
from core.saved_models.model import Model
from core.study.conversion import levels_as_counts
from core.study.counts import SiteCounts, align
from core.study.measurements import Reads, filter_reads
from core.workflow.detect.people import roles_of
from core.workflow.detect.plan import CutoffMethod, DetectPlan
from core.workflow.steps import Analysis, Step

DetectAnalysis: TypeAlias = Analysis[DetectPlan]

ROWS_FOR_CUTOFF = 200_000
ROWS_FOR_SPLITS = 5000
VALIDATED_P = 0.05


@dataclass(frozen=True)
class People:
    scores: pd.DataFrame
    """sample, score, call, group, sites_covered."""
    performance: Performance | None
    validated: bool
    """The groups differ, and held-out cases rank above controls more than chance would have it."""


@dataclass(frozen=True)
class SiteSummary:
    n_tested: int
    n_significant: int
    references_set_aside: bool


def reads_of(analysis: DetectAnalysis) -> Reads:
    return Reads(analysis.result(SITES), analysis.plan.settings.filters, analysis.result(DEPTH_CAPS))


def cutoff_of(analysis: DetectAnalysis) -> float:
    """Youden's where the chosen method finds none; infinite where no case has a potential DMP."""
    settings = analysis.plan.settings
    if settings.cutoff is not None:
        return settings.cutoff
    found = analysis.result(CUTOFFS)
    return found[settings.cutoff_method] or found["youden"] or np.inf


def learner_of(analysis: DetectAnalysis) -> Learner:
    plan, profiles = analysis.plan, analysis.result(PROFILES)
    settings = plan.settings
    return Learner(
        reads_of(analysis), roles_of(analysis), settings.divergence, settings.families, settings.tv_cut, profiles
    )


def _files_in_use(analysis: DetectAnalysis) -> list[str]:
    keys = {each.sample: each.file.key for each in analysis.plan.samples}
    return [keys[sample] for sample in analysis.plan.roles.samples]


def _sites(analysis: DetectAnalysis, progress: Progress) -> SiteCounts:
    data, keys, filters = analysis.project.data, _files_in_use(analysis), analysis.plan.settings.filters
    if analysis.plan.has_matrix:
        return levels_as_counts(data.load(keys[0], Matrix), analysis.plan.roles.samples)
    return align(
        data.open_each(dict(zip(analysis.plan.roles.samples, keys, strict=True)), SampleCounts),
        filters.context,
        filters.pool_strands,
        progress,
    )


def _depth_caps(analysis: DetectAnalysis, progress: Progress) -> Integers:
    return filter_reads(analysis.result(SITES), analysis.plan.settings.filters).depth_caps


def _quality(analysis: DetectAnalysis, progress: Progress) -> CountQuality:
    return assess_counts(reads_of(analysis), roles_of(analysis), analysis.plan.settings.seed, progress)


def _profiles(analysis: DetectAnalysis, progress: Progress) -> dict[str, Profile]:
    roles, settings = roles_of(analysis), analysis.plan.settings
    profiles = Learner(reads_of(analysis), roles, settings.divergence).profiles(np.ones_like(roles.is_case), progress)
    if empty := [sample for sample, profile in profiles.items() if profile is None]:
        raise InputError(
            f"Nothing can be fitted for {listed(empty)}: there are almost no shared sites at which both the "
            f"sample and its reference have {settings.filters.min_depth} reads or more.",
            "Leave out nearly empty samples (on the Quality page, or from the sheet), or lower the least depth.",
        )
    return {sample: profile for sample, profile in profiles.items() if profile}


def _potential(analysis: DetectAnalysis, progress: Progress) -> Potential:
    roles, settings = roles_of(analysis), analysis.plan.settings
    return find_potential(
        analysis.result(PROFILES), roles.is_case[roles.is_labelled], settings.families, settings.tv_cut
    )


def predictors_of(analysis: DetectAnalysis) -> tuple[str, ...]:
    return PREDICTORS if analysis.plan.settings.sites.use_log_p else PREDICTORS[:-1]


def _cutoffs(analysis: DetectAnalysis, progress: Progress) -> dict[CutoffMethod, float | None]:
    potential, settings = analysis.result(POTENTIAL), analysis.plan.settings
    rows = stack_rows(potential, reads_of(analysis).counts.sites, 0, ROWS_FOR_CUTOFF)
    divergences, posterior = rows.predictors["divergence"], None
    if has_enough_rows(rows.is_case):
        matrix = rows.matrix(predictors_of(analysis))
        training, _ = random_splits(rows.is_case, 1, np.random.default_rng(settings.seed))
        odds = case_log_odds(
            settings.sites.classifier,
            matrix[training],
            rows.is_case[training[0]],
            matrix[None],
            settings.sites.components,
        )
        posterior = cutoffs.posterior_cutoff(divergences, odds[0] > 0)
    return {
        "youden": cutoffs.youden_cutoff(potential.pooled(cases=True), potential.pooled(cases=False)),
        "posterior": posterior,
        "mixture": cutoffs.mixture_cutoff(np.sort(divergences)),
    }


def _site_tests(analysis: DetectAnalysis, progress: Progress) -> SiteTests:
    tests = find_shared_sites(reads_of(analysis), roles_of(analysis), progress)
    if can_be_judged(roles_of(analysis), tests):
        return tests
    return replace(tests, p=np.full_like(tests.p, np.nan), q=np.full_like(tests.q, np.nan))


def _site_summary(analysis: DetectAnalysis, progress: Progress) -> SiteSummary:
    tests = analysis.result(SITE_TESTS)
    return SiteSummary(
        int(np.sum(~np.isnan(tests.q))), int(np.sum(tests.q < SIGNIFICANT_Q)), tests.references_set_aside
    )


def view_of(analysis: DetectAnalysis, chromosome: int | None) -> GenomeView:
    sites = analysis.result(SITES).sites
    return genome_view(analysis.result(POTENTIAL), sites, analysis.result(SITE_TABLE), cutoff_of(analysis), chromosome)


def _verdict(analysis: DetectAnalysis, progress: Progress) -> Verdict:
    plan = analysis.plan
    return reach_verdict(
        reads_of(analysis), roles_of(analysis), analysis.result(SITE_TESTS), plan.settings.seed, progress
    )


def _site_table(analysis: DetectAnalysis, progress: Progress) -> pd.DataFrame:
    sites = reads_of(analysis).counts.sites
    return site_table(analysis.result(POTENTIAL), sites, analysis.result(SITE_TESTS), cutoff_of(analysis))


def _held_out(analysis: DetectAnalysis, progress: Progress) -> HeldOut:
    groups = held_out_groups(roles_of(analysis), analysis.plan.settings.seed)
    return score_held_out(learner_of(analysis), groups, analysis.plan.settings.region_gap, progress)


def _people(analysis: DetectAnalysis, progress: Progress) -> People:
    roles, held_out = roles_of(analysis), analysis.result(HELD_OUT)
    scored = ~np.isnan(held_out.scores)
    scores, is_case, people = held_out.scores[scored], roles.is_case[scored], roles.people[scored]
    performance = assess(
        scores, scores > CASE_LIKE_ABOVE, is_case, people, cross_validated=True, seed=analysis.plan.settings.seed
    )
    validated = False
    if performance and analysis.result(VERDICT).call == "signal":
        cases, controls = (pd.Series(scores[group]).groupby(people[group]).mean() for group in (is_case, ~is_case))
        validated = bool(stats.mannwhitneyu(cases, controls, alternative="greater").pvalue <= VALIDATED_P + 1e-12)
    calls = np.where(held_out.scores > CASE_LIKE_ABOVE, "case-like", "control-like")
    table = {
        "sample": roles.samples,
        "score": held_out.scores,
        "call": np.where(scored & validated, calls, "cannot tell"),
        "group": roles.names,
        "sites_covered": held_out.sites_covered,
    }
    return People(pd.DataFrame(table)[roles.is_labelled].reset_index(drop=True), performance, validated)


def _model(analysis: DetectAnalysis, progress: Progress) -> Model | None:
    """None when no site recurs among the cases."""
    roles, people = roles_of(analysis), analysis.result(PEOPLE)
    candidates = learner_of(analysis).candidates(np.ones_like(roles.is_case), progress)
    if candidates is None or len(candidates.sites) < FEWEST_COVERED:
        return None
    scores, is_case = people.scores["score"].to_numpy(), roles.is_case[roles.is_labelled]
    validation = validation_of(scores, is_case, people.performance, people.validated)
    settings = analysis.plan.settings
    model = freeze_signature(candidates.take(), reads_of(analysis), roles, validation)
    return model.read_as(settings.reading, settings.layouts.values())


def _classification(analysis: DetectAnalysis, progress: Progress) -> SiteClassification:
    settings = analysis.plan.settings
    rows = stack_rows(analysis.result(POTENTIAL), reads_of(analysis).counts.sites, cutoff_of(analysis), ROWS_FOR_SPLITS)
    return classify_sites(
        rows.matrix(predictors_of(analysis)), rows.is_case, settings.sites.components, settings.seed, progress
    )


def _site_inputs(analysis: DetectAnalysis) -> object:
    filters = analysis.plan.settings.filters
    return analysis.plan.roles.samples, _files_in_use(analysis), filters.context, filters.pool_strands


def _study(analysis: DetectAnalysis) -> object:
    roles = roles_of(analysis)
    return roles.samples, roles.names, roles.people.tolist(), analysis.plan.settings.filters


def with_settings(*names: str) -> Callable[[DetectAnalysis], object]:
    """The study, and these settings."""
    return lambda analysis: (_study(analysis), [getattr(analysis.plan.settings, name) for name in names])


def _quality_inputs(analysis: DetectAnalysis) -> object:
    return with_settings("seed", "design")(analysis), analysis.plan.samples


SITES = Step("sites", "Lining up the sites", SiteCounts, _sites, _site_inputs, results_kept=2)
DEPTH_CAPS = Step(
    "depth_caps", "Measuring depth", np.ndarray, _depth_caps, lambda analysis: analysis.plan.settings.filters, (SITES,)
)
QUALITY = Step("quality", "Checking quality", CountQuality, _quality, _quality_inputs, (SITES,), 2)
PROFILES = Step(
    "profiles",
    "Fitting each sample's divergences",
    dict[str, Profile],
    _profiles,
    with_settings("divergence"),
    (SITES,),
)
POTENTIAL = Step(
    "potential", "Finding potential DMPs", Potential, _potential, with_settings("families", "tv_cut"), (PROFILES,)
)
CUTOFFS = Step(
    "cutoffs",
    "Placing the cutoffs",
    dict[CutoffMethod, float | None],
    _cutoffs,
    with_settings("sites", "seed"),
    (POTENTIAL,),
)
SITE_TESTS = Step("site_tests", "Testing every site", SiteTests, _site_tests, with_settings(), (SITES,), 2)
SITE_SUMMARY = Step("site_summary", "Counting sites", SiteSummary, _site_summary, with_settings(), (SITE_TESTS,))
VERDICT = Step("verdict", "Checking against chance", Verdict, _verdict, with_settings("seed"), (SITE_TESTS,))
SITE_TABLE = Step(
    "site_table",
    "Listing the sites",
    pd.DataFrame,
    _site_table,
    with_settings("cutoff_method", "cutoff"),
    (CUTOFFS, SITE_TESTS),
)
GENOME_VIEW: Step[DetectPlan, GenomeView] = Step(
    "genome_view", "Mapping the DMPs", GenomeView, lambda each, _: view_of(each, None), with_settings(), (SITE_TABLE,)
)
HELD_OUT = Step(
    "held_out",
    "Redoing everything without each person",
    HeldOut,
    _held_out,
    with_settings("families", "tv_cut", "seed", "region_gap"),
    (PROFILES,),
)
PEOPLE = Step("people", "Measuring performance", People, _people, with_settings(), (HELD_OUT, VERDICT))
CLASSIFICATION = Step(
    "classification",
    "Classifying sites in 999 splits",
    SiteClassification,
    _classification,
    with_settings("cutoff_method", "cutoff"),
    (CUTOFFS,),
)
MODEL: Step[DetectPlan, Model | None] = Step(
    "model", "Saving the model", Model, _model, with_settings("design", "reading", "layouts"), (PEOPLE,)
)
