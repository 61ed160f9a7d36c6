"""A project's data and results, each in a folder named by a digest of what it was made from."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from core.errors import ProjectError
from core.msspca.method import MsSpca
from core.pipelines.loading import add_test
from core.pipelines.plan import Settings
from core.pipelines.snapshot import Snapshot
from core.quality.examination import Examination
from core.study.measurements import Filters
from tests.project.support import CHECKS, done
from tests.support import change, finished, predict_project, predicting, simulated, source


def test_a_change_outdates_just_what_depends_on_it(project, tmp_path):
    everything = done(finished(project))
    change(project, shortlist_accuracy=0.6)
    of_sites = {"sets_references_aside", "site_tests", "site_summary", "site_verdict", "verdict", "regions", "overview"}
    of_sites |= {"hidden_factors", "without_hidden", "contrasts", "features", "site_classes", "replication"}
    assert done(project) == CHECKS | {"ranking", "grid", "outer_folds"} | of_sites
    change(project, shortlist_accuracy=None, calls_by="sensitivity")
    assert everything - done(project) == {
        "model",
        "validation",
        "predictions",
        "comparisons",
        "score_evidence",
        "indicators",
        "assays",
    }
    change(project, {"excluded": ("S001",)}, calls_by="probability")
    assert done(project) == set()
    change(project, {"case": "control", "excluded": ()})
    assert done(project) == set()
    change(project, {"case": "case"})
    assert done(project) == everything
    add_test(project, source(tmp_path, "test", *simulated("T", n_cpgs=30, seed=2)))
    assert done(project) == everything - {
        "replication",
        "test_scores",
        "predictions",
        "comparisons",
        "score_evidence",
        "indicators",
        "assays",
    }


def test_a_new_setting_with_a_default_loses_no_result(project):
    @dataclass(frozen=True)
    class LaterFilters(Filters):
        added: bool = False

    @dataclass(frozen=True)
    class LaterSettings(Settings):
        filters: Filters = LaterFilters()
        added: int = 3

    change(project, seed=5, filters=Filters(min_depth=7))
    today = predicting(finished(project))
    chosen = LaterSettings(today.settings.design, 5, LaterFilters(min_depth=7))
    later = MsSpca(today.study, chosen, results=project.results)
    assert later.finished() == today.finished() != {}
    assert later.examinations[0].is_done(Examination.quality)
    assert not MsSpca(today.study, replace(chosen, seed=6), results=project.results).is_done(MsSpca.grid)


def test_results_are_keyed_by_content_and_not_by_names_or_places(project, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    other = predict_project(source(elsewhere, "other name", *simulated(n_cpgs=30)))
    assert Snapshot.of(finished(other)).finished() == Snapshot.of(finished(project)).finished() != {}


def test_a_failed_write_leaves_no_half_result(project, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(ProjectError, match="No space left"):
        predicting(project).run([MsSpca.ranking])
    assert list(project.results.folder.iterdir()) == []
