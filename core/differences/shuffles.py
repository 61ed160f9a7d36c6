"""Do the sites follow the true labels more than shuffled ones? People, not sites, are the unit.

Two statistics share the same shuffles: one for a few strong sites, and the sum of z² for many weak ones.
docs/validation.md measures `LEVEL`, `MARGIN_AMONG_FEW` and `LEFTOVER_SHARE` against other values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import cg

from core.adjustment.permutations import permutations
from core.adjustment.terms import MAY_CONFOUND_P, Terms
from core.arrays import Floats, largest_first, row_slices
from core.differences.leftover import with_measured_cell_mix
from core.differences.models import SiteModel, mean_level
from core.differences.site_tests import (
    SiteTests,
    compare_sites,
    inflation,
    model_of_sites,
    site_blocks,
    sites_for_noise,
)
from core.metrics.projection import TOLERANCE
from core.metrics.qvalues import SIGNIFICANT_Q, benjamini_hochberg
from core.parallel import parallel_map
from core.progress import Progress, part, unreported
from core.study.measurements import Measurements
from core.validation.verdict import Caveat, Verdict, decide

LEVEL = 1 / 30
"""The largest shuffle p-value that counts as signal. Four against four, with 35 splits, can reach it, and it leaves
part of the 5% error rate for signal detection's rates."""
BORDERLINE = 0.05
FEWEST_SHUFFLES = 199
MOST_SHUFFLES = 999
PRODUCTS_AT_MOST = 50_000_000
SHUFFLED_VALUES_AT_MOST = 5_000_000
FEWEST_FOR_MARGIN = 3
MARGIN_AMONG_FEW = 2
"""With too few shuffles to reach `LEVEL`, how many times any shuffle's strong sites the true labels must have.
It keeps false signals under 5% where SNPs or a hidden cell mix fall along the groups, and costs much power."""
SITES_FOR_SUM = 300_000
LEFTOVER_SHARE = 0.25
"""A signal with no significant site is inconclusive if cell fractions leave under this share of the inflation.
It spares a fifth to two thirds of the false signals from an unlisted cell type, and costs as many thin true effects."""
SITES_FOR_BLAME = 500
SITES_AT_ONCE = 2048


@dataclass(frozen=True)
class SiteEvidence:
    """How the true labels fare against shuffled ones, under one set of covariates."""

    site_p: float = 1.0
    """Simes's p-value, which is the smallest q."""
    n_relabellings: int = 0
    n_as_strong: int = 0
    """Of those, how many rival the true labels."""
    wins_by_margin: bool = False

    @property
    def p(self) -> float:
        """The share of all labellings, the true one included, that are as strong as the true one."""
        return (self.n_as_strong + 1) / (self.n_relabellings + 1)

    @property
    def has_few_shuffles(self) -> bool:
        """Whether there are so few labellings that even coming first cannot reach `LEVEL`."""
        return 1 / (self.n_relabellings + 1) > LEVEL

    @property
    def holds(self) -> bool:
        """Whether the true labels beat the shuffles: by rank or, as coming first among a few is no proof, by margin."""
        return self.wins_by_margin if self.has_few_shuffles else self.p <= LEVEL

    @property
    def caveat(self) -> Caveat:
        """Why evidence that does not hold is inconclusive; empty if it simply shows no signal."""
        if self.has_few_shuffles:
            return "too small"
        return "disagree" if self.site_p < SIGNIFICANT_Q else "borderline" if self.p <= BORDERLINE else ""


@dataclass(frozen=True)
class SiteVerdict:
    """The verdict on the sites, with the evidence behind it."""

    verdict: Verdict
    adjusted: SiteEvidence = SiteEvidence()
    crude: SiteEvidence | None = None
    """Only where the adjusted evidence fails."""


