"""The single questions behind a joint test: each pair of groups, each group against the rest, and each visit."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.adjustment.terms import Terms
from core.arrays import Floats, largest_first, row_slices
from core.differences.intervals import interval
from core.differences.settings import Thresholds
from core.differences.site_tests import SiteTests, compare_sites, model_of_sites, site_blocks
from core.metrics.qvalues import benjamini_hochberg
from core.outcomes.outcome import Outcome
from core.parallel import parallel_map
from core.progress import Progress
from core.study.measurements import Measurements

MOST_ROWS = 2_000_000
"""Beyond this, each contrast lists its significant sites, and only the best of the others."""
TESTS_AT_ONCE = 10_000_000


@dataclass(frozen=True)
class Contrasts:
    """Each contrast's sites, with q-values within that contrast."""

    sites: pd.DataFrame
    """contrast, row, the estimates and significant: each contrast's best first."""
    counts: pd.DataFrame
    """contrast, tested, significant, sites_up and sites_down. A joint test of several groups has no direction."""

    @property
    def tested(self) -> pd.DataFrame:
        """The counts of the contrasts that have a tested site. Groups that share no batch leave theirs with none."""
        return self.counts[self.counts["tested"] > 0]


def compare_contrasts(
    measured: Measurements,
    terms: Terms,
    outcomes: Mapping[str, Outcome],
    terms_of: Callable[[Outcome], Terms],
    thresholds: Thresholds,
    progress: Progress,
) -> Contrasts:
    """Test every site for each of the outcome's contrasts, and for each of `outcomes` with terms of its own."""
    n_contrasts = len(terms.individuals.outcome.contrasts) + len(outcomes)

    def of_own_fits() -> Iterator[tuple[str, SiteTests]]:
        for name, outcome in outcomes.items():
            if can_be_tested(own := terms_of(outcome)):
                yield name, compare_sites(measured, own, crude_too=False)

    tables = []
    counts = []
    for found in (_of_one_fit(measured, terms), of_own_fits()):
        for name, tests in found:
            table = _best_rows(tests, thresholds, MOST_ROWS // n_contrasts)
            hits = table[table["significant"]]
            up, down = ((hits["coefficient"] * side > 0).sum() for side in (1, -1))
            counts.append((name, np.sum(~np.isnan(tests.p)), len(hits), up, down))
            tables.append(table.assign(contrast=name))
            progress(len(tables) / n_contrasts)
    sites = pd.concat(tables, ignore_index=True).astype({"contrast": "category"}) if tables else pd.DataFrame()
    return Contrasts(
        sites, pd.DataFrame(counts, columns=["contrast", "tested", "significant", "sites_up", "sites_down"])
    )


def can_be_tested(terms: Terms) -> bool:
    """Whether these terms have enough people, and no covariate that is the phenotype over again."""
    individuals = terms.individuals
    return individuals.outcome.varies and individuals.outcome.has_enough(individuals.people) and not terms.aliased


def _of_one_fit(measured: Measurements, terms: Terms) -> Iterator[tuple[str, SiteTests]]:
    contrasts = terms.individuals.outcome.contrasts
    if not contrasts:
        return
    model = model_of_sites(measured, terms, checks_tails=True)
    names, weights = list(contrasts), np.array(list(contrasts.values()))
    for some in row_slices(len(names), max(TESTS_AT_ONCE // len(measured), 1)):

        def test_block(block: slice, weights: Floats = weights[some]) -> Floats:
            return np.array(model.estimate_contrasts(*terms.individuals.observe(measured, block), weights))

        found = np.concatenate(parallel_map(test_block, site_blocks(len(measured), terms)), axis=2)
        for name, (p, *estimates) in zip(names[some], found, strict=True):
            difference, se, df, coefficient, statistic = np.array(estimates, np.float32)
            yield (
                name,
                SiteTests(difference, se, p, benjamini_hochberg(p), None, float(np.median(df)), coefficient, statistic),
            )


def _best_rows(tests: SiteTests, thresholds: Thresholds, n_rows: int) -> pd.DataFrame:
    tested = np.flatnonzero(~np.isnan(tests.p))
    rows = tested[largest_first(-tests.p[tested], max(n_rows, int(np.sum(tests.q < thresholds.q))))]
    table = pd.DataFrame({"row": rows, **{name: getattr(tests, name)[rows] for name in ("difference", "se", "p", "q")}})
    low, high = interval(tests.difference[rows], tests.se[rows], tests.p[rows], max(tests.df, 1))
    return table.assign(
        low=low,
        high=high,
        significant=thresholds.passes(table["q"], table["difference"]),
        coefficient=tests.coefficient[rows],
        statistic=tests.statistic[rows],
    )
