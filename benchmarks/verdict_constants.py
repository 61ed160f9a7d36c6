"""What each constant of the verdict on sites buys: the share of “signal” in simulated studies, under its alternatives.

python -m benchmarks.verdict_constants [STUDIES [FIRST_SEED [WORDS_OF_A_ROW]]]
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import special

from benchmarks import confounders
from benchmarks.detect_null import NULL
from core.adjustment.individuals import Individuals
from core.adjustment.terms import Terms, fit_terms
from core.arrays import Floats
from core.detection.rates import compare_rates
from core.detection.verdict import with_rates
from core.differences import shuffles
from core.differences.site_tests import compare_sites
from core.simulation.arrays import simulate_array, simulate_cohort
from core.simulation.counts import roles_of, simulate_study
from core.study.matrix import Matrix
from core.study.measurements import Filters, Levels, Measurements, Reads, filter_reads

Simulated: TypeAlias = tuple[Measurements, pd.DataFrame]
Design: TypeAlias = Callable[[bool, int], Simulated]
"""Makes a study, with a true effect or without, from a seed."""

N_SITES = 1000
CELLS = ["Neu", "CD4T", "Mono"]
THIN_SHARE = 0.3
THIN_SHIFT = 0.08
"""In logits."""
VALUES = {
    "LEVEL": {"0.05": 0.05, "1/30": 1 / 30, "0.025": 0.025},
    "MARGIN_AMONG_FEW": {"1": 1, "2": 2, "4": 4, "no verdict": np.inf},
    "LEFTOVER_SHARE": {"no rule": np.nan, "0.25": 0.25, "0.5": 0.5, "any share": np.inf},  # nothing is less than NaN
}


def arrays(
    per_group: int, severity: float, has_effect: bool, seed: int, *, case_noise: float = 0, hidden: float = 1
) -> Simulated:
    """`case_noise` is the cases' further noise, in everyone's SDs. `hidden` scales a cell mix that is not recorded."""
    array = simulate_array(N_SITES, rng := np.random.default_rng(seed))
    array = replace(array, cell_mix_effect=hidden * array.cell_mix_effect)
    betas, sheet = simulate_cohort(array, "S", per_group, per_group, severity * has_effect, rng)
    groups = sheet.set_index("sample")["phenotype"].to_frame("group")
    noise = np.outer(groups["group"] == "case", case_noise * array.noise) * rng.normal(size=betas.T.shape)
    return levels_of(special.logit(betas.T.to_numpy()) + noise, groups), groups


def even_arrays(per_group: int, has_effect: bool, seed: int) -> Simulated:
    """Every case has the same changes, whereas in `arrays` cases differ in how many they have, and how large."""
    with patch.object(confounders, "SHARE_MOVED", 0):
        shift = confounders.TRUE_SHIFT * has_effect
        logits, sheet = confounders.simulated_logits("plate", per_group, N_SITES, shift, np.random.default_rng(seed))
    return levels_of(logits, sheet), sheet[["group"]]


def counts(per_group: int, effect: float, has_effect: bool, seed: int, **traps: Any) -> Simulated:
    sized = replace(NULL, n_cases=per_group, n_controls=per_group, n_sites=N_SITES, seed=seed, **traps)
    study = simulate_study(replace(sized, changed_share=0.03 * has_effect, effect=effect))
    return filter_reads(study.counts, Filters()), study.sheet


def paired(design: Design, has_effect: bool, seed: int) -> Simulated:
    """Each case and a control are taken for one person, though they share nothing."""
    measured, sheet = design(has_effect, seed)
    return measured, sheet.assign(subject=sheet.groupby("group").cumcount().astype(str))


def cell_mix(share_moved: float, error: float, has_effect: bool, seed: int, *, unlisted: bool = False) -> Simulated:
    """The sheet's fractions are off by normal errors of SD `error`. The true effect is thin: small, at many sites.

    An `unlisted` cell type differs between the groups by one SD, and leaves a trace as thin.
    """
    with patch.object(confounders, "SHARE_MOVED", share_moved):
        logits, sheet = confounders.simulated_logits("cell mix", 30, N_SITES, 0, rng := np.random.default_rng(seed))
    fractions = (sheet[CELLS].astype(float) + rng.normal(0, error, (len(sheet), len(CELLS)))).clip(lower=0)
    shifts = (rng.random(N_SITES) < THIN_SHARE) * rng.choice([-THIN_SHIFT, THIN_SHIFT], N_SITES)
    logits += np.outer(sheet["group"] == "case", shifts * has_effect)
    if unlisted:
        logits += np.outer(rng.normal(sheet["group"] == "case"), rng.permutation(shifts))
    return levels_of(logits, sheet), sheet[["group"]].join(fractions.div(fractions.sum(axis=1), axis=0))


def levels_of(logits: Floats, sheet: pd.DataFrame) -> Levels:
    betas = np.ascontiguousarray(special.expit(logits).T, np.float32)
    matrix = Matrix(np.arange(len(betas)).astype(str), tuple(sheet.index), betas, True, ())
    return Levels(matrix, matrix.samples)


DESIGNS: dict[str, dict[str, Design]] = {
    "LEVEL": {
        "arrays, 4 against 4": partial(arrays, 4, 2),
        "arrays, 10 against 10": partial(arrays, 10, 0.7),
        "counts, 4 against 4": partial(counts, 4, 0.2),
        "counts, 8 against 8": partial(counts, 8, 0.09),
        "counts, 8 against 8, cases twice as noisy": partial(counts, 8, 0.09, case_noise_ratio=2),
    },
    "MARGIN_AMONG_FEW": {
        "arrays, 3 against 3": partial(arrays, 3, 4),
        "arrays, 3 against 3, noisier cases": partial(arrays, 3, 4, case_noise=1),
        "arrays, 3 against 3, strong hidden cell mix": partial(arrays, 3, 4, hidden=4),
        "arrays, 4 pairs": partial(paired, partial(arrays, 4, 4)),
        "arrays, 5 pairs": partial(paired, partial(arrays, 5, 4)),
        "arrays, even changes, 3 against 3": partial(even_arrays, 3),
        "arrays, even changes, 4 pairs": partial(paired, partial(even_arrays, 4)),
        "counts, 3 against 3, noisier cases": partial(counts, 3, 0.35, case_noise_ratio=2),
        "counts, 3 against 3, SNPs": partial(counts, 3, 0.35, snp_share=0.03),
    },
    "LEFTOVER_SHARE": {
        f"cell mix moves {share:.0%} of sites, {flaw}": partial(cell_mix, share, error, unlisted=unlisted)
        for share in (0.15, 0.8)
        for flaw, error, unlisted in (
            ("error 0.01", 0.01, False),
            ("error 0.04", 0.04, False),
            ("unlisted", 0.01, True),
        )
    },
}


def signals(constant: str, measured: Measurements, sheet: pd.DataFrame) -> list[list[bool]]:
    """For each value, whether the sites say “signal” and, for counts, whether signal detection does.

    The product's own rules judge each time, but the labellings are scored only once.
    """
    roles = roles_of(sheet)
    cells = [name for name in CELLS if name in sheet]
    terms = fit_terms(Individuals.of_cohort(roles), roles.variables, dict.fromkeys(cells, "cell mix"))
    tests = compare_sites(measured, terms)
    score = shuffles.score_labellings
    scores: dict[int, tuple[Floats, Floats]] = {}

    def score_once(measured: Measurements, given: Terms, *others: Any, at_all_sites: bool) -> tuple[Floats, Floats]:
        if (size := len(given.covariates)) not in scores:
            scores[size] = score(measured, given, *others, at_all_sites=at_all_sites)
        return scores[size]

    verdicts = []
    for value in VALUES[constant].values():
        with patch.object(shuffles, constant, value), patch.object(shuffles, "score_labellings", score_once):
            verdicts.append(shuffles.judge_sites(measured, terms, tests, 0).verdict)
    found = [verdicts]
    if isinstance(measured, Reads):
        rates = compare_rates(measured, roles, np.random.default_rng(0))
        found.append([with_rates(each, rates, roles, []) for each in verdicts])
    return [[each.is_signal for each in row] for row in found]


def main(n_studies: int = 200, first_seed: int = 1000, words: str = "") -> None:
    seeds = range(first_seed, first_seed + n_studies)
    for constant, designs in DESIGNS.items():
        for name, design in designs.items():
            for has_effect in (False, True):
                if words not in (row := f"{constant}; {name}; {'true effect' if has_effect else 'null'}"):
                    continue
                shares = np.mean([signals(constant, *design(has_effect, seed)) for seed in seeds], axis=0)
                for judge, own in zip(("sites", "with rates"), shares, strict=False):
                    cells = (f"{label}: {share:.1%}" for label, share in zip(VALUES[constant], own, strict=True))
                    print(f"{row}; {judge}; {n_studies} studies. {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main(*(kind(word) for kind, word in zip((int, int, str), sys.argv[1:], strict=False)))
