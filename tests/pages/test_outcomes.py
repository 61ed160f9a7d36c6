"""The Predict page of several groups, a number and survival."""

import pytest

from core.pipelines.loading import add_test
from core.pipelines.snapshot import Snapshot
from core.prediction.method import RidgePrediction
from tests.pages.test_designs import loaded
from tests.pages_driver import open_page, read_every_view, text_of, widget
from tests.prediction.support import OUTCOMES
from tests.support import change, source_at, write_designed


def finished(project):
    method = Snapshot.of(project).method(RidgePrediction)
    method.run(method.main_steps)
    return project


@pytest.mark.parametrize(
    ("kind", "compares", "metric"),
    [("groups", "all groups", "accuracy"), ("number", "trait", "correlation"), ("survival", "survival", "C-index")],
)
def test_every_view(tmp_path, kind, compares, metric):
    design, options = OUTCOMES[kind]
    project = loaded(tmp_path, **design, effect=1.5)
    change(project, {"compares": compares} | options)
    change(project, options)  # a new phenotype clears the event
    add_test(project, source_at("B", *write_designed(tmp_path, "b", **design, seed=2, truth=1, effect=1.5)))
    texts = read_every_view(finished(project), "outcomes", "score")
    assert f"{metric} is 0." in texts["outcomes"] or f"{metric} is 1.00" in texts["outcomes"]


def test_a_small_group_is_merged_where_it_is_named(tmp_path):
    project = loaded(tmp_path, n_people=14, n_groups=3)
    change(project, {"compares": "all groups"})
    app = open_page(project, "outcomes")
    assert "“C” has 4 people" in text_of(app)
    widget(app.selectbox, "`C` has only 4 samples").select("A").run()
    assert project.read_plan().settings.design.merged == (("C", "A"),)
