import pytest

from core.io.geo import fetch_series
from tests.geo_server import geo_server
from tests.support import command, simulated, summary_in, write_cohort


@pytest.fixture
def requests(monkeypatch):
    with geo_server() as (url, requests):
        monkeypatch.setenv("METHYLSIFT_GEO_URL", url)
        yield requests


def test_an_accession_gives_the_cohort_and_its_sheet_and_is_fetched_once(requests, tmp_path):
    assert command("predict", "gse30758", "GSE30758", "--case", "case", "--out", tmp_path / "geo")[0] == 0
    assert len(requests) == 2  # the folder's listing, and the file
    command(
        "predict",
        *write_cohort(tmp_path, "GSE30758", *simulated("GSM", n_cpgs=60)),
        "--case",
        "case",
        "--out",
        tmp_path,
    )
    assert (tmp_path / "geo" / "scores.csv").read_bytes() == (tmp_path / "scores.csv").read_bytes()
    assert summary_in(tmp_path / "geo")["auc"]["nested_cv"] > 0.8


def test_progress_is_reported(requests, tmp_path):
    shares = []
    fetch_series("GSE12-GPL1", tmp_path, shares.append)
    assert shares[-1] == 1


@pytest.mark.parametrize(
    ("accession", "message", "is_cached"),
    [
        ("GSE12", "a file for each platform: GSE12-GPL1 and GSE12-GPL2", False),
        ("GSE12-GPL2", "holds no values", True),
        ("GSE99", "GEO has no public series GSE99", False),
        ("GSE1001", "cut short", False),
        ("GSE1002", "cut short or damaged", False),
        ("GSE1003", "not a series matrix", False),
    ],
)
def test_failures_are_explained_and_never_cached(requests, home, accession, message, is_cached):
    code, _, error = command("read", accession)
    assert code == 2
    assert message in error
    assert any((home / "geo").glob("*")) == is_cached


def test_no_network(monkeypatch):
    with geo_server() as (url, _):
        monkeypatch.setenv("METHYLSIFT_GEO_URL", url)
        assert command("read", "GSE30758")[0] == 0
    assert command("read", "GSE30758")[0] == 0
    assert "GEO could not be reached" in command("read", "GSE12")[2]
