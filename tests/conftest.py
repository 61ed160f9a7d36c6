"""What every test gets: a home folder of its own, and the public studies."""

import gc
import os
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from streamlit.components.v2 import manifest_scanner

from core import parallel
from core.io.source import SourceFile

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_configure():
    """The workers fill the cores already, and idle BLAS threads spin."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    """The libraries are imported by now, and no garbage collection need look through them."""
    gc.freeze()
    gc.set_threshold(100_000)
    # AppTest would read every installed package's metadata again for each page.
    manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)


@pytest.fixture(autouse=True)
def one_thread(request, monkeypatch):
    """The workers fill the cores, and more threads only wait for each other. The browser's server keeps its own."""
    if not request.node.get_closest_marker("threads"):
        monkeypatch.setattr(parallel, "core_count", lambda: 1)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may touch the user's own projects."""
    monkeypatch.setenv("METHYLSIFT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("METHYLSIFT_STARTED_BY", "methylsift")
    monkeypatch.delenv("METHYLSIFT_DOWNLOADS", raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """AppTest leaves the app as `__main__`, which every process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def shared():
    if not (folder := os.environ.get("METHYLSIFT_SHARED")):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("METHYLSIFT_SHARED does not name the folder of public studies and reference values")
    return Path(folder)


@pytest.fixture
def downloads(shared, monkeypatch, home):
    monkeypatch.setenv("METHYLSIFT_DOWNLOADS", str(shared / "data" / "downloads"))
    return shared / "data" / "downloads"


@pytest.fixture
def file_of(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return SourceFile.at(tmp_path / name)

    return write
