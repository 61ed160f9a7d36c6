"""The final score: the shortlist's vote, blended with a ridge regression on further components.

One component misses any signal that a larger source of variation hides. Many fit the training cohort and travel badly.
So the ridge gets as much weight as its held-out AUC earns.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from core.arrays import Floats, Integers, Mask, evenly_spaced
from core.metrics.people import count_people
from core.metrics.roc import auc
from core.msspca import ridge
from core.msspca.comparators import middle_of_best
from core.msspca.grid import fold_bytes
from core.msspca.leading import leading_in
from core.msspca.linear import LinearScore, standard_scale
from core.msspca.selection import Shortlist, refit_shortlist
from core.parallel import parallel_map
from core.progress import Progress, unreported

STAND_IN_MODELS = 12
"""Spread over the shortlist, they give the vote's inner scores."""
LEAST_AUC_VARIANCE = 0.02
NEAR_BEST = 0.5
"""In standard errors of the AUC."""


@dataclass(frozen=True)
class Blend:
    """How a final score is made up."""

    ridge_share: float
    ridge_cpgs: int
    penalty: float
    inner_scores: Floats
    """Of the training samples, held out in the inner folds. They helped to choose the models, and so flatter."""


@dataclass(frozen=True)
class FinalScore:
    """The final score's two parts, and how they are blended."""

    vote: LinearScore
    ridge: LinearScore
    """Each has an SD of 1 among held-out samples."""
    blend: Blend

    @property
    def line(self) -> LinearScore:
        """The blend as one linear score."""
        share = self.blend.ridge_share
        return self.vote.rescaled(0, 1 - share) + self.ridge.rescaled(0, share)


def fit_final_score(
    shortlist: Shortlist, folds: Integers, people: Integers, progress: Progress = unreported
) -> FinalScore:
    """Fit the vote and the ridge, and weigh them by their AUCs in the inner folds."""
    training = shortlist.training
    is_case = training.is_case
    whole_gram = ridge.gram_matrix(training)
    votes, candidates = _inner_scores(shortlist, folds, whole_gram, progress)
    n_people = min(count_people(people, is_case), count_people(people, ~is_case))
    settings = ridge.settings_for(len(training.filled))
    best = _most_shrunk(auc(candidates, is_case), np.array([penalty for _, penalty in settings]), n_people)
    size, penalty = settings[best]
    by_t = leading_in(training, training.everyone).by_t
    lines = shortlist.vote, ridge.fit_ridge(training, by_t, whole_gram, size, penalty)
    inner = np.array([votes, candidates[best]])
    scales = [standard_scale(scores, is_case) for scores in inner]
    vote_auc, ridge_auc = auc(inner, is_case)
    share = ridge_share(vote_auc, ridge_auc, n_people)
    standard = [(scores - centre) * factor for scores, (centre, factor) in zip(inner, scales, strict=True)]
    blend = Blend(share, size, penalty, (1 - share) * standard[0] + share * standard[1])
    return FinalScore(lines[0].rescaled(*scales[0]), lines[1].rescaled(*scales[1]), blend)


def _most_shrunk(areas: Floats, penalties: Floats, n_people: int) -> int:
    """Of the settings that do about as well as the best, one with the heaviest penalty, since those travel better."""
    is_near = areas >= areas.max() - NEAR_BEST * _standard_error(areas.max(), n_people)
    return middle_of_best(np.where(is_near & (penalties == penalties[is_near].max()), areas, -1))


def ridge_share(vote_auc: float, ridge_auc: float, n_people: int) -> float:
    """The ridge's weight in the blend, from 0 to 1. It is one half where the two do equally well."""
    return float(expit((ridge_auc - vote_auc) / _standard_error(max(vote_auc, ridge_auc), n_people)))


def _standard_error(area: float, n_people: int) -> float:
    """A rough one, from the people of the smaller group."""
    return float(np.sqrt(max(area * (1 - area), LEAST_AUC_VARIANCE) / n_people))


def _inner_scores(
    shortlist: Shortlist, folds: Integers, whole_gram: Floats, progress: Progress
) -> tuple[Floats, Floats]:
    """Held out: the vote's, and those of every setting of the ridge."""
    training = shortlist.training
    stand_ins = shortlist.models.iloc[evenly_spaced(len(shortlist.models), STAND_IN_MODELS)]

    def score(held_out: Mask) -> Floats:
        own = training.for_fold(~held_out)
        vote = refit_shortlist(own, stand_ins, used=~held_out).vote
        gram = whole_gram if own is training else ridge.gram_matrix(own)
        candidates = ridge.candidate_scores(own, ~held_out, leading_in(own, ~held_out).by_t, gram)
        return np.vstack([vote.score(own, own.filled), candidates]) * held_out

    held_out = [folds == fold for fold in np.unique(folds)]
    memory = fold_bytes(*training.filled.shape, sva=bool(training.adjustment))
    scores = np.sum(parallel_map(score, held_out, progress, bytes_each=memory), axis=0)
    return scores[0], scores[1:]
