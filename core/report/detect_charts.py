"""Signal detection's figures. Those of optional analyses join the report once they have been run."""

import math
from functools import partial

import numpy as np
import pandas as pd

from core.arrays import thinned
from core.detection.dmps import GenomeView, tail_densities
from core.detection.method import SignalDetection
from core.differences.locus import intervals
from core.figures import counts, detection, genome, rivals, style
from core.figures.style import Figure
from core.report.catalogue import Catalogue, Scope
from core.study.study import cohort_id

DEFAULT_INDICATOR = "Balanced accuracy"


def _first_case(method: SignalDetection) -> list[Scope]:
    place = int((method.dmp_counts["group"] == "case").argmax())
    return [Scope(subject=method.potential.samples[place], arguments=(place,))]


FITS = Catalogue(_first_case)
DMPS = Catalogue()
TEST_SITES = Catalogue(
    lambda method: [Scope(cohort_id(n), test.name, (n,)) for n, test in enumerate(method.study.tests, 1)], r"test\d+"
)


def _fit(method: SignalDetection, place: int, *, tail: bool) -> Figure:
    profile = method.profiles[method.potential.samples[place]]
    return detection.fit_figure(profile, method.potential.fits[place], method.settings.divergence.measure, tail=tail)


whole_fit = FITS.add(
    "fit_whole",
    "Fitted distribution",
    "Divergence is how far a site lies from the reference. The grey band is what was observed, "
    "and a good fit lies on it. Sites to the right of the dashed line are unusual for this sample.",
)(partial(_fit, tail=False))
tail_fit = FITS.add(
    "fit_tail",
    "Fitted tail",
    "The same, magnified. Where the grey band rises above a fit, large changes outnumber what it predicts.",
)(partial(_fit, tail=True))


def _has_positions(method: SignalDetection, *_: object) -> bool:
    return method.study.has_reads


def _view(method: SignalDetection, chromosome: int | None) -> GenomeView:
    return method.genome_view if chromosome is None else method.view_of(chromosome)


@DMPS.add(
    "dmps_cutoff",
    "The cutoff",
    "Figure 1 of Sanchez et al. Shaded sites are DMPs; those of controls are false alarms. Sensitivity is the shaded "
    "share of the cases' potential DMPs, specificity the unshaded share of the controls'.",
    lambda method: any(map(len, method.potential.tails)) and method.cutoff < math.inf,
)
def cutoff(method: SignalDetection) -> Figure:
    """Both groups' potential DMPs by divergence, with the cutoff."""
    densities = tail_densities(method.potential)
    return detection.cutoff_figure(densities, method.cutoff, method.groups, method.settings.divergence.measure)


@DMPS.add(
    "dmps_per_sample",
    "DMPs per sample",
    "A gain is more methylation than the reference has, a loss less. The controls' bars show the background.",
    is_main=True,
)
def per_sample(method: SignalDetection) -> Figure:
    """Each training sample's gains and losses, as bars."""
    return detection.counts_figure(method.dmp_counts, method.groups)


@DMPS.add(
    "dmps_genome", "DMPs along the genome", "Peaks in the cases alone are regions worth a closer look.", _has_positions
)
def along_genome(method: SignalDetection, chromosome: int | None = None) -> Figure:
    """Each group's gains and losses along the genome, or along one chromosome."""
    return detection.genome_figure(_view(method, chromosome), method.groups)


@DMPS.add(
    "dmps_shared_sites",
    "Shared sites",
    "Each dot is a site, tested between the groups as on Differences. Only sites that are significant or are "
    "somebody's DMP are drawn.",
    lambda method, *_: method.site_summary.n_tested,
    "No site has a p-value. The verdict says why.",
)
def shared_sites(method: SignalDetection, chromosome: int | None = None) -> Figure:
    """The sites' q-values along the genome or, for probes, against their difference."""
    if method.study.has_reads:
        view = _view(method, chromosome)
        return detection.shared_sites_figure(view.sites, view.n_significant, method.groups, view)
    drawn = method.site_table.iloc[thinned(-method.site_table["q"].to_numpy())]
    return detection.shared_sites_figure(drawn, method.site_summary.n_significant, method.groups)


