"""A look at a cohort before any model: distributions, gaps, components, outliers and confounding."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from core.arrays import Floats, Integers, Mask, evenly_spaced
from core.evaluation.folds import averaging_matrix, number_individuals
from core.study import columns
from core.study.contrast import Cohort
from core.study.samples import Samples

CPGS_LOOKED_AT = 30_000
DENSITY_BINS = 50
MOST_COMPONENTS = 8
NEIGHBOURS = 3
FAR_OUT = 3.0
"""Tukey's outer fence, in interquartile ranges above the upper quartile."""
MUCH_MISSING = 0.1
SHUFFLES = 1999
CONFOUNDED_P = 0.01


@dataclass(frozen=True)
class Imbalance:
    """A column whose levels hold cases and controls in shares that chance does not explain."""

    column: str
    is_batch: bool
    n_levels: int
    n_one_group: int
    p: float


@dataclass(frozen=True)
class Components:
    scores: Floats
    """Samples × components."""
    variance_shares: Floats


@dataclass(frozen=True)
class Quality:
    samples: pd.DataFrame
    """Indexed by sample: missing (a share), isolation, and concern (empty when there is none)."""
    bin_centres: Floats
    densities: Floats
    """Samples × bins."""
    components: Components
    associations: pd.DataFrame
    """One row per covariate and component: the p-value and the variance explained."""
    imbalances: tuple[Imbalance, ...]
    n_cpgs_looked_at: int


def assess_quality(cohort: Cohort, seed: int) -> Quality:
    values = cohort.values[evenly_spaced(len(cohort.cpgs), CPGS_LOOKED_AT)].astype(np.float64)
    # Probes that are masked in most samples say nothing about any one of them.
    values = values[np.isnan(values).mean(axis=1) <= 0.5]
    centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    gram = centred.T @ centred
    edges = np.histogram_bin_edges(np.nanquantile(values, [0.0005, 0.9995]), DENSITY_BINS)
    counts = np.array([np.histogram(sample[~np.isnan(sample)], edges)[0] for sample in values.T])
    components = principal_components(gram)
    return Quality(
        samples=_screen_samples(np.isnan(values).mean(axis=0), gram, cohort.samples),
        bin_centres=(edges[:-1] + edges[1:]) / 2,
        densities=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) / np.diff(edges),
        components=components,
        associations=_associations(components.scores, cohort),
        imbalances=find_imbalances(cohort, seed),
        n_cpgs_looked_at=len(values),
    )


def principal_components(gram: Floats) -> Components:
    """From the samples' Gram matrix of centred values."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    count = min(MOST_COMPONENTS, len(gram) - 1)
    eigenvalues, vectors = eigenvalues[::-1][:count].clip(0), vectors[:, ::-1][:, :count]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    return Components(vectors * signs * np.sqrt(eigenvalues), eigenvalues / (np.trace(gram) or 1))


def _screen_samples(missing: Floats, gram: Floats, samples: list[str]) -> pd.DataFrame:
    """Outliers are found without labels: dropping whoever looks unlike their group would inflate accuracy."""
    distances = np.sqrt(np.maximum(np.diag(gram)[:, None] + np.diag(gram) - 2 * gram, 0))
    isolation = np.sort(distances, axis=1)[:, : NEIGHBOURS + 1].sum(axis=1)
    isolation /= np.median(isolation) or 1
    lower, upper = np.quantile(isolation, [0.25, 0.75])
    isolated = isolation > max(upper + FAR_OUT * (upper - lower), 1.25)
    concern = np.select([missing > MUCH_MISSING, isolated], ["many missing values", "far from all others"], "")
    return pd.DataFrame({"missing": missing, "isolation": isolation, "concern": concern}, index=samples)


def _associations(scores: Floats, cohort: Samples) -> pd.DataFrame:
    """An F test of each component on each covariate: regression for numbers, analysis of variance else.

    A person's samples that agree in the covariate are averaged first.
    """
    rows = []
    for column in cohort.sheet.columns:
        is_measurement = columns.is_measurement(cohort.sheet, column)
        values = columns.as_numbers(cohort.sheet[column]) if is_measurement else _levels(cohort.sheet[column])
        known = ~np.isnan(values) if is_measurement else values >= 0
        if not known.any():
            continue
        values = values[known]
        average = averaging_matrix(number_individuals(cohort.people[known], values)).T
        terms = np.vander(values - values.mean(), 2) if is_measurement else values[:, None] == np.unique(values)
        n_individuals = len(average)
        n_terms = terms.shape[1]
        if not 2 <= n_terms <= n_individuals / 2:
            continue
        design = average @ terms
        centred = average @ scores[known]
        centred -= centred.mean(axis=0)
        fitted = design @ np.linalg.lstsq(design, centred)[0]
        explained = (fitted**2).sum(axis=0) / np.maximum((centred**2).sum(axis=0), 1e-300)
        p = stats.beta.sf(explained, (n_terms - 1) / 2, (n_individuals - n_terms) / 2)
        rows += [(column, index + 1, *pair) for index, pair in enumerate(zip(explained, p, strict=True))]
    return pd.DataFrame(rows, columns=["covariate", "component", "explained", "p"])


def find_imbalances(cohort: Samples, seed: int) -> tuple[Imbalance, ...]:
    """A chi-squared test by shuffling people's labels, which holds even for chips of a few samples."""
    found = []
    for column in cohort.sheet.columns:
        levels = _levels(cohort.sheet[column])
        known = (levels >= 0) & cohort.is_labelled
        if column == cohort.phenotype or columns.is_measurement(cohort.sheet, column) or not known.any():
            continue
        _, levels = np.unique(levels[known], return_inverse=True)
        is_case = cohort.is_case[known]
        if (p := _shuffled_p(levels, is_case, cohort.people[known], seed)) < CONFOUNDED_P:
            sizes = np.bincount(levels)
            cases = np.bincount(levels, is_case)
            one_group = int(np.sum((cases == 0) | (cases == sizes)))
            found.append(Imbalance(column, columns.is_batch(column), len(sizes), one_group, p))
    return tuple(found)


def _shuffled_p(levels: Integers, is_case: Mask, people: Integers, seed: int) -> float:
    """A person's replicates keep one label between them, and weigh as one sample."""
    individuals = number_individuals(people, is_case)
    weights = 1 / np.bincount(individuals)[individuals]
    sizes = np.bincount(levels, weights)
    own_labels = np.bincount(individuals, is_case) > 0

    def unevenness(labels: Mask) -> float:
        return float(np.sum(np.bincount(levels, weights * labels[individuals]) ** 2 / sizes))

    rng = np.random.default_rng(seed)
    observed = unevenness(own_labels)
    as_uneven = sum(unevenness(rng.permutation(own_labels)) >= observed - 1e-9 for _ in range(SHUFFLES))
    return (as_uneven + 1) / (SHUFFLES + 1)


def _levels(cells: "pd.Series[str]") -> Integers:
    """A number for each distinct label, and -1 for a missing one."""
    keys = cells.map(columns.label_key)
    return pd.factorize(keys.where(keys != ""))[0]
