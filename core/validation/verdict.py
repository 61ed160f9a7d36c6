"""The one verdict. Evidence is judged with the covariates and, if it fails so, without them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
from scipy import stats

from core.adjustment.individuals import Individuals
from core.adjustment.terms import COMFORTABLE_DF, MAY_CONFOUND_P, Terms, fit_terms
from core.arrays import Floats
from core.metrics.measures import Measure
from core.metrics.people import CROSS_VALIDATED_VARIANCE
from core.metrics.performance import Performance
from core.metrics.projection import TOLERANCE
from core.phrases import joined
from core.study.samples import Samples

Call: TypeAlias = Literal["signal", "confounded", "inconclusive", "no signal", "too few samples"]
Caveat: TypeAlias = Literal[
    "", "aliased", "too small", "disagree", "borderline", "leftover", "cell mix", "chosen here", "unasked", "made here"
]
SCORE_LEVEL = 0.025
"""One-sided, to agree with a 95% interval."""
LEAST_BLAME = 0.6
"""Of the most that any one covariate takes from the effect."""


@dataclass(frozen=True)
class Verdict:
    """The conclusion on a study or a score, with any caveat and the confounders that are blamed."""

    call: Call
    caveat: Caveat = ""
    confounders: tuple[str, ...] = ()
    """Worded, as in “plate” or the cell mix."""

    @property
    def is_signal(self) -> bool:
        """Whether the call is “signal”."""
        return self.call == "signal"

    @property
    def backs_sites(self) -> bool:
        """Whether significant sites may be reported: as findings or, where permutations are too few, as candidates."""
        return self.is_signal or self.caveat == "too small"

    @property
    def reason(self) -> str:
        """Why a model with this verdict makes no call."""
        if self.caveat == "made here":
            return "its outcome was made from the training samples' own methylation"
        if self.caveat in ("chosen here", "unasked"):
            return (
                f"the CpGs {'were' if self.caveat == 'chosen here' else 'may have been'} chosen on the training samples"
            )
        return {
            "signal": "",
            "confounded": f"in training, the phenotype could not be told from {joined(list(self.confounders))}",
            "inconclusive": "the evidence in training was inconclusive",
            "no signal": "the groups differed no more than chance allows in training",
            "too few samples": "the model was trained on too few people to be tested",
        }[self.call]


@dataclass(frozen=True)
class ScoreEvidence:
    """The verdict on a score, with its partial correlations with the label and their one-sided p-values."""

    verdict: Verdict
    r: float = 0.0
    p: float = 1.0
    crude_r: float = 0.0
    crude_p: float = 1.0
    follows: str = ""
    follows_r: float = 0.0
    """The numeric covariate that the score follows most closely, and their correlation."""
    allowed_for: tuple[str, ...] = ()


def decide(
    terms: Terms, holds: Callable[[Terms], bool], strength: Callable[[Terms], float], caveat: Caveat = ""
) -> Verdict:
    """Give the verdict on evidence that `holds` with the covariates, only without them, or not at all.

    `strength` measures the effect, to see which covariate takes it away. `caveat` applies if none holds.
    """
    if terms.aliased:
        return Verdict("confounded", "aliased", tuple(dict.fromkeys(each.family for each in terms.aliased)))
    if holds(terms):
        return Verdict("signal")
    if terms.covariates and holds(terms.given()):
        confounders = _blame(terms, strength)
        return Verdict("confounded", "", confounders) if confounders else Verdict("inconclusive", "borderline")
    return Verdict("inconclusive", caveat) if caveat else Verdict("no signal")


def _blame(terms: Terms, strength: Callable[[Terms], float]) -> tuple[str, ...]:
    """By how far each changes the estimate, alone and on top of the others. Only what differs can confound."""

    def taken_by(family: str) -> float:
        alone = terms.given(each for each in terms.covariates if each.family == family)
        others = terms.given(each for each in terms.covariates if each.family != family)
        return (crude - strength(alone)) + (strength(others) - adjusted)

    crude = strength(terms.given())
    adjusted = strength(terms)
    families = dict.fromkeys(each.family for each in terms.covariates if each.p < MAY_CONFOUND_P)
    lost = {family: taken_by(family) for family in families}
    least = LEAST_BLAME * max(lost.values(), default=0)
    return tuple(family for family in sorted(lost, key=lost.__getitem__, reverse=True) if lost[family] > max(least, 0))


def partial_correlation(values: Floats, terms: Terms, *, cross_validated: bool = False) -> tuple[float, float]:
    """The correlation of each individual's value with their outcome, given the terms, and its one-sided p-value.

    For several groups, `values` has a row for each group, and all are correlated with their indicators at once.
    """
    labels = terms.tested if values.ndim == 1 else terms.individuals.outcome.values[:, None] == np.arange(len(values))
    own, label = (terms.residuals(1.0 * each) for each in (np.atleast_2d(values).T, labels))
    length = np.linalg.norm(own) * np.linalg.norm(label)
    is_defined = length > TOLERANCE * np.std(values) and length
    r = float(np.sum(own * label) / length) if is_defined else 0.0
    inflation = CROSS_VALIDATED_VARIANCE if cross_validated else 1.0
    if is_defined and values.ndim > 1:  # a mean over several directions varies less than one
        inflation *= float(np.sum((own.T @ own) * (label.T @ label)) / length**2)
    z = np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)) * np.sqrt(max(terms.df - 1, 0) / inflation)
    return r, float(stats.norm.sf(z))


def individual_scores(scores: Floats, cohort: Samples, names: Sequence[str]) -> tuple[Floats, Terms]:
    """The mean score of each labelled individual that has one, and their model's terms.

    The terms hold those of the covariates `names` that these people can bear.
    """
    individuals = Individuals.of(cohort.people, cohort.outcome.among(~np.isnan(np.atleast_2d(scores)[0])))
    return individuals.mean(scores), fit_terms(individuals, cohort.variables, cohort.with_roles(names))


def judge_scores(
    scores: Floats,
    cohort: Samples,
    names: Sequence[str],
    performance: Performance | Measure | None,
    *,
    cross_validated: bool,
) -> ScoreEvidence:
    """Give the verdict on a score, over the labelled people who have one. `names` are the covariates.

    A score works if it goes with the label given the covariates, and its metric's own interval lies above chance.
    """
    if performance is None:
        return ScoreEvidence(Verdict("too few samples"))
    values, terms = individual_scores(scores, cohort, names)
    correlate = partial(partial_correlation, values, cross_validated=cross_validated)

    def holds(given: Terms) -> bool:
        is_crude = given is not terms
        return (correlate(given)[1] < SCORE_LEVEL and performance.value > performance.chance) or (
            is_crude and performance.beats_chance
        )

    caveat: Caveat = "disagree" if performance.beats_chance else "too small" if terms.df < COMFORTABLE_DF else ""
    if performance.high < performance.chance:  # a test cohort's groups rank the wrong way round
        caveat = "disagree"
    verdict = decide(terms, holds, lambda given: correlate(given)[0], caveat)
    if verdict.is_signal and (performance.is_of_minority or not performance.beats_chance):
        verdict = Verdict("inconclusive", "borderline")
    numeric = (
        each
        for each in terms.covariates
        if each.columns.shape[1] == values.ndim == 1 and each.family in verdict.confounders
    )
    closeness = {each.name: float(np.corrcoef(values, each.columns[:, 0])[0, 1]) for each in numeric}
    follows = max(closeness, key=lambda name: abs(closeness[name]), default="")
    return ScoreEvidence(
        verdict, *correlate(terms), *correlate(terms.given()), follows, closeness.get(follows, 0.0), tuple(terms.names)
    )