@DMPS.add(
    "dmps_best_site",
    "The best site",
    "Each dot is a sample with a value there; bars are medians.",
    lambda method, *row: row or method.site_table["p"].count(),
)
def site(method: SignalDetection, row: int | None = None) -> Figure:
    """One site's levels by group: by default, the site with the smallest p."""
    rows = np.array([method.site_table["p"].idxmin() if row is None else row])
    measured = method.measured
    training = method.study.training
    levels = pd.Series(measured.levels(measured.everyone, rows)[:, 0], training.samples)
    title = f"Level at {detection.site_names(measured.sites.table(rows)).iloc[0]}"
    return counts.by_group_figure(levels, style.role_colours(training), title).update_layout(height=320)


@DMPS.add(
    "sites_classification",
    "Classifying sites",
    "The mean and the middle 95% of the splits. With all components kept, PCA changes no classifier.",
    lambda method, *_: len(method.classification.indicators),
    is_reportable=False,
)
def classification(method: SignalDetection, indicator: str = DEFAULT_INDICATOR) -> Figure:
    """One indicator of each classifier of sites, with its spread over the splits."""
    return detection.classification_figure(method.classification.indicators, indicator)


@DMPS.add(
    "locus_best_region",
    "DMPs in the best region",
    "Bars point up for a gain of methylation and down for a loss (Figure 5 of Sanchez et al.).",
    lambda method, *wanted: _has_positions(method) and (wanted or len(method.regions.table)),
)
def locus(method: SignalDetection, wanted: str | None = None) -> Figure:
    """Each sample's signed divergences at a locus: by default, the best region."""
    found = method.locus(intervals(method.regions.table.head(1))[0] if wanted is None else wanted)
    return genome.locus_figure(found, method.groups, detection.MEASURE_NAMES[method.settings.divergence.measure])


def _has_genes(method: SignalDetection) -> bool:
    return bool(_has_positions(method) and method.gene_tests and len(method.gene_tests.table))


@DMPS.add(
    "genes",
    "Genes",
    "Each dot is a gene with 5 DMPs or more, tested for having more in cases.",
    _has_genes,
    "No gene could be tested. That takes 5 DMPs in it, and enough people for a verdict.",
)
def genes(method: SignalDetection) -> Figure:
    """Each tested gene's p-value, against its ratio of DMP rates."""
    assert method.gene_tests
    return genome.genes_figure(method.gene_tests.table, method.groups)


@DMPS.add("locus_best_gene", "The best gene", locus.how_to_read, _has_genes)
def best_gene(method: SignalDetection) -> Figure:
    """Each sample's signed divergences at the gene with the smallest p."""
    assert method.gene_tests
    return locus.draw(method, intervals(method.gene_tests.table.head(1))[0])


@DMPS.add(
    "rivals_counts",
    "Rival tests, DMPs per group",
    "Figure 3 of Sanchez et al. All methods need the same least change in level. “+ cutoff” is the test followed by "
    "signal detection's Youden cutoff.",
    lambda method: method.is_done(SignalDetection.rival_tests),
)
def rival_counts(method: SignalDetection) -> Figure:
    """Each group's mean number of DMPs, by each method."""
    return rivals.rival_counts_figure(method.rival_tests.counts, method.groups)


@DMPS.add(
    "rivals_classification",
    "Rival tests, classifying sites",
    "Over 999 splits (Figure 4 of Sanchez et al.). It classifies sites, not people. A method that leaves under 10 DMPs "
    "in a group is not shown.",
    lambda method, *_: method.is_done(SignalDetection.rival_tests) and len(method.rival_tests.indicators),
    "No method leaves 10 DMPs in each group, which classifying them takes.",
    is_reportable=False,
)
def rival_classification(method: SignalDetection, indicator: str = DEFAULT_INDICATOR) -> Figure:
    """How well each method's DMPs are classified, by one indicator."""
    return rivals.rival_performance_figure(method.rival_tests.indicators, indicator)


@TEST_SITES.add(
    "dmps_{}_per_sample",
    "DMPs per sample",
    "Against the test cohort's own reference, at the training cohort's cutoff.",
    lambda method, number: method.test_sites[number - 1],
    "A test cohort's own DMPs need its cases and controls, and data of the same kind as the training cohort's.",
)
def other_per_sample(method: SignalDetection, number: int) -> Figure:
    """Each test sample's gains and losses, as bars."""
    found = method.test_sites[number - 1]
    assert found
    return detection.counts_figure(found.counts, method.groups)