def judge_sites(
    measured: Measurements, terms: Terms, tests: SiteTests, seed: int, progress: Progress = unreported
) -> SiteVerdict:
    """Reach the verdict on the sites: with the covariates and, if the evidence fails so, without them."""
    adjusted = SiteEvidence() if terms.aliased else weigh_sites(measured, terms, tests.q, seed, progress)
    crude = None
    if terms.covariates and not terms.aliased and not adjusted.holds:
        crude = weigh_sites(measured, terms.given(), benjamini_hochberg(tests.crude_p), seed, progress)

    def strength(given: Terms) -> float:
        """The size of the best sites' effects. Their p-values would blame whichever covariate costs most precision."""
        return float(np.sum(effects(given) * effects(terms.given())))

    @cache
    def best_levels() -> Floats:
        best = np.sort(largest_first(-np.nan_to_num(tests.crude_p, nan=1), SITES_FOR_BLAME))
        levels, depth = terms.individuals.observe(measured, best)
        centred = np.where(depth > 0, levels - mean_level(levels, depth)[:, None], 0)
        return np.asarray(centred / np.maximum(centred.std(axis=1, keepdims=True), TOLERANCE))

    def effects(given: Terms) -> Floats:
        return np.linalg.lstsq(given.residuals(given.tested), best_levels().T)[0]

    verdict = decide(
        terms, lambda given: (adjusted if given is terms else crude or adjusted).holds, strength, adjusted.caveat
    )
    if verdict.is_signal and adjusted.site_p >= SIGNIFICANT_Q and _may_be_cell_mix(terms, tests):
        verdict = Verdict("inconclusive", "leftover")
    wider = with_measured_cell_mix(measured, terms) if verdict.is_signal else None
    if (
        wider
        and not weigh_sites(
            measured, wider, compare_sites(measured, wider, progress, crude_too=False).q, seed, progress
        ).holds
    ):
        verdict = Verdict("confounded", "cell mix", ("the cell mix",))
    return SiteVerdict(verdict, adjusted, crude)


def _may_be_cell_mix(terms: Terms, tests: SiteTests) -> bool:
    """A large difference in cell mix reaches finer types than the fractions list, which leave a thin trace."""
    left, crude = (inflation(p, terms.tested.shape[1]) - 1 for p in (tests.p, tests.crude_p))
    differs = any(each.kind == "cell mix" and each.p < MAY_CONFOUND_P for each in terms.covariates)
    return differs and left < LEFTOVER_SHARE * crude


def weigh_sites(measured: Measurements, terms: Terms, q: Floats, seed: int, progress: Progress) -> SiteEvidence:
    """Rank the true labels among shuffled ones.

    Strong sites count for the true labels only if the site tests find any, or noisier people alone would pass.
    They always count for the shuffles. Otherwise the true labels would get two tries against one.
    """
    site_p = float(np.nanmin(q, initial=1))
    has_strong_sites = site_p < SIGNIFICANT_Q
    summed, strong = score_labellings(measured, terms, seed, progress, at_all_sites=has_strong_sites)
    if not len(strong):
        return SiteEvidence(site_p)
    standard = np.array([(each - each.mean()) / (each.std() or 1) for each in (summed, np.log(strong))])
    best = standard.max(axis=0)
    if not has_strong_sites:
        best[0] = standard[0, 0]
    n_others = len(strong) - 1
    wins = has_strong_sites and n_others >= FEWEST_FOR_MARGIN and strong[0] > MARGIN_AMONG_FEW * strong[1:].max()
    return SiteEvidence(site_p, n_others, int(np.sum(best[1:] >= best[0] - 1e-9)), bool(wins))


