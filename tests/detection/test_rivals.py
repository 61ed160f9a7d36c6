import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core.detection import rival_tests
from tests.pages_driver import read_every_view
from tests.support import DATA, detect_project, detecting, write_counts


@given(st.lists(st.tuples(*[st.integers(0, 60)] * 4), min_size=1, max_size=8))
def test_fisher_matches_scipy(tables):
    expected = [stats.fisher_exact(np.reshape(table, (2, 2))).pvalue for table in tables]
    np.testing.assert_allclose(rival_tests.each_distinct(rival_tests.fisher_p, np.array(tables)), expected, rtol=1e-6)


def test_each_distinct_table_is_computed_once():
    seen = []
    p = rival_tests.each_distinct(
        lambda tables: seen.extend(tables) or tables[:, 0], np.array([[3, 1, 1, 1], [2, 1, 1, 1]] * 50)
    )
    assert (len(seen), list(p[:2])) == (2, [3, 2])


def test_root_mean_square_test_matches_a_plain_simulation():
    def statistic(table):
        return np.mean((table - np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()) ** 2)

    table, rng = np.array([[14, 6], [6, 13]]), np.random.default_rng(0)
    drawn = rng.multinomial(39, stats.contingency.expected_freq(table).ravel() / 39, 20_000).reshape(-1, 2, 2)
    expected = np.mean([statistic(each) >= statistic(table) - 1e-9 for each in drawn])
    assert rival_tests.rmst_p(np.tile(table.ravel(), (50, 1)), rng).mean() == pytest.approx(expected, rel=0.25)


def test_wald_statistic_matches_dss():
    rows = pd.read_csv(DATA / "r" / "dss.csv.gz")
    methylated, total = (rows.filter(like=f"{kind}.").to_numpy(float).T for kind in "mn")
    groups = [(methylated[side], total[side]) for side in (slice(3), slice(3, 6))]
    z = rival_tests.wald_z(
        *((*group, rival_tests.shrunken_dispersions(*group, rival_tests.dispersion_prior(*group))) for group in groups)
    )
    assert np.corrcoef(z, rows["z"])[0, 1] > 0.99
    assert np.polyfit(rows["z"], z, 1)[0] == pytest.approx(1, abs=0.05)


def test_rival_tests_find_the_changes_and_the_cutoff_trims_the_controls(tmp_path):
    project = detect_project(write_counts(tmp_path / "study", n_reference=3, n_sites=4000).parent)
    means = detecting(project).rival_tests.counts.pivot_table("dmps", "method", "is_case")
    assert len(means) == 7
    assert (means[True] > means[False]).all()
    assert means.loc["Wald test, as in DSS + cutoff", False] < means.loc["Wald test, as in DSS", False]
    assert "natural variation" in read_every_view(project, "rivals")["rivals"]
