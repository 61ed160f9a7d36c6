"""Regions that differ, by testing each person's mean over windows of neighbouring sites."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.regions import DESIGN, our_regions, score
from core.adjustment.individuals import Individuals
from core.adjustment.terms import Terms
from core.differences.method import DifferentialMethylation
from core.differences.regions import LONGEST_CLUSTER, cut_clusters, find_regions
from core.differences.settings import DifferencesSettings, Thresholds
from core.outcomes.two_groups import TwoGroups
from core.simulation.counts import simulate_study
from core.study.assembly import assemble_study
from core.study.design import Design
from core.study.sites import Sites
from methylsift.tables import load_cohort


def regions_of(seeds, **design):
    studies = (simulate_study(replace(DESIGN, n_sites=10_000, seed=seed, **design)) for seed in range(seeds))
    return np.array([score(study, our_regions(study)) for study in studies])


def test_planted_regions_are_found_where_noise_drifts_along_the_genome():
    found, false, _ = regions_of(6, changed_share=0.05).mean(axis=0)
    assert found >= 0.8
    assert false <= 0.05


def test_null_studies_give_almost_no_region():
    assert regions_of(6, changed_share=0)[:, 2].sum() <= 1


@given(st.lists(st.sampled_from([2, 2, 2, 500, 501]), min_size=1, max_size=40), st.integers(1, 60))
def test_clusters_keep_close_sites_together_in_short_pieces(gaps, repeat):
    positions = np.cumsum(np.repeat(gaps, np.where(np.array(gaps) == 2, repeat, 1))).astype(np.uint32)
    sites = Sites(("1", "2"), np.array([0, 1, 2]) * len(positions), np.tile(positions, 2))
    clusters = cut_clusters(sites, 1)
    assert list(np.concatenate([np.arange(first, first + n) for first, n in clusters])) == list(range(len(sites)))
    for first, n in clusters:
        assert n <= LONGEST_CLUSTER
        assert (np.diff(sites.positions[first : first + n]) <= 500).all()
    assert len(clusters) <= 2 * (1 + gaps.count(501) + len(positions) // LONGEST_CLUSTER)


def test_shuffled_labels_of_real_counts_seldom_give_a_region(shared):
    loaded = load_cohort("Training", shared / "data" / "counts" / "survival_rrbs" / "samples.csv", None)
    method = DifferentialMethylation(assemble_study([loaded], Design("group", "STS")), DifferencesSettings())
    rng = np.random.default_rng(0)
    n_listing = 0
    for _ in range(30):
        terms = Terms(Individuals.of(np.arange(37), TwoGroups.of(rng.permutation(37) < 15)))
        n_listing += len(find_regions(method.measured, method.placement, terms, Thresholds()).table) > 0
    assert n_listing <= 4