def score_labellings(
    measured: Measurements, terms: Terms, seed: int, progress: Progress, *, at_all_sites: bool
) -> tuple[Floats, Floats]:
    """Each labelling's sum of z² and soft count of strong sites, the true one first. Empty if it is the only one."""
    n_sites = len(measured) if at_all_sites else min(len(measured), SITES_FOR_SUM)
    affordable = min(PRODUCTS_AT_MOST // n_sites, SHUFFLED_VALUES_AT_MOST // terms.tested.size)
    count = int(np.clip(affordable, FEWEST_SHUFFLES, MOST_SHUFFLES))
    directions = shuffled_directions(terms, count, np.random.default_rng(seed))
    if len(directions) < 2:
        return np.empty(0), np.empty(0)
    model = model_of_sites(measured, terms)
    cap = np.float32(np.log(len(measured)) + 1 + directions.shape[2])
    exact = np.hstack(list(directions.T))
    flat = exact.astype(np.float32)
    spread = measured.spread_sites(n_sites) if n_sites < len(measured) else None

    levelled = _levelling(measured, model)

    def gather(block: slice) -> tuple[Floats, Floats]:
        observed = terms.individuals.observe(measured, block if spread is None else spread[block])
        scaled = levelled(model.scaled_residuals(*observed))
        strong = np.zeros(len(directions))
        for rows in row_slices(len(scaled), SITES_AT_ONCE):
            squares = np.square(scaled[rows].astype(np.float32) @ flat).reshape(-1, *directions.shape[::-2])
            # z is capped near genome-wide significance, which makes the sum a soft count of strong sites.
            strong += np.exp(np.minimum(squares.sum(axis=1) / 2, cap)).sum(axis=0)
        return scaled.T @ scaled, strong

    gram = np.zeros((len(terms.individuals),) * 2)
    strong = np.zeros(len(directions))
    blocks = site_blocks(n_sites, terms)
    for done, some in enumerate(batches := row_slices(len(blocks), 16)):
        for own_gram, own_strong in parallel_map(gather, blocks[some], part(progress, done, len(batches))):
            gram += own_gram
            strong += own_strong
    return (exact * (_between_people(gram, terms) @ exact)).sum(axis=0).reshape(-1, len(strong)).sum(axis=0), strong


def _levelling(measured: Measurements, model: SiteModel) -> Callable[[Floats], Floats]:
    """A function that makes everyone's residuals equally noisy, and so fit to be shuffled.

    Otherwise a small group that is merely noisier would hold the strongest sites, and pass.
    """
    terms = model.terms
    observed = terms.individuals.observe(measured, measured.spread_sites(sites_for_noise(terms)))
    left = 1 - np.square(terms.nuisance).sum(axis=1)
    noise = np.square(model.scaled_residuals(*observed)).mean(axis=0) / np.maximum(left, TOLERANCE)
    is_noisy = (left > TOLERANCE) & (noise > TOLERANCE)
    factors = is_noisy / np.sqrt(np.where(is_noisy, noise, 1))
    # The covariates are fitted anew by weight, or the noisy would leak into everyone's residual through the mean.
    weighted = linalg.orth(factors[:, None] * terms.nuisance, TOLERANCE)

    def levelled(residuals: Floats) -> Floats:
        scaled = factors[:, None] * residuals.T
        return terms.residuals(scaled - weighted @ (weighted.T @ scaled)).T

    return levelled


def _between_people(gram: Floats, terms: Terms) -> Floats:
    """The sum of z² without each person's own noise, as in Chen and Qin's (2010) test.

    Over thousands of sites, a group that is merely a little noisier would otherwise always come first.
    """
    residual_maker = terms.residuals(np.eye(len(gram)))
    # The system is singular for pairs, but has solutions, and all of them give the same statistic.
    own_noise = cg(residual_maker**2, (terms.residuals(gram) * residual_maker).sum(axis=1), rtol=1e-10)[0]
    return np.asarray(gram - np.diag(own_noise))


def shuffled_directions(terms: Terms, count: int, rng: np.random.Generator) -> Floats:
    """The true phenotype and distinct shuffles of it, less the covariates, as labellings × individuals × columns.

    What is shuffled is the phenotype's residual, within pairs and batches. Where batches leave few ways, it is
    shuffled across them. Three or more visits cannot trade places, as near ones are more alike than far ones. So in one
    group, each person's changes keep their sizes and get a random sign.
    """
    batches = [each.columns for each in terms.covariates if each.kind == "batch"]
    residuals = terms.residuals(terms.tested)
    for within in [batches, []] if batches else [[]]:
        moved = residuals[permutations(terms.individuals, terms.blocks, within, 2 * count, rng)]
        if terms.repeated_measures is not None and terms.individuals.outcome.visits is None:
            signs = rng.choice([-1, 1], (len(moved), terms.n_blocks + 1))[:, terms.blocks, None]
            moved = np.where(terms.blocks[:, None] > 0, residuals * signs, moved)
        shuffled = terms.residuals(np.concatenate([residuals[None], moved]))
        vectors, lengths, _ = np.linalg.svd(shuffled, full_matrices=False)
        directions = vectors * (lengths > TOLERANCE * np.linalg.norm(residuals))[:, None]
        # Labellings that span the same space, as a split and its mirror image do, are one.
        marks = np.square(rng.normal(size=(2, len(residuals))) @ directions).sum(axis=2).round(7)
        distinct = np.sort(np.unique(marks, axis=0, return_index=True)[1])
        distinct = distinct[directions[distinct].any(axis=(1, 2))]
        if len(distinct) > FEWEST_SHUFFLES // 2:
            break
    return np.asarray(directions[distinct[: count + 1]])
