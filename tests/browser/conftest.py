"""A user with a browser, and a server for them."""

import os
import shutil

import pytest

from tests.browser.driver import CHROMIUM, Server, browsing


@pytest.fixture
def user():
    if not CHROMIUM:
        reason = "no chromium or google-chrome on PATH to drive the app with"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with browsing() as user:
        yield user
    assert user.outside_requests == []


@pytest.fixture(scope="session")
def lasting_server(tmp_path_factory):
    """One for all tests, with its home, since a start and the demos take long."""
    with Server(home := tmp_path_factory.mktemp("server")) as server:
        yield server, home


@pytest.fixture
def server(user, request, monkeypatch):
    """With no project."""
    server, home = request.getfixturevalue("lasting_server")
    shutil.rmtree(home / "projects", ignore_errors=True)
    monkeypatch.setenv("METHYLSIFT_HOME", str(home))
    return server
