"""A user with a browser, and a server for them."""

import os
from contextlib import suppress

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


@pytest.fixture
def server(user, home, tmp_path_factory):
    # The servers share their finished demos, which each would otherwise work out again.
    (
        demos := tmp_path_factory.getbasetemp().parent
        / f"demos-{os.environ.get('PYTEST_XDIST_TESTRUNUID', os.getpid())}"
    ).mkdir(exist_ok=True)
    home.mkdir(exist_ok=True)
    with suppress(OSError):  # Windows may not allow it
        (home / "demos").symlink_to(demos, target_is_directory=True)
    with Server(home) as server:
        yield server
