"""The figures of contrasts, of gains and losses, and of replication."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import thinned
from core.differences.method import DifferentialMethylation
from core.differences.tables import site_names
from core.figures import further_tests, sites
from core.figures.contents import with_omission, with_subject
from core.figures.style import Figure
from core.outcomes.outcome import Wording
from core.report.catalogue import Catalogue, Scope
from core.report.differences_charts import wording_of
from core.study.study import cohort_id

MOST_CONTRASTS = 15
OF_A_CONTRAST = Wording("", "Difference in level", "higher", "lower", "")


def _test_scopes(method: DifferentialMethylation) -> list[Scope]:
    return [Scope(cohort_id(number), each.name, (number,)) for number, each in enumerate(method.study.tests, 1)]


FURTHER = Catalogue()
REPLICATION = Catalogue(_test_scopes, r"test\d+")


@FURTHER.add(
    "contrasts_counts",
    "Contrasts",
    "Each contrast is the first group or visit minus the second, and has its own q-values.",
    lambda method: method.contrasts,
)
def contrast_counts(method: DifferentialMethylation) -> Figure:
    """The number of significant sites in each contrast."""
    assert method.contrasts
    counts = method.contrasts.tested
    shown = method.ranked_contrasts.head(MOST_CONTRASTS).sort_index()[counts.columns]
    figure = further_tests.contrasts_figure(shown, method.thresholds.in_words())
    return with_omission(figure, len(shown), len(counts), "contrasts")


@FURTHER.add(
    "contrasts_volcano",
    "Volcano of a contrast",
    "Each dot is a site: the higher, the stronger the evidence. Coloured dots are significant in this contrast.",
    lambda method, *_: method.contrasts,
)
def contrast_volcano(method: DifferentialMethylation, name: str = "") -> Figure:
    """One contrast's p-values against its differences: by default, the first in rank."""
    assert method.contrasts
    counts = method.ranked_contrasts.set_index("contrast")
    name = name or str(counts.index[0])
    own = method.contrasts.sites[method.contrasts.sites["contrast"] == name]
    shown = method.contrast_table(own.iloc[np.sort(thinned(-own["p"].to_numpy()))])
    n_tested, n_significant = (int(counts[each][name]) for each in ("tested", "significant"))
    summary = replace(method.site_summary, n_tested=n_tested, n_significant=n_significant)
    wording = replace(OF_A_CONTRAST, axis=f"{OF_A_CONTRAST.axis} ({name})")
    return with_subject(sites.volcano_figure(shown, summary, wording), name)


@FURTHER.add(
    "sites_gains_and_losses",
    "Gains and losses",
    "Compare each class with all sites: a higher bar means that its sites change more often. Neighbouring sites are "
    "not independent, so there is no p-value.",
    lambda method: method.site_classes is not None,
    "This needs significant sites that go up or down, and genes, islands or your own features to class them by.",
    is_finding=True,
)
def gains_and_losses(method: DifferentialMethylation) -> Figure:
    """The share of each class of site that goes up, and down."""
    assert method.site_classes is not None
    return further_tests.gains_and_losses_figure(method.site_classes, wording_of(method))


@REPLICATION.add(
    "replication_{}",
    "Replication",
    "Each dot is a site that is significant in the first cohort. Sites picked for their p-values look larger there "
    "than they are, so even true ones lie nearer to 0 in the second.",
    lambda method, number: len(method.replicated(number)),
    is_main=True,
)
def replication(method: DifferentialMethylation, number: int) -> Figure:
    """The significant sites' differences in a test cohort, against those in the training cohort."""
    found = method.replicated(number)
    found["site"] = site_names(method.measured.sites, found.index.to_numpy(), method.placement, None)["site"].array
    names = "the training cohort", f"the test cohort ({method.study.cohorts[number].name})"
    return further_tests.replication_figure(found, names, method.study.training.outcome.wording.size)


@FURTHER.add(
    "sites_forest",
    "Forest plot",
    "Each cohort is analysed alone. The pooled estimate is flattered by the cohort in which the site was found.",
    lambda method, *_: (
        method.has_direction and method.site_summary.n_tested and any(not each.why_not for each in method.replication)
    ),
    is_finding=True,
)
def forest(method: DifferentialMethylation, row: int | None = None) -> Figure:
    """One site's difference in each cohort, and pooled: by default, the site with the smallest p."""
    rows = np.array([method.overview.sites.index[0] if row is None else row])
    table = pd.concat([*(each.at(rows) for each in method.cohort_tests), method.pooled(rows)])
    table = table.set_axis(["training", *(f"test: {each.name}" for each in method.study.tests), "pooled"]).dropna()
    return further_tests.forest_figure(table, method.site_table(rows)["site"].iloc[0], wording_of(method).axis)
