"""The line and the numbers that head a step."""

import pytest

from core.pipelines.snapshot import Snapshot
from core.report.key_results import numbers_of
from tests.support import project_of, simulated, source


@pytest.mark.parametrize(("in_each_group", "clusters"), [(4, None), (12, "none")])
def test_clusters_are_counted_only_where_they_were_looked_for(tmp_path, in_each_group, clusters):
    study = simulated(n_cases=in_each_group, n_controls=in_each_group, severity=0)
    project = project_of("explore", source(tmp_path, "study", *study))
    assert numbers_of(Snapshot.of(project).method_of("explore")).get("Clusters") == clusters
