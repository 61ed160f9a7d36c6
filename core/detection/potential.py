"""Potential DMPs: sites beyond a sample's critical value whose level also moved far enough."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers, Mask, evenly_spaced
from core.detection.fits import Fit, choose_fit
from core.detection.profile import Profile, Tail
from core.study.sites import Sites

PREDICTORS = ("divergence", "tv", "position", "log_p")


@dataclass(frozen=True)
class Potential:
    """The cases and controls, in the study's order."""

    samples: tuple[str, ...]
    is_case: Mask
    n_sites: Integers
    n_positive: Integers
    fits: tuple[Fit, ...]
    tails: tuple[Tail, ...]
    tv_cut: float

    def dmps(self, cutoff: float) -> list[Tail]:
        return [tail.from_cutoff(cutoff) for tail in self.tails]

    def pooled(self, cases: bool) -> Floats:
        """One group's divergences, ascending."""
        tails = (tail for tail, is_case in zip(self.tails, self.is_case, strict=True) if is_case == cases)
        return np.sort(np.concatenate([tail.divergence for tail in tails]))


@dataclass(frozen=True)
class Rows:
    """A row is one site in one sample, labelled with that sample's group."""

    predictors: dict[str, Floats]
    is_case: Mask
    n_available: int

    def matrix(self, names: Sequence[str]) -> Floats:
        return np.column_stack([self.predictors[name] for name in names]).astype(np.float64)


def find_potential(
    profiles: Mapping[str, Profile], is_case: Mask, overrides: Mapping[str, str], tv_cut: float | None
) -> Potential:
    """Without a chosen `tv_cut`, it is the largest 95% quantile of |TV| among the controls."""
    if tv_cut is None:
        tv_cut = max(profile.tv_quantile for profile, case in zip(profiles.values(), is_case, strict=True) if not case)
    fits = [choose_fit(profile.fits, overrides.get(sample)) for sample, profile in profiles.items()]
    tails = (
        beyond_both(profile.tail, fit.critical, tv_cut) for profile, fit in zip(profiles.values(), fits, strict=True)
    )
    n_sites, n_positive = np.array([(profile.n_sites, profile.n_positive) for profile in profiles.values()]).T
    return Potential(tuple(profiles), is_case, n_sites, n_positive, tuple(fits), tuple(tails), tv_cut)


def beyond_both(tail: Tail, critical: float, tv_cut: float) -> Tail:
    return tail.take((tail.divergence > critical) & (np.abs(tail.tv) > tv_cut))


def stack_rows(potential: Potential, sites: Sites, cutoff: float, at_most: int) -> Rows:
    """The rows at or above the cutoff; with more than `at_most`, an even share of each sample's."""
    tails = potential.dmps(cutoff)
    n_available = sum(map(len, tails))
    share = min(1.0, at_most / max(n_available, 1))
    pieces, labels = [], []
    for tail, fit, n_positive, is_case in zip(
        tails, potential.fits, potential.n_positive, potential.is_case, strict=True
    ):
        rows = evenly_spaced(len(tail), round(share * len(tail)))
        values = tail.divergence[rows]
        log_p = np.log10((len(tail) - rows) / n_positive) if fit.family == "ECDF" else fit.log10_tail(values)
        pieces.append((values, np.abs(tail.tv[rows]), _relative_positions(sites, tail.sites[rows]), log_p))
        labels.append(np.full(len(rows), is_case))
    columns = (np.concatenate(column) for column in zip(*pieces, strict=True))
    return Rows(dict(zip(PREDICTORS, columns, strict=True)), np.concatenate(labels), n_available)


def _relative_positions(sites: Sites, rows: Integers) -> Floats:
    """From 0 to 1 along each chromosome's sites, the same for both groups."""
    chromosome = sites.chromosome_of(rows)
    first, last = sites.positions[sites.bounds[chromosome]], sites.positions[sites.bounds[chromosome + 1] - 1]
    return np.asarray((sites.positions[rows] - first) / np.maximum(last - first, 1))
