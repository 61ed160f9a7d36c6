"""Shallow samples have more gaps and rounder levels. Where depth goes with the outcome, that must be no finding."""

import numpy as np

from benchmarks.designs import SURVIVAL, Analysis
from core.msspca.method import MsSpca
from core.simulation.designs import StudyDesign
from core.study.covariates import READ_DEPTH


def test_depth_that_goes_with_survival_gives_no_list_of_sites():
    def depths(sheet):
        return np.where((sheet["event"] == 1) & (sheet["time"] < sheet["time"].median()), 8, 35)

    analysis = Analysis(StudyDesign(80, share_with_event=0.6), SURVIVAL, as_counts=True, depths=depths)
    assert sum(analysis.run(seed=seed).site_summary.n_significant > 0 for seed in range(8)) <= 2


def test_a_score_is_judged_with_depth_only_where_that_goes_with_the_outcome():
    for of_cases, is_adjusted in ((8, True), (35, False)):
        analysis = Analysis(
            StudyDesign(30, n_sites=400),
            {"case": "case"},
            as_counts=True,
            depths=lambda sheet, own=of_cases: np.where(sheet["group"] == "case", own, 35) + np.arange(30) // 2,
        )
        found = analysis.run()
        method = MsSpca(found.study, found.settings)
        assert (READ_DEPTH in method.score_evidence[0].allowed_for) == is_adjusted
